package config

import (
	"regexp"

	"go.yaml.in/yaml/v3"

	"slipway.dev/slipway/internal/cluster"
)

// ambiguousScalar matches what YAML reads as another text than was written: 1.40, 0123, 12e3, and words such as no.
var ambiguousScalar = regexp.MustCompile(`^(\d+\.\d*0|0\d+|\d+[eE]\d+|[yYnN]|[yY]es|YES|[nN]o|NO|[oO]n|ON|[oO]ff|OFF)$`)

// spelling finds what decoding would change in silence. Presets and settings have no schema here to tell what was meant.
func (m *problems) spelling(key cluster.Path, t *tree) {
	// A price such as 0.10 can only be a number.
	if key == "prices" {
		return
	}
	for _, node := range append([]*yaml.Node{t.node}, t.keys...) {
		if node.Kind == yaml.ScalarNode && node.Style == 0 && ambiguousScalar.MatchString(node.Value) {
			m.add(key, "%s is ambiguous: put quotes around it if it is text, or write true, false or the plain number", node.Value)
		}
	}
	for i, child := range t.children {
		if t.is(yaml.MappingNode) {
			m.spelling(key.Key(t.keys[i].Value), child)
		} else {
			m.spelling(key.Index(i), child)
		}
	}
}
