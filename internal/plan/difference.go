package plan

import (
	"maps"
	"reflect"
	"slices"

	"slipway.dev/slipway/internal/cluster"
	"slipway.dev/slipway/internal/values"
)

// difference is a field that two versions of some data disagree on. A side that lacks it has nil.
type difference struct {
	// field is a path in which a list's item goes by its name, if all have one. It holds when items move.
	field         cluster.Path
	before, after any
}

func (d difference) overlaps(other difference) bool {
	return d.field.Within(other.field) || other.field.Within(d.field)
}

// differences lists what was added or changed leaf by leaf, and what was removed as a whole.
func differences(at cluster.Path, before, after any) (found []difference) {
	was, wasFields := fieldsOf(before)
	now, nowFields := fieldsOf(after)
	switch {
	case reflect.DeepEqual(before, after):
		return nil
	case !nowFields, !wasFields && before != nil, len(was)+len(now) == 0:
		return []difference{{at, before, after}}
	}
	keys := slices.Concat(slices.Collect(maps.Keys(was)), slices.Collect(maps.Keys(now)))
	slices.Sort(keys)
	for _, key := range slices.Compact(keys) {
		found = append(found, differences(at.Key(key), was[key], now[key])...)
	}
	return found
}

// fieldsOf returns a map, or the items of a list by their names if each has its own.
func fieldsOf(data any) (map[string]any, bool) {
	items, isList := data.([]any)
	if !isList {
		fields, isMap := data.(map[string]any)
		return fields, isMap
	}
	named := map[string]any{}
	for _, item := range items {
		name := nameOf(item)
		if name == "" || named[name] != nil {
			return nil, false
		}
		named[name] = item
	}
	return named, true
}

func nameOf(item any) string {
	fields, _ := item.(map[string]any)
	name, _ := fields["name"].(string)
	return name
}

// fieldAt turns a path in data into a difference's field.
func fieldAt(data any, path cluster.Path) (field cluster.Path) {
	for _, step := range path.Segments() {
		_, named := fieldsOf(data)
		data, _ = values.Get(data, cluster.Path("").Join(step))
		if step.IsIndex && named {
			step = cluster.PathSegment{Key: nameOf(data)}
		}
		field = field.Join(step)
	}
	return field
}
