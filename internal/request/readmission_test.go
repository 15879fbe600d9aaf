package request_test

import (
	"slices"
	"strings"
	"testing"
	"time"

	apierrors "k8s.io/apimachinery/pkg/api/errors"

	"slipway.dev/slipway/internal/cluster"
	"slipway.dev/slipway/internal/config"
	"slipway.dev/slipway/internal/expect"
	"slipway.dev/slipway/internal/hub/hubtest"
	"slipway.dev/slipway/internal/request"
)

// lateRefusals are what can happen after a request was submitted, by what the refusal then says.
var lateRefusals = map[string]func(*Portal){
	"is no longer one of the org's": func(p *Portal) {
		p.Configure(func(_ *config.Config, org *config.Org) { org.Credentials = nil })
	},
	"namespace is now elsewhere": func(p *Portal) {
		p.Configure(func(_ *config.Config, org *config.Org) { org.Namespace = "elsewhere" })
	},
	"is locked by the operator":       func(p *Portal) { lock(p, "capi-starter", "variables.environment") },
	"dev may no longer make requests": func(p *Portal) { p.SetGroups(dev, "acme-viewers") },
	"Over quota":                      func(p *Portal) { limitNodes(p, 2) },
	"may no longer use template": func(p *Portal) {
		p.Configure(func(_ *config.Config, org *config.Org) { org.Templates = []string{"rosa"} })
	},
	"may no longer use target": func(p *Portal) {
		p.Configure(func(_ *config.Config, org *config.Org) { org.Targets = []string{git} })
	},
	"must be at most 1d": func(p *Portal) {
		p.Configure(func(_ *config.Config, org *config.Org) { org.Lifetime.Max = cluster.Day })
	},
	"rule freeze refuses": func(p *Portal) { p.SetRules(config.ApprovalRule{Name: "freeze", When: "true", Refuse: "Not now."}) },
}

func TestTheGateIsAskedAgainAtApprovalDeliveryAndRetry(t *testing.T) {
	t.Parallel()
	for refusal, happen := range lateRefusals {
		t.Run(refusal, func(t *testing.T) {
			run(t, func(t *testing.T, p *Portal) {
				pending := p.Submit(p.Create("c1", hub, "variables.environment=staging"))
				approved := p.Approve(p.Submit(p.Create("c2", hub, "variables.environment=staging")))
				happen(p)

				expect.Refused(t, expect.Err(p.TryApprove(pending, admin)), cluster.Conflict, refusal)
				page := p.Detail(pending, admin)
				expect.Contains(t, page.Obstacle, refusal)
				expect.Equal(t, "can approve", page.Can.Approve, false)

				expect.State(t, p.Finish(approved), cluster.DeliveryFailed, refusal)
				_, err := p.Requests.Retry(t.Context(), p.As(admin), acme, approved.ID)
				expect.Refused(t, err, cluster.Conflict, refusal)
				expect.Equal(t, "writes", len(p.Hub.Writes()), 0)
			})
		})
	}
}

func TestACredentialThatLeadsElsewhereNeedsANewRequest(t *testing.T) {
	run(t, func(t *testing.T, p *Portal) {
		r := p.Approve(p.Submit(p.Create("c1", hub)))
		p.Configure(func(_ *config.Config, org *config.Org) {
			org.Credentials[0].Settings = []byte(`{"identityName": "another"}`)
		})
		expect.State(t, p.Finish(r), cluster.DeliveryFailed, "has other settings")
	}, "rosa")
}

func TestAnApprovalStopsCountingWithItsGiversRole(t *testing.T) {
	onBothTargets(t, func(t *testing.T, p *Portal, target string) {
		p.SetRules(production)
		r := p.Approve(p.Submit(withLabel(p.Create("c1", target), "env", "prod")), admin, admin2)
		p.SetGroups(admin, "acme-devs")

		r = p.Finish(r)
		expect.State(t, r, cluster.Pending, "The approval of admin no longer counts")
		expect.Equal(t, "approvals", len(r.Approvals), 1)
		expect.Equal(t, "the cluster", p.Hub.Get(r.Plan.MainObject().Ref), nil)
		expect.State(t, p.Finish(p.Approve(r, admin3)), cluster.Delivered)
	})
}

func TestAFirstApprovalThatNoLongerCountsIsNotCompleted(t *testing.T) {
	run(t, func(t *testing.T, p *Portal) {
		p.SetRules(production)
		r := p.Approve(p.Submit(withLabel(p.Create("c1", hub), "env", "prod")), admin)
		p.SetGroups(admin)
		r = p.Approve(r, admin2)
		expect.State(t, r, cluster.Pending)
		expect.State(t, p.Approve(r, admin3), cluster.Approved)
	})
}

