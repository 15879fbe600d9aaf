package capi_test

import (
	"cmp"
	"errors"
	"io/fs"
	"slices"
	"strings"
	"testing"

	apierrors "k8s.io/apimachinery/pkg/api/errors"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"slipway.dev/slipway/internal/cluster"
	"slipway.dev/slipway/internal/driver"
	"slipway.dev/slipway/internal/driver/drivertest"
	"slipway.dev/slipway/internal/e2e/rig"
	"slipway.dev/slipway/internal/values"
	"slipway.dev/slipway/schemas"
)

// realHub runs Cluster API's manager, with the starter's class and the strict one in org-acme, and the Docker class in "classes".
var realHub = rig.Shared(func(t testing.TB) *rig.RealHub {
	hub := rig.StartCAPI(t)
	class, err := fs.ReadFile(schemas.FS, "capi-starter/clusterclass.yaml")
	if err != nil {
		t.Fatal(err)
	}
	hub.InstallClass(t, "org-acme", string(class))
	hub.InstallClass(t, "org-acme", strictClass)
	hub.InstallQuickStart(t, "classes")
	return hub
})

// strictClass has each thing that a class can restrict. It borrows the starter's templates.
const strictClass = `
apiVersion: cluster.x-k8s.io/v1beta2
kind: ClusterClass
metadata: {name: strict}
spec:
  kubernetesVersions: [v1.33.5, v1.34.1]
  infrastructure:
    templateRef: {apiVersion: infrastructure.cluster.x-k8s.io/v1beta2, kind: DevClusterTemplate, name: starter}
  controlPlane:
    templateRef: {apiVersion: controlplane.cluster.x-k8s.io/v1beta2, kind: KubeadmControlPlaneTemplate, name: starter}
  workers:
    machineDeployments:
      - class: elastic
        metadata: {annotations: {cluster.x-k8s.io/cluster-api-autoscaler-node-group-max-size: "9"}}
        bootstrap:
          templateRef: {apiVersion: bootstrap.cluster.x-k8s.io/v1beta2, kind: KubeadmConfigTemplate, name: starter-general}
        infrastructure:
          templateRef: {apiVersion: infrastructure.cluster.x-k8s.io/v1beta2, kind: DevMachineTemplate, name: starter}
  variables:
    - {name: zone, required: true, schema: {openAPIV3Schema: {type: string}}}
    - {name: disks, required: false, schema: {openAPIV3Schema: {type: integer, minimum: 0, exclusiveMinimum: true}}}
    - {name: range, required: false, schema: {openAPIV3Schema: {type: string, format: cidr}}}
    - {name: token, required: false, schema: {openAPIV3Schema: {type: string, format: password}}}
    - {name: free, required: false, schema: {openAPIV3Schema: {type: object, x-kubernetes-preserve-unknown-fields: true}}}
    - name: frozen
      required: false
      schema: {openAPIV3Schema: {type: string, maxLength: 9, x-kubernetes-validations: [{rule: self == oldSelf}]}}
    - name: proxy
      required: false
      schema:
        openAPIV3Schema:
          type: object
          required: [host, port]
          properties: {port: {type: integer, default: 3128}, host: {type: string}}
    - name: quotas
      required: false
      schema:
        openAPIV3Schema:
          type: object
          maxProperties: 9
          additionalProperties: {type: integer, x-kubernetes-validations: [{rule: self % 2 == 0}]}
`

// worker returns values with one worker group of the starter's class.
func worker(fields string) string {
	return "workers: {machineDeployments: [{name: first, class: general}, {name: md.0, class: general, " + fields + "}]}"
}

const (
	second      = "workers.machineDeployments[1]"
	strictStart = "version: v1.34.1\n"
)

