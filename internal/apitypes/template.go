package apitypes

import (
	"encoding/json"

	"slipway.dev/slipway/internal/cluster"
)

// Template is a kind of cluster that an org may request.
type Template struct {
	Name        string               `json:"name"`
	Title       string               `json:"title"`
	Description string               `json:"description,omitempty"`
	Driver      string               `json:"driver"`
	Deprecated  *cluster.Deprecation `json:"deprecated,omitempty"`
}

// TemplateDetail is a Template with the schema and defaults that its form is built from.
type TemplateDetail struct {
	Template
	Schema        json.RawMessage   `json:"schema" doc:"The JSON Schema of the values."`
	OptionsSchema json.RawMessage   `json:"optionsSchema,omitempty"`
	Defaults      string            `json:"defaults" doc:"YAML: the template's defaults, with the hub's values and the org's presets."`
	Starter       string            `json:"starter" doc:"YAML: the values that a new form opens with."`
	Locked        []cluster.Path    `json:"locked,omitempty"`
	Exposure      *cluster.Exposure `json:"exposure,omitempty" doc:"If present, all other fields are closed."`
	Choices       []cluster.Choice  `json:"choices,omitempty"`
	Cost          Cost              `json:"cost,omitzero" doc:"With the default options."`
	Targets       []string          `json:"targets"`
	Credentials   []string          `json:"credentials,omitempty"`
}

// Cost is a monthly estimate from the operator's prices.
type Cost struct {
	Currency  string   `json:"currency"`
	Least     float64  `json:"least"`
	Most      float64  `json:"most"`
	Unlimited bool     `json:"unlimited,omitempty" doc:"True if a pool has no upper limit, so that most is none either."`
	Unpriced  []string `json:"unpriced,omitempty" doc:"What least and most leave out, as it has no price."`
	Text      string   `json:"text" doc:"The estimate in words."`
}

// CostChange is a cluster's cost after a request, and before it.
type CostChange struct {
	Cost    Cost `json:"cost,omitzero"`
	OldCost Cost `json:"oldCost,omitzero"`
}

// TemplateDraft is a template that has not been published.
type TemplateDraft struct {
	Template json.RawMessage `json:"template" doc:"The template as the command line of this release has loaded it."`
}

// Impact is what refreshing its template would do to one cluster.
type Impact struct {
	Org      string           `json:"org"`
	Cluster  string           `json:"cluster"`
	Problems []Finding        `json:"problems,omitempty" doc:"Why the refresh would be refused."`
	Changes  []cluster.Change `json:"changes,omitempty"`
	Diff     string           `json:"diff,omitempty" doc:"Left out if the manifests stay the same."`
	CostChange
}
