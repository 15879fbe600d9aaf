package request_test

import (
	"errors"
	"testing"
	"time"

	"slipway.dev/slipway/internal/cluster"
	"slipway.dev/slipway/internal/config"
	"slipway.dev/slipway/internal/expect"
	"slipway.dev/slipway/internal/hub/hubtest"
	"slipway.dev/slipway/internal/request"
)

// outliveWarning runs the deadlines as they would run through a warning and its end.
func outliveWarning(p *Portal) {
	for range 3 {
		p.EnforceDeadlines()
		p.Deliver()
		p.Restart(time.Hour)
	}
}

func TestAClusterIsDeletedAtTheEndOfItsLifetime(t *testing.T) {
	run(t, func(t *testing.T, p *Portal) {
		main := p.Apply(withLifetime(p.Create("c1", hub), "2h")).Plan.MainObject().Ref
		p.Restart(3 * time.Hour)
		outliveWarning(p)
		expect.Equal(t, "the cluster", p.Hub.Get(main), nil)
	})
}

func TestAnOldLifetimeDeletesNoNewerClusterOfThatName(t *testing.T) {
	onBothTargets(t, func(t *testing.T, p *Portal, target string) {
		main := p.Apply(withLifetime(p.Create("c1", target), "2h")).Plan.MainObject().Ref
		backup := p.Backup()
		p.Apply(p.Delete("c1"))
		p.Apply(p.Create("c1", target))
		files := p.Files()

		p.Restart(3 * time.Hour)
		p.Restore(backup)
		outliveWarning(p)
		expect.Equal(t, "version", p.Live(main, liveVersion), "v1.34.1")
		expect.Equal(t, "files", p.Files(), files)
	})
}

func TestAnOldLifetimeDeletesNoClusterThatWasExtended(t *testing.T) {
	onBothTargets(t, func(t *testing.T, p *Portal, target string) {
		main := p.Apply(withLifetime(p.Create("c1", target), "2h")).Plan.MainObject().Ref
		backup := p.Backup()
		p.Apply(withLifetime(p.Update("c1"), "30d"))
		files := p.Files()

		p.Restart(3 * time.Hour)
		p.Restore(backup)
		outliveWarning(p)
		expect.Equal(t, "version", p.Live(main, liveVersion), "v1.34.1")
		expect.Equal(t, "files", p.Files(), files)
	})
}

func TestADeletionThatARestartCutsShortNeedsNoOtherApproval(t *testing.T) {
	run(t, func(t *testing.T, p *Portal) {
		p.Apply(p.Create("c1", hub))
		r := p.Approve(p.Submit(p.Delete("c1")))
		p.ShutDownDuringWrite()
		expect.State(t, p.Stored(r), cluster.Approved)
		p.Restart(time.Second)
		expect.State(t, p.Finish(r), cluster.Delivered)
	})
}

func TestADeletionThatWasWithdrawnAfterTheBackupIsConfirmedAgain(t *testing.T) {
	t.Parallel()
	for name, outage := range map[string]time.Duration{"restored at once": 0, "restored the next day": 24 * time.Hour} {
		t.Run(name, func(t *testing.T) {
			run(t, func(t *testing.T, p *Portal) {
				main := p.Apply(p.Create("c1", hub)).Plan.MainObject().Ref
				r := p.Approve(p.Submit(p.Delete("c1")))
				p.Hub.Intercept(func(hubtest.Call) error { return errors.New("connection reset") })
				p.Deliver()
				backup := p.Backup()
				withdraw(t, p, r)
				expect.State(t, p.Finish(r), cluster.Withdrawn)
				p.Hub.Intercept(nil)

				p.Restart(outage)
				p.Restore(backup)
				r = p.Finish(r)
				expect.State(t, r, cluster.Pending, "Approve it again if it is still wanted")
				expect.Equal(t, "version", p.Live(main, liveVersion), "v1.34.1")
				expect.State(t, p.Finish(p.Approve(r)), cluster.Delivered)
			})
		})
	}
}

