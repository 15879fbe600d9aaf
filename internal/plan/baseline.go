package plan

import (
	"errors"
	"fmt"
	"sync"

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

const maxCachedLayers = 256

// layerCache spares every keystroke's validation the parsing of a chart's defaults.
var layerCache = struct {
	sync.Mutex
	parsed map[layerKey]operatorLayer
}{parsed: map[layerKey]operatorLayer{}}

func parseLayer(name, text string, s *schema.Schema) (operatorLayer, error) {
	layerCache.Lock()
	defer layerCache.Unlock()
	key := layerKey{text, s}
	if cached, ok := layerCache.parsed[key]; ok {
		return cached, nil
	}
	document, problems := values.Parse(name, text)
	if document == nil {
		return operatorLayer{}, fmt.Errorf("%s, line %d: %s", name, problems[0].Line, problems[0])
	}
	if len(layerCache.parsed) == maxCachedLayers {
		clear(layerCache.parsed)
	}
	// A problem must not send a user to a line of the operator's text.
	nowhere := func(cluster.Path) (string, int) { return "", 0 }
	layerCache.parsed[key] = operatorLayer{document.Relocated(nowhere), s.Read(document)}
	return layerCache.parsed[key], nil
}
