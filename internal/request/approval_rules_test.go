package request_test

import (
	"testing"
	"time"

	"slipway.dev/slipway/internal/cluster"
	"slipway.dev/slipway/internal/config"
	"slipway.dev/slipway/internal/expect"
	"slipway.dev/slipway/internal/usecasetest"
)

func TestTheFirstRuleThatHoldsDecides(t *testing.T) {
	run(t, func(t *testing.T, p *Portal) {
		p.SetRules(
			config.ApprovalRule{Name: "too-big", When: "nodes > 20", Refuse: "Ask the platform team."},
			config.ApprovalRule{Name: "old", When: `kind == "delete" && values.version == "v1.32.9"`, Refuse: "Keep it for the auditors."},
			production,
			config.ApprovalRule{Name: "small", When: `kind == "create" && nodes <= 3`, Approvals: new(0)},
		)
		expect.State(t, p.Finish(p.Submit(p.Create("small", hub, "version=v1.32.9"))), cluster.Delivered)
		expect.Refused(t, expect.Err(p.TrySubmit(p.Delete("small"))), cluster.Invalid, "Keep it for the auditors.")
		expect.Refused(t, expect.Err(p.TrySubmit(withValues(p.Create("big", hub), workers("20")))), cluster.Invalid, "Ask the platform team.")

		smallInProduction := p.Submit(withLabel(p.Create("shop", hub), "env", "prod"))
		expect.State(t, p.Approve(smallInProduction, admin), cluster.Pending)

		noRule := p.Submit(withValues(p.Create("other", hub), workers("5")))
		expect.State(t, noRule, cluster.Pending)
		expect.State(t, p.Approve(noRule, admin), cluster.Approved)
	})
}

func TestAnAdminCannotRewriteARequestThatTheyCouldThenApprove(t *testing.T) {
	run(t, func(t *testing.T, p *Portal) {
		r, err := p.Requests.Submit(t.Context(), p.As(admin), p.Create("c1", hub), "")
		expect.NoError(t, err)
		draft, err := p.Requests.DraftOfRequest(t.Context(), p.As(admin), acme, r.ID)
		expect.NoError(t, err)
		_, err = p.Requests.Submit(t.Context(), p.As(admin2), withValues(draft, workers("9")), "")
		expect.Refused(t, err, cluster.Forbidden)
		expect.State(t, p.Approve(r, usecasetest.PlatformAdmin), cluster.Approved)
	})
}

func TestARequesterWhoHasLostTheirRoleGetsNoApproval(t *testing.T) {
	run(t, func(t *testing.T, p *Portal) {
		r := p.Submit(p.Create("c1", hub))
		p.SetGroups(dev, "acme-viewers")
		expect.Refused(t, expect.Err(p.TryApprove(r, admin)), cluster.Conflict, "dev may no longer make requests")
		p.SetGroups(dev, "acme-devs")
		expect.State(t, p.Approve(r, admin), cluster.Approved)
	})
}

func TestAnIdleRequestLapsesOnTimeAndFreesItsQuota(t *testing.T) {
	run(t, func(t *testing.T, p *Portal) {
		p.Configure(func(_ *config.Config, org *config.Org) { org.LapseAfter, org.Quota.Clusters = 2*cluster.Day, new(1) })
		r := p.Submit(p.Create("c1", hub))
		lapses := r.CreatedAt.Add(48 * time.Hour)

		expect.NoError(t, p.Requests.EnforceDeadlines(t.Context(), lapses.Add(-time.Second)))
		expect.State(t, p.Stored(r), cluster.Pending)
		expect.NoError(t, p.Requests.EnforceDeadlines(t.Context(), lapses))
		expect.State(t, p.Stored(r), cluster.Withdrawn, "It lapsed")
		expect.Refused(t, expect.Err(p.TryApprove(r, admin)), cluster.Conflict)
		p.Submit(p.Create("c2", hub))
	})
}

func TestANewPolicyGivesNoExistingClusterALifetime(t *testing.T) {
	run(t, func(t *testing.T, p *Portal) {
		p.Apply(p.Create("old", hub))
		p.Configure(func(_ *config.Config, org *config.Org) { org.Lifetime.Max = cluster.Day })
		p.Apply(withValues(p.Update("old"), workers("3")))
		expect.Equal(t, "the old cluster's lifetime", p.Cluster("old").Expiry.Lifetime(), 0)
		p.Apply(p.Create("new", hub))
		expect.Equal(t, "a new cluster's lifetime", p.Cluster("new").Expiry.Lifetime(), cluster.Day)
	})
}

func TestAnExtensionThatRendersOtherManifestsNeedsApproval(t *testing.T) {
	run(t, func(t *testing.T, p *Portal) {
		p.SetRules(config.ApprovalRule{Name: "extend", When: "extension", Approvals: new(0)})
		p.Apply(withLifetime(p.Create("c1", hub), "2d"))
		expect.State(t, p.Finish(p.Submit(withLifetime(p.Update("c1"), "3d"))), cluster.Delivered)

		p.Configure(func(cfg *config.Config, _ *config.Org) {
			cfg.Hubs[0].Values = []config.ValuesLayer{{Templates: []string{"*"}, Values: map[string]any{"controlPlane": map[string]any{"replicas": 3}}}}
		})
		r := p.Submit(withLifetime(p.Update("c1"), "4d"))
		expect.Contains(t, r.Plan.Manifests(), "replicas: 3")
		expect.State(t, r, cluster.Pending)
	})
}
