package cluster

import (
	"maps"
	"slices"
	"strings"
)

// IsReservedLabel reports whether users may not set a label. The patterns are keys, or prefixes that end in "/" or "*".
func IsReservedLabel(key string, patterns []string) bool {
	return strings.HasPrefix(key, MarkPrefix) || slices.ContainsFunc(patterns, func(pattern string) bool {
		prefix, isPrefix := strings.CutSuffix(pattern, "*")
		isPrefix = isPrefix || strings.HasSuffix(pattern, "/")
		return key == pattern || isPrefix && strings.HasPrefix(key, prefix)
	})
}

// ParseLabelEdit reads key=value, or key- with no value, which removes the label.
func ParseLabelEdit(edit string) (key string, value *string, isEdit bool) {
	if key, value, sets := strings.Cut(edit, "="); sets {
		return key, &value, true
	}
	key, isEdit = strings.CutSuffix(edit, "-")
	return key, nil, isEdit
}

// LabelsText writes labels as a=b,c=d, sorted by key.
func LabelsText(labels map[string]string) string {
	var pairs []string
	for _, key := range slices.Sorted(maps.Keys(labels)) {
		pairs = append(pairs, key+"="+labels[key])
	}
	return strings.Join(pairs, ",")
}
