package cluster

import (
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
