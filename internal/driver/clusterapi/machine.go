package clusterapi

import (
	"cmp"
	"fmt"
	"maps"
	"slices"
	"strings"

	"slipway.dev/slipway/internal/cluster"
	"slipway.dev/slipway/internal/driver"
)

const (
	controlPlaneLabel = Group + "/control-plane"
	deploymentLabel   = Group + "/deployment-name"
	poolLabel         = Group + "/pool-name"
)

// trimMachine keeps a Machine's conditions and what places it. A hub has far more Machines than anything else.
func trimMachine(machine *driver.Object) {
	keep := func(fields map[string]any, keys ...string) {
		maps.DeleteFunc(fields, func(key string, _ any) bool { return !slices.Contains(keys, key) })
	}
	machine.SetAnnotations(nil)
	keep(driver.Field[map[string]any](machine.Object, "metadata", "labels"), NameLabel, controlPlaneLabel, deploymentLabel, poolLabel)
	keep(driver.Field[map[string]any](machine.Object, "spec"), "clusterName")
	keep(driver.Field[map[string]any](machine.Object, "status"), "observedGeneration", "conditions", "v1beta2", "nodeRef")
}

func belongs(machine, part *driver.Object) bool {
	switch driver.KindOf(part) {
	case MachineDeployment:
		return machine.GetLabels()[deploymentLabel] == part.GetName()
	case MachinePool:
		return machine.GetLabels()[poolLabel] == part.GetName()
	}
	return hasLabel(machine, controlPlaneLabel)
}

// machineStages are what a Machine needs, in order, and the words for lacking it. A second name is the older one.
var machineStages = []struct {
	types []string
	lack  string
}{
	{[]string{"BootstrapConfigReady", "BootstrapReady"}, "has no bootstrap data"},
	{[]string{"InfrastructureReady"}, "has no running server"},
	{[]string{"NodeHealthy", "NodeReady"}, "has no healthy node"},
	{[]string{"HealthCheckSucceeded"}, "fails its health check"},
}

// machineIssue is the reason why one Machine is not ready.
type machineIssue struct {
	machine   *driver.Object
	words     string
	condition driver.Condition
}

func issueOf(machine *driver.Object) (machineIssue, bool) {
	conditions := Conditions(machine, nil)
	if deleting := conditions.Get("Deleting"); deleting.True() {
		return machineIssue{machine, "is being removed", deleting}, true
	}
	for _, stage := range machineStages {
		if c := conditions.Get(stage.types...); isUnmet(c) {
			return machineIssue{machine, stage.lack, c}, true
		}
	}
	return machineIssue{}, false
}

// machineCause describes the Machine that a control plane or group of workers is waiting for: a faulty one, or else the oldest. It
// returns "" if all are ready.
func (s clusterStatus) machineCause(part *driver.Object) string {
	var issues []machineIssue
	for _, machine := range s.machines {
		if belongs(machine, part) && !driver.IsStatusStale(machine) {
			if h, held := issueOf(machine); held {
				issues = append(issues, h)
			}
		}
	}
	if len(issues) == 0 {
		return ""
	}
	faultsFirst := func(h machineIssue) int {
		if h.condition.Tone == cluster.Bad {
			return 0
		}
		return 1
	}
	worst := slices.MinFunc(issues, func(a, b machineIssue) int {
		return cmp.Or(
			cmp.Compare(faultsFirst(a), faultsFirst(b)),
			a.machine.GetCreationTimestamp().Compare(b.machine.GetCreationTimestamp().Time),
			cmp.Compare(a.machine.GetName(), b.machine.GetName()),
		)
	})
	cause := "machine " + worst.machine.GetName() + " " + worst.words
	if detail := cmp.Or(firstCause(worst.condition.Message), worst.condition.Reason); detail != "" {
		cause += " (" + strings.TrimSuffix(detail, ".") + ")"
	}
	if len(issues) > 1 {
		cause += fmt.Sprintf("; %d machines are not ready in all", len(issues))
	}
	return cause
}
