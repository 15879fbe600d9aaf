package capi

import (
	"slices"
	"strconv"
	"strings"

	"slipway.dev/slipway/internal/cluster"
	"slipway.dev/slipway/internal/driver"
	"slipway.dev/slipway/internal/values"
)

// Locate maps a field of the Cluster to the values, in the spelling that the form has controls for.
func (Driver) Locate(object *driver.Object, field string) (cluster.Path, bool) {
	field = strings.TrimPrefix(field, ".")
	segments := resolve(object.Object, field)
	switch at := cluster.Path("").Join(segments...); {
	case at.Within("spec.clusterNetwork"):
		return cluster.Path("").Join(segments[1:]...), true
	case at.Within("spec.topology.version"):
		return "version", true
	case at.Within("spec.topology.variables"):
		return locateVariable(object, segments), true
	case at.Within("spec.topology.controlPlane"):
		return locateInGroup(segments[2:3], segments[3:]), true
	case at.Within("spec.topology.workers"):
		entry := min(len(segments), 5)
		return locateInGroup(segments[2:entry], segments[entry:]), true
	}
	return "", false
}

// locateVariable takes the segments of spec.topology.variables[entry].value, or of a field above or below it.
func locateVariable(object *driver.Object, segments []cluster.PathSegment) cluster.Path {
	const entry = 3
	if len(segments) <= entry {
		return "variables"
	}
	// A variable that the webhook added from the class's defaults is not in the object, so it has no index.
	name := segments[entry].Key
	if listed, ok := values.Get(object.Object, cluster.Path("").Join(segments[:entry+1]...).Key("name")); ok {
		name, _ = listed.(string)
	}
	if name == "" {
		return "variables"
	}
	return cluster.Path("variables").Key(name).Join(segments[min(entry+2, len(segments)):]...)
}

func locateInGroup(group, within []cluster.PathSegment) cluster.Path {
	field := cluster.Path("").Join(within...)
	if field == "healthCheck.enable" {
		// The v1beta2 webhook still uses the field's older name.
		field = healthCheckEnabled
	}
	for _, rename := range renames {
		if field.Within(cluster.Path(rename.older)) {
			field = cluster.Path(rename.current) + field[len(rename.older):]
			if strings.HasSuffix(string(field), "].timeout") {
				field += "Seconds"
			}
		}
	}
	return cluster.Path("").Join(group...).Join(field.Segments()...)
}

// resolve splits a field as Kubernetes writes it. That needs the data: brackets hold an
// index, a map's key or the name of a list's item, and the dots in a key are not escaped.
func resolve(data any, field string) []cluster.PathSegment {
	var segments []cluster.PathSegment
	for field != "" {
		var word string
		fields, _ := data.(map[string]any)
		if inner, bracketed := strings.CutPrefix(field, "["); bracketed {
			word, field, _ = strings.Cut(inner, "]")
		} else {
			word = leadingKey(fields, field)
			field = field[len(word):]
		}
		field = strings.TrimPrefix(field, ".")

		items, isList := data.([]any)
		if i := indexOf(items, word); isList && i >= 0 {
			segments = append(segments, cluster.PathSegment{Index: i, IsIndex: true})
			data = items[i]
		} else {
			segments = append(segments, cluster.PathSegment{Key: word})
			data = fields[word]
		}
	}
	return segments
}

// leadingKey returns the longest of a map's keys that the field starts with, or else its first word.
func leadingKey(fields map[string]any, field string) string {
	longest := field[:strings.IndexAny(field+".", ".[")]
	for key := range fields {
		if rest, ok := strings.CutPrefix(field+".", key); ok && len(key) > len(longest) && strings.IndexAny(rest, ".[") == 0 {
			longest = key
		}
	}
	return longest
}

func indexOf(items []any, word string) int {
	// Server-side apply writes name="md-0".
	name := strings.Trim(strings.TrimPrefix(word, "name="), `"`)
	if i, err := strconv.Atoi(word); err == nil && i >= 0 && i < len(items) {
		return i
	}
	return slices.IndexFunc(items, func(item any) bool {
		fields, _ := item.(map[string]any)
		return fields["name"] == name
	})
}
