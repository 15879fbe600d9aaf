package capi_test

import (
	"fmt"
	"reflect"
	"strings"
	"testing"

	"slipway.dev/slipway/internal/cluster"
	"slipway.dev/slipway/internal/driver"
	"slipway.dev/slipway/internal/driver/clusterapi"
	"slipway.dev/slipway/internal/driver/drivertest"
	"slipway.dev/slipway/internal/e2e/rig"
)

var olderHub = driver.Env{Hub: driver.HubSnapshot{Known: true, Versions: map[driver.GroupKind][]string{clusterapi.Cluster: {"v1beta1"}}}}

func TestTheTemplatesDefaultsAreWrittenAndTheClasssAreNot(t *testing.T) {
	const want = `apiVersion: cluster.x-k8s.io/v1beta2
kind: Cluster
metadata:
  labels:
    slipway.dev/cluster: c1
    slipway.dev/org: acme
  name: c1
  namespace: org-acme
spec:
  topology:
    classRef: {name: starter}
    controlPlane: {replicas: 1}
    variables: [{name: imageCleanup, value: {startPercent: 90}}]
    version: v1.33.5
    workers:
      machineDeployments: [{class: general, name: workers, replicas: 2}]
`
	got := build(starter(t), "version: 1.33.5\nvariables: {imageCleanup: {startPercent: 90}}").Plan.Manifests()
	if !reflect.DeepEqual(data(t, got), data(t, want)) {
		t.Errorf("got:\n%s\nwant:\n%s", got, want)
	}
}

// olderSpelling is everyField as v1beta1 has it.
var olderSpelling = strings.NewReplacer(
	"deletion: {nodeDrainTimeoutSeconds: 0, nodeVolumeDetachTimeoutSeconds: 60, nodeDeletionTimeoutSeconds: 90}",
	"nodeDrainTimeout: 0s\n  nodeVolumeDetachTimeout: 1m\n  nodeDeletionTimeout: 1m30s",
	"healthCheck: {enabled: true, checks: {nodeStartupTimeoutSeconds: 600}}", "machineHealthCheck: {enable: true, nodeStartupTimeout: 10m}",
	everyField[strings.Index(everyField, "deletion: {order"):strings.Index(everyField, "\nvariables:")], `nodeDrainTimeout: 5m
      strategy: {rollingUpdate: {maxSurge: 20%, maxUnavailable: 0, deletePolicy: Oldest}, remediation: {maxInFlight: 1}}
      machineHealthCheck:
        unhealthyConditions: [{type: Ready, status: "False", timeout: 300s}]
        maxUnhealthy: 40%
        unhealthyRange: "[1-3]"
        remediationTemplate: {apiVersion: example.com/v1, kind: RebootTemplate, name: reboot}`,
).Replace(everyField)

func TestBothSpellingsGiveWhatTheHubServes(t *testing.T) {
	for want, env := range map[string]driver.Env{"nodeDrainTimeoutSeconds: 300": {}, "nodeDrainTimeout: 5m0s": olderHub} {
		render := func(text string) string {
			return drivertest.MustBuild(t, d, drivertest.Case{Template: starter(t), Env: env, Spec: cluster.Spec{Values: text}}).Plan.Manifests()
		}
		current, older := render(everyField), render(olderSpelling)
		if current != older {
			t.Errorf("the current spelling gives:\n%s\nand the older:\n%s", current, older)
		}
		drivertest.ExpectText(t, current, want)
	}
}

