package request_test

import (
	"testing"

	"slipway.dev/slipway/internal/cluster"
	"slipway.dev/slipway/internal/expect"
	"slipway.dev/slipway/internal/hub/hubtest"
	"slipway.dev/slipway/internal/request"
)

func setDefaults(t *testing.T, p *Portal, descriptor, defaults string) {
	t.Helper()
	copyTemplate(t, p, "capi-starter", "capi-starter", map[string]string{"template.yaml": "driver: capi\n" + descriptor, "values.yaml": defaults})
	expect.NoError(t, p.Reload())
}

func templateChanged(t *testing.T, p *Portal, name string) bool {
	t.Helper()
	detail, err := p.Fleet.Cluster(t.Context(), p.As(dev), acme, name)
	expect.NoError(t, err)
	return detail.TemplateChanged
}

func TestAClusterKeepsItsTemplateUntilSomeoneRefreshesIt(t *testing.T) {
	run(t, func(t *testing.T, p *Portal) {
		setDefaults(t, p, "", "version: v1.33.5\n"+workers("5"))
		p.Apply(p.Create("c1", hub))
		main := p.Ref("c1", "")
		expect.Equal(t, "template changed", templateChanged(t, p, "c1"), false)

		setDefaults(t, p, "", "version: v1.34.1\n"+workers("2"))
		expect.Equal(t, "template changed", templateChanged(t, p, "c1"), true)
		p.Apply(withLabel(p.Update("c1"), "team", "red"))
		expect.Equal(t, "version", p.Live(main, liveVersion), "v1.33.5")
		expect.Equal(t, "workers", p.Live(main, liveWorkers), any(int64(5)))

		refresh := p.Update("c1")
		refresh.RefreshTemplate = true
		r := p.Apply(refresh)
		expect.Contains(t, r.Plan.Changes, "v1.33.5 -> v1.34.1")
		expect.Contains(t, destructiveChanges(r.Plan), "5 -> 2 nodes")
		expect.Equal(t, "version", p.Live(main, liveVersion), "v1.34.1")
		expect.Equal(t, "template changed", templateChanged(t, p, "c1"), false)
	})
}

func TestAChangedLockedDefaultBlocksNoOtherEditOfAnAdoptedCluster(t *testing.T) {
	run(t, func(t *testing.T, p *Portal) {
		setDefaults(t, p, "locked: [version]\n", "version: v1.33.5\n")
		p.Hub.Apply("kubectl", foreignCluster("old", ""))
		p.Tick()
		p.Apply(adoptionOf("old"))

		setDefaults(t, p, "locked: [version]\n", "version: v1.34.1\n")
		p.Apply(withLabel(p.Update("old"), "team", "red"))
		expect.Equal(t, "version", p.Live(p.Ref("old", ""), liveVersion), "v1.33.5")
		expect.Refused(t, expect.Err(p.TrySubmit(p.Update("old", "version=v1.33.9"))), cluster.Invalid, "is locked")
	})
}

func TestTheReviewOfARestoreShowsWhatIsLost(t *testing.T) {
	t.Parallel()
	pool := func(name string, replicas int64) any {
		return map[string]any{"name": name, "class": "general", "replicas": replicas}
	}
	for want, change := range map[string]func(*Portal, cluster.Ref){
		"pool workers: 11 -> 4 nodes": func(p *Portal, main cluster.Ref) { p.EditOnHub(main, liveWorkers, int64(11)) },
		"pool extra: removed": func(p *Portal, main cluster.Ref) {
			p.EditOnHub(main, "spec.topology.workers.machineDeployments", []any{pool("workers", 4), pool("extra", 3)})
		},
		"v1.35.0 -> v1.34.1": func(p *Portal, main cluster.Ref) { p.EditOnHub(main, liveVersion, "v1.35.0") },
		"created anew":       func(p *Portal, main cluster.Ref) { p.Hub.Remove(main) },
	} {
		t.Run(want, func(t *testing.T) {
			run(t, func(t *testing.T, p *Portal) {
				p.Apply(withValues(p.Create("c1", hub), workers("4")))
				p.SetRules(destructive)
				change(p, p.Ref("c1", ""))

				r := p.Apply(driftDraft(t, p, "c1", request.RestoreDrift))
				expect.Contains(t, destructiveChanges(r.Plan), want)
				expect.Equal(t, "rule", r.Rule, "destructive")
				_, err := p.Requests.DraftOfDrift(t.Context(), p.As(dev), acme, "c1", request.RestoreDrift)
				expect.Refused(t, err, cluster.Conflict, "has not drifted")
			})
		})
	}
}

func TestAnOrdinaryChangeShowsTheScalingThatItUndoes(t *testing.T) {
	onBothTargets(t, func(t *testing.T, p *Portal, target string) {
		p.Apply(withValues(p.Create("c1", target), workers("4")))
		p.EditOnHub(p.Ref("c1", ""), liveWorkers, int64(11))
		review := p.Review(withLabel(p.Update("c1"), "team", "red"))
		expect.Contains(t, destructiveChanges(review.Plan), "pool workers: 11 -> 4 nodes")
	})
}

