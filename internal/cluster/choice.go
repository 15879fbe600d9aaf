package cluster

import (
	"cmp"
	"maps"
	"slices"
	"strings"
)

// Layer is what a template, or one option of its choices, gives a cluster.
type Layer struct {
	Labels map[string]string `json:"labels,omitempty"`
	// Values is YAML text. Unlike defaults, it is written wherever the user says nothing.
	Values string `json:"values,omitempty"`
	Locked []Path `json:"locked,omitempty"`
	// Objects holds the manifest of each add-on, with its placeholders.
	Objects []string `json:"objects,omitempty"`
}

// Choice is a question of a template, such as the size, whose options each give a cluster a Layer.
type Choice struct {
	Name  string `json:"name"`
	Title string `json:"title"`
	Help  string `json:"help,omitempty"`
	// Default is empty if the user has to choose.
	Default string         `json:"default,omitempty"`
	Options []ChoiceOption `json:"options"`
}

// ChoiceOption is one answer to a Choice.
type ChoiceOption struct {
	Name        string `json:"name"`
	Title       string `json:"title"`
	Description string `json:"description,omitempty"`
	Layer
}

// Option returns the option of that name.
func (c Choice) Option(name string) (ChoiceOption, bool) {
	if i := slices.IndexFunc(c.Options, func(option ChoiceOption) bool { return option.Name == name }); i >= 0 {
		return c.Options[i], true
	}
	return ChoiceOption{}, false
}

// OptionNames lists the choice's options.
func (c Choice) OptionNames() (names []string) {
	for _, option := range c.Options {
		names = append(names, option.Name)
	}
	return names
}

// LayersFor returns the template's own layer, and then those of the picked or default options. Later ones win.
func (t Template) LayersFor(picked map[string]string) []Layer {
	layers := []Layer{t.Fixed}
	for _, choice := range t.Choices {
		if option, known := choice.Option(cmp.Or(picked[choice.Name], choice.Default)); known {
			layers = append(layers, option.Layer)
		}
	}
	return layers
}

// IsGoldenPath reports whether the template closes fields, or gives its clusters anything of its own.
func (t Template) IsGoldenPath() bool {
	fixed := t.Fixed
	return t.Exposure != nil || len(t.Choices) > 0 || fixed.Values != "" || len(fixed.Labels) > 0 || len(fixed.Objects) > 0
}

// HasOptions reports whether the template has each of the picked options.
func (t Template) HasOptions(picked map[string]string) bool {
	for name, option := range picked {
		offers := func(choice Choice) bool { return choice.Name == name && slices.Contains(choice.OptionNames(), option) }
		if !slices.ContainsFunc(t.Choices, offers) {
			return false
		}
	}
	return true
}

// AllLayers returns the template's own layer, and that of every option.
func (t Template) AllLayers() []Layer {
	layers := []Layer{t.Fixed}
	for _, choice := range t.Choices {
		for _, option := range choice.Options {
			layers = append(layers, option.Layer)
		}
	}
	return layers
}

// LabelsFor returns the labels that the template gives a cluster with the picked options.
func (t Template) LabelsFor(picked map[string]string) map[string]string {
	labels := map[string]string{}
	for _, layer := range t.LayersFor(picked) {
		maps.Copy(labels, layer.Labels)
	}
	return labels
}

// LockedFor returns the paths that the template locks for a cluster with the picked options.
func (t Template) LockedFor(picked map[string]string) []Path {
	locked := slices.Clone(t.Locked)
	for _, layer := range t.LayersFor(picked) {
		locked = append(locked, layer.Locked...)
	}
	return locked
}

// Exposure lists the fields that users may set, in the order of the form. All others are closed.
type Exposure struct {
	Fields []ExposedField `json:"fields"`
}

// ExposedField is a field that users may set, with the template owner's words and bounds for it.
type ExposedField struct {
	// In is InValues or InOptions. Path is a pattern.
	In      InputPart `json:"in,omitempty"`
	Path    Path      `json:"path"`
	Title   string    `json:"title,omitempty"`
	Help    string    `json:"help,omitempty"`
	Minimum *float64  `json:"minimum,omitempty"`
	Maximum *float64  `json:"maximum,omitempty"`
	// Enum, if set, lists the only values that are allowed, as text.
	Enum []string `json:"enum,omitempty"`
}

// In returns the exposed fields of the values or of the options.
func (e *Exposure) In(part InputPart) []ExposedField {
	return slices.DeleteFunc(slices.Clone(e.Fields), func(field ExposedField) bool { return field.In != part })
}

// Opens reports whether users may set a field. With no Exposure, they may set any.
func (e *Exposure) Opens(part InputPart, path Path) bool {
	return e == nil || slices.ContainsFunc(e.In(part), func(field ExposedField) bool { return path.Within(field.Path) })
}

// Deprecation says that a template takes no new orders.
type Deprecation struct {
	Message string `json:"message,omitempty"`
	// Successor names the template that its clusters can move to, if any.
	Successor string `json:"successor,omitempty"`
}

// Explain says in sentences that a template is deprecated, why, and what takes its place.
func (d Deprecation) Explain(template string) string {
	text := "Template " + template + " is deprecated, and takes no new orders."
	if d.Message != "" {
		text += " " + strings.TrimSuffix(d.Message, ".") + "."
	}
	if d.Successor != "" {
		text += " Its successor is " + d.Successor + "."
	}
	return text
}

// WithChoices returns the picked options with some of them changed.
func WithChoices(picked, changed map[string]string) map[string]string {
	if len(changed) == 0 {
		return picked
	}
	all := map[string]string{}
	maps.Copy(all, picked)
	maps.Copy(all, changed)
	return all
}
