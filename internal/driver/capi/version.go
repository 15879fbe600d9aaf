package capi

import (
	"slices"
	"strings"
)

const versionRule = "must be a full version, such as v1.34.1"

// withV adds the prefix that the webhook would add, so that the hub and Git do not differ.
func withV(text string) string { return "v" + strings.TrimPrefix(text, "v") }

// offeredVersions returns the versions for the form, the preferred one first.
func (c class) offeredVersions() []string {
	if len(c.Offered) > 0 {
		return c.Offered
	}
	// A class lists its versions from the oldest to the newest.
	newestFirst := slices.Clone(c.Versions)
	slices.Reverse(newestFirst)
	return newestFirst
}

// versionSchema has no enum, which would refuse a version that only lacks its "v".
func (c class) versionSchema() map[string]any {
	schema := map[string]any{"type": "string", "minLength": 1, "maxLength": 256, "examples": []string{"v1.34.1"}}
	if offered := c.offeredVersions(); len(offered) > 0 {
		schema["x-suggestions"], schema["examples"] = offered, offered[:1]
	}
	return schema
}
