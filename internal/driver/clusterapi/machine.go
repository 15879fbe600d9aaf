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
	keep(driver.Field[map[string]any](machine.Object, "status"), "observedGeneration", "conditions", "v1beta2")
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

// hitch is what holds one Machine up.
type hitch struct {
	machine   *driver.Object
	words     string
	condition driver.Condition
}

func hitchOf(machine *driver.Object) (hitch, bool) {
	conditions := Conditions(machine, nil)
	if deleting := conditions.Get("Deleting"); deleting.True() {
		return hitch{machine, "is being removed", deleting}, true
	}
	for _, stage := range machineStages {
		if c := conditions.Get(stage.types...); !c.Stale && (c.False() || c.Status == "Unknown" && c.Message != "") {
			return hitch{machine, stage.lack, c}, true
		}
	}
	return hitch{}, false
}

// machineCause names the Machine that most holds a part up: one with a fault, or else the oldest. It may be empty.
func (s survey) machineCause(part *driver.Object) string {
	var hitches []hitch
	for _, machine := range s.machines {
		if belongs(machine, part) && !driver.Stale(machine) {
			if h, held := hitchOf(machine); held {
				hitches = append(hitches, h)
			}
		}
	}
	if len(hitches) == 0 {
		return ""
	}
	rank := func(h hitch) int { return slices.Index([]cluster.Tone{cluster.Bad}, h.condition.Tone) }
	worst := slices.MinFunc(hitches, func(a, b hitch) int {
		return cmp.Or(rank(b)-rank(a), a.machine.GetCreationTimestamp().Compare(b.machine.GetCreationTimestamp().Time), cmp.Compare(a.machine.GetName(), b.machine.GetName()))
	})
	cause := "machine " + worst.machine.GetName() + " " + worst.words
	if detail := cmp.Or(firstCause(worst.condition.Message), worst.condition.Reason); detail != "" {
		cause += " (" + strings.TrimSuffix(detail, ".") + ")"
	}
	if len(hitches) > 1 {
		cause += fmt.Sprintf("; %d machines are not ready in all", len(hitches))
	}
	return cause
}
