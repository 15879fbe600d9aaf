package cluster

import (
	"encoding/json"
	"time"
)

// Template is something one can order. Every request and revision stores a
// snapshot of it, so it holds all that is needed to render.
type Template struct {
	Name        string `json:"name"`
	Title       string `json:"title"`
	Description string `json:"description,omitempty"`
	Driver      string `json:"driver"`
	// Hub is where the template was discovered. A folder template has none.
	Hub string `json:"hub,omitempty"`
	// Upstream is the class or chart behind the template, as pasted manifests name it.
	Upstream TemplateSource `json:"basis,omitzero"`
	// Settings has a shape that only the driver knows.
	Settings json.RawMessage `json:"settings,omitempty"`
	// ExpectedTime is how long a cluster takes to come up, if the template says.
	ExpectedTime time.Duration `json:"expectedTime,omitempty"`

	// Schema is the JSON Schema of the values. Forms follow the order of its properties.
	Schema json.RawMessage `json:"schema"`
	// Defaults is the YAML text that a user's values are merged over.
	Defaults string `json:"defaults,omitempty"`
	// Starter is the YAML text that a new form opens with. It becomes the user's own.
	Starter string `json:"starter,omitempty"`
	// OptionsSchema is the JSON Schema of Spec.Options, if the driver takes any.
	OptionsSchema json.RawMessage `json:"optionsSchema,omitempty"`

	// Fixed is what the template gives every cluster.
	Fixed Layer `json:"fixed,omitzero"`
	// Annotations go on every cluster's main object.
	Annotations map[string]string `json:"annotations,omitempty"`
	Choices     []Choice          `json:"choices,omitempty"`
	// Exposure is nil for a template whose values are all open.
	Exposure   *Exposure    `json:"exposure,omitempty"`
	Deprecated *Deprecation `json:"deprecated,omitempty"`

	// Networks names the fields that hold address ranges.
	Networks map[string]Path `json:"networks,omitempty"`

	// The paths below are patterns: see Path.Within.

	// Featured fields come first in the form.
	Featured []Path `json:"featured,omitempty"`
	// Hidden fields get no controls, and are kept when they are pasted.
	Hidden []Path `json:"hidden,omitempty"`
	// Locked fields cannot differ from the defaults and the operator's values.
	Locked []Path `json:"locked,omitempty"`
	// Secrets are removed from input before it is stored.
	Secrets []Path `json:"secrets,omitempty"`
	// Credentials select a credential, and are checked against the chosen one.
	Credentials []Path `json:"credentials,omitempty"`
	// Moves migrate values that were written for an older layout, in order.
	Moves []ValueMove `json:"moves,omitempty"`
}

// TemplateSource names a ClusterClass, chart or ClusterTemplate.
type TemplateSource struct {
	Namespace string `json:"namespace,omitempty"`
	Name      string `json:"name"`
	Version   string `json:"version,omitempty"`
}

// ValueMove takes the value at From to To. With no To, the value is dropped.
type ValueMove struct {
	From Path `json:"from"`
	To   Path `json:"to,omitempty"`
}
