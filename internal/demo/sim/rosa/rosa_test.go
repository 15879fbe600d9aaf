package rosa_test

import (
	"testing"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"slipway.dev/slipway/internal/cluster"
	"slipway.dev/slipway/internal/demo/sim"
	"slipway.dev/slipway/internal/demo/sim/capi"
	"slipway.dev/slipway/internal/demo/sim/rosa"
	"slipway.dev/slipway/internal/demo/sim/simtest"
	"slipway.dev/slipway/internal/driver"
	"slipway.dev/slipway/internal/driver/drivertest"
	rosadriver "slipway.dev/slipway/internal/driver/rosa"
	"slipway.dev/slipway/internal/e2e/need"
	"slipway.dev/slipway/internal/e2e/rig"
	"slipway.dev/slipway/internal/plan"
)

const ready = "ROSAControlPlaneReady"

var d = rosadriver.Driver{}

// order applies what the driver renders, and returns the objects by kind.
func order(t *testing.T, hub *rig.RealHub, name string, outcome sim.Outcome) map[string]*sim.Object {
	t.Helper()
	template := drivertest.BuiltIn(t, d, "rosa")
	result := drivertest.MustBuild(t, d, drivertest.Case{
		Template: template, Env: driver.Env{Credentials: []driver.Credential{{Name: "demo"}}},
		Spec: cluster.Spec{
			Name: name, Labels: map[string]string{sim.OutcomeLabel: string(outcome)},
			Values: template.Starter + "machinePools: {gpu: {instanceType: g4dn.xlarge, replicas: 2}}\n",
		},
	})
	return apply(t, hub, result)
}

func apply(t *testing.T, hub *rig.RealHub, result plan.Result) map[string]*sim.Object {
	t.Helper()
	objects := map[string]*sim.Object{}
	for _, object := range rig.Objects(t, result.Plan.Manifests()) {
		objects[object.GetKind()] = hub.ApplyObject(t, object)
	}
	return objects
}

// The hub has the real CRDs, so this also shows that they accept what the simulation writes.
func TestSimulation(t *testing.T) {
	hub := rig.StartHub(t, need.Corpus(t, "crds", "capi"), need.Corpus(t, "crds", "rosa"))
	var backends []sim.Backend
	for _, build := range []func(sim.Site) (sim.Backend, error){capi.New, rosa.New} {
		backend, err := build(sim.Site{})
		if err != nil {
			t.Fatal(err)
		}
		backends = append(backends, backend)
	}
	simtest.Run(t, hub, backends...)

	t.Run("a cluster is installed, and removed", func(t *testing.T) {
		objects := order(t, hub, "good", "")
		install := simtest.Watch(t, hub, objects["ROSAControlPlane"], func(o *sim.Object) bool { return sim.ConditionOf(o, ready).Holds() })
		if got := install.Reasons(ready); got != "validating installing " {
			t.Errorf("the control plane went through %q", got)
		}
		pool := hub.Await(t, objects["ROSAMachinePool"], func(o *sim.Object) bool { return sim.Field[bool](o, "status", "ready") })
		if health := d.Assess(objects["Cluster"], []*sim.Object{install.Last(), pool}); health.Phase != cluster.Ready || health.Version != "4.20.0" {
			t.Errorf("the driver finds %+v", health)
		}

		if err := hub.Resource(t, objects["Cluster"]).Delete(t.Context(), "good", metav1.DeleteOptions{}); err != nil {
			t.Fatal(err)
		}
		if got := simtest.Watch(t, hub, install.Last(), simtest.Removal).Reasons(ready); got != " uninstalling" {
			t.Errorf("the control plane went through %q", got)
		}
	})
	t.Run("a pool autoscales, takes a fixed size again, and is slow to go", func(t *testing.T) {
		template := drivertest.BuiltIn(t, d, "rosa")
		withPool := func(size string) string {
			return template.Starter + "machinePools: {web: {instanceType: m5.xlarge, " + size + "}}\n"
		}
		running := drivertest.Deliver(t, d, drivertest.Case{
			Template: template, Env: driver.Env{Credentials: []driver.Credential{{Name: "demo"}}},
			Spec: cluster.Spec{Name: "elastic", Values: withPool("autoscaling: {minReplicas: 2, maxReplicas: 4}")},
		})
		objects := apply(t, hub, running.Update(running.Spec))
		awaitNodes := func(nodes int64) {
			hub.Await(t, objects["ROSAMachinePool"], func(o *sim.Object) bool { return sim.Field[int64](o, "status", "replicas") == nodes })
		}
		awaitNodes(2)
		spec := running.Spec
		spec.Values = withPool("replicas: 5")
		apply(t, hub, running.Update(spec))
		awaitNodes(5)

		spec.Values = withPool("replicas: 3")
		spec.Labels = map[string]string{sim.OutcomeLabel: string(sim.Slow)}
		apply(t, hub, running.Update(spec))
		awaitNodes(3)
		if err := hub.Resource(t, objects["ROSAMachinePool"]).Delete(t.Context(), "elastic-web", metav1.DeleteOptions{}); err != nil {
			t.Fatal(err)
		}
		controlPlane := hub.Await(t, objects["ROSAControlPlane"], func(o *sim.Object) bool { return sim.ConditionOf(o, ready).Holds() })
		pool := hub.Await(t, objects["ROSAMachinePool"], sim.Deleting)
		if health := d.Assess(objects["Cluster"], []*sim.Object{controlPlane, pool}); health.Summary != "Pool web is being removed" {
			t.Errorf("the driver finds %+v", health)
		}
	})
	t.Run("the label fails a cluster for good", func(t *testing.T) {
		objects := order(t, hub, "bad", sim.Fail)
		failed := hub.Await(t, objects["ROSAControlPlane"], func(o *sim.Object) bool { return sim.ConditionOf(o, ready).Reason == "error" })
		if health := d.Assess(objects["Cluster"], []*sim.Object{failed}); health.Phase != cluster.Failed || health.Summary != sim.Text(failed, "status", "failureMessage") {
			t.Errorf("the driver finds %+v", health)
		}
	})
}
