package hubtest_test

import (
	"fmt"
	"testing"

	"slipway.dev/slipway/internal/cluster"
	"slipway.dev/slipway/internal/delivery"
	hubtarget "slipway.dev/slipway/internal/delivery/hub"
)

func planOf(operation cluster.Operation, spec string) cluster.Plan {
	marks := fmt.Sprintf("labels: {%s: blue, %s: ada}", cluster.OrgLabel, cluster.ClusterLabel)
	object := cluster.Object{Ref: ship, Main: true, Manifest: manifest(marks, spec)}
	return cluster.Plan{Operation: operation, Org: "blue", Cluster: "ada", Objects: []cluster.Object{object}}
}

func TestTheRealTargetRunsOnIt(t *testing.T) {
	run(t, func(t *testing.T, f fixture) {
		target := hubtarget.New(f.client)
		var previous cluster.Plan
		deliver := func(plan cluster.Plan) {
			t.Helper()
			_, err := target.Deliver(t.Context(), delivery.Job{RequestID: "r", Plan: plan, Previous: previous})
			must(t, err)
			previous = plan
		}

		deliver(planOf(cluster.Create, "crew: 1, flag: red"))
		deliver(planOf(cluster.Update, "crew: 2"))
		f.wantSpec(t, "map[crew:2]")
		deliver(planOf(cluster.Delete, "crew: 2"))
		if f.Get(ship) != nil {
			t.Fatal("the ship is still there")
		}

		f.Apply("team", manifest("", "crew: 3, flag: red"))
		adoption := planOf(cluster.Adopt, "crew: 3, flag: red")
		adoption.Objects[0].UID = string(f.Get(ship).GetUID())
		previous = cluster.Plan{}
		deliver(adoption)
		// The flag goes only if the adoption has taken it from its first writer.
		deliver(planOf(cluster.Update, "crew: 3"))
		f.wantSpec(t, "map[crew:3]")
	})
}
