package apitypes

import (
	"encoding/json"

	"slipway.dev/slipway/internal/cluster"
)

// Template is something that an org may order.
type Template struct {
	Name        string `json:"name"`
	Title       string `json:"title"`
	Description string `json:"description,omitempty"`
	Driver      string `json:"driver"`
}

// TemplateDetail is a Template with all that its form is made from.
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