func TestScalingDoneAfterTheApprovalIsNotOverwritten(t *testing.T) {
	onBothTargets(t, func(t *testing.T, p *Portal, target string) {
		p.Apply(withValues(p.Create("c1", target), workers("4")))
		main, files := p.Ref("c1", ""), p.Files()
		approved := p.Approve(p.Submit(withLabel(p.Update("c1"), "team", "red")))
		p.EditOnHub(main, liveWorkers, int64(11))

		p.Deliver()
		r := p.Stored(approved)
		expect.State(t, r, cluster.Pending, "more than its review showed", "11 -> 4 nodes")
		expect.Equal(t, "workers", p.Live(main, liveWorkers), any(int64(11)))
		expect.Equal(t, "files", p.Files(), files)

		expect.Refused(t, expect.Err(p.TryApprove(approved, admin)), cluster.Conflict, "stale")
		expect.State(t, p.Finish(p.Approve(r)), cluster.Delivered)
		expect.Equal(t, "workers", p.Live(main, liveWorkers), any(int64(4)))
	})
}

func TestScalingDoneBeforeTheApprovalNeedsAnotherLook(t *testing.T) {
	run(t, func(t *testing.T, p *Portal) {
		p.Apply(withValues(p.Create("c1", hub), workers("4")))
		main := p.Ref("c1", "")
		submitted := p.Submit(withLabel(p.Update("c1"), "team", "red"))
		p.EditOnHub(main, liveWorkers, int64(11))
		expect.Refused(t, expect.Err(p.TryApprove(submitted, admin)), cluster.Conflict, "11 -> 4 nodes")

		// The page shows the effect as it is, with a digest that can be approved at once.
		p.EditOnHub(main, liveWorkers, int64(12))
		page := p.Detail(submitted, admin)
		expect.Contains(t, destructiveChanges(page.Plan), "12 -> 4 nodes")
		expect.State(t, p.Finish(p.Approve(page.Request)), cluster.Delivered)
	})
}

func TestScalingDoneBetweenTheCheckAndTheWriteIsNotOverwritten(t *testing.T) {
	run(t, func(t *testing.T, p *Portal) {
		p.Apply(withValues(p.Create("c1", hub), workers("4")))
		main := p.Ref("c1", "")
		r := p.Approve(p.Submit(withLabel(p.Update("c1"), "team", "red")))
		p.Hub.Intercept(func(call hubtest.Call) error {
			p.Hub.Intercept(nil)
			p.EditOnHub(main, liveWorkers, int64(11))
			return nil
		})
		expect.State(t, p.Finish(r), cluster.Pending, "11 -> 4 nodes")
		expect.Equal(t, "workers", p.Live(main, liveWorkers), any(int64(11)))
	})
}

func TestAHandEditOfAFieldThatWasLeftToItsDefaultIsDrift(t *testing.T) {
	run(t, func(t *testing.T, p *Portal) {
		p.Apply(p.Create("c1", hub))
		main := p.Ref("c1", "")
		p.EditOnHub(main, "spec.config.workersNumber", int64(9))

		drift, err := p.Fleet.Drift(t.Context(), p.As(viewer), acme, "c1")
		expect.NoError(t, err)
		expect.Contains(t, drift.Objects[0].Fields, "spec.config.workersNumber")

		r := p.Apply(driftDraft(t, p, "c1", request.RestoreDrift))
		expect.Contains(t, destructiveChanges(r.Plan), "9 -> 2 nodes")
		expect.Equal(t, "workers", p.Live(main, "spec.config.workersNumber"), any(int64(2)))
	}, "k0rdent")
}

func TestACommitThatHasNotReachedTheHubIsNoDrift(t *testing.T) {
	run(t, func(t *testing.T, p *Portal) {
		p.Apply(withValues(p.Create("c1", git), workers("4")))
		unchecked := func() string {
			drift, err := p.Fleet.Drift(t.Context(), p.As(dev), acme, "c1")
			expect.NoError(t, err)
			return drift.Unchecked
		}
		p.Approve(p.Submit(withValues(p.Update("c1"), workers("2"))))
		expect.Contains(t, unchecked(), "being delivered")
		expect.Refused(t, expect.Err(p.TrySubmit(handEditDraft(t, p, "c1"))), cluster.Conflict, "being delivered")
		p.Deliver()
		expect.Contains(t, unchecked(), "has not reached the hub")
		expect.Refused(t, expect.Err(p.Requests.DraftOfDrift(t.Context(), p.As(dev), acme, "c1", request.RestoreDrift)), cluster.Conflict)
		expect.Equal(t, "destructive changes", destructiveChanges(p.Review(prodLabel(p.Update("c1"))).Plan), nil)
	})
}

func TestDriftIsOfferedOnlyTheWaysThatWork(t *testing.T) {
	run(t, func(t *testing.T, p *Portal) {
		main := p.Apply(p.Create("c1", hub)).Plan.MainObject().Ref
		draft := func(way request.DriftResolution) error {
			return expect.Err(p.Requests.DraftOfDrift(t.Context(), p.As(dev), acme, "c1", way))
		}
		p.EditOnHub(main, "spec.clusterNetwork", map[string]any{"serviceDomain": "shop.local"})
		expect.Refused(t, draft("ignore"), cluster.NotFound)
		expect.Refused(t, draft(request.RestoreDrift), cluster.Conflict, "was added there")
		expect.NoError(t, draft(request.AcceptDrift))

		p.Hub.Remove(main)
		expect.Refused(t, draft(request.AcceptDrift), cluster.Conflict, "Restore it")
	})
}
