package rollout_test

import (
	"log/slog"
	"sync"
	"testing"
	"time"

	apierrors "k8s.io/apimachinery/pkg/api/errors"

	"slipway.dev/slipway/internal/cluster"
	"slipway.dev/slipway/internal/config"
	"slipway.dev/slipway/internal/expect"
	"slipway.dev/slipway/internal/hub/hubtest"
	"slipway.dev/slipway/internal/rollout"
)

func TestWavesOpenOrdinaryRequestsUnderOneApproval(t *testing.T) {
	run(t, func(t *testing.T, p *Portal) {
		create(p, 5)
		p.Submit(p.Create("unborn", hub))
		order := labelling("ring", "a", "1", "50%")
		order.Soak = "20s"
		r := start(t, p, dev, order)
		expect.Equal(t, "groups", len(r.detail().Groups), 1)
		r.runFor(4 * time.Second)
		r.expect(cluster.RolloutPending, "unborn:0:left-out c1:1:waiting c2:2:waiting c3:2:waiting c4:3:waiting c5:3:waiting")
		expect.NoError(t, expect.Err(p.Rollouts.Approve(t.Context(), p.As(admin), r.id, r.detail().Digest)))

		r.runFor(22 * time.Second)
		r.expect(cluster.RolloutRunning, "unborn:0:left-out c1:1:soaking c2:2:waiting c3:2:waiting c4:3:waiting c5:3:waiting")
		r.runFor(time.Minute)
		r.expect(cluster.RolloutCompleted, "unborn:0:left-out c1:1:done c2:2:done c3:2:done c4:3:done c5:3:done")
		request := p.Revision("c4")
		expect.Equal(t, "request", []string{request.RolloutID, request.Requester.Name, p.Stored(request).Approvals[0].Name}, []string{r.id, dev, admin})

		back := start(t, p, dev, rollout.Order{Change: cluster.RolloutChange{Reverses: r.id}, Waves: []string{"100%"}}, admin)
		back.runFor(12 * time.Second)
		back.expect(cluster.RolloutCompleted, "c1:1:done c2:1:done c3:1:done c4:1:done c5:1:done")
		expect.Equal(t, "the label", p.Live(p.Ref("c4", "Cluster"), "metadata.labels.ring"), nil)
	})
}

func TestAStaleReadyCountsForNothingAndAFailingCanaryStopsTheRest(t *testing.T) {
	run(t, func(t *testing.T, p *Portal) {
		create(p, 2)
		main := p.Ref("c1", "Cluster")
		r := start(t, p, dev, rollout.Order{Change: cluster.RolloutChange{Set: []string{"controlPlane.replicas=3"}}, Deadline: "1m"}, admin)
		r.runFor(30 * time.Second)
		r.expect(cluster.RolloutRunning, "c1:1:changing c2:2:waiting")
		r.runFor(40 * time.Second)
		r.expect(cluster.RolloutPaused, "c1:1:changing c2:2:waiting")
		expect.Contains(t, r.detail().Outcome, "deadline")
		expect.NoError(t, expect.Err(p.Rollouts.Resume(t.Context(), p.As(dev), r.id, "")))

		p.MarkReady(main)
		r.advance()
		p.SetCondition(main, "Available", "False", "NotAvailable", "etcd is down")
		r.runFor(20 * time.Second)
		r.expect(cluster.RolloutPaused, "c1:1:failed c2:2:waiting")
		expect.Equal(t, "the other's revision", p.Cluster("c2").Revision, 1)
		news, err := p.Requests.Notifications(t.Context(), p.As(dev), "", 10)
		expect.NoError(t, err)
		expect.Contains(t, news.Items, "rollout is paused", "Too many clusters have failed")

		p.MarkReady(main)
		expect.NoError(t, expect.Err(p.Rollouts.Retry(t.Context(), p.As(dev), r.id)))
		r.runFor(14 * time.Second)
		r.expect(cluster.RolloutRunning, "c1:1:done c2:2:changing")
		expect.Equal(t, "the canary's revision", p.Cluster("c1").Revision, 2)
	})
}

func TestClustersThatHaveChangedOrAreBusyDoNotBlockTheRest(t *testing.T) {
	run(t, func(t *testing.T, p *Portal) {
		create(p, 5)
		p.Finish(p.Approve(p.Submit(p.Update("c1", "controlPlane.replicas=3"))))
		r := start(t, p, dev, labelling("ring", "a", "1"), admin)
		p.Apply(p.Update("c2", "controlPlane.replicas=3"))
		p.Submit(p.Update("c3", "controlPlane.replicas=3"))
		p.EditOnHub(p.Ref("c5", "Cluster"), "spec.topology.controlPlane.replicas", int64(5))
		p.MarkReady(p.Ref("c5", "Cluster"))
		r.runFor(time.Minute)
		r.expect(cluster.RolloutRunning, "c1:1:waiting c4:1:done c2:2:set-aside c3:3:set-aside c5:5:set-aside")
		expect.Contains(t, []string{r.note("c1"), r.note("c2"), r.note("c3"), r.note("c5")}, "busy", "changed since", "open request", "more than its review")
		p.MarkReady(p.Ref("c1", "Cluster"))
		r.runFor(12 * time.Second)
		expect.Equal(t, "state", r.detail().State, cluster.RolloutCompleted)
	})
}

