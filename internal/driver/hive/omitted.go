package hive

import (
	"maps"
	"reflect"
	"slices"
	"strings"

	"slipway.dev/slipway/internal/cluster"
	"slipway.dev/slipway/internal/driver"
	"slipway.dev/slipway/internal/values"
)

// omitsOption lists the cluster-wide settings that a MachinePool does not repeat, since Hive adds none to one that exists.
// It has no effect on workers.platform, so it cannot undo what an operator has locked there.
const omitsOption = "machinePoolOmits"

func (e *entry) omitted() []string { return driver.Items[string](e.Options, omitsOption) }

// withoutOmitted returns the cluster-wide settings at a path, less those that the option lists.
func (e *entry) withoutOmitted(at cluster.Path, settings map[string]any) map[string]any {
	kept := map[string]any{}
	for key, value := range settings {
		if slices.Contains(e.omitted(), string(at.Key(key))) {
			continue
		}
		if nested, isMap := value.(map[string]any); isMap {
			value = e.withoutOmitted(at.Key(key), nested)
		}
		kept[key] = value
	}
	return kept
}

func (e *entry) checkOmitted() {
	if omitted := e.omitted(); len(omitted) > 0 {
		e.problems = append(e.problems, cluster.Problem{
			Severity: cluster.Warning, In: cluster.InOptions, Path: omitsOption,
			Message: "keeps " + strings.Join(omitted, ", ") + " out of the MachinePool: clear it unless that MachinePool already exists",
		})
	}
}

// omittedFrom returns the option's value for the platform of a pasted MachinePool.
func (e *entry) omittedFrom(pasted map[string]any) (omitted []any) {
	implied, _ := e.machinePoolPlatform()
	defaults := map[string]any{e.cloud.disk: e.cloud.diskDefaults}
	var compare func(at cluster.Path, shared map[string]any)
	compare = func(at cluster.Path, shared map[string]any) {
		for _, key := range slices.Sorted(maps.Keys(shared)) {
			path := at.Key(key)
			repeated, _ := values.Get(implied, path)
			given, _ := values.Get(pasted, path)
			usual, _ := values.Get(defaults, path)
			nested, isMap := shared[key].(map[string]any)
			switch {
			case repeated == nil, path == "type", reflect.DeepEqual(repeated, given):
			case isMap && (given != nil || usual != nil):
				compare(path, nested)
			case given == nil, reflect.DeepEqual(given, usual):
				omitted = append(omitted, string(path))
			}
		}
	}
	compare("", values.Merge(e.networkAndTags(), e.defaultMachines()))
	return omitted
}