// admission lists values, and where they are at fault if they are.
var admission = []struct {
	name   string
	strict bool
	values string
	fault  cluster.Path
	// located is set where the webhook names another field than the driver does.
	located cluster.Path
}{
	{name: "no values"},
	{name: "every field", values: everyField},
	{name: "every field in its older spelling", values: olderSpelling},
	{name: "empty lists and maps", values: "controlPlane: {replicas: null, metadata: {labels: {}}}\nworkers: {machineDeployments: []}\nvariables: {}\nclusterNetwork: {pods: {cidrBlocks: []}}"},
	{name: "a version without its v", strict: true, values: "version: 1.33.5\nvariables: {zone: a}"},
	{name: "a required field that has a default", strict: true, values: strictStart + "variables: {zone: a, proxy: {host: h}}"},
	{name: "unknown fields where the class allows them", strict: true, values: strictStart + "variables: {zone: a, free: {any: [thing]}}"},
	{name: "a frozen variable's first value", strict: true, values: strictStart + "variables: {zone: a, frozen: ice}"},
	{name: "a taint", values: worker("taints: [{key: gpu, effect: NoSchedule, propagation: Always}]")},

	{name: "a short version", values: "version: v1.34", fault: "version"},
	{name: "a version that the class lacks", strict: true, values: "version: v1.32.0\nvariables: {zone: a}", fault: "version"},
	{name: "a missing variable", strict: true, values: strictStart, fault: "variables.zone", located: "variables"},
	{name: "a value outside an enum", values: "variables: {environment: qa}", fault: "variables.environment"},
	{name: "a bad list item", values: "variables: {apiServerNames: [ok, Not OK]}", fault: "variables.apiServerNames[1]"},
	{name: "a bad map entry", values: "variables: {nodeLabels: {example.com/a.b: no way}}", fault: `variables.nodeLabels.example\.com/a\.b`},
	{name: "an undeclared field", values: "variables: {imageCleanup: {percent: 1}}", fault: "variables.imageCleanup.percent", located: "variables.imageCleanup"},
	{name: "an exclusive bound", strict: true, values: strictStart + "variables: {zone: a, disks: 0}", fault: "variables.disks"},
	{name: "a bad format", strict: true, values: strictStart + "variables: {zone: a, range: wide}", fault: "variables.range"},
	{name: "a rule broken against a default", values: "variables: {imageCleanup: {startPercent: 70}}", fault: "variables.imageCleanup.stopPercent"},
	{name: "a rule on a map entry", strict: true, values: strictStart + "variables: {zone: a, quotas: {a.b: 3}}", fault: `variables.quotas.a\.b`},
	{name: "a bad override", values: worker("variables: {overrides: [{name: environment, value: qa}]}"), fault: second + ".variables.overrides[0].value"},
	{name: "a rule broken in an override", values: worker("variables: {overrides: [{name: imageCleanup, value: {stopPercent: 95}}]}"), fault: second + ".variables.overrides[0].value.stopPercent"},
	{name: "an unknown worker class", values: "workers: {machineDeployments: [{name: a, class: huge}]}", fault: "workers.machineDeployments[0].class"},
	{name: "a pool where the class has none", values: "workers: {machinePools: [{name: a, class: general}]}", fault: "workers.machinePools[0].class"},
	{name: "a worker name in capitals", values: "workers: {machineDeployments: [{name: Big, class: general}]}", fault: "workers.machineDeployments[0].name"},
	{name: "replicas beside an autoscaler", values: worker("replicas: 1, metadata: {annotations: {cluster.x-k8s.io/cluster-api-autoscaler-node-group-min-size: '1'}}"), fault: second + ".replicas"},
	{name: "replicas in an autoscaled class", strict: true, values: strictStart + "variables: {zone: a}\nworkers: {machineDeployments: [{name: a, class: elastic, replicas: 1}]}", fault: "workers.machineDeployments[0].replicas"},
	{name: "a bad range", values: "clusterNetwork: {pods: {cidrBlocks: [10.0.0.0/8, 10.0.0.0/33]}}", fault: "clusterNetwork.pods.cidrBlocks[1]"},
	{name: "a bad label", values: worker("metadata: {labels: {a: no way}}"), fault: second + ".metadata.labels.a", located: second + ".metadata.labels"},
	{name: "a bad surge", values: worker("rollout: {strategy: {rollingUpdate: {maxSurge: lots}}}"), fault: second + ".rollout.strategy.rollingUpdate.maxSurge"},
	{name: "a rollout that cannot move", values: worker("rollout: {strategy: {rollingUpdate: {maxSurge: 0, maxUnavailable: 0}}}"), fault: second + ".rollout.strategy.rollingUpdate.maxSurge", located: second + ".rollout.strategy.rollingUpdate"},
	{name: "a short startup timeout", values: worker("healthCheck: {checks: {nodeStartupTimeoutSeconds: 29}}"), fault: second + ".healthCheck.checks.nodeStartupTimeoutSeconds"},
	{name: "a health check with nothing to check", values: worker("healthCheck: {enabled: true}"), fault: second + ".healthCheck.enabled"},
	{name: "a health check without machines", strict: true, values: strictStart + "variables: {zone: a}\ncontrolPlane: {healthCheck: {checks: {nodeStartupTimeoutSeconds: 60}}}", fault: "controlPlane.healthCheck"},
	{name: "a reserved taint", values: worker("taints: [{key: node.kubernetes.io/x, effect: NoSchedule, propagation: Always}]"), fault: second + ".taints[0].key"},
	{name: "a bad time", values: worker("rollout: {after: tomorrow}"), fault: second + ".rollout.after", located: "-"},
	{name: "one worker name twice", values: "workers: {machineDeployments: [{name: a, class: general}, {name: a, class: batch}]}", fault: "workers.machineDeployments[1].name", located: "-"},
	{name: "one override twice", values: worker("variables: {overrides: [{name: environment, value: staging}, {name: environment, value: staging}]}"), fault: second + ".variables.overrides[1].name", located: "-"},
}

