package k0rdent

import (
	"cmp"
	"maps"
	"strconv"

	"slipway.dev/slipway/internal/demo/sim"
	"slipway.dev/slipway/internal/demo/sim/capi"
	"slipway.dev/slipway/internal/values"
)

const releaseLabel = "helm.toolkit.fluxcd.io/name"

// provide stands in for any of the stock charts.
func provide(s *sim.Step, deployment, template *sim.Object) (*sim.Object, error) {
	config := sim.Field[sim.Map](deployment, "spec", "config")
	merged := &sim.Object{Object: values.Merge(sim.Field[sim.Map](template, "status", "config"), config)}

	// As in k0rdent, even empty clusterLabels keep the deployment's own labels from the Cluster.
	labels := sim.Map{}
	if _, given := config["clusterLabels"]; given {
		maps.Copy(labels, sim.Field[sim.Map](merged, "clusterLabels"))
	} else {
		maps.Copy(labels, sim.Field[sim.Map](deployment, "metadata", "labels"))
	}
	labels[releaseLabel] = deployment.GetName()
	// A new revision is applied even if all it does is take a label away.
	annotations := sim.Map{"demo/revision": strconv.FormatInt(deployment.GetGeneration(), 10)}
	metadata := sim.Map{"labels": labels, "annotations": annotations}
	cluster := capi.Cluster.New(deployment.GetNamespace(), deployment.GetName(), sim.Map{"metadata": metadata})

	workers := cmp.Or(sim.Field[int64](merged, "workersNumber"), sim.Field[int64](merged, "machinePools", "user", "count"))
	return capi.Provide(s, cluster, capi.Shape{
		Version:              cmp.Or(sim.Text(merged, "k0s", "version"), sim.Text(merged, "kubernetes", "version"), "v1.36.1"),
		ControlPlaneReplicas: max(sim.Field[int64](merged, "controlPlaneNumber"), 1),
		Workers:              []capi.Worker{{Name: "md", Replicas: workers}},
	})
}
