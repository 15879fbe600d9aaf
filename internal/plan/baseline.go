package plan

import (
	"errors"
	"fmt"

	"k8s.io/utils/lru"

	"slipway.dev/slipway/internal/cluster"
	"slipway.dev/slipway/internal/schema"
	"slipway.dev/slipway/internal/values"
)

func (b *builder) loadTemplate() error {
	own, options, err := b.revision().templateLayers()
	b.schema, b.optionsSchema = own.types, options.types
	if err != nil {
		return err
	}
	b.below, b.presets, b.chosen = own.below, own.presets.document, own.chosen
	b.Underlay = own.underlay()
	b.Baseline = b.Underlay.Merged()
	return nil
}

// revision returns what is being built, as far as it is known.
func (b *builder) revision() Revision {
	return Revision{Spec: b.Spec, Template: b.in.Template, HubValues: b.in.HubValues, Presets: b.in.Presets}
}

// templateLayers compiles the revision's schemas, and reads the operator's layers that lie under its values.
func (c Revision) templateLayers() (own, options layeredValues, err error) {
	own.types, err = schema.Compile(c.Template.Schema)
	if err != nil {
		return own, options, err
	}
	options.types, err = schema.Compile(c.Template.OptionsSchema)
	if err != nil {
		return own, options, fmt.Errorf("its options: %w", err)
	}
	defaults, defaultsErr := parseLayer("its defaults", c.Template.Defaults, own.types)
	hub, hubErr := parseLayer("the hub's values", c.HubValues, own.types)
	presets, presetsErr := parseLayer("the org's presets", c.Presets, own.types)
	// As in Helm 4, a null among the defaults stands for no default.
	own.below, own.presets = values.Merge(nil, defaults.data, hub.data), presets
	var chosenErr error
	own.chosen, chosenErr = chosenLayers(c.Template, c.Spec.Choices, own.types)
	for _, layer := range own.chosen {
		own.below = values.Merge(own.below, layer.data)
	}
	return own, options, errors.Join(defaultsErr, hubErr, presetsErr, chosenErr)
}

// An operatorLayer is shared between builds, and never changed.
type operatorLayer struct {
	document *values.Document
	data     map[string]any
}

type layerKey struct {
	text   string
	schema *schema.Schema
}

// layerCache saves parsing a chart's defaults again for the validation of every keystroke.
var layerCache = lru.New(256)

func parseLayer(name, text string, s *schema.Schema) (operatorLayer, error) {
	key := layerKey{text, s}
	if cached, ok := layerCache.Get(key); ok {
		return cached.(operatorLayer), nil
	}
	document, problems := values.Parse(name, text)
	if document == nil {
		return operatorLayer{}, fmt.Errorf("%s, line %d: %s", name, problems[0].Line, problems[0])
	}
	// A problem must not send a user to a line of the operator's text.
	nowhere := func(cluster.Path) (string, int) { return "", 0 }
	parsed := operatorLayer{document.Relocated(nowhere), s.Read(document)}
	layerCache.Add(key, parsed)
	return parsed, nil
}
