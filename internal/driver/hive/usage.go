package hive

import (
	"slipway.dev/slipway/internal/cluster"
	"slipway.dev/slipway/internal/driver"
)

// Usage counts a deployment, or a pool's spares and claims. It finds no ranges: only the install config, a Secret, has them.
func (Driver) Usage(main *driver.Object, others []*driver.Object) driver.Usage {
	all := members(others)
	if driver.KindOf(main) != poolKind {
		return driver.Usage{Amount: cluster.Amount{Clusters: 1, Nodes: nodesOf(main, all)}}
	}
	wanted := driver.CountAt(main.Object, "spec.size", 0) + len(all.of(claimKind))
	wanted = min(wanted, driver.CountAt(main.Object, "spec.maxSize", wanted))
	var amount cluster.Amount
	for _, cd := range all.of(deploymentKind) {
		amount = amount.Plus(cluster.Amount{Clusters: 1, Nodes: nodesOf(cd, all)})
	}
	toCome := max(wanted-amount.Clusters, 0)
	return driver.Usage{Amount: amount.Plus(cluster.Amount{Clusters: toCome, Nodes: toCome * 2 * defaultNodes})}
}

// nodesOf takes the installer's defaults for the control plane, and for workers that no MachinePool has taken over.
func nodesOf(cd *driver.Object, all members) int {
	nodes := defaultNodes
	installed := defaultNodes
	for _, machines := range all.of(machinePoolKind) {
		spec := driver.Field[map[string]any](machines.Object, "spec")
		if machines.GetNamespace() != cd.GetNamespace() || driver.Field[string](spec, "clusterDeploymentRef", "name") != cd.GetName() {
			continue
		}
		nodes += driver.CountAt(spec, "autoscaling.maxReplicas", driver.CountAt(spec, "replicas", 1))
		if spec["name"] == workerPool {
			installed = 0
		}
	}
	return nodes + installed
}
