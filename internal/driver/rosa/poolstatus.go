package rosa

import (
	"cmp"
	"fmt"

	"slipway.dev/slipway/internal/cluster"
	"slipway.dev/slipway/internal/driver"
	"slipway.dev/slipway/internal/driver/clusterapi"
)

// pendingPoolChange names what a ROSAMachinePool is still working on, if anything. Its MachinePool is empty if it has not been seen.
func pendingPoolChange(pool, machinePool *driver.Object) string {
	conditions := conditionsOf(pool)
	ready := conditions.Get(poolReady...)
	least, most, sized := wantedNodes(pool, machinePool)
	nodes, counted := driver.Field[any](pool.Object, "status", "replicas").(int64)
	// The controller never calls a pool of no nodes ready, and gives no reason.
	empty := sized && most == 0 && nodes == 0 && ready.False() && ready.Reason == ""
	switch {
	case pool.GetDeletionTimestamp() != nil:
		return "is being removed"
	case conditions.Get(poolUpgrading...).True():
		return "is being upgraded"
	case ready.Reason == "WaitingForRosaControlPlane":
		return "is about to be created"
	case empty:
		return ""
	case ready.False():
		return "is not ready: " + detail(ready)
	// The controller adds objects only for default pools that are ready, and their replicas are not the pools' own.
	case pool.GetLabels()[cluster.OrgLabel] == "":
		return ""
	case !ready.True():
		return "has not been created yet"
	case specOf(pool)["autoscaling"] == nil && machinePool.GetAnnotations()[clusterapi.ManagedBy] == managedByROSA:
		return "keeps its autoscaler's last size until you scale it"
	// The conditions do not say which generation they describe, so only the count shows that a new size has been reached.
	case sized && counted && (nodes < least || nodes > most):
		return fmt.Sprintf("is scaling from %d to %d", nodes, min(max(nodes, least), most))
	}
	return ""
}

// wantedNodes returns the bounds of a pool's size, if its objects state them.
func wantedNodes(pool, machinePool *driver.Object) (least, most int64, sized bool) {
	if autoscaling := driver.Field[map[string]any](specOf(pool), "autoscaling"); autoscaling != nil {
		return driver.Field[int64](autoscaling, "minReplicas"), driver.Field[int64](autoscaling, "maxReplicas"), true
	}
	replicas, sized := specOf(machinePool)["replicas"].(int64)
	return replicas, replicas, sized
}

// hasManagedSize reports whether the controller, and not a MachinePool's writer, sets its replicas.
func hasManagedSize(machinePool *driver.Object) bool {
	manager, marked := machinePool.GetAnnotations()[clusterapi.ManagedBy]
	return marked && manager != notManaged
}

// poolNameIn returns the name of the ROSAMachinePool that a MachinePool refers to.
func poolNameIn(machinePool *driver.Object) string {
	return driver.Field[string](specOf(machinePool), "template", "spec", "infrastructureRef", "name")
}

func poolTitle(pool *driver.Object) string {
	return "Pool " + cmp.Or(driver.Field[string](specOf(pool), "nodePoolName"), pool.GetName())
}
