package rosa_test

import (
	"slices"
	"testing"

	"slipway.dev/slipway/internal/cluster"
	"slipway.dev/slipway/internal/driver"
	"slipway.dev/slipway/internal/driver/drivertest"
)

func TestKarpenterHasNoLimitThatTheHubKnows(t *testing.T) {
	c := withExisting(t)
	c.Spec.Values += "autoNode: {mode: Enabled}"
	drivertest.ExpectPools(t, d, c, "(default): 2, (karpenter): any number")
}

func TestAPoolsVersionOverridesTheClusters(t *testing.T) {
	c := withExisting(t)
	c.Spec.Values += "machinePools: {old: {version: 4.17.0}, plain: {replicas: 1}}"
	want := []driver.Override{{Group: "old", Of: "version", At: "machinePools.old.version"}}
	if got := drivertest.Outline(t, d, c).Overrides; !slices.Equal(got, want) {
		t.Errorf("got %v", got)
	}
}

func TestUsageCountsTheDefaultWorkersOnce(t *testing.T) {
	const objects = `---
{apiVersion: cluster.x-k8s.io/v1beta2, kind: Cluster}
---
apiVersion: controlplane.cluster.x-k8s.io/v1beta2
kind: ROSAControlPlane
spec: {network: {machineCIDR: 10.0.0.0/16, podCIDR: 10.128.0.0/14}, defaultMachinePoolSpec: {autoscaling: {maxReplicas: 4}}}
---
{apiVersion: cluster.x-k8s.io/v1beta2, kind: MachinePool, metadata: {name: workers-0}, spec: {replicas: 2}}
---
{apiVersion: cluster.x-k8s.io/v1beta2, kind: MachinePool, spec: {replicas: 1, template: {spec: {infrastructureRef: {name: gpu}}}}}
---
{apiVersion: infrastructure.cluster.x-k8s.io/v1beta2, kind: ROSAMachinePool, metadata: {name: gpu}, spec: {autoscaling: {maxReplicas: 7}}}
`
	drivertest.ExpectUsage(t, d, objects, "1 clusters, 11 nodes, [10.128.0.0/14 10.0.0.0/16]")
}

func TestConfigFields(t *testing.T) {
	const pool = "apiVersion: cluster.x-k8s.io/v1beta2\nkind: MachinePool\n"
	drivertest.ExpectConfigFields(t, d, pool, map[cluster.Path]bool{"spec.replicas": true, "spec.providerIDList": false})
	drivertest.ExpectConfigFields(t, d, pool+"metadata: {annotations: {cluster.x-k8s.io/replicas-managed-by: rosa}}",
		map[cluster.Path]bool{"spec.replicas": false})
	drivertest.ExpectConfigFields(t, d, "apiVersion: infrastructure.cluster.x-k8s.io/v1beta2\nkind: ROSAMachinePool",
		map[cluster.Path]bool{"spec.autoscaling.maxReplicas": true, "spec.availabilityZone": false, "spec.providerIDList": false})
	drivertest.ExpectConfigFields(t, d, "apiVersion: controlplane.cluster.x-k8s.io/v1beta2\nkind: ROSAControlPlane",
		map[cluster.Path]bool{"spec.autoNode.mode": true, "spec.versionGate": false, "spec.controlPlaneEndpoint": false})
}