func TestWhatCannotBeConvertedIsReported(t *testing.T) {
	for _, test := range []struct {
		fields   string
		env      driver.Env
		severity cluster.Severity
		want     string
	}{
		{fields: "nodeDrainTimeout: 1500ms", want: "nodeDrainTimeout: must be a duration in whole seconds"},
		{fields: "nodeDrainTimeout: 5m, deletion: {nodeDrainTimeoutSeconds: 1}", want: "is the older spelling of deletion.nodeDrainTimeoutSeconds"},
		{fields: "machineHealthCheck: {nodeStartupTimeout: 5s}", want: "machineHealthCheck.nodeStartupTimeout: must be at least 30"},
		{fields: "taints: [{key: a, effect: NoSchedule, propagation: Always}]", env: olderHub, want: "taints: needs a newer Cluster API"},
		{fields: "variables: {overrides: [{name: environment, value: staging, definitionFrom: elsewhere}]}", env: olderHub, severity: cluster.Notice, want: "definitionFrom"},
		{fields: "machineHealthCheck: {remediationTemplate: {apiVersion: a/v1, kind: A, name: a, namespace: elsewhere}}", env: olderHub, severity: cluster.Notice, want: "namespace"},
		{fields: "metadata: {labels: {slipway.dev/org: elsewhere}}", want: "reserved"},
		{fields: "metadata: {annotations: {slipway.dev/revision: elsewhere}}", want: "reserved"},
	} {
		result := drivertest.Build(d, drivertest.Case{Template: starter(t), Env: test.env, Spec: cluster.Spec{Values: worker(test.fields)}})
		drivertest.ExpectProblem(t, result.Problems, test.severity, test.want)
		if manifests := result.Plan.Manifests(); strings.Contains(manifests, "elsewhere") {
			t.Errorf("%s is written:\n%s", test.fields, manifests)
		}
	}
}

func TestAnOverrideIsTypedByItsVariable(t *testing.T) {
	result := build(load(t, "", strictClass), strictStart+`variables: {zone: a}
controlPlane: {variables: {overrides: [{name: zone, value: 1.40}, {name: disks, value: "3"}, {name: frozen, value: 2}]}}`)
	drivertest.ExpectText(t, result.Plan.Manifests()+fmt.Sprint(result.Problems), `value: "1.40"`, "value: 3\n", `value: "2"`)
}

func TestASecretInAnOverrideIsRemovedAndOthersAreKept(t *testing.T) {
	result := build(load(t, "", strictClass), strictStart+`variables: {zone: a}
controlPlane: {variables: {overrides: [{name: zone, value: kept}, {name: token, value: hunter2}]}}`)
	if all := fmt.Sprint(result); strings.Contains(all, "hunter2") || !strings.Contains(result.Spec.Values, "kept") {
		t.Errorf("got %s", all)
	}
}

const twoControlPlaneMachines = strictStart + "controlPlane: {replicas: 2}\nvariables: {zone: a}"

const externalEtcdTemplate = `
apiVersion: controlplane.cluster.x-k8s.io/v1beta2
kind: KubeadmControlPlaneTemplate
metadata: {name: starter}
spec: {template: {spec: {kubeadmConfigSpec: {clusterConfiguration: {etcd: {external: {endpoints: [etcd]}}}}}}}
`

func TestAControlPlaneThatRunsEtcdNeedsAnOddCount(t *testing.T) {
	drivertest.ExpectProblem(t, build(load(t, "", strictClass), twoControlPlaneMachines).Problems, cluster.Blocker, "must be an odd number")

	for _, class := range []string{
		strings.Replace(strictClass, "KubeadmControlPlaneTemplate", "K0smotronControlPlaneTemplate", 1),
		strictClass + "---" + externalEtcdTemplate,
	} {
		if problems := build(load(t, "", class), twoControlPlaneMachines).Problems; problems.HasBlocker() {
			t.Errorf("with etcd elsewhere: %v", problems)
		}
	}
}

func TestOverlappingRangesGetAWarning(t *testing.T) {
	result := build(starter(t), "clusterNetwork: {pods: {cidrBlocks: [10.0.0.0/8]}, services: {cidrBlocks: [10.128.0.0/12]}}")
	drivertest.ExpectProblem(t, result.Problems, cluster.Warning, "services.cidrBlocks[0]: warning: overlaps 10.0.0.0/8")
}

