package request_test

import (
	"testing"
	"time"

	"slipway.dev/slipway/internal/cluster"
	"slipway.dev/slipway/internal/config"
	"slipway.dev/slipway/internal/expect"
	"slipway.dev/slipway/internal/fleet"
)

func TestAWindowHoldsASingleRequestUntilItOpensOrIsOverridden(t *testing.T) {
	onBothTargets(t, func(t *testing.T, p *Portal, target string) {
		p.Configure(func(_ *config.Config, org *config.Org) {
			org.Windows = []config.Period{{Name: "night", Start: "00:20", End: "00:30", Selector: "env=prod"}}
		})
		p.Apply(withLabel(p.Create("c1", target), "env", "prod"))
		// It is destructive, and takes the label away.
		r := p.Submit(withLabel(withValues(p.Update("c1"), workers("1")), "env", "dev"))
		expect.Contains(t, p.Detail(r, admin).Hold.Cause, "00:20")
		r = p.Approve(r)
		p.Deliver()
		expect.State(t, p.Stored(r), cluster.Approved, "maintenance window until")
		p.Restart(20 * time.Minute)
		expect.State(t, p.Finish(r), cluster.Delivered)

		p.Configure(func(_ *config.Config, org *config.Org) { org.Freezes = []config.Period{{Name: "audit"}} })
		r = p.Approve(p.Submit(p.Update("c1", "controlPlane.replicas=3")))
		p.Deliver()
		expect.State(t, p.Stored(r), cluster.Approved, "freeze audit")
		expect.Refused(t, expect.Err(p.Requests.OverrideWindow(t.Context(), p.As(dev), acme, r.ID, "CVE")), cluster.Forbidden)
		expect.Refused(t, expect.Err(p.Requests.OverrideWindow(t.Context(), p.As(admin), acme, r.ID, "")), cluster.Invalid)
		expect.NoError(t, expect.Err(p.Requests.OverrideWindow(t.Context(), p.As(admin), acme, r.ID, "A CVE")))
		expect.State(t, p.Finish(r), cluster.Delivered)
		rows, err := p.Fleet.Audit(t.Context(), p.As(admin), acme, fleet.AuditQuery{Search: "WindowOverridden", Limit: 5})
		expect.NoError(t, err)
		expect.Contains(t, rows.Items, "A CVE")
	})
}

func TestAnExpiredVersionIsGivenToNoFurtherCluster(t *testing.T) {
	run(t, func(t *testing.T, p *Portal) {
		p.Apply(p.Create("old", hub, "version=v1.32.9"))
		p.Configure(func(cfg *config.Config, _ *config.Org) {
			cfg.Versions = []config.VersionSupport{{Version: "1.32", Expired: "2000-01-01"}, {Version: "v1.33.*", Deprecated: "1999-01-01", Expired: "2001-01-01"}}
		})
		expect.Refused(t, expect.Err(p.TrySubmit(p.Create("c1", hub, "version=v1.32.9"))), cluster.Invalid, "expired on 2000-01-01")
		expect.Contains(t, p.Submit(p.Create("c1", hub, "version=v1.33.5")).Findings, "deprecated, and expires on 2001-01-01")
		p.Submit(p.Update("old", "controlPlane.replicas=3"))
	})
}

func TestATransferMovesAClusterToTheNewOwnersQuota(t *testing.T) {
	run(t, func(t *testing.T, p *Portal) {
		p.Apply(p.Create("c1", hub))
		p.Apply(p.Create("c2", hub))
		p.Configure(func(_ *config.Config, org *config.Org) { org.UserQuota.Clusters = new(1) })
		transfer := func(by, name, to string) error { return p.Requests.Transfer(t.Context(), p.As(by), acme, name, to) }
		expect.Refused(t, transfer(dev2, "c1", dev2), cluster.Forbidden)
		expect.Refused(t, transfer(dev, "c1", outsider), cluster.Invalid, "No member")
		expect.NoError(t, transfer(dev, "c1", dev2))
		expect.Refused(t, transfer(admin, "c2", dev2), cluster.Conflict, "dev2 from 1 to 2 clusters")
		expect.NoError(t, transfer(admin, "c2", admin))
		expect.Equal(t, "owner and requester", p.Cluster("c1").Owner()+" "+p.Cluster("c1").CreatedBy, "dev2 dev")
		p.Submit(p.Create("c3", hub))
	})
}
