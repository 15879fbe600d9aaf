package values

import (
	"slices"
	"strings"

	"slipway.dev/slipway/internal/cluster"
)

// Comment returns the comment on the line of the key at path, from its # on.
func (d *Document) Comment(path cluster.Path) string {
	if found := d.find(path); found != nil {
		return strings.TrimSpace(commentOn(d.text, found))
	}
	return ""
}

// SharesAnchor reports whether the value at path shares a YAML anchor with another place, so that editing one affects both.
// The path need not exist yet.
func (d *Document) SharesAnchor(path cluster.Path) bool {
	trail := d.entriesAlong(path.Segments())
	within, tied := map[*entry]bool{}, map[*node]bool{}
	if len(trail) > len(path.Segments()) {
		for e := range trail[len(trail)-1].written() {
			within[e], tied[e.value] = true, true
		}
	}
	for i, e := range trail[1:] {
		tied[e.value] = true
		if e.parent != trail[i].value || e.value.target != nil {
			return true
		}
	}
	return slices.ContainsFunc(slices.Collect(d.root.written()), func(e *entry) bool { return !within[e] && tied[e.value.target] })
}

// IsManifest reports whether the document is a Kubernetes object, rather than values.
func (d *Document) IsManifest() bool { return d.Scalar("apiVersion") != "" && d.Scalar("kind") != "" }
