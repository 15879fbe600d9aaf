package cli

import (
	"bytes"
	"encoding/json"

	"sigs.k8s.io/yaml"
)

// The --output formats that print one field of a reply as plain text.
const (
	Name      = "name"
	Values    = "values"
	Manifests = "manifests"
	Command   = "command"
	Schema    = "schema"
	Defaults  = "defaults"
)

// The --output formats that print a whole reply.
const (
	JSON = "json"
	YAML = "yaml"
)

// printEncoded prints a value if the format is JSON or YAML, and reports whether it was.
func printEncoded[T any](s *Screen, format string, value T) bool {
	if format != JSON && format != YAML {
		return false
	}
	var buffer bytes.Buffer
	encoder := json.NewEncoder(&buffer)
	encoder.SetEscapeHTML(false)
	encoder.SetIndent("", "  ")
	err := encoder.Encode(value)
	text := []byte(escaped(buffer.String(), isControl))
	if err == nil && format == YAML {
		text, err = yaml.JSONToYAML(text)
	}
	s.PrintData(string(text))
	if err != nil {
		s.err = err
	}
	return true
}
