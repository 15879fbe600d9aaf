package rosa

import (
	"cmp"

	"slipway.dev/slipway/internal/cluster"
	"slipway.dev/slipway/internal/demo/sim"
	"slipway.dev/slipway/internal/demo/sim/capi"
)

const (
	poolReady           = "RosaMachinePoolReady"
	waitingForNodes     = "WaitingForNodePool"
	poolFinalizer       = "rosamachinepools.infrastructure.cluster.x-k8s.io"
	managedByAnnotation = "cluster.x-k8s.io/replicas-managed-by"
	// versionAnnotation stands for ROSA's record of what a pool runs.
	versionAnnotation = "demo/version"
)

func stepPool(s *sim.Step, pool *sim.Object) error {
	machinePool := s.Get(capi.MachinePool, pool.GetNamespace(), pool.GetName())
	owner := s.Get(capi.Cluster, pool.GetNamespace(), sim.Text(machinePool, "spec", "clusterName"))
	if sim.Deleting(pool) {
		return removePool(s, pool)
	}
	if owner == nil || sim.OptedOut(owner) || isPaused(owner) || sim.Deleting(owner) || sim.Deleting(machinePool) {
		return nil
	}
	if err := s.AddFinalizer(pool, poolFinalizer); err != nil {
		return err
	}
	controlPlane := s.Get(controlPlaneKind, pool.GetNamespace(), sim.Text(owner, "spec", "controlPlaneRef", "name"))
	if !sim.Field[bool](controlPlane, "status", "ready") {
		return report(s, pool, sim.Map{"ready": false, "replicas": int64(0)}, sim.False(poolReady, "WaitingForRosaControlPlane", ""))
	}

	wanted, err := settleSize(s, pool, machinePool)
	if err != nil {
		return err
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
	// The real controller never calls a pool with a fixed size of 0 ready.
	if wanted == 0 && sim.Field[sim.Map](pool, "spec", "autoscaling") == nil {
		return report(s, pool, status, sim.False(poolReady, "", ""))
	}
	return report(s, pool, status, sim.True(poolReady, "", ""))
}

// settleSize returns how many nodes a pool is to have. As the real controller does, it marks the MachinePool of a pool that autoscales,
// never takes the mark off, and overwrites the replicas of a MachinePool that has it.
func settleSize(s *sim.Step, pool, machinePool *sim.Object) (int64, error) {
	manager, marked := machinePool.GetAnnotations()[managedByAnnotation]
	wanted, set := sim.Field[any](machinePool, "spec", "replicas").(int64)
	switch {
	case sim.Field[sim.Map](pool, "spec", "autoscaling") != nil:
		wanted = sim.Field[int64](pool, "spec", "autoscaling", "minReplicas")
	case marked && manager != "false":
		wanted = sim.Field[int64](pool, "status", "replicas")
	case set:
		return wanted, nil
	default:
		return 1, nil
	}
	return wanted, s.Patch(machinePool, sim.Map{
		"metadata": sim.Map{"annotations": sim.Map{managedByAnnotation: "rosa"}},
		"spec":     sim.Map{"replicas": wanted},
	})
}

// removePool lets a deleted pool go, unless its cluster is paused or slow.
func removePool(s *sim.Step, pool *sim.Object) error {
	// The pool's MachinePool may be gone already.
	owner := s.Get(capi.Cluster, pool.GetNamespace(), pool.GetLabels()[cluster.ClusterLabel])
	if owner != nil && !sim.Deleting(owner) && (isPaused(owner) || sim.OutcomeOf(owner) == sim.Slow) {
		return nil
	}
	return s.RemoveFinalizer(pool, poolFinalizer)
}

func isPaused(owner *sim.Object) bool { return sim.Field[bool](owner, "spec", "paused") }
