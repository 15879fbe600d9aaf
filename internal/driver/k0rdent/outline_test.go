package k0rdent_test

import (
	"testing"

	"slipway.dev/slipway/internal/cluster"
	"slipway.dev/slipway/internal/driver/drivertest"
)

func TestNoKeyHidesNodes(t *testing.T) {
	for text, want := range map[string]string{
		"{workersNumber: 90, machines: {scaling: {enableAutoscaling: true, maxCount: 1}}}": "workers: 0 to 90",
		"{workersNumber: 3, machines: {scaling: {maxCount: 90}}}":                          "workers: 0 to 90",
		"{workersNumber: 3, machines: {scaling: {enableAutoscaling: false, maxCount: 9}}}": "workers: 3",
		"{workersNumber: 3, enableAutopilot: true}":                                        "workers: any number",
		"{workersNumber: null}": "workers: 1",
		"{machinePools: {user: {count: 90, autoscaling: {enabled: true}}}}":              "user: 90",
		"{machinePools: {user: {count: 90, autoscaling: {enabled: true, maxCount: 2}}}}": "user: 0 to 90",
		"{machines: [{address: a}, {address: b}]}":                                       "machines: 2",
		"{nodePools: {gpu: {replicas: 2, maxSize: 8}}, workerPools: [{count: 4}]}":       "nodePools/gpu: 8, workerPools/0: 4",
	} {
		c := order(t)
		c.Template.Defaults = ""
		c.Spec.Values = text
		drivertest.ExpectPools(t, d, c, want)
	}
}

func TestLabelsComeFromClusterLabelsWhereTheChartReadsThem(t *testing.T) {
	c := order(t)
	c.Spec.Values = "clusterLabels: {env: prod, tier: gold, slipway.dev/org: other}"
	c.Spec.Labels = map[string]string{"tier": "silver"}
	drivertest.ExpectLabels(t, d, c, map[string]string{"env": "prod", "tier": "silver"})
	c.Template = drivertest.Load(t, d, "plain", folder("template: plain", "", "region: here"))
	drivertest.ExpectLabels(t, d, c, c.Spec.Labels)
}

const configured = `---
apiVersion: k0rdent.mirantis.com/v1beta1
kind: ClusterDeployment
spec:
  config:
    clusterNetwork: {pods: {cidrBlocks: [10.244.0.0/16]}}
    managedSubnets: [{cidr: 10.6.0.0/24}]
    machinePools: {user: {count: 2, autoscaling: {enabled: true, maxCount: 9}}}
`

func TestUsage(t *testing.T) {
	drivertest.ExpectUsage(t, d, configured, "1 clusters, 9 nodes, [10.244.0.0/16 10.6.0.0/24]")
	drivertest.ExpectUsage(t, d, configured+`---
{apiVersion: cluster.x-k8s.io/v1beta2, kind: Cluster, spec: {clusterNetwork: {pods: {cidrBlocks: [10.244.0.0/16]}}}}
---
{apiVersion: cluster.x-k8s.io/v1beta2, kind: MachinePool, spec: {replicas: 12}}`, "1 clusters, 12 nodes, [10.244.0.0/16 10.6.0.0/24]")
}

func TestConfigFields(t *testing.T) {
	drivertest.ExpectConfigFields(t, d, configured, map[cluster.Path]bool{
		"spec.config.workersNumber": true, "spec.cleanupOnDeletion": true, "spec.serviceSpec.services.ingress": true,
		"spec.ipamClaim.ref": false, "metadata.finalizers": false,
	})
}
