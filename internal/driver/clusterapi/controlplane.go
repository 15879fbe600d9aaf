package clusterapi

import (
	"cmp"
	"slices"

	"slipway.dev/slipway/internal/driver"
)

// controlPlaneTrouble describes a control plane machine that is not healthy, or returns "".
// The Cluster stays Available through that, for as long as etcd has its quorum.
func (s clusterStatus) controlPlaneTrouble() string {
	plane := cmp.Or(s.controlPlane, s.main)
	var own driver.Conditions
	if s.controlPlane != nil {
		own = Conditions(s.controlPlane, nil)
	}
	if own.Get("RollingOut").True() || own.Get("ScalingUp").True() || own.Get("ScalingDown").True() {
		return "" // Machines come and go, and pendingChange names the one that holds the work up.
	}
	reports := []driver.Condition{
		own.Get("MachinesReady"), own.Get("EtcdClusterHealthy"), own.Get("ControlPlaneComponentsHealthy"),
		s.conditions.Get("ControlPlaneMachinesReady"),
	}
	// A k0s controller need not be a node. Cluster API then waits for its node for ever, so only those with a node are judged.
	if plane.GetKind() == "K0sControlPlane" {
		reports = nil
		s.machines = slices.DeleteFunc(slices.Clone(s.machines), func(machine *driver.Object) bool {
			return driver.Field[any](machine.Object, "status", "nodeRef") == nil
		})
	}
	const lead = "Part of the control plane is not ready: "
	if cause := s.machineCause(plane); cause != "" {
		return lead + cause
	}
	if i := slices.IndexFunc(reports, isUnmet); i >= 0 {
		return lead + ConditionDetail(reports[i])
	}
	return ""
}

// isDeadControlPlaneMachine reports whether a control plane machine has lost its node, or fails its health check.
func isDeadControlPlaneMachine(machine *driver.Object) bool {
	if !hasLabel(machine, controlPlaneLabel) || machine.GetDeletionTimestamp() != nil {
		return false
	}
	conditions := Conditions(machine, nil)
	return isLostNode(conditions.Get("NodeReady")) || conditions.Get("HealthCheckSucceeded").False()
}

// isUnmet reports whether a current condition is False, or is Unknown for a stated cause, as when a node has stopped reporting.
func isUnmet(c driver.Condition) bool {
	return !c.Stale && (c.False() || c.Status == "Unknown" && c.Message != "")
}
