// Package drift compares what Slipway writes with what a hub holds. It does no I/O.
package drift

import (
	"encoding/base64"
	"maps"
	"reflect"
	"slices"
	"strings"

	"slipway.dev/slipway/internal/cluster"
	"slipway.dev/slipway/internal/driver"
	"slipway.dev/slipway/internal/values"
)

// Changes names every field that differs between two states of an object, but for Slipway's marks.
// In these paths, an item of a list goes by its name if it has one.
func Changes(before, after *driver.Object) []cluster.Path {
	return changes("", content(before), content(after))
}

func changes(at cluster.Path, before, after any) (paths []cluster.Path) {
	if reflect.DeepEqual(before, after) || isMark(at) {
		return nil
	}
	if was, now, both := documents(before, after); both {
		return changes(at, was, now)
	}
	was, wasFields := fieldsOf(before)
	now, nowFields := fieldsOf(after)
	if !nowFields && after != nil || !wasFields && before != nil {
		return []cluster.Path{at}
	}
	for _, key := range keysOf(was, now) {
		paths = append(paths, changes(at.Key(key), was[key], now[key])...)
	}
	if len(paths) > 0 && (before == nil || after == nil) {
		return []cluster.Path{at}
	}
	return paths
}

// content is what can be written to an object, with a Secret's text as the hub stores it.
func content(object *driver.Object) map[string]any {
	fields := maps.Clone(object.Object)
	metadata := map[string]any{}
	for _, key := range []string{"labels", "annotations"} {
		metadata[key] = values.Merge(driver.Field[map[string]any](fields, "metadata", key))
	}
	fields["metadata"] = metadata
	delete(fields, "status")
	if text := driver.Field[map[string]any](fields, "stringData"); text != nil && isSecret(object) {
		data := values.Merge(driver.Field[map[string]any](fields, "data"))
		for key := range text {
			data[key] = base64.StdEncoding.EncodeToString([]byte(driver.Field[string](text, key)))
		}
		fields["data"] = data
		delete(fields, "stringData")
	}
	return fields
}

func isSecret(object *driver.Object) bool {
	return driver.KindOf(object) == driver.GroupKind{Kind: "Secret"}
}

func isMark(at cluster.Path) bool {
	steps := at.Segments()
	return len(steps) > 0 && strings.HasPrefix(steps[len(steps)-1].Key, cluster.MarkPrefix)
}

// documents reads two texts that hold YAML maps, as a ConfigMap's values do.
func documents(a, b any) (first, second map[string]any, both bool) {
	read := func(value any) map[string]any {
		if text, _ := value.(string); strings.Contains(text, "\n") {
			if document, _ := values.Parse("", text); document != nil && len(document.Keys("")) > 0 {
				return document.Data(nil)
			}
		}
		return nil
	}
	first, second = read(a), read(b)
	return first, second, first != nil && second != nil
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
	return driver.Field[string](fields, "name")
}

func keysOf(a, b map[string]any) []string {
	keys := slices.AppendSeq(slices.Collect(maps.Keys(a)), maps.Keys(b))
	slices.Sort(keys)
	return slices.Compact(keys)
}
