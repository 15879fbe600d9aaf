package request_test

import (
	"strings"
	"testing"

	"slipway.dev/slipway/internal/cluster"
	"slipway.dev/slipway/internal/driver"
	"slipway.dev/slipway/internal/expect"
	"slipway.dev/slipway/internal/request"
)

func removeOwnerLabels(p *Portal, ref cluster.Ref) {
	p.Hub.Edit("kubectl-label", ref, func(object *driver.Object) { object.SetLabels(nil) })
	p.Tick()
}

func TestAClusterThatHasLostItsLabelsSaysSoAndIsTakenBackThroughAReview(t *testing.T) {
	run(t, func(t *testing.T, p *Portal) {
		main := p.Apply(p.Create("c1", hub)).Plan.MainObject().Ref
		p.MarkReady(main)
		unaware := p.Approve(p.Submit(p.Update("c1", "controlPlane.replicas=3")))
		removeOwnerLabels(p, main)
		expect.Equal(t, "phase", p.Cluster("c1").Phase, cluster.Ready)
		expect.Contains(t, p.Cluster("c1").Summary, "Cluster/c1 has lost Slipway's labels")
		expect.State(t, p.Finish(unaware), cluster.Pending, "needs another")
		withdraw(t, p, unaware)

		restore := p.Apply(driftDraft(t, p, "c1", request.RestoreDrift))
		expect.Contains(t, restore.Plan.Changes, "is unset on the hub, and that is overwritten")
		expect.Equal(t, "labels", p.Hub.Get(main).GetLabels(), map[string]string{cluster.OrgLabel: acme, cluster.ClusterLabel: "c1"})
		expect.Equal(t, "still said", strings.Contains(p.Cluster("c1").Summary, "lost"), false)
	})
}

func TestSomeoneElsesObjectOfTheSameNameIsNotTakenBack(t *testing.T) {
	run(t, func(t *testing.T, p *Portal) {
		theirs := unmarked(p, p.Create("c1", hub))
		main := p.Apply(p.Create("c1", hub)).Plan.MainObject().Ref
		p.Hub.Remove(main)
		p.Hub.Apply("kubectl", theirs)
		p.Tick()
		expect.Equal(t, "said to have lost labels", strings.Contains(p.Cluster("c1").Summary, "lost"), false)
		_, err := p.TrySubmit(p.Update("c1", "controlPlane.replicas=3"))
		expect.Refused(t, err, cluster.Conflict)
	})
}
