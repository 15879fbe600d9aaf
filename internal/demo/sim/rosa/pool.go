package rosa

import (
	"cmp"

	"slipway.dev/slipway/internal/demo/sim"
	"slipway.dev/slipway/internal/demo/sim/capi"
)

const (
	poolReady       = "RosaMachinePoolReady"
	waitingForNodes = "WaitingForNodePool"
	// versionAnnotation stands for ROSA's record of what a pool runs.
	versionAnnotation = "demo/version"
)

func stepPool(s *sim.Step, pool *sim.Object) error {
	machinePool := s.Get(capi.MachinePool, pool.GetNamespace(), pool.GetName())
	owner := s.Get(capi.Cluster, pool.GetNamespace(), sim.Text(machinePool, "spec", "clusterName"))
	if owner == nil || sim.OptedOut(owner) || sim.Deleting(owner) || sim.Deleting(pool) || sim.Deleting(machinePool) {
		return nil
	}
	controlPlane := s.Get(controlPlaneKind, pool.GetNamespace(), sim.Text(owner, "spec", "controlPlaneRef", "name"))
	if !sim.Field[bool](controlPlane, "status", "ready") {
		return report(s, pool, sim.Map{"ready": false, "replicas": int64(0)}, sim.False(poolReady, "WaitingForRosaControlPlane", ""))
	}

	wanted, set := sim.Field[any](machinePool, "spec", "replicas").(int64)
	if autoscaling := sim.Field[sim.Map](pool, "spec", "autoscaling"); autoscaling != nil {
		wanted = sim.Field[int64](pool, "spec", "autoscaling", "minReplicas")
	} else if !set {
		wanted = 1
	}
	if have := sim.Field[int64](pool, "status", "replicas"); have != wanted && sim.ConditionOf(pool, poolReady).Reason != waitingForNodes {
		return report(s, pool, sim.Map{"ready": false, "replicas": have}, sim.False(poolReady, waitingForNodes, "Waiting for the nodes"))
	}
	status := sim.Map{"ready": true, "replicas": wanted}
	newest := sim.Text(controlPlane, "status", "version")
	running := cmp.Or(sim.Text(pool, "spec", "version"), pool.GetAnnotations()[versionAnnotation], newest)
	if err := s.Patch(pool, sim.Map{"metadata": sim.Map{"annotations": sim.Map{versionAnnotation: running}}}); err != nil {
		return err
	}
	if running != newest {
		status["availableUpgrades"] = []any{newest}
	}
	return report(s, pool, status, sim.True(poolReady, "", ""))
}
