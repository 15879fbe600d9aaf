package capi

import (
	"slices"
	"strings"

	"slipway.dev/slipway/internal/demo/sim"
)

var (
	notPaused      = sim.False("Paused", "NotPaused", "")
	notDeleting    = sim.False("Deleting", "NotDeleting", "")
	notRemediating = sim.False("Remediating", "NotRemediating", "")
)

// state is True with the reason good when there is no complaint, and otherwise False with the reason Not<good>.
func state(conditionType, good, complaint string) sim.Condition {
	if complaint != "" {
		return sim.False(conditionType, "Not"+good, complaint)
	}
	return sim.True(conditionType, good, "")
}

// activity returns a condition, such as ScalingUp, that is True while there is a message and False otherwise.
func activity(conditionType, message string) sim.Condition {
	if message != "" {
		return sim.True(conditionType, conditionType, message)
	}
	return sim.False(conditionType, "Not"+conditionType, "")
}

// A reporter builds a condition's message from one group of machines or, for a Cluster, from all its groups.
type reporter func(message func(machines) string) string

func own(m machines) reporter {
	return func(message func(machines) string) string { return message(m) }
}

func aggregated(all []machines) reporter {
	return func(message func(machines) string) string {
		var lines []string
		for _, m := range all {
			if text := message(m); text != "" {
				lines = append(lines, Bullet(m.owner, text))
			}
		}
		return strings.Join(lines, "\n")
	}
}

// Bullet formats a message as an item of the nested lists that Cluster API writes in its conditions.
func Bullet(subject, message string) string {
	if strings.HasPrefix(message, "* ") || strings.Contains(message, "\n") {
		return "* " + subject + ":\n  " + strings.ReplaceAll(message, "\n", "\n  ")
	}
	return "* " + subject + ": " + message
}

func activities(report reporter) []sim.Condition {
	return []sim.Condition{
		activity("RollingOut", report(machines.rollingOut)),
		activity("ScalingUp", report(machines.scalingUp)),
		activity("ScalingDown", report(machines.scalingDown)),
		notRemediating,
	}
}

// machineConditions are <prefix>MachinesReady and <prefix>MachinesUpToDate.
func machineConditions(prefix string, report reporter, all ...machines) []sim.Condition {
	ready := prefix + "MachinesReady"
	upToDate := prefix + "MachinesUpToDate"
	if !slices.ContainsFunc(all, func(m machines) bool { return m.exist > 0 }) {
		return []sim.Condition{sim.True(ready, "NoReplicas", ""), sim.True(upToDate, "NoReplicas", "")}
	}
	return []sim.Condition{state(ready, "Ready", report(machines.notReady)), state(upToDate, "UpToDate", report(machines.notUpToDate))}
}
