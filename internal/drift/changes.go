// Package drift compares what Slipway writes with what a hub holds. It does no I/O.
package drift

import (
	"encoding/base64"
	"maps"
	"slices"
	"strings"

	"slipway.dev/slipway/internal/cluster"
	"slipway.dev/slipway/internal/diff"
	"slipway.dev/slipway/internal/driver"
	"slipway.dev/slipway/internal/values"
)

// ChangedFields names every field that differs between two states of an object, except Slipway's own labels and annotations.
// In these paths, an item of a list goes by its name if it has one.
func ChangedFields(before, after *driver.Object) (paths []cluster.Path) {
	for _, change := range changes("", content(before), content(after)) {
		paths = append(paths, change.Path)
	}
	return paths
}

// changes lists the differences that matter to a hub, also inside strings that hold YAML. Their paths start with at.
func changes(at cluster.Path, before, after any) (found []diff.Difference) {
	for _, change := range diff.Compare(before, after) {
		change.Path = at.Join(change.Path.Segments()...)
		if was, now, both := parseBothYAML(change.Before, change.After); both {
			found = append(found, changes(change.Path, was, now)...)
		} else if slices.ContainsFunc(change.Leaves(), matters) {
			found = append(found, change)
		}
	}
	return found
}

// matters is false for Slipway's own labels and annotations, and where an empty map or list stands against none.
func matters(leaf diff.Difference) bool {
	_, isEmptyCollection := leaf.Children()
	isMark := func(segment cluster.PathSegment) bool { return strings.HasPrefix(segment.Key, cluster.MarkPrefix) }
	return !isEmptyCollection && (leaf.Before != nil || leaf.After != nil) && !slices.ContainsFunc(leaf.Path.Segments(), isMark)
}

// MissingFields names the fields and list items of wanted that data does not have, or has with another value. Data may have more.
func MissingFields(data, wanted map[string]any) (paths []cluster.Path) {
	for _, d := range diff.Compare(data, wanted, diff.ByValue, diff.ByName) {
		if had, wants, both := parseBothYAML(d.Before, d.After); both {
			// A string is kept or replaced whole, so the YAML in it has no room for more.
			for _, change := range changes(d.IndexPath, had, wants) {
				paths = append(paths, change.Path)
			}
		} else if d.Kind != diff.Removed && (d.Before != nil || d.After != nil) {
			paths = append(paths, d.IndexPath)
		}
	}
	return paths
}

// content returns the writable fields of an object, with a Secret's stringData encoded as the hub stores it.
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

// parseBothYAML reads two texts that hold YAML maps, as a ConfigMap's values do.
func parseBothYAML(a, b any) (first, second map[string]any, both bool) {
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
