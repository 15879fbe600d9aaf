package plan

import (
	"fmt"
	"maps"
	"slices"

	"slipway.dev/slipway/internal/cluster"
	"slipway.dev/slipway/internal/driver"
	"slipway.dev/slipway/internal/values"
)

// outlined is a driver's input together with the driver's outline of it: version, pools and labels.
type outlined struct {
	in driver.Input
	driver.Outline
}

func outline(d driver.Driver, in driver.Input) outlined { return outlined{in, d.Outline(in)} }

// facts returns the facts about the cluster that rules, locks and quotas check.
func (o outlined) facts() cluster.PolicyFacts {
	f := cluster.PolicyFacts{Labels: map[string]string{}, Shape: o.Shape(), Values: o.in.Merged, Options: o.in.Options, Unseen: o.Unseen}
	maps.Copy(f.Labels, o.Labels)
	if o.Defaulted != nil {
		f.Values = o.Defaulted
	}
	// Build has reported a range that cannot be read.
	f.Ranges, _ = rangesIn(o.in.Template.Networks, o.in.Merged)
	for _, override := range o.Overrides {
		at := slices.IndexFunc(f.Groups, func(group cluster.MachineGroup) bool { return group.Name == override.Group })
		if at < 0 {
			at = len(f.Groups)
			f.Groups = append(f.Groups, cluster.MachineGroup{Name: override.Group, Values: f.Values, Overrides: map[cluster.Path]cluster.Path{}})
		}
		group := &f.Groups[at]
		value, _ := values.Get(f.Values, override.At)
		group.Values = withValue(group.Values, override.Of.Segments(), value)
		group.Overrides[override.Of] = override.At
	}
	return f
}

// withValue returns data with a value under nested keys. It copies only the maps on the way.
func withValue(data map[string]any, keys []cluster.PathSegment, value any) map[string]any {
	copied := map[string]any{}
	maps.Copy(copied, data)
	key := keys[0].Key
	if len(keys) > 1 {
		inner, _ := data[key].(map[string]any)
		value = withValue(inner, keys[1:], value)
	}
	copied[key] = value
	return copied
}

// selectorsIn returns the values that select a credential, also those that one group of machines overrides.
// A default that was blanked still counts, since a chart may fall back on it.
func selectorsIn(patterns []cluster.Path, defaults map[string]any, f cluster.PolicyFacts) map[cluster.Path]string {
	selectors := map[cluster.Path]string{}
	add := func(path cluster.Path, value any) {
		switch value.(type) {
		case nil, map[string]any, []any:
		default:
			if value != "" {
				selectors[path] = fmt.Sprint(value)
			}
		}
	}
	for _, pattern := range patterns {
		for path, value := range values.LeavesWithin(pattern, defaults, f.Values) {
			add(path, value)
		}
		for _, group := range f.Groups {
			for path, value := range values.LeavesWithin(pattern, group.Values) {
				for overridden, at := range group.Overrides {
					if path.Within(overridden) {
						add(at.Join(path.Segments()[len(overridden.Segments()):]...), value)
					}
				}
			}
		}
	}
	return selectors
}
