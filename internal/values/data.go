package values

import (
	"iter"
	"maps"
	"slices"

	"slipway.dev/slipway/internal/cluster"
)

// Data returns the document's values, with scalars read by their types, which may be nil.
// The result is never nil, and shares nothing with the document.
func (d *Document) Data(types Types) map[string]any {
	if data, ok := d.root.value.data("", types).(map[string]any); ok {
		return data
	}
	return map[string]any{}
}

func (n *node) data(path cluster.Path, types Types) any {
	n = n.resolved()
	child := func(i int, e *entry) any {
		if types == nil {
			return e.value.data("", nil)
		}
		return e.value.data(e.pathFrom(path, i), types)
	}
	switch {
	case n.isMap():
		data := make(map[string]any, len(n.fields))
		for i, e := range n.fields {
			data[e.key.value] = child(i, e)
		}
		return data
	case n.isList():
		data := make([]any, len(n.fields))
		for i, e := range n.fields {
			data[i] = child(i, e)
		}
		return data
	case types == nil, !n.isAmbiguous():
		return n.read(0)
	}
	return n.read(types.TypeAt(path))
}

// Merge layers values as Helm does: later ones win, maps merge, lists replace, and null
// removes. The first layer has nothing to remove, and keeps its nulls. The result is a deep copy.
func Merge(layers ...map[string]any) map[string]any {
	if len(layers) == 0 {
		return map[string]any{}
	}
	merged := copyMap(layers[0])
	for _, layer := range layers[1:] {
		mergeInto(merged, layer)
	}
	return merged
}

func mergeInto(base, layer map[string]any) {
	for key, value := range layer {
		switch value := value.(type) {
		case nil:
			delete(base, key)
		case map[string]any:
			below, ok := base[key].(map[string]any)
			if !ok {
				below = map[string]any{}
				base[key] = below
			}
			mergeInto(below, value)
		default:
			base[key] = deepCopy(value)
		}
	}
}

func copyMap(data map[string]any) map[string]any {
	copied := make(map[string]any, len(data))
	for key, value := range data {
		copied[key] = deepCopy(value)
	}
	return copied
}

func deepCopy(data any) any {
	switch data := data.(type) {
	case map[string]any:
		return copyMap(data)
	case []any:
		copied := make([]any, len(data))
		for i, item := range data {
			copied[i] = deepCopy(item)
		}
		return copied
	}
	return data
}

// Get returns the value at path.
func Get(data any, path cluster.Path) (any, bool) {
	for _, segment := range path.Segments() {
		fields, _ := data.(map[string]any)
		items, _ := data.([]any)
		if value, ok := fields[segment.Key]; ok && !segment.IsIndex {
			data = value
		} else if segment.IsIndex && segment.Index < len(items) {
			data = items[segment.Index]
		} else {
			return nil, false
		}
	}
	return data, true
}

// Walk yields the leaves of data, keys sorted: scalars, and empty maps and lists below the root.
func Walk(data any) iter.Seq2[cluster.Path, any] {
	return func(yield func(cluster.Path, any) bool) { walk("", data, yield) }
}

func walk(path cluster.Path, data any, yield func(cluster.Path, any) bool) bool {
	fields, isMap := data.(map[string]any)
	items, isList := data.([]any)
	if len(fields)+len(items) == 0 {
		return path == "" && (isMap || isList) || yield(path, data)
	}
	for _, key := range slices.Sorted(maps.Keys(fields)) {
		if !walk(path.Key(key), fields[key], yield) {
			return false
		}
	}
	for i, item := range items {
		if !walk(path.Index(i), item, yield) {
			return false
		}
	}
	return true
}