func TestAClassInAnotherNamespace(t *testing.T) {
	order := func(env driver.Env) (string, cluster.Problems) {
		result := drivertest.Build(d, drivertest.Case{Template: load(t, "namespace: classes", strictClass), Env: env, Spec: cluster.Spec{Values: strictStart + "variables: {zone: a}"}})
		return result.Plan.Manifests(), result.Problems
	}
	allowed := func(hub driver.HubSnapshot) driver.Env {
		return driver.Env{TemplateNamespaces: []string{"classes"}, Hub: hub}
	}

	t.Run("stands when no hub is known", func(t *testing.T) {
		manifests, _ := order(driver.Env{})
		drivertest.ExpectText(t, manifests, "namespace: classes")
	})
	t.Run("is refused unless the org may use it", func(t *testing.T) {
		_, problems := order(driver.Env{Hub: drivertest.Snapshot(liveClass(t, "classes", ""))})
		drivertest.ExpectProblem(t, problems, cluster.Blocker, "not among the org's template namespaces")
	})
	t.Run("is named as an older hub expects, with a warning when it is missing", func(t *testing.T) {
		manifests, problems := order(allowed(olderHub.Hub))
		drivertest.ExpectText(t, manifests, "class: strict", "classNamespace: classes")
		drivertest.ExpectProblem(t, problems, cluster.Warning, "which the hub does not have")
	})
	t.Run("gets a warning until it is reconciled", func(t *testing.T) {
		_, problems := order(allowed(drivertest.Snapshot(liveClass(t, "classes", "metadata: {generation: 2}"))))
		drivertest.ExpectProblem(t, problems, cluster.Warning, "has not reconciled")
	})
}

func TestLocateReadsOtherSpellings(t *testing.T) {
	object := rig.Objects(t, drivertest.MustBuild(t, d, drivertest.Case{Template: starter(t), Env: olderHub, Spec: cluster.Spec{Values: everyField}}).Plan.Manifests())[0]
	for field, want := range map[string]cluster.Path{
		"spec.topology.controlPlane.nodeDrainTimeout":                                                      "controlPlane.deletion.nodeDrainTimeoutSeconds",
		"spec.topology.workers.machineDeployments[md.0].machineHealthCheck.unhealthyConditions[0].timeout": "workers.machineDeployments[0].healthCheck.checks.unhealthyNodeConditions[0].timeoutSeconds",
		`.spec.topology.workers.machineDeployments[name="md.0"].replicas`:                                  "workers.machineDeployments[0].replicas",
		"spec.topology.variables[0].value":                                                                 "variables.environment",
		"spec.topology.variables[defaulted].value.a":                                                       "variables.defaulted.a",
		"spec.topology.class": "",
		"metadata.name":       "",
		"":                    "",
		"..[[":                "",
	} {
		if got, ok := d.Locate(object, field); got != want || ok != (want != "") {
			t.Errorf("%s is located at %q, want %q", field, got, want)
		}
	}
}

func TestAnOverrideOfAnUnknownVariableListsTheKnownOnes(t *testing.T) {
	problems := build(starter(t), "controlPlane: {variables: {overrides: [{name: nope, value: 1}]}}").Problems
	if len(problems) != 1 || problems[0].Path != "controlPlane.variables.overrides[0].name" {
		t.Fatalf("got %v", problems)
	}
	drivertest.ExpectText(t, problems[0].Message, "environment", "nodeLabels")
}

func TestANameMustFitInALabel(t *testing.T) {
	for length, refused := range map[int]bool{63: false, 64: true} {
		result := drivertest.Build(d, drivertest.Case{Template: starter(t), Spec: cluster.Spec{Name: strings.Repeat("a", length)}})
		if result.Problems.HasBlocker() != refused {
			t.Errorf("a name of %d letters: %v", length, result.Problems)
		}
	}
}