func TestAnOldUpdateOverwritesNoNewerRevision(t *testing.T) {
	onBothTargets(t, func(t *testing.T, p *Portal, target string) {
		main := p.Apply(p.Create("c1", target)).Plan.MainObject().Ref
		old := p.Approve(p.Submit(withValues(p.Update("c1"), workers("3"))))
		backup := p.Backup()
		withdraw(t, p, old)
		p.Apply(withValues(p.Update("c1"), workers("8")))

		p.Restore(backup)
		expect.State(t, p.Finish(old), cluster.DeliveryFailed, "until it has caught up")
		expect.Equal(t, "workers", p.Live(main, liveWorkers), any(int64(8)))
	})
}

func TestARequestThatWasDeliveredAfterTheBackupIsNotWrittenAgain(t *testing.T) {
	onBothTargets(t, func(t *testing.T, p *Portal, target string) {
		main := p.Apply(p.Create("c1", target)).Plan.MainObject().Ref
		old := p.Approve(p.Submit(withValues(p.Update("c1"), workers("3"))))
		backup := p.Backup()
		p.Finish(old)
		p.Apply(withValues(p.Update("c1"), workers("8")))

		p.Restore(backup)
		p.Finish(old)
		expect.Equal(t, "workers", p.Live(main, liveWorkers), any(int64(8)))
		p.Apply(driftDraft(t, p, "c1", request.CatchUp))
		expect.Contains(t, p.Revision("c1").Spec.Values, "replicas: 8")
	})
}

func TestAnEditAfterARestoreWaitsForTheCatchUp(t *testing.T) {
	onBothTargets(t, func(t *testing.T, p *Portal, target string) {
		main := p.Apply(p.Create("c1", target)).Plan.MainObject().Ref
		backup := p.Backup()
		p.Apply(p.Update("c1", "controlPlane.replicas=3"))
		p.Restore(backup)

		drift, err := p.Fleet.Drift(t.Context(), p.As(viewer), acme, "c1")
		expect.NoError(t, err)
		expect.Contains(t, drift.Ahead, "has revision 2 of c1")
		expect.Contains(t, drift.Objects[0].Fields, liveControlPlane)
		_, err = p.TrySubmit(withLabel(p.Update("c1"), "team", "red"))
		expect.Refused(t, err, cluster.Conflict, "choose Catch up")

		caughtUp := p.Apply(driftDraft(t, p, "c1", request.CatchUp))
		expect.Equal(t, "destructive changes", destructiveChanges(caughtUp.Plan), nil)
		p.Apply(withLabel(p.Update("c1"), "team", "red"))
		expect.Equal(t, "control plane", p.Live(main, liveControlPlane), any(int64(3)))
		expect.Equal(t, "revision", p.Cluster("c1").Revision, 4)

		_, err = p.TrySubmit(driftDraft(t, p, "c1", request.CatchUp))
		expect.Refused(t, err, cluster.Conflict, "is up to date")
	})
}

func TestCatchingUpTakesAClusterThatWasCreatedAgain(t *testing.T) {
	onBothTargets(t, func(t *testing.T, p *Portal, target string) {
		p.Apply(p.Create("c1", target))
		backup := p.Backup()
		p.Apply(p.Delete("c1"))
		main := p.Apply(withValues(p.Create("c1", target), workers("6"))).Plan.MainObject().Ref
		p.Restore(backup)

		expect.Refused(t, expect.Err(p.TrySubmit(p.Delete("c1"))), cluster.Conflict, "deleted and created again")
		p.Apply(driftDraft(t, p, "c1", request.CatchUp))
		expect.Equal(t, "workers", p.Live(main, liveWorkers), any(int64(6)))
		p.Apply(p.Delete("c1"))
		expect.Equal(t, "the cluster", p.Hub.Get(main), nil)
	})
}