func admissionTemplate(t *testing.T, strict bool) cluster.Template {
	if strict {
		return load(t, "", strictClass)
	}
	return starter(t)
}

func TestAdmissionRulesAreCheckedBeforehand(t *testing.T) {
	for _, test := range admission {
		t.Run(test.name, func(t *testing.T) {
			blockers := build(admissionTemplate(t, test.strict), test.values).Problems.Where(cluster.Problem.Blocks)
			if test.fault == "" && len(blockers) > 0 || test.fault != "" && (len(blockers) != 1 || blockers[0].Path != test.fault) {
				t.Errorf("got %v, want one problem at %q, or none if that is empty", blockers, test.fault)
			}
		})
	}
}

func TestTheRealWebhookAgrees(t *testing.T) {
	hub := realHub(t)
	for _, test := range admission {
		t.Run(test.name, func(t *testing.T) {
			// Render is called directly, since the planner keeps no object that has a problem.
			template := admissionTemplate(t, test.strict)
			rendered, _ := d.Render(driver.Input{
				Env: driver.Env{Namespace: "org-acme"}, Template: template, Spec: cluster.Spec{Name: "c1"},
				Merged: values.Merge(data(t, template.Defaults), data(t, test.values)),
			})
			_, err := hub.DryRun(t, rendered[0].Object)
			if (err != nil) != (test.fault != "") {
				t.Fatalf("the hub says %v, and the driver finds a fault at %q", err, test.fault)
			}
			// With "-", the API server cannot even decode the object, and names no field.
			if err != nil && test.located != "-" {
				expectLocated(t, rendered[0].Object, err, cmp.Or(test.located, test.fault))
			}
		})
	}
}

func expectLocated(t *testing.T, object *driver.Object, err error, want cluster.Path) {
	t.Helper()
	refusal, refused := errors.AsType[*apierrors.StatusError](err)
	if !refused || refusal.ErrStatus.Details == nil || len(refusal.ErrStatus.Details.Causes) == 0 {
		t.Fatalf("got %v, want a refusal that names a field", err)
	}
	field := refusal.ErrStatus.Details.Causes[0].Field
	if got, ok := d.Locate(object, field); !ok || got != want {
		t.Errorf("%s is located at %q, want %q", field, got, want)
	}
}

