package plan

import (
	"slices"

	"slipway.dev/slipway/internal/cluster"
	"slipway.dev/slipway/internal/diff"
	"slipway.dev/slipway/internal/values"
)

// differences lists what was added or changed value by value, and what was removed as a whole. Null counts as absent.
func differences(before, after any) (found []diff.Difference) {
	for _, d := range diff.Compare(before, after) {
		if d.Before == nil {
			found = append(found, addedValues(d)...)
		} else {
			found = append(found, d)
		}
	}
	return found
}

func addedValues(d diff.Difference) []diff.Difference {
	return slices.DeleteFunc(d.Leaves(), func(leaf diff.Difference) bool { return leaf.After == nil })
}

// namedPath rewrites a path in data as differences do: list items go by their names, if all have one.
func namedPath(data any, path cluster.Path) (named cluster.Path) {
	for _, segment := range path.Segments() {
		items, isList := data.([]any)
		data, _ = values.Get(data, cluster.Path("").Join(segment))
		if segment.IsIndex && isList && diff.AllNamed(items) {
			segment = cluster.PathSegment{Key: diff.Name(data)}
		}
		named = named.Join(segment)
	}
	return named
}

// enclosingList returns the outermost list that a difference's path leads into, or "".
func enclosingList(data map[string]any, path cluster.Path) (list cluster.Path) {
	for _, segment := range path.Segments() {
		value, _ := values.Get(data, list)
		if _, isList := value.([]any); isList {
			return list
		}
		list = list.Join(segment)
	}
	return ""
}
