package clusterapi

import (
	"slices"

	"slipway.dev/slipway/internal/driver"
)

// topologyLabels hold the name of the entry in a Cluster's topology that a group of workers was made from, by the entry's list.
var topologyLabels = map[string]string{
	"machineDeployments": "topology." + Group + "/deployment-name",
	"machinePools":       "topology." + Group + "/pool-name",
}

// pendingRemoval names workers that are on their way out, or returns "". The Cluster's own conditions do not wait for them.
func (s clusterStatus) pendingRemoval() string {
	for _, workers := range s.workers {
		if s.isBeingRemoved(workers) {
			return "Removing " + workers.GetKind() + " " + workers.GetName() + s.blockedBy(workers)
		}
	}
	// On older hubs, a MachineDeployment goes before its Machines have been drained.
	for _, machine := range s.machines {
		hasGroup := slices.ContainsFunc(s.workers, func(workers *driver.Object) bool { return belongs(machine, workers) })
		if machine.GetDeletionTimestamp() != nil && !hasGroup && !hasLabel(machine, controlPlaneLabel) {
			return "Removing Machine " + machine.GetName()
		}
	}
	return ""
}

// isBeingRemoved reports whether a group of workers is being deleted, or is about to be because the topology no longer lists it.
func (s clusterStatus) isBeingRemoved(workers *driver.Object) bool {
	if workers.GetDeletionTimestamp() != nil || Conditions(workers, nil).Get("Deleting").True() {
		return true
	}
	topology := driver.Field[map[string]any](s.main.Object, "spec", "topology")
	for list, label := range topologyLabels {
		name := workers.GetLabels()[label]
		isEntry := func(entry map[string]any) bool { return entry["name"] == name }
		if topology != nil && name != "" && !slices.ContainsFunc(driver.Items[map[string]any](topology, "workers", list), isEntry) {
			return true
		}
	}
	return false
}
