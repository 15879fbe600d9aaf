package config

import (
	"bytes"
	"errors"
	"io"
	"regexp"

	"go.yaml.in/yaml/v3"

	"slipway.dev/slipway/internal/cluster"
)

// ambiguousScalar matches what YAML reads as another text than was written: 1.40, 0123, 12e3, and words such as no.
var ambiguousScalar = regexp.MustCompile(`^(\d+\.\d*0|0\d+|\d+[eE]\d+|[yYnN]|[yY]es|YES|[nN]o|NO|[oO]n|ON|[oO]ff|OFF)$`)

// checkSpelling finds what decoding would change or drop in silence. Presets and settings have no schema here to tell what was meant.
func checkSpelling(text []byte) (found problems) {
	decoder := yaml.NewDecoder(bytes.NewReader(text))
	for first := true; ; first = false {
		var document yaml.Node
		switch err := decoder.Decode(&document); {
		case errors.Is(err, io.EOF):
			return found
		case err != nil:
			found.add("", "%v", err)
			return found
		case first:
			found.spelling("", document.Content[0])
		case document.Content[0].Tag != "!!null":
			found.add("", "line %d starts a second document, which would be ignored: remove the --- above it", document.Content[0].Line)
		}
	}
}

func (m *problems) spelling(key cluster.Path, node *yaml.Node) {
	if node.Kind == yaml.ScalarNode && node.Style == 0 && ambiguousScalar.MatchString(node.Value) {
		m.add(key, "%s is ambiguous: put quotes around it if it is text, or write true, false or the plain number", node.Value)
	}
	for i, child := range node.Content {
		if node.Kind == yaml.MappingNode {
			m.spelling(key.Key(node.Content[i-i%2].Value), child)
		} else {
			m.spelling(key.Index(i), child)
		}
	}
}
