package hive_test

import (
	"testing"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"slipway.dev/slipway/internal/cluster"
	"slipway.dev/slipway/internal/demo/sim"
	"slipway.dev/slipway/internal/demo/sim/hive"
	"slipway.dev/slipway/internal/demo/sim/simtest"
	"slipway.dev/slipway/internal/driver"
	"slipway.dev/slipway/internal/driver/drivertest"
	hivedriver "slipway.dev/slipway/internal/driver/hive"
	"slipway.dev/slipway/internal/e2e/need"
	"slipway.dev/slipway/internal/e2e/rig"
	"slipway.dev/slipway/internal/plan"
)

// order applies what the driver renders, and returns the stored objects by kind.
func order(t *testing.T, hub *rig.RealHub, template string, spec cluster.Spec) map[string]*sim.Object {
	t.Helper()
	loaded := drivertest.BuiltIn(t, hivedriver.Driver{}, template)
	spec.Values = loaded.Starter + spec.Values
	result := plan.Build(plan.Input{Driver: hivedriver.Driver{}, Template: loaded, Env: driver.Env{Org: "acme", Namespace: "org-acme"}, Spec: spec, Offline: true})
	if result.Problems.HasBlocker() {
		t.Fatal(result.Problems)
	}
	stored := map[string]*sim.Object{}
	for _, object := range rig.Objects(t, result.Plan.Manifests()) {
		stored[object.GetKind()] = hub.ApplyObject(t, object)
	}
	return stored
}

func holds(condition string) func(*sim.Object) bool {
	return func(object *sim.Object) bool { return sim.ConditionOf(object, condition).Holds() }
}

func remove(t *testing.T, hub *rig.RealHub, object *sim.Object) simtest.History {
	t.Helper()
	if err := hub.Resource(t, object).Delete(t.Context(), object.GetName(), metav1.DeleteOptions{}); err != nil {
		t.Fatal(err)
	}
	return simtest.Watch(t, hub, object, simtest.Removal)
}

func expect(t *testing.T, got, want string) {
	t.Helper()
	if got != want {
		t.Errorf("got %q, want %q", got, want)
	}
}

// The hub has the real CRDs, so this also shows that they accept all that the simulation writes.
func TestTheSimulation(t *testing.T) {
	hub := rig.StartHub(t, need.Corpus(t, "crds", "hive"))
	// These are whole before the simulation starts, as they are at the demo's slower tick.
	doomed := order(t, hub, "hive-deployment", cluster.Spec{Name: "doomed", Labels: map[string]string{sim.OutcomeLabel: "fail"}})
	pooled := order(t, hub, "hive-pool", cluster.Spec{Name: "ci", Values: "clusters: [one]\n"})
	barren := order(t, hub, "hive-pool", cluster.Spec{Name: "barren", Values: "clusters: [two]\n", Labels: map[string]string{sim.OutcomeLabel: "fail"}})
	backend, err := hive.New(sim.Site{})
	if err != nil {
		t.Fatal(err)
	}
	simtest.Run(t, hub, backend)

	t.Run("a deployment is installed, imported, hibernated and destroyed", func(t *testing.T) {
		objects := order(t, hub, "hive-deployment", cluster.Spec{Name: "shop"})
		expect(t, simtest.Watch(t, hub, objects["ClusterDeployment"], holds("Ready")).Reasons("Provisioned"), "Initialized Provisioning Provisioned")
		hub.Await(t, objects["ManagedCluster"], holds("ManagedClusterConditionAvailable"))
		hub.Await(t, objects["MachinePool"], holds("Synced"))

		objects = order(t, hub, "hive-deployment", cluster.Spec{Name: "shop", Options: "powerState: Hibernating"})
		asleep := simtest.Watch(t, hub, objects["ClusterDeployment"], holds("Hibernating")).Last()
		expect(t, string(hivedriver.Driver{}.Assess(asleep, nil).Phase), "Hibernating")
		expect(t, remove(t, hub, asleep).Reasons("Provisioned"), "Provisioned Deprovisioning")
	})
	t.Run("a failed attempt is followed by a stop", func(t *testing.T) {
		stopped := simtest.Watch(t, hub, doomed["ClusterDeployment"], holds("ProvisionStopped")).Last()
		expect(t, hivedriver.Driver{}.Assess(stopped, nil).Summary, "The install failed: The account's quota of virtual CPUs in the region is used up.")
	})
	t.Run("a pool's installs fail when its claims ask for that", func(t *testing.T) {
		first := doomed["ClusterDeployment"].DeepCopy()
		first.SetName(sim.GeneratedName("barren-acme-", barren["ClusterPool"], "0"))
		first.SetNamespace(first.GetName())
		failing := hub.Await(t, first, holds("ProvisionFailed"))
		health := hivedriver.Driver{}.Assess(barren["ClusterPool"], []*sim.Object{failing})
		expect(t, string(health.Phase), "Failed")
		drivertest.ExpectText(t, health.Summary, "Hive keeps trying")
	})
	t.Run("an installed cluster that is asked to fail loses its workers, and cannot hibernate", func(t *testing.T) {
		objects := order(t, hub, "hive-deployment", cluster.Spec{Name: "ailing"})
		cd := hub.Await(t, objects["ClusterDeployment"], holds("Ready"))
		failing := cluster.Spec{Name: "ailing", Labels: map[string]string{sim.OutcomeLabel: "fail"}}
		order(t, hub, "hive-deployment", failing)
		hub.Await(t, objects["MachinePool"], func(workers *sim.Object) bool {
			return hivedriver.Driver{}.Assess(cd, []*sim.Object{workers}).Phase == cluster.Degraded
		})
		failing.Options = "powerState: Hibernating"
		order(t, hub, "hive-deployment", failing)
		cd = hub.Await(t, cd, func(cd *sim.Object) bool { return sim.ConditionOf(cd, "Hibernating").Reason == "FailedToStop" })
		drivertest.ExpectText(t, hivedriver.Driver{}.Assess(cd, nil).Summary, "its machines still run")
	})
	t.Run("a claim takes a cluster, the pool replaces it, and both go", func(t *testing.T) {
		claim := hub.Await(t, pooled["ClusterClaim"], holds("ClusterRunning"))
		pool := hub.Await(t, pooled["ClusterPool"], func(pool *sim.Object) bool {
			return sim.Field[int64](pool, "status", "size") == 1 && sim.Field[int64](pool, "status", "ready") == 1
		})
		managed := doomed["ManagedCluster"].DeepCopy()
		managed.SetName(sim.Text(claim, "spec", "namespace"))
		expect(t, hub.Await(t, managed, holds("ManagedClusterJoined")).GetLabels()["clusterClaimName"], "one-acme")
		remove(t, hub, claim)
		remove(t, hub, pool)
	})
}