// refuseWrites has the hub refuse every write of a kind, though not its dry run.
func refuseWrites(p *Portal, kind string) {
	p.Hub.Intercept(func(call hubtest.Call) error {
		if call.Ref.Kind == kind && call.Verb == "apply" && !call.DryRun {
			return apierrors.NewBadRequest("the webhook says no")
		}
		return nil
	})
}

func failedCreate(t *testing.T, p *Portal) cluster.Request {
	t.Helper()
	refuseWrites(p, "Cluster")
	r := p.Finish(p.Approve(p.Submit(p.Create("c1", hub))))
	expect.State(t, r, cluster.DeliveryFailed, "the webhook says no")
	p.Hub.Intercept(nil)
	return r
}

func TestRetrySendsTheApprovedBytesAgain(t *testing.T) {
	run(t, func(t *testing.T, p *Portal) {
		failed := failedCreate(t, p)
		expect.Refused(t, expect.Err(p.Requests.Retry(t.Context(), p.As(dev2), acme, failed.ID)), cluster.Forbidden)
		r, err := p.Requests.Retry(t.Context(), p.As(dev), acme, failed.ID)
		expect.NoError(t, err)
		expect.State(t, p.Finish(r), cluster.Delivered)
		expect.Equal(t, "digest", r.Digest, failed.Digest)
	})
}

func TestRetryDropsApprovalsThatNoLongerCount(t *testing.T) {
	run(t, func(t *testing.T, p *Portal) {
		failed := failedCreate(t, p)
		p.SetGroups(admin)
		r, err := p.Requests.Retry(t.Context(), p.As(dev), acme, failed.ID)
		expect.NoError(t, err)
		expect.State(t, r, cluster.Pending, "no longer counts")
		expect.Equal(t, "approvals", len(p.Stored(r).Approvals), 0)
	})
}

func TestPendingAndFailedRequestsLapse(t *testing.T) {
	run(t, func(t *testing.T, p *Portal) {
		failed, pending := failedCreate(t, p), p.Submit(p.Create("c2", hub))
		p.Restart(13 * 24 * time.Hour)
		p.EnforceDeadlines()
		expect.State(t, p.Stored(failed), cluster.DeliveryFailed)

		p.Restart(2 * 24 * time.Hour)
		p.EnforceDeadlines()
		expect.State(t, p.Stored(failed), cluster.Withdrawn, "It lapsed")
		expect.State(t, p.Stored(pending), cluster.Withdrawn, "It lapsed")
		p.Submit(p.Create("c1", hub))
	})
}

func TestPendingRequestsFollowTodaysRules(t *testing.T) {
	run(t, func(t *testing.T, p *Portal) {
		rule := config.ApprovalRule{Name: "old", When: "true", Approvals: new(1), Approvers: []string{"sre"}}
		p.SetRules(rule)
		r := p.Submit(p.Create("c1", hub))
		rule.Name = "new"
		p.SetRules(rule)

		expect.Refused(t, expect.Err(p.TryApprove(r, admin)), cluster.Forbidden, "rule new")
		for person, want := range map[string]int{admin: 0, sre: 1} {
			size, err := p.Requests.InboxSize(t.Context(), p.As(person))
			expect.NoError(t, err)
			expect.Equal(t, "the inbox of "+person, size, want)
		}
		expect.State(t, p.Approve(r, sre), cluster.Approved)
	})
}

func TestAStricterRuleSendsAnApprovedRequestBackAndALaxerOneLetsItGo(t *testing.T) {
	run(t, func(t *testing.T, p *Portal) {
		r := p.Approve(p.Submit(withLabel(p.Create("c1", hub), "env", "prod")))
		p.SetRules(production)
		expect.State(t, p.Finish(r), cluster.Pending, "now ask for 2 approvals")
		p.SetRules()
		expect.State(t, p.Finish(r), cluster.Delivered)
	})
}

func TestAProtectedClusterIsNotDeletedWhileItsHubCannotBeRead(t *testing.T) {
	onBothTargets(t, func(t *testing.T, p *Portal, target string) {
		p.Apply(p.Create("c2", target))
		main := p.Ref("c2", "")
		p.EditOnHub(main, "metadata.annotations", map[string]any{"hive.openshift.io/protected-delete": "true"})
		expect.Refused(t, expect.Err(p.TrySubmit(p.Delete("c2"))), cluster.Conflict, "c2 is protected")

		p.Hub.SetReachable(false)
		p.Restart(time.Minute)
		expect.Refused(t, expect.Err(p.TrySubmit(p.Delete("c2"))), cluster.Conflict, "no telling whether c2 is protected")
	}, "hive")
}

