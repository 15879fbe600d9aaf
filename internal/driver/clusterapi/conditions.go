package clusterapi

import (
	"maps"
	"regexp"
	"slices"
	"strings"

	"slipway.dev/slipway/internal/cluster"
	"slipway.dev/slipway/internal/driver"
)

var polarities = driver.Polarities{
	"RollingOut":  driver.BusyWhenTrue,
	"ScalingUp":   driver.BusyWhenTrue,
	"ScalingDown": driver.BusyWhenTrue,
	"Remediating": driver.BusyWhenTrue,
	"Updating":    driver.BusyWhenTrue,
	"Deleting":    driver.BusyWhenTrue,
	"Paused":      driver.Informative,
}

// criticalConditions stay True through scaling and upgrades, so it is a fault if one turns False on a running cluster.
var criticalConditions = []string{"Available", "ControlPlaneAvailable", "WorkersAvailable", "InfrastructureReady", "RemoteConnectionProbe"}

// Conditions reads the conditions of a Cluster API object of either version.
// A provider's own types that are not good when True go in extra.
func Conditions(object *driver.Object, extra driver.Polarities) driver.Conditions {
	table := maps.Clone(polarities)
	maps.Copy(table, extra)
	for _, gate := range driver.Items[map[string]any](object.Object, "spec", "availabilityGates") {
		if gate["polarity"] == "Negative" {
			table[driver.Field[string](gate, "conditionType")] = driver.BadWhenTrue
		}
	}

	// A v1beta1 object may carry the newer conditions too. They say more, so they win.
	conditions := driver.ReadConditions(object, table, "status", "v1beta2", "conditions")
	for _, c := range driver.ReadConditions(object, table, "status", "conditions") {
		if conditions.Get(c.Type).Type == "" {
			conditions = append(conditions, c)
		}
	}
	initialized := conditions.Get("ControlPlaneInitialized", "Initialized")
	for i, c := range conditions {
		if c.Tone == cluster.Bad && c.False() && !isFault(c, initialized) {
			conditions[i].Tone = cluster.Busy
		}
		if isLostNode(c) && object.GetDeletionTimestamp() == nil {
			conditions[i].Tone = cluster.Bad
		}
	}
	return conditions
}

// isLostNode reports whether a Machine's condition says that its node has fallen silent or is gone. No joining node is in that state.
func isLostNode(c driver.Condition) bool {
	silent := c.Reason == "NodeReadyUnknown" && !strings.Contains(c.Message, "not yet reported")
	return c.Type == "NodeReady" && (silent || c.Reason == "NodeDeleted")
}

// isFault reports whether a False condition needs attention. Most only mean "not yet".
func isFault(c, initialized driver.Condition) bool {
	switch {
	case c.Type == "TopologyReconciled":
		return strings.HasSuffix(c.Reason, "ReconcileFailed") || c.Reason == "ClusterClassNotReconciled"
	case c.Severity == "Error", c.Type == "HealthCheckSucceeded":
		return true
	case c.Severity == "Info":
		return false
	case slices.Contains(criticalConditions, c.Type) && initialized.True() && c.Since.After(initialized.Since):
		return true
	default:
		// The probe fails until there is an API server to reach.
		return c.Reason != "ProbeFailed" && (strings.HasSuffix(c.Reason, "Failed") || strings.HasSuffix(c.Reason, "Error"))
	}
}

// describe says in one line what a condition reports, starting with the object's name unless that is the Cluster.
func describe(object *driver.Object, c driver.Condition) string {
	if driver.KindOf(object) == Cluster {
		return ConditionDetail(c)
	}
	return object.GetKind() + " " + object.GetName() + ": " + ConditionDetail(c)
}

// ConditionDetail returns a condition's message cut down to its first cause or, if it has none, its type, status and reason.
func ConditionDetail(c driver.Condition) string {
	detail := firstCause(c.Message)
	if detail == "" {
		detail = c.Type + " is " + c.Status
		if c.Reason != "" {
			detail += " (" + c.Reason + ")"
		}
	}
	return detail
}

// overQuota is how Kubernetes refuses an object that a ResourceQuota has no room for.
var overQuota = regexp.MustCompile(`\S+ "[^"]+" is forbidden: exceeded quota: ([^,]+), ` +
	`requested: \S+, used: [^=]+=([^,\s]+), limited: [^=]+=([^,\s]+)$`)

// shortenTopologyError shortens the topology controller's message to what a person needs. The timeline has all of it.
func shortenTopologyError(message string) string {
	message = strings.TrimPrefix(message, "error reconciling the Cluster topology: ")
	return overQuota.ReplaceAllString(message, "the namespace has exceeded quota $1 ($2 of $3 used)")
}

// firstCause returns the first innermost item of a message that Cluster API wrote as a nested bullet list, with its parent items.
func firstCause(message string) string {
	var trail []string
	for line := range strings.Lines(strings.TrimSpace(message)) {
		line = strings.TrimPrefix(strings.TrimSpace(line), "* ")
		trail = append(trail, line)
		if !strings.HasSuffix(line, ":") {
			break
		}
	}
	return strings.Join(trail, " ")
}