func TestAnApprovalThatHasWaitedThroughALongOutageIsGivenAgain(t *testing.T) {
	run(t, func(t *testing.T, p *Portal) {
		p.Apply(p.Create("c1", hub))
		harmless, deletion := p.Approve(p.Submit(p.Create("c2", hub))), p.Approve(p.Submit(p.Delete("c1")))
		p.Restart(11 * time.Minute)
		expect.State(t, p.Finish(deletion), cluster.Pending, "Approve it again")
		expect.State(t, p.Stored(harmless), cluster.Delivered)
	})
}

func TestGitCanBeAheadWhereTheHubIsNot(t *testing.T) {
	run(t, func(t *testing.T, p *Portal) {
		p.Apply(withLifetime(p.Create("c1", git), "2h"))
		backup := p.Backup()
		p.Approve(p.Submit(withLifetime(p.Update("c1"), "30d")))
		p.Deliver()
		p.Restore(backup)
		expect.Refused(t, expect.Err(p.TrySubmit(p.Delete("c1"))), cluster.Conflict, "Git has a later commit")
	})
}

func TestAnotherRequestsWriteIsNotTakenForOnesOwn(t *testing.T) {
	run(t, func(t *testing.T, p *Portal) {
		withoutPool := p.Create("c1", hub).Spec.Values
		p.Apply(withLifetime(p.Create("c1", hub, "machinePools.db.instanceType=m5.xlarge", "machinePools.db.replicas=3"), "7d"))
		removal := p.Approve(p.Submit(withValues(p.Update("c1"), withoutPool)))
		p.Hub.Intercept(func(hubtest.Call) error { return errors.New("connection reset") })
		p.Deliver()
		backup := p.Backup()
		p.Finish(withdraw(t, p, removal))
		p.Hub.Intercept(nil)
		p.Apply(withLifetime(p.Update("c1"), "30d"))
		objects := p.Hub.All()

		p.Restore(backup)
		expect.State(t, p.Finish(removal), cluster.DeliveryFailed, "until it has caught up")
		expect.Equal(t, "objects", p.Hub.All(), objects)
	}, "rosa")
}

func TestAnOldCreateDoesNotTakeANewerClusterOfItsName(t *testing.T) {
	run(t, func(t *testing.T, p *Portal) {
		old := p.Approve(p.Submit(withLifetime(p.Create("c1", hub), "2h")))
		backup := p.Backup()
		withdraw(t, p, old)
		main := p.Apply(p.Create("c1", hub)).Plan.MainObject().Ref
		p.Restore(backup)
		expect.State(t, p.Finish(old), cluster.DeliveryFailed, "The name is taken")
		expect.Equal(t, "version", p.Live(main, liveVersion), "v1.34.1")
	})
}

func TestAClusterThatWasDeletedAfterTheBackupCanBeDeletedAgain(t *testing.T) {
	onBothTargets(t, func(t *testing.T, p *Portal, target string) {
		p.Apply(p.Create("c1", target))
		backup := p.Backup()
		p.Apply(p.Delete("c1"))
		p.Restore(backup)
		p.Apply(p.Delete("c1"))
		expect.Equal(t, "phase", p.Cluster("c1").Phase, cluster.Deleted)
	})
}

func TestCatchingUpLeavesTheLifetimeOnRecordBehind(t *testing.T) {
	onBothTargets(t, func(t *testing.T, p *Portal, target string) {
		p.Apply(withLifetime(p.Create("c1", target), "2h"))
		backup := p.Backup()
		p.Apply(withLifetime(p.Update("c1"), "30d"))
		p.Restart(3 * time.Hour)
		p.Restore(backup)
		expect.Equal(t, "lifetime", p.Review(driftDraft(t, p, "c1", request.CatchUp)).Plan.Lifetime, 0)
		p.Configure(func(_ *config.Config, org *config.Org) { org.Lifetime.Max = 60 * cluster.Day })
		p.Apply(driftDraft(t, p, "c1", request.CatchUp))
		expect.Equal(t, "lifetime", p.Cluster("c1").Expiry.Lifetime(), 60*cluster.Day)
	})
}
