package capi

import (
	"iter"
	"math"
	"reflect"
	"strings"
	"time"

	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"

	"slipway.dev/slipway/internal/cluster"
	"slipway.dev/slipway/internal/driver"
)

// Fields of a group that have rules of their own.
const (
	healthCheckEnabled  = "healthCheck.enabled"
	startupTimeout      = "healthCheck.checks.nodeStartupTimeoutSeconds"
	machineConditions   = "healthCheck.checks.unhealthyMachineConditions"
	maxUnhealthy        = "healthCheck.remediation.triggerIf.unhealthyLessThanOrEqualTo"
	maxInFlight         = "healthCheck.remediation.maxInFlight"
	remediationTemplate = "healthCheck.remediation.templateRef"
	rolloutAfter        = "rollout.after"
	strategyType        = "rollout.strategy.type"
	maxSurge            = "rollout.strategy.rollingUpdate.maxSurge"
	maxUnavailable      = "rollout.strategy.rollingUpdate.maxUnavailable"
)

// renames lists every field of a group whose name differs between v1beta1 and v1beta2.
// One that now ends in Seconds was a duration, and one that ends in Conditions holds such fields.
var renames = []struct{ older, current string }{
	{"nodeDrainTimeout", "deletion.nodeDrainTimeoutSeconds"},
	{"nodeVolumeDetachTimeout", "deletion.nodeVolumeDetachTimeoutSeconds"},
	{"nodeDeletionTimeout", "deletion.nodeDeletionTimeoutSeconds"},
	{"machineHealthCheck.enable", healthCheckEnabled},
	{"machineHealthCheck.nodeStartupTimeout", startupTimeout},
	{"machineHealthCheck.unhealthyConditions", "healthCheck.checks.unhealthyNodeConditions"},
	{"machineHealthCheck.unhealthyMachineConditions", machineConditions},
	{"machineHealthCheck.maxUnhealthy", maxUnhealthy},
	{"machineHealthCheck.unhealthyRange", "healthCheck.remediation.triggerIf.unhealthyInRange"},
	{"machineHealthCheck.remediationTemplate", remediationTemplate},
	{"strategy.type", strategyType},
	{"strategy.rollingUpdate.maxSurge", maxSurge},
	{"strategy.rollingUpdate.maxUnavailable", maxUnavailable},
	{"strategy.rollingUpdate.deletePolicy", "deletion.order"},
	{"strategy.remediation.maxInFlight", maxInFlight},
}

// upgrade rewrites the group in v1beta2's spelling.
func (g *group) upgrade(namespace string) {
	g.dropRetired(namespace)
	for _, rename := range renames {
		value := g.remove(rename.older)
		switch at := g.path(rename.older); {
		case value == nil:
		case strings.HasSuffix(rename.current, "Seconds"):
			value = g.seconds(at, value)
		case strings.HasSuffix(rename.current, "Conditions"):
			for i, condition := range conditionsIn(value) {
				condition["timeoutSeconds"] = g.seconds(at.Index(i).Key("timeout"), condition["timeout"])
				delete(condition, "timeout")
			}
		}
		if value == nil {
			continue
		}
		if current := g.get(rename.current); current == nil {
			g.set(rename.current, value)
			g.spelled[rename.current] = rename.older
		} else if !reflect.DeepEqual(current, value) {
			g.problems.Add(g.path(rename.older), "is the older spelling of %s, which is set differently: remove one of them", rename.current)
		}
	}
	// v1beta1 assumed the type that v1beta2 requires.
	if g.get("rollout.strategy") != nil && g.get(strategyType) == nil {
		g.set(strategyType, "RollingUpdate")
	}
}

// dropRetired removes what v1beta2 has no place for, and what the last v1beta1 hubs refuse or ignore.
func (g *group) dropRetired(namespace string) {
	drop := func(fields map[string]any, at cluster.Path, key, reason string) {
		if _, set := fields[key]; set {
			g.problems.Note(at.Key(key), "is not written: %s", reason)
			delete(fields, key)
		}
	}
	for i, override := range driver.Items[map[string]any](g.fields, "variables", "overrides") {
		drop(override, g.path("variables.overrides").Index(i), "definitionFrom", "Cluster API no longer accepts it")
	}
	template := driver.Field[map[string]any](g.fields, "machineHealthCheck", "remediationTemplate")
	if template["namespace"] == namespace {
		delete(template, "namespace")
	}
	for _, key := range []string{"namespace", "uid", "resourceVersion", "fieldPath"} {
		drop(template, g.path("machineHealthCheck.remediationTemplate"), key, "the template is found by name, in the org's namespace")
	}
}

// downgrade rewrites an upgraded group for a hub that serves only v1beta1, which means v1.10 or older.
func (g *group) downgrade(namespace string) {
	for _, field := range []string{"taints", rolloutAfter, machineConditions} {
		if g.get(field) != nil {
			g.problems.Add(g.path(field), "needs a newer Cluster API than this hub has")
		}
	}
	if template, ok := g.get(remediationTemplate).(map[string]any); ok {
		template["namespace"] = namespace
	}
	for _, rename := range renames {
		value := g.remove(rename.current)
		switch {
		case value == nil:
			continue
		case strings.HasSuffix(rename.current, "Seconds"):
			value = duration(value)
		case strings.HasSuffix(rename.current, "Conditions"):
			for _, condition := range conditionsIn(value) {
				condition["timeout"] = duration(condition["timeoutSeconds"])
				delete(condition, "timeoutSeconds")
			}
		}
		g.set(rename.older, value)
	}
}

func conditionsIn(value any) iter.Seq2[int, map[string]any] {
	return func(yield func(int, map[string]any) bool) {
		list, _ := value.([]any)
		for i, item := range list {
			if condition, ok := item.(map[string]any); ok && !yield(i, condition) {
				return
			}
		}
	}
}

// seconds converts a duration such as "5m" to seconds, or returns nil. A value that is not text is left for the schema to report.
func (g *group) seconds(at cluster.Path, value any) any {
	text, isText := value.(string)
	if !isText {
		return nil
	}
	d, err := time.ParseDuration(text)
	wholeSeconds := err == nil && d >= 0 && d%time.Second == 0 && d <= math.MaxInt32*time.Second
	if !wholeSeconds {
		g.problems.Add(at, "must be a duration in whole seconds, such as 90s or 5m")
		return nil
	}
	return int64(d / time.Second)
}

func duration(value any) string {
	seconds, _ := value.(int64)
	return (time.Duration(seconds) * time.Second).String()
}

func (g *group) remove(field string) any {
	value := g.get(field)
	unstructured.RemoveNestedField(g.fields, strings.Split(field, ".")...)
	return value
}

// set does nothing where a map is needed and the user wrote something else, which the schema reports.
func (g *group) set(field string, value any) {
	_ = unstructured.SetNestedField(g.fields, value, strings.Split(field, ".")...)
}
