package drift

import (
	"maps"
	"reflect"
	"slices"

	"slipway.dev/slipway/internal/cluster"
	"slipway.dev/slipway/internal/values"
)

// Lacks names what some data does not have as another has it. It may have more.
func Lacks(data, wanted map[string]any) []cluster.Path { return lacks("", data, wanted) }

func lacks(at cluster.Path, have, want any) (paths []cluster.Path) {
	if had, wanted, both := documents(have, want); both {
		// A text is kept or replaced whole, so it has no room for more.
		return changes(at, had, wanted)
	}
	haveFields, haveMap := have.(map[string]any)
	haveItems, haveList := have.([]any)
	if wantFields, isMap := want.(map[string]any); isMap && haveMap {
		for _, key := range slices.Sorted(maps.Keys(wantFields)) {
			paths = append(paths, lacks(at.Key(key), haveFields[key], wantFields[key])...)
		}
	} else if wantItems, isList := want.([]any); isList && haveList {
		for i, item := range wantItems {
			if twin := values.IndexOfItem(haveItems, item); twin < 0 {
				paths = append(paths, at.Index(i))
			} else {
				paths = append(paths, lacks(at.Index(i), haveItems[twin], item)...)
			}
		}
	} else if !reflect.DeepEqual(have, want) {
		paths = append(paths, at)
	}
	return paths
}