func TestRulesAboutTheRunningClusterAreTheHubsAndAreLocated(t *testing.T) {
	hub := realHub(t)
	render := func(text string) *driver.Object {
		c := drivertest.Case{Template: load(t, "", strictClass), Env: driver.Env{Org: "acme"}, Spec: cluster.Spec{Name: "running", Values: text}}
		return rig.Objects(t, drivertest.MustBuild(t, d, c).Plan.Manifests())[0]
	}
	hub.ApplyObject(t, render("version: v1.34.1\nvariables: {zone: a, frozen: ice}"))
	for text, want := range map[string]cluster.Path{
		"version: v1.33.5\nvariables: {zone: a, frozen: ice}":   "version",
		"version: v1.34.1\nvariables: {zone: a, frozen: water}": "variables.frozen",
	} {
		changed := render(text)
		_, err := hub.DryRun(t, changed)
		expectLocated(t, changed, err, want)
	}
}

func TestAClassIsDiscoveredOrderedAndReconciled(t *testing.T) {
	hub := realHub(t)
	classes := list(t, hub, "cluster.x-k8s.io/v1beta2", "ClusterClass", "")
	env := driver.Env{Org: "globex", Namespace: "org-globex", TemplateNamespaces: []string{"classes"}, Hub: drivertest.Snapshot(classes...)}
	found := d.Discover(env)
	if len(found) != 1 || found[0].Upstream != (cluster.TemplateSource{Namespace: "classes", Name: "quick-start"}) {
		t.Fatalf("discovered %d templates, want only classes/quick-start", len(found))
	}
	result := drivertest.MustBuild(t, d, drivertest.Case{Template: found[0], Env: env, Spec: cluster.Spec{Values: found[0].Starter + "version: v1.34.1\n"}})
	if len(result.Problems) > 0 {
		t.Errorf("got %v", result.Problems)
	}

	live := awaitTopology(t, hub, result.Plan.Manifests())
	parts := slices.Concat(
		list(t, hub, "controlplane.cluster.x-k8s.io/v1beta2", "KubeadmControlPlane", "org-globex"),
		list(t, hub, "cluster.x-k8s.io/v1beta2", "MachineDeployment", "org-globex"))
	if len(parts) != 2 {
		t.Fatalf("the manager made %d parts, want a control plane and a deployment", len(parts))
	}
	for _, part := range parts {
		if parents := d.Parents(part); !slices.Contains(parents, driver.RefOf(live)) {
			t.Errorf("%s belongs to %v", driver.RefOf(part), parents)
		}
	}
	for _, condition := range d.Conditions(live) {
		if condition.Tone == cluster.Bad {
			t.Errorf("a cluster that has only just begun shows a fault: %+v", condition)
		}
	}
	if health := d.Assess(live, parts); health.Phase != cluster.Provisioning || !strings.HasPrefix(health.Summary, "Waiting for the infrastructure") {
		t.Errorf("got %+v", health)
	}

	// The live object has gained the class's defaults, and imports as `kubectl get` prints it.
	pasted := drivertest.MustBuild(t, d, drivertest.Case{Template: found[0], Env: env}, values.Source{Name: "live.yaml", Bytes: []byte(values.Marshal(live.Object))})
	drivertest.ExpectText(t, pasted.Spec.Values, "etcdImageTag")
	drivertest.ExpectProblem(t, pasted.Problems, cluster.Notice, "spec.controlPlaneRef")
	if len(pasted.Spec.Labels) > 0 {
		t.Errorf("imported the controller's labels %v", pasted.Spec.Labels)
	}
}

