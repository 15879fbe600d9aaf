package capi_test

import (
	"fmt"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"testing"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"slipway.dev/slipway/internal/demo/sim"
	"slipway.dev/slipway/internal/demo/sim/capi"
	"slipway.dev/slipway/internal/demo/sim/simtest"
	"slipway.dev/slipway/internal/e2e/need"
	"slipway.dev/slipway/internal/e2e/rig"
)

func TestMain(m *testing.M) { rig.Main(m) }

// The hub has Cluster API's real CRDs, so every test also shows that they accept what the simulation writes.
var sharedHub = rig.Shared(func(t testing.TB) *rig.RealHub { return rig.StartHub(t, need.Corpus(t, "crds", "capi")) })

func backend(t *testing.T, namespace string, templates ...string) sim.Backend {
	t.Helper()
	site := sim.Site{Namespaces: []string{namespace}}
	for _, name := range templates {
		site.Templates = append(site.Templates, sim.Template{Folder: os.DirFS(need.Corpus(t, "templates", name))})
	}
	simulated, err := capi.New(site)
	if err != nil {
		t.Fatal(err)
	}
	return simulated
}

const quickStart = "capi-docker-quick-start-v1beta2"

type order struct {
	namespace, name, version, outcome string
	workers                           int
}

func (o order) apply(t *testing.T, hub *rig.RealHub) *sim.Object {
	t.Helper()
	return hub.ApplyObject(t, rig.Objects(t, fmt.Sprintf(`
apiVersion: cluster.x-k8s.io/v1beta2
kind: Cluster
metadata: {namespace: %s, name: %s, labels: {demo/outcome: %q}}
spec:
  topology:
    classRef: {name: quick-start}
    version: %s
    controlPlane: {replicas: 3}
    workers:
      machineDeployments: [{class: default-worker, name: md-0, replicas: %d}]
      machinePools: [{class: default-worker, name: mp-0}]
`, o.namespace, o.name, o.outcome, o.version, o.workers))[0])
}

func settled(cluster *sim.Object) bool {
	return sim.Field[int64](cluster, "status", "observedGeneration") == cluster.GetGeneration() &&
		sim.ConditionOf(cluster, "Available").Holds() && sim.ConditionOf(cluster, "TopologyReconciled").Status != "False" &&
		!slices.ContainsFunc([]string{"ScalingUp", "ScalingDown", "RollingOut"}, func(c string) bool { return sim.ConditionOf(cluster, c).Holds() })
}

func (o order) settle(t *testing.T, hub *rig.RealHub) simtest.History {
	t.Helper()
	return simtest.Watch(t, hub, o.apply(t, hub), settled)
}

func wantReasons(t *testing.T, history simtest.History, want map[string]string) {
	t.Helper()
	for conditionType, reasons := range want {
		if got := history.Reasons(conditionType); got != reasons {
			t.Errorf("%s went through %q, want %q", conditionType, got, reasons)
		}
	}
}

func partsOf(t *testing.T, hub *rig.RealHub, cluster *sim.Object) (parts []sim.Object) {
	t.Helper()
	for _, kind := range []sim.Kind{capi.DevCluster, capi.KubeadmControlPlane, capi.MachineDeployment, capi.MachinePool} {
		list, err := hub.Client.Resource(kind.Resource()).Namespace(cluster.GetNamespace()).
			List(t.Context(), metav1.ListOptions{LabelSelector: capi.ClusterNameLabel + "=" + cluster.GetName()})
		if err != nil {
			t.Fatal(err)
		}
		parts = append(parts, list.Items...)
	}
	return parts
}

func TestEveryCorpusClassIsSeededAsAReconciledV1beta2Class(t *testing.T) {
	hub := sharedHub(t)
	folders, _ := filepath.Glob(need.Corpus(t, "templates", "capi-*"))
	if len(folders) == 0 {
		t.Fatal("the corpus has no classes")
	}
	for _, folder := range folders {
		name := filepath.Base(folder)
		simulated := backend(t, name, name)
		simtest.Run(t, hub, simulated)()
		for _, seed := range simulated.Seeds {
			class := hub.Await(t, seed, func(*sim.Object) bool { return true })
			declared, reported := sim.Items(class, "spec", "variables"), sim.Items(class, "status", "variables")
			if len(declared) == 0 || len(reported) != len(declared) || !sim.ConditionOf(class, "VariablesReady").Holds() ||
				sim.Field[int64](class, "status", "observedGeneration") != class.GetGeneration() {
				t.Errorf("%s: class %s has %d variables and the status %v", name, class.GetName(), len(declared), class.Object["status"])
			}
		}
	}
}

