package plan

import (
	"errors"
	"fmt"

	"k8s.io/utils/lru"

	"slipway.dev/slipway/internal/cluster"
	"slipway.dev/slipway/internal/schema"
	"slipway.dev/slipway/internal/values"
)

func (b *builder) loadTemplate() (err error) {
	b.schema, err = schema.Compile(b.in.Template.Schema)
	if err != nil {
		return err
	}
	b.optionsSchema, err = schema.Compile(b.in.Template.OptionsSchema)
	if err != nil {
		return fmt.Errorf("its options: %w", err)
	}
	defaults, defaultsErr := parseLayer("its defaults", b.in.Template.Defaults, b.schema)
	hub, hubErr := parseLayer("the hub's values", b.in.HubValues, b.schema)
	presets, presetsErr := parseLayer("the org's presets", b.in.Presets, b.schema)
	if err := errors.Join(defaultsErr, hubErr, presetsErr); err != nil {
		return err
	}
	b.below, b.presets = values.Merge(defaults.data, hub.data), presets.document
	b.Baseline = values.Merge(b.below, presets.data)
	return nil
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