func TestARestartAtAnyStepNeitherRepeatsAClusterNorShortensASoak(t *testing.T) {
	run(t, func(t *testing.T, p *Portal) {
		create(p, 2)
		order := labelling("ring", "a", "1")
		order.Soak = "30s"
		r := start(t, p, dev, order, admin)
		for range 6 {
			var replicas sync.WaitGroup
			replicas.Go(r.advance)
			replicas.Go(r.advance)
			replicas.Wait()
			p.Restart(time.Minute)
			p.Deliver()
			p.Restart(time.Minute)
		}
		r.runFor(28 * time.Second)
		r.expect(cluster.RolloutRunning, "c1:1:soaking c2:2:waiting")

		p.SetCondition(p.Ref("c1", "Cluster"), "Available", "False", "NotAvailable", "for a moment")
		p.MarkReady(p.Ref("c1", "Cluster"))
		r.runFor(28 * time.Second)
		r.expect(cluster.RolloutRunning, "c1:1:soaking c2:2:waiting")
		p.SetHubReachable(false)
		r.runFor(4 * time.Second)
		r.expect(cluster.RolloutRunning, "c1:1:changing c2:2:waiting")
		p.SetHubReachable(true)
		r.runFor(2 * time.Minute)
		r.expect(cluster.RolloutCompleted, "c1:1:done c2:2:done")
		expect.Equal(t, "revisions", []int{p.Cluster("c1").Revision, p.Cluster("c2").Revision}, []int{2, 2})
	})
}

func TestAWindowHoldsARolloutAndDoesNotMakeItsWavesLarger(t *testing.T) {
	run(t, func(t *testing.T, p *Portal) {
		create(p, 3)
		p.Configure(func(_ *config.Config, org *config.Org) {
			org.Windows = []config.Period{{Name: "night", Start: "02:00", End: "04:00"}}
		})
		r := start(t, p, dev, labelling("ring", "a", "1"), admin)
		r.runFor(30 * time.Second)
		r.expect(cluster.RolloutRunning, "c1:1:waiting c2:2:waiting c3:3:waiting")
		expect.Contains(t, r.note("c3"), "maintenance window until", "02:00")
		p.Restart(2 * time.Hour)
		r.runFor(4 * time.Second)
		r.expect(cluster.RolloutRunning, "c1:1:soaking c2:2:waiting c3:3:waiting")

		p.Restart(2 * time.Hour)
		r.runFor(30 * time.Second)
		r.expect(cluster.RolloutRunning, "c1:1:done c2:2:waiting c3:3:waiting")
		expect.Refused(t, expect.Err(p.Rollouts.OverrideWindows(t.Context(), p.As(dev), r.id, "CVE")), cluster.Forbidden)
		expect.Refused(t, expect.Err(p.Rollouts.OverrideWindows(t.Context(), p.As(admin), r.id, " ")), cluster.Invalid)
		expect.NoError(t, expect.Err(p.Rollouts.OverrideWindows(t.Context(), p.As(admin), r.id, "CVE")))
		r.runFor(30 * time.Second)
		r.expect(cluster.RolloutCompleted, "c1:1:done c2:2:done c3:3:done")
	})
}

func TestAnUnusedApprovalLapses(t *testing.T) {
	run(t, func(t *testing.T, p *Portal) {
		create(p, 1)
		r := start(t, p, dev, labelling("ring", "a"), admin)
		expect.NoError(t, expect.Err(p.Rollouts.Pause(t.Context(), p.As(admin), r.id, "Not today")))
		p.Restart(15 * 24 * time.Hour)
		expect.Refused(t, expect.Err(p.Rollouts.Resume(t.Context(), p.As(dev), r.id, "")), cluster.Conflict, "lapsed")
		go p.Rollouts.Run(t.Context(), slog.New(slog.DiscardHandler))
		p.Wait(time.Second)
		r.expect(cluster.RolloutAborted, "c1:1:waiting")
	})
}

func TestADeclinedCanaryProvesNothingAndTakesAnAdminToRetry(t *testing.T) {
	run(t, func(t *testing.T, p *Portal) {
		create(p, 3)
		r := start(t, p, dev, labelling("ring", "a", "1", "100%"), admin)
		r.advance()
		r.advance()
		expect.NoError(t, expect.Err(p.Requests.Withdraw(t.Context(), p.As(admin), acme, r.detail().Members[0].RequestID)))
		r.runFor(4 * time.Second)
		r.expect(cluster.RolloutRunning, "c1:1:set-aside c2:1:soaking c3:2:waiting")
		expect.Equal(t, "the requester's retry", cluster.CodeOf(expect.Err(p.Rollouts.Retry(t.Context(), p.As(dev), r.id))), cluster.Forbidden)
		expect.NoError(t, expect.Err(p.Rollouts.Retry(t.Context(), p.As(admin), r.id)))
		r.runFor(time.Minute)
		expect.Equal(t, "done", r.detail().Summary().Counts[cluster.MemberDone], 3)
	})
}

func TestNothingIsCommittedThatTheHubWouldRefuse(t *testing.T) {
	run(t, func(t *testing.T, p *Portal) {
		p.Apply(p.Create("c1", git))
		r := start(t, p, dev, labelling("ring", "a"), admin)
		p.Hub.Intercept(func(hubtest.Call) error {
			return apierrors.NewBadRequest("admission webhook denied the request: no rings")
		})
		r.runFor(6 * time.Second)
		r.expect(cluster.RolloutCompleted, "c1:1:set-aside")
		expect.Contains(t, r.note("c1"), "no rings")
	})
}

func TestAnOutageInALongSoakIsNoMissedDeadline(t *testing.T) {
	run(t, func(t *testing.T, p *Portal) {
		create(p, 1)
		order := labelling("ring", "a")
		order.Soak, order.Deadline = "1h", "1m"
		r := start(t, p, dev, order, admin)
		r.runFor(70 * time.Second)
		p.SetHubReachable(false)
		r.runFor(40 * time.Second)
		r.expect(cluster.RolloutRunning, "c1:1:changing")
	})
}
