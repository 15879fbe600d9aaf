package hive_test

import (
	"testing"

	"slipway.dev/slipway/internal/cluster"
	"slipway.dev/slipway/internal/driver"
	"slipway.dev/slipway/internal/driver/drivertest"
	"slipway.dev/slipway/internal/e2e/rig"
)

const hiveObject = "\n---\napiVersion: hive.openshift.io/v1\nkind: "

func TestLabelsIncludeThoseOfTheGroup(t *testing.T) {
	const set = "cluster.open-cluster-management.io/clusterset"
	for _, template := range []string{deployment, pool} {
		c := order(t, template, cluster.Spec{Values: onAWS, Options: "group: region-one"})
		drivertest.ExpectLabels(t, d, c, map[string]string{set: "region-one", "clusterGroup": "region-one"})
		c.Spec.Labels = map[string]string{"env": "prod"}
		drivertest.ExpectLabels(t, d, c, map[string]string{set: "region-one", "env": "prod"})
	}
}

func TestUsage(t *testing.T) {
	const cd = hiveObject + "ClusterDeployment\nmetadata: {namespace: c1, name: c1}"
	const machines = hiveObject + "MachinePool\nmetadata: {namespace: c1}\nspec:\n  clusterDeploymentRef: {name: c1}\n"
	const workers = machines + "  name: worker\n  autoscaling: {maxReplicas: 10}"
	const claim = hiveObject + "ClusterClaim"
	for objects, want := range map[string]string{
		cd:           "1 clusters, 6 nodes, []",
		cd + workers: "1 clusters, 13 nodes, []",
		cd + machines + "  name: gpu\n  replicas: 2":                       "1 clusters, 8 nodes, []",
		hiveObject + "ClusterPool\nspec: {size: 2}" + claim + cd + workers: "3 clusters, 25 nodes, []",
		hiveObject + "ClusterPool\nspec: {size: 2, maxSize: 2}" + claim:    "2 clusters, 12 nodes, []",
	} {
		drivertest.ExpectUsage(t, d, objects, want)
	}
}

func TestConfigFields(t *testing.T) {
	for object, want := range map[string]map[cluster.Path]bool{
		"ClusterDeployment":                             {"spec.powerState": true, "spec.installed": false, "spec.clusterMetadata": false},
		"ClusterDeployment\nspec: {hibernateAfter: 1h}": {"spec.powerState": false, "spec.hibernateAfter": true},
		"MachinePool":                                   {"spec.autoscaling.maxReplicas": true},
		"ClusterClaim":                                  {"spec.lifetime": true, "spec.namespace": false},
	} {
		drivertest.ExpectConfigFields(t, d, hiveObject+object, want)
	}
}

func offering(t *testing.T, versions ...string) driver.HubSnapshot {
	var manifests string
	for _, version := range versions {
		manifests += hiveObject + "ClusterImageSet\nmetadata: {name: img" + version + "-multi-appsub, labels: {visible: 'true'}}"
	}
	return drivertest.Snapshot(rig.Objects(t, manifests)...)
}
