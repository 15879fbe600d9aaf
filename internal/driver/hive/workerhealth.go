package hive

import (
	"slices"

	"slipway.dev/slipway/internal/cluster"
	"slipway.dev/slipway/internal/driver"
)

// assessWorkers returns the worst that a deployment's MachinePools report, or the zero Health if all is well.
func assessWorkers(cd *driver.Object, others members) (worst cluster.Health) {
	order := []cluster.Phase{"", cluster.Updating, cluster.Provisioning, cluster.Degraded}
	for _, machines := range driver.OfKind(others, machinePoolKind) {
		owner := driver.Field[string](machines.Object, "spec", "clusterDeploymentRef", "name")
		if machines.GetNamespace() != cd.GetNamespace() || owner != cd.GetName() && machines.GetName() != cd.GetName()+"-"+workerPool {
			continue
		}
		if health := assessMachinePool(machines); slices.Index(order, health.Phase) > slices.Index(order, worst.Phase) {
			worst = health
		}
	}
	return worst
}

func assessMachinePool(machines *driver.Object) cluster.Health {
	name := machines.GetName()
	if machines.GetDeletionTimestamp() != nil {
		return healthOf(cluster.Updating, "Hive is removing the machine pool %s.", name)
	}
	if fault := faultOf(machines); fault != "" {
		return healthOf(cluster.Degraded, "Hive cannot manage the workers: %s", fault)
	}
	for _, step := range []string{"MachineSetsGenerated", "Synced"} {
		if condition := conditionsOf(machines).Get(step); condition.False() {
			return healthOf(cluster.Degraded, "Hive cannot manage the workers: %s", explain(condition))
		}
	}
	sets := driver.Items[map[string]any](machines.Object, "status", "machineSets")
	if len(sets) == 0 {
		return cluster.Health{} // Until Hive reports on them, the finished install shows that the workers came up.
	}

	var ready int64
	var failure driver.Condition
	for _, set := range sets {
		ready += driver.Field[int64](set, "readyReplicas")
		reason := driver.Field[string](set, "errorReason")
		message := driver.Field[string](set, "errorMessage")
		if reason != "" || message != "" {
			failure.Reason = reason
			failure.Message = message
		}
	}
	spec := driver.Field[map[string]any](machines.Object, "spec")
	wanted, fixed := spec["replicas"].(int64)
	if !fixed {
		wanted = driver.Field[int64](spec, "autoscaling", "minReplicas")
	}
	// status.replicas is what the MachineSets ask for, and says nothing of the machines.
	asked := driver.Field[int64](machines.Object, "status", "replicas")
	switch {
	case failure != driver.Condition{}:
		return healthOf(cluster.Degraded, "%s has %d of %s ready: %s", name, ready, count(asked, "worker"), explain(failure))
	case fixed && (asked != wanted || ready > wanted):
		return healthOf(cluster.Updating, "Scaling to %s.", count(wanted, "worker"))
	case ready < wanted, ready == 0 && asked > 0:
		return healthOf(cluster.Provisioning, "%s has %d of %s ready.", name, ready, count(max(asked, wanted), "worker"))
	}
	return cluster.Health{}
}