func TestAClusterComesUpScalesUpgradesAndGoes(t *testing.T) {
	hub := sharedHub(t)
	simtest.Run(t, hub, backend(t, "life", quickStart))
	o := order{namespace: "life", name: "shop", version: "v1.33.5", workers: 2}

	history := o.settle(t, hub)
	wantReasons(t, history, map[string]string{
		"Available":               "NotAvailable Available",
		"TopologyReconciled":      "ClusterCreating ReconcileSucceeded",
		"InfrastructureReady":     "ObjectDoesNotExist NotReady Ready",
		"ControlPlaneInitialized": "NotInitialized Initialized",
		"RemoteConnectionProbe":   "ProbeFailed ProbeSucceeded",
		"WorkersAvailable":        "NoWorkers NotAvailable Available",
		"WorkerMachinesReady":     "NoReplicas NotReady Ready",
		"ScalingUp":               "NotScalingUp ScalingUp NotScalingUp",
	})
	cluster := history.Last()
	var names []string
	for _, part := range partsOf(t, hub, cluster) {
		names = append(names, part.GetName())
		if _, owned := part.GetLabels()["topology.cluster.x-k8s.io/owned"]; !owned || !metav1.IsControlledBy(&part, cluster) {
			t.Errorf("%s has the metadata %v", part.GetKind(), part.Object["metadata"])
		}
	}
	if !regexp.MustCompile(`^shop-\w{5} shop-\w{5} shop-md-0-\w{5} shop-mp-0-\w{5}$`).MatchString(strings.Join(names, " ")) ||
		sim.Text(cluster, "spec", "infrastructureRef", "name") != names[0] || sim.Text(cluster, "spec", "controlPlaneRef", "name") != names[1] {
		t.Errorf("the parts are %v, and the Cluster has %v", names, cluster.Object["spec"])
	}

	o.workers = 5
	history = o.settle(t, hub)
	wantReasons(t, history, map[string]string{"ScalingUp": "NotScalingUp ScalingUp NotScalingUp", "RollingOut": "NotRollingOut"})
	if got := sim.Field[int64](history.Last(), "status", "workers", "availableReplicas"); got != 6 {
		t.Errorf("%d workers are available, want 6", got)
	}

	o.workers = 1
	wantReasons(t, o.settle(t, hub), map[string]string{"ScalingDown": "NotScalingDown ScalingDown NotScalingDown", "Available": "Available"})

	o.version = "v1.34.1"
	history = o.settle(t, hub)
	wantReasons(t, history, map[string]string{
		"TopologyReconciled": "ReconcileSucceeded ClusterUpgrading ReconcileSucceeded",
		"RollingOut":         "NotRollingOut RollingOut NotRollingOut",
		"Available":          "Available",
	})
	for _, state := range history {
		if !sim.ConditionOf(state, "ControlPlaneMachinesUpToDate").Holds() && !sim.ConditionOf(state, "WorkerMachinesUpToDate").Holds() {
			t.Error("the workers did not wait for the control plane")
		}
	}
	cluster = history.Last()
	for _, part := range []string{"controlPlane", "workers"} {
		if versions := sim.Items(cluster, "status", part, "versions"); len(versions) != 1 || sim.Text(versions[0], "version") != o.version {
			t.Errorf("the versions of %s are %v", part, versions)
		}
	}

	if err := hub.Resource(t, cluster).Delete(t.Context(), cluster.GetName(), metav1.DeleteOptions{}); err != nil {
		t.Fatal(err)
	}
	wantReasons(t, simtest.Watch(t, hub, cluster, simtest.Removal), map[string]string{
		"Deleting": "NotDeleting WaitingForWorkersDeletion WaitingForControlPlaneDeletion WaitingForInfrastructureDeletion DeletionCompleted",
	})
	if left := partsOf(t, hub, cluster); len(left) > 0 {
		t.Errorf("%d parts outlived their Cluster", len(left))
	}
}

