package capi_test

import (
	"fmt"
	"reflect"
	"slices"
	"testing"

	"slipway.dev/slipway/internal/cluster"
	"slipway.dev/slipway/internal/driver"
	"slipway.dev/slipway/internal/driver/drivertest"
)

func withValues(t *testing.T, text string) drivertest.Case {
	return drivertest.Case{Template: starter(t), Spec: cluster.Spec{Values: text}}
}

func TestOverridesNameTheirPoolAndTheVariableThatTheyReplace(t *testing.T) {
	got := drivertest.Outline(t, d, withValues(t, `
controlPlane: {variables: {overrides: [{name: a, value: 1}]}}
workers:
  machineDeployments: [{name: web, variables: {overrides: [{name: a, value: 2}, {name: b, value: 3}]}}]
  machinePools: [{name: web, variables: {overrides: [{name: b, value: 4}]}}]
`)).Overrides
	want := []driver.Override{
		{Group: cluster.ControlPlane, Of: "variables.a", At: "controlPlane.variables.overrides[0].value"},
		{Group: "web", Of: "variables.a", At: "workers.machineDeployments[0].variables.overrides[0].value"},
		{Group: "web", Of: "variables.b", At: "workers.machineDeployments[0].variables.overrides[1].value"},
		{Group: "machinePools/web", Of: "variables.b", At: "workers.machinePools[0].variables.overrides[0].value"},
	}
	if !slices.Equal(got, want) {
		t.Errorf("got %v", got)
	}
}

const maxSize = "cluster.x-k8s.io/cluster-api-autoscaler-node-group-max-size"

func TestReplicasDoNotHideAnAutoscaler(t *testing.T) {
	const pool = `{controlPlane: {replicas: 1},
  workers: {machineDeployments: [], machinePools: [{name: web, replicas: 2, metadata: {annotations: {%s}}}]}}`
	drivertest.ExpectPools(t, d, withValues(t, fmt.Sprintf(pool, maxSize+`: "90"`)), "controlPlane: 1, web: 2 to 90")
	external := fmt.Sprintf(pool, "cluster.x-k8s.io/replicas-managed-by: aks")
	drivertest.ExpectPools(t, d, withValues(t, external), "controlPlane: 1, web: 2 or more")
}

func TestUsage(t *testing.T) {
	const core = "\n---\napiVersion: cluster.x-k8s.io/v1beta2\n"
	const plane = "\n---\napiVersion: controlplane.cluster.x-k8s.io/v1beta2\nspec: {replicas: 3}\nkind: "
	const classless = core + `kind: Cluster
spec: {clusterNetwork: {pods: {cidrBlocks: [10.1.2.3/16, nonsense]}, services: {cidrBlocks: [10.96.0.0/12]}}}` +
		core + "kind: MachineDeployment\nspec: {replicas: 2}\nmetadata: {annotations: {" + maxSize + ": '10'}}" +
		core + "kind: MachinePool\nspec: {replicas: 4}" +
		core + "kind: Machine\nmetadata: {labels: {cluster.x-k8s.io/deployment-name: web}}" +
		core + "kind: Machine\nmetadata: {name: by-hand}"
	drivertest.ExpectUsage(t, d, classless+plane+"KubeadmControlPlane", "1 clusters, 18 nodes, [10.1.0.0/16 10.96.0.0/12]")
	drivertest.ExpectUsage(t, d, classless+plane+"K0smotronControlPlane", "1 clusters, 15 nodes, [10.1.0.0/16 10.96.0.0/12]")

	const classy = core + `kind: Cluster
spec: {topology: {controlPlane: {replicas: 3}, workers: {machineDeployments: [{replicas: 5}, {name: one}]}}}`
	drivertest.ExpectUsage(t, d, classy, "1 clusters, 9 nodes, []")
	built := classy + plane + "KubeadmControlPlane" + core + "kind: MachineDeployment\nspec: {replicas: 5}"
	drivertest.ExpectUsage(t, d, built, "1 clusters, 9 nodes, []")
}

func TestAVariableThatAControllerDefaultedIsNoConfigField(t *testing.T) {
	drivertest.ExpectConfigFields(t, d, `
apiVersion: cluster.x-k8s.io/v1beta2
kind: Cluster
metadata:
  managedFields:
    - {manager: manager, fieldsV1: {"f:spec": {"f:topology": {"f:variables": {'k:{"name":"defaulted"}': {}}}}}}
    - {manager: kubectl-edit, fieldsV1: {"f:spec": {"f:topology": {"f:variables": {'k:{"name":"added"}': {}}}}}}
spec: {topology: {variables: [{name: defaulted, value: 1}, {name: added, value: 2}]}}
`, map[cluster.Path]bool{
		"spec.topology.variables.added": true, "spec.topology.workers.machineDeployments.web.replicas": true,
		"spec.topology.variables.defaulted": false, "spec.controlPlaneEndpoint": false, "spec.infrastructureRef": false,
	})
}

func admitting(t *testing.T, versions string) driver.HubSnapshot {
	return drivertest.Snapshot(liveClass(t, "org-acme", "metadata: {name: starter}\nspec: {kubernetesVersions: ["+versions+"]}"))
}

func TestADiscoveredTemplateFollowsTheVersionsOfItsClass(t *testing.T) {
	before := driver.Env{Namespace: "org-acme", Hub: admitting(t, "v1.35.0")}
	for _, versions := range []string{"v1.35.0, v1.35.1", ""} {
		now := driver.Env{Namespace: "org-acme", Hub: admitting(t, versions)}
		snapshot, want := d.Discover(before)[0], d.Discover(now)[0]
		snapshot.Hub, want.Hub = "hub", "hub"
		if got := d.ResolveTemplate(snapshot, now); !reflect.DeepEqual(got, d.ResolveTemplate(want, now)) {
			t.Errorf("with [%s], the settings are %s and the starter is:\n%s", versions, got.Settings, got.Starter)
		}
	}
}

func TestAVersionThatTheHubAdmitsAgainIsOfferedAgain(t *testing.T) {
	class := "{apiVersion: cluster.x-k8s.io/v1beta2, kind: ClusterClass, metadata: {name: starter}, spec: {}}"
	template := load(t, "versions: [v1.35.1, v1.35.0]", class)
	narrow := d.ResolveTemplate(template, driver.Env{Namespace: "org-acme", Hub: admitting(t, "v1.35.0")})
	wide := d.ResolveTemplate(narrow, driver.Env{Namespace: "org-acme", Hub: admitting(t, "v1.35.0, v1.35.1, v1.36.0")})
	drivertest.ExpectText(t, string(wide.Schema), `"x-suggestions":["v1.35.1","v1.35.0"]`)
	if driver.SameTemplate(narrow, wide) {
		t.Error("other versions read as the same template")
	}
}