func TestAnApprovedDeletionWaitsForTheHubAndThenFindsTheProtection(t *testing.T) {
	onBothTargets(t, func(t *testing.T, p *Portal, target string) {
		p.Apply(p.Create("c1", target))
		r := p.Approve(p.Submit(p.Delete("c1")))
		p.EditOnHub(p.Ref("c1", ""), `metadata.labels.giantswarm\.io/prevent-deletion`, "true")
		files := p.Files()
		p.Hub.SetReachable(false)
		p.Restart(time.Minute)

		p.Deliver()
		expect.State(t, p.Stored(r), cluster.Approved, "Not delivered yet")
		p.SetHubReachable(true)
		expect.State(t, p.Finish(r), cluster.DeliveryFailed, "c1 is protected")
		expect.Equal(t, "files", p.Files(), files)
	}, "giantswarm")
}

func offered(t *testing.T, p *Portal) (names []string) {
	t.Helper()
	entries, err := p.Requests.CatalogEntries(p.As(dev), acme)
	expect.NoError(t, err)
	for _, entry := range entries {
		names = append(names, entry.Name)
	}
	return names
}

// sharedClass returns the one template that is found on the hub, and that no folder stands for.
func sharedClass(t *testing.T, p *Portal) string {
	t.Helper()
	names := slices.DeleteFunc(offered(t, p), func(name string) bool { return !strings.HasPrefix(name, "main.") })
	if len(names) != 1 {
		t.Fatal("want one template from the hub:", names)
	}
	return names[0]
}

func TestABrokenFolderKeepsItsLastGoodVersionOrOffersNothing(t *testing.T) {
	run(t, func(t *testing.T, p *Portal) {
		const descriptor = "driver: capi\nlocked: [variables.environment]\n"
		copyTemplate(t, p, "capi-starter", "capi-starter", map[string]string{"template.yaml": descriptor})
		expect.NoError(t, p.Reload())
		good := offered(t, p)
		pending := p.Submit(p.Create("c1", hub))

		p.WriteTemplate("capi-starter", map[string]string{"template.yaml": descriptor + "titel: Starter\n"})
		expect.NoError(t, p.Reload())
		expect.Equal(t, "offers", offered(t, p), good)
		_, err := p.TrySubmit(p.Create("c2", hub, "variables.environment=staging"))
		expect.Refused(t, err, cluster.Invalid, "is locked")

		p.Restart(time.Minute)
		if names := offered(t, p); slices.ContainsFunc(names, func(name string) bool { return strings.Contains(name, "starter") }) {
			t.Errorf("the class is offered without its locks: %v", names)
		}
		p.Approve(pending)
		p.Deliver()
		expect.State(t, p.Stored(pending), cluster.Approved, "Template capi-starter cannot be loaded")
	})
}

func TestAChangeWaitsWhileItsClusterCannotBeRead(t *testing.T) {
	onBothTargets(t, func(t *testing.T, p *Portal, target string) {
		setReachable := map[string]func(bool){hub: p.Hub.SetReachable, git: p.SetGitReachable}[target]
		main := p.Apply(withValues(p.Create("c1", target), workers("4"))).Plan.MainObject().Ref
		p.EditOnHub(main, liveWorkers, int64(11))
		setReachable(false)

		r := p.Submit(prodLabel(p.Update("c1")))
		expect.Contains(t, r.Findings, "could not be read just now", "compares again before it writes")
		expect.Refused(t, expect.Err(p.TrySubmit(driftDraft(t, p, "c1", request.CatchUp))), cluster.Conflict, "could not be read")
		p.Approve(r)
		p.Deliver()
		expect.State(t, p.Stored(r), cluster.Approved, "Not delivered yet")

		setReachable(true)
		expect.State(t, p.Finish(r), cluster.Pending, "11 -> 4 nodes")
	})
}

func TestAnOutageOfTheHubVoidsNoApproval(t *testing.T) {
	run(t, func(t *testing.T, p *Portal) {
		main := p.Apply(p.Create("c1", hub)).Plan.MainObject().Ref
		p.EditOnHub(main, "metadata.labels.env", "prod")
		p.SetRules(config.ApprovalRule{Name: "production", When: production.When, Approvals: new(1), Approvers: []string{"sre"}})
		r := p.Approve(p.Submit(withLabel(p.Update("c1"), "team", "red")), sre)
		p.SetHubReachable(false)
		p.Deliver()
		expect.State(t, p.Stored(r), cluster.Approved)
		p.SetHubReachable(true)
		expect.State(t, p.Finish(r), cluster.Delivered)
	})
}