func TestProvisioningResumesAfterARestart(t *testing.T) {
	hub := sharedHub(t)
	stop := simtest.Run(t, hub, backend(t, "restart", quickStart))
	stored := order{namespace: "restart", name: "shop", version: "v1.34.1", workers: 1}.apply(t, hub)
	simtest.Watch(t, hub, stored, func(c *sim.Object) bool { return sim.ConditionOf(c, "InfrastructureReady").Holds() })
	stop()
	simtest.Run(t, hub, backend(t, "restart", quickStart))
	wantReasons(t, simtest.Watch(t, hub, stored, settled), map[string]string{"InfrastructureReady": "ObjectDoesNotExist NotReady Ready"})
	if parts := partsOf(t, hub, stored); len(parts) != 4 {
		t.Errorf("there are %d parts, want 4", len(parts))
	}
}

func TestTroubleLastsAsLongAsItsLabel(t *testing.T) {
	hub := sharedHub(t)
	simtest.Run(t, hub, backend(t, "trouble", quickStart))
	for outcome, want := range map[string][2]string{
		"fail": {"TopologyReconciled", "ReconcileFailed"},
		"slow": {"ControlPlaneMachinesReady", "NotReady"},
	} {
		o := order{namespace: "trouble", name: outcome, version: "v1.34.1", outcome: outcome, workers: 1}
		stuck := func(c *sim.Object) bool { return sim.ConditionOf(c, want[0]).Reason == want[1] }
		stored := o.apply(t, hub)
		simtest.Watch(t, hub, stored, stuck)
		order{namespace: "trouble", name: "after-" + outcome, version: "v1.34.1", workers: 1}.settle(t, hub)
		if live := hub.Await(t, stored, func(*sim.Object) bool { return true }); !stuck(live) || sim.ConditionOf(live, "Available").Holds() {
			t.Errorf("%s moved on to %v", outcome, live.Object["status"])
		}
		o.outcome = ""
		o.settle(t, hub)
	}
}

func TestAClusterWithoutItsClassFailsUntilTheClassArrives(t *testing.T) {
	hub := sharedHub(t)
	simtest.Run(t, hub, backend(t, "classless"))
	stored := order{namespace: "classless", name: "early", version: "v1.34.1", workers: 1}.apply(t, hub)
	simtest.Watch(t, hub, stored, func(c *sim.Object) bool {
		return strings.Contains(sim.ConditionOf(c, "TopologyReconciled").Message, "failed to retrieve ClusterClass classless/quick-start")
	})
	class := backend(t, "classless", quickStart).Seeds[1]
	delete(class.Object, "status")
	hub.ApplyObject(t, class)
	simtest.Watch(t, hub, stored, settled)
	hub.Await(t, class, func(c *sim.Object) bool { return sim.ConditionOf(c, "VariablesReady").Holds() })
}

func TestAnotherBackEndCanProvideAPlainCluster(t *testing.T) {
	hub := sharedHub(t)
	release := sim.Kind{Group: "example.com", Version: "v1", Name: "Release"}
	chart := sim.Backend{Kinds: []sim.Kind{release}, Controllers: []sim.Controller{{Kind: release, Step: func(s *sim.Step, r *sim.Object) error {
		cluster, err := capi.Provide(s, sim.Own(r, capi.Cluster.New(r.GetNamespace(), r.GetName(), nil)),
			capi.Shape{Version: "v1.34.1", ControlPlaneReplicas: 1, Workers: []capi.Worker{{Name: "md", Replicas: 2}, {Name: "pool", Pool: true, Replicas: 1}}})
		if err != nil {
			return err
		}
		return s.SetStatus(r, sim.Map{"ready": settled(cluster)})
	}}}}
	simtest.Run(t, hub, backend(t, "plain"), chart)
	stored := hub.ApplyObject(t, release.New("plain", "shop", nil))
	simtest.Watch(t, hub, stored, func(r *sim.Object) bool { return sim.Field[bool](r, "status", "ready") })

	cluster := hub.Await(t, capi.Cluster.New("plain", "shop", nil), settled)
	if workers := sim.Field[int64](cluster, "status", "workers", "readyReplicas"); workers != 3 || sim.ConditionOf(cluster, "TopologyReconciled").Type != "" {
		t.Errorf("the status is %v", cluster.Object["status"])
	}
	if err := hub.Resource(t, stored).Delete(t.Context(), stored.GetName(), metav1.DeleteOptions{}); err != nil {
		t.Fatal(err)
	}
	simtest.Watch(t, hub, cluster, simtest.Removal)
}
