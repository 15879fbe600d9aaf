package plan

import (
	"maps"
	"slices"

	"slipway.dev/slipway/internal/cluster"
	"slipway.dev/slipway/internal/values"
)

// dropUnusedNulls takes out of written the nulls that have no default to remove, and returns the overrides that are left.
// Helm keeps such a null as a value. They stay where the schema allows them all, since the text is the user's.
func (b *builder) dropUnusedNulls(written *values.Document, overrides, merged map[string]any, types values.Types) map[string]any {
	if !hasNull(overrides) || b.Problems.HasBlocker() {
		return overrides
	}
	asHelmSees := values.Merge(merged)
	idle := restoreUnusedNulls("", asHelmSees, overrides, b.below)
	if len(idle) == 0 || len(b.schema.Validate(asHelmSees)) == 0 {
		return overrides
	}
	if err := written.DeleteAll(idle); err != nil {
		b.Problems.Add("", "%v", err)
	}
	return written.Data(types)
}

func hasNull(data map[string]any) bool {
	return slices.ContainsFunc(slices.Collect(maps.Values(data)), func(value any) bool {
		inner, _ := value.(map[string]any)
		return value == nil || hasNull(inner)
	})
}

// restoreUnusedNulls puts back into merged each null of overrides that removes nothing from below.
func restoreUnusedNulls(at cluster.Path, merged, overrides, below map[string]any) (idle []cluster.Path) {
	for key, value := range overrides {
		lower, present := below[key]
		switch value := value.(type) {
		case nil:
			if !present {
				merged[key], idle = nil, append(idle, at.Key(key))
			}
		case map[string]any:
			lowerFields, _ := lower.(map[string]any)
			idle = append(idle, restoreUnusedNulls(at.Key(key), merged[key].(map[string]any), value, lowerFields)...)
		}
	}
	return idle
}