func TestTheStartersVariablesReachItsMachines(t *testing.T) {
	hub := realHub(t)
	result := drivertest.MustBuild(t, d, drivertest.Case{Template: starter(t), Spec: cluster.Spec{Name: "patched", Values: `
variables: {environment: staging, alwaysPullImages: true, imageCleanup: {startPercent: 91}, apiServerNames: [api.example.com], nodeLabels: {team: red}}
`}})
	awaitTopology(t, hub, result.Plan.Manifests())
	var made string
	for _, object := range slices.Concat(
		list(t, hub, "controlplane.cluster.x-k8s.io/v1beta2", "KubeadmControlPlane", "org-acme"),
		list(t, hub, "bootstrap.cluster.x-k8s.io/v1beta2", "KubeadmConfigTemplate", "org-acme"),
	) {
		made += values.Marshal(object.Object["spec"])
	}
	drivertest.ExpectText(t, made, "environment=staging,team=red", "AlwaysPullImages", `"91"`, `"80"`, "api.example.com")

	// Every variable may also be left out.
	awaitTopology(t, hub, drivertest.MustBuild(t, d, drivertest.Case{Template: starter(t), Spec: cluster.Spec{Name: "plain"}}).Plan.Manifests())
}

func TestARemovalAndAPauseShowOnTheRealManagersObjects(t *testing.T) {
	hub := realHub(t)
	render := func(pools string) string {
		spec := cluster.Spec{Name: "shrinking", Values: "workers: {machineDeployments: [" + pools + "]}"}
		return drivertest.MustBuild(t, d, drivertest.Case{Template: starter(t), Spec: spec}).Plan.Manifests()
	}
	live := awaitTopology(t, hub, render("{name: kept, class: general}, {name: dropped, class: general}"))
	workers := slices.DeleteFunc(list(t, hub, "cluster.x-k8s.io/v1beta2", "MachineDeployment", "org-acme"), func(object *driver.Object) bool {
		return !strings.HasPrefix(object.GetName(), "shrinking-")
	})
	// With no provider the Cluster never becomes available, so the test says that it has.
	summaryIfAvailable := func(live *driver.Object) string {
		live.Object["status"] = data(t, `conditions: [{type: Available, status: "True"}]`)
		return d.Assess(live, workers).Summary
	}
	if summary := summaryIfAvailable(live); len(workers) != 2 || strings.Contains(summary, "Removing") {
		t.Fatalf("%d groups of workers, and the summary %q", len(workers), summary)
	}
	smaller := render("{name: kept, class: general}")
	drivertest.ExpectText(t, summaryIfAvailable(awaitTopology(t, hub, smaller)), "Removing MachineDeployment shrinking-dropped-")

	pausing := rig.Objects(t, smaller)[0]
	driver.Field[map[string]any](pausing.Object, "spec")["paused"] = true
	paused := hub.Await(t, hub.ApplyObject(t, pausing), func(live *driver.Object) bool {
		return driver.ReadConditions(live, nil, "status", "conditions").Get("Paused").True()
	})
	drivertest.ExpectText(t, d.Assess(paused, workers).Summary, "paused")
}

// awaitTopology applies a Cluster, and returns it once the manager has made its objects and reported on them.
func awaitTopology(t *testing.T, hub *rig.RealHub, manifest string) *driver.Object {
	t.Helper()
	return hub.Await(t, hub.ApplyObject(t, rig.Objects(t, manifest)[0]), func(live *driver.Object) bool {
		conditions := driver.ReadConditions(live, nil, "status", "conditions")
		topology, infrastructure := conditions.Get("TopologyReconciled"), conditions.Get("InfrastructureReady")
		return topology.True() && !topology.Stale && infrastructure.False() && !infrastructure.Stale && !driver.IsStatusStale(live) &&
			driver.Field[any](live.Object, "spec", "controlPlaneRef") != nil
	})
}

func list(t *testing.T, hub *rig.RealHub, apiVersion, kind, namespace string) []*driver.Object {
	t.Helper()
	like := &driver.Object{Object: map[string]any{"apiVersion": apiVersion, "kind": kind, "metadata": map[string]any{"namespace": namespace}}}
	found, err := hub.Resource(t, like).List(t.Context(), metav1.ListOptions{})
	if err != nil {
		t.Fatal(err)
	}
	objects := make([]*driver.Object, len(found.Items))
	for i := range found.Items {
		objects[i] = &found.Items[i]
	}
	return objects
}
