package request_test

import (
	"fmt"
	"slices"
	"strings"
	"testing"

	"slipway.dev/slipway/internal/cluster"
	"slipway.dev/slipway/internal/driver"
	"slipway.dev/slipway/internal/expect"
	"slipway.dev/slipway/internal/request"
	"slipway.dev/slipway/internal/usecasetest"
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

func TestAPartThatHasLostItsLabelsIsTakenBackBeforeTheClusterIsDeleted(t *testing.T) {
	run(t, func(t *testing.T, p *Portal) {
		p.Apply(p.Create("c1", hub))
		part := p.Ref("c1", "ManagedCluster")
		removeOwnerLabels(p, part)
		_, err := p.TrySubmit(p.Delete("c1"))
		expect.Refused(t, err, cluster.Conflict, part.String(), "First take it back")

		p.Apply(driftDraft(t, p, "c1", request.RestoreDrift))
		deleteWholly(p, "c1")
		expect.Equal(t, "the part is gone", p.Hub.Get(part) == nil, true)
	}, "hive")
}

func TestSomeoneElsesObjectUnderAPartsNameIsNoPartOfTheCluster(t *testing.T) {
	run(t, func(t *testing.T, p *Portal) {
		p.Apply(p.Create("c1", hub))
		part := p.Ref("c1", "MachinePool")
		isMember := func() bool {
			objects, err := p.Requests.Hubs[usecasetest.HubName].Observer.Objects(t.Context(), p.Cluster("c1"))
			expect.NoError(t, err)
			return slices.ContainsFunc(objects, func(object *driver.Object) bool { return driver.RefOf(object) == part })
		}
		removeOwnerLabels(p, part)
		expect.Equal(t, "its own is a member", isMember(), true)
		p.Hub.Remove(part)
		p.Hub.Apply("kubectl", fmt.Sprintf("{apiVersion: hive.openshift.io/v1, kind: MachinePool, metadata: {name: %s, namespace: %s}}", part.Name, part.Namespace))
		p.Tick()
		expect.Equal(t, "the other is a member", isMember(), false)
	}, "hive")
}
