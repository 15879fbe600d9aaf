package apitypes

import (
	"encoding/json"

	"slipway.dev/slipway/internal/cluster"
)

// Template is a kind of cluster that an org may request.
type Template struct {
	Name        string `json:"name"`
	Title       string `json:"title"`
	Description string `json:"description,omitempty"`
	Driver      string `json:"driver"`
}

// TemplateDetail is a Template with the schema and defaults that its form is built from.
type TemplateDetail struct {
	Template
	Schema        json.RawMessage `json:"schema" doc:"The JSON Schema of the values."`
	OptionsSchema json.RawMessage `json:"optionsSchema,omitempty"`
	Defaults      string          `json:"defaults" doc:"YAML: the template's defaults, with the hub's values and the org's presets."`
	Starter       string          `json:"starter" doc:"YAML: the values that a new form opens with."`
	Locked        []cluster.Path  `json:"locked,omitempty"`
	Targets       []string        `json:"targets"`
	Credentials   []string        `json:"credentials,omitempty"`
}
