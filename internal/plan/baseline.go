package plan

import (
	"errors"
	"fmt"
	"iter"
	"reflect"
	"slices"
	"sync"

	"slipway.dev/slipway/internal/cluster"
	"slipway.dev/slipway/internal/schema"
	"slipway.dev/slipway/internal/values"
)

func (b *builder) loadTemplate() (err error) {
	if b.schema, err = schema.Compile(b.in.Template.Schema); err != nil {
		return err
	}
	if b.optionsSchema, err = schema.Compile(b.in.Template.OptionsSchema); err != nil {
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

func (b *builder) checkLocks(merged map[string]any) {
	var problems cluster.Problems
	for _, lock := range b.Locked {
		for path, leaf := range leavesWithin(lock, merged, b.Baseline) {
			if fields, isMap := leaf.(map[string]any); path.WithinAny(b.Decided) || isMap && len(fields) == 0 {
				continue
			}
			got, _ := values.Get(merged, path)
			if want, _ := values.Get(b.Baseline, path); !reflect.DeepEqual(got, want) {
				problems.Add(wholeList(path, lock), "is locked by the operator, and cannot be changed")
			}
		}
	}
	b.report(problems)
}

// leavesWithin yields the leaves that a pattern covers, in each of the layers in turn.
func leavesWithin(pattern cluster.Path, layers ...map[string]any) iter.Seq2[cluster.Path, any] {
	steps := pattern.Steps()
	if i := slices.Index(steps, cluster.Step{Key: cluster.AnyStep}); i >= 0 {
		steps = steps[:i]
	}
	fixed := cluster.Path("").Join(steps...)
	return func(yield func(cluster.Path, any) bool) {
		for _, layer := range layers {
			below, found := values.Get(layer, fixed)
			if !found {
				continue
			}
			// As an item of a list, an empty list is a leaf too.
			for rest, leaf := range values.Walk([]any{below}) {
				if path := fixed.Join(rest.Steps()[1:]...); path.Within(pattern) && !yield(path, leaf) {
					return
				}
			}
		}
	}
}

// wholeList shortens path to the first list within lock, since a list is set as a whole.
func wholeList(path, lock cluster.Path) cluster.Path {
	steps := path.Steps()
	for i := len(lock.Steps()); i < len(steps); i++ {
		if steps[i].IsIndex {
			return cluster.Path("").Join(steps[:i]...)
		}
	}
	return path
}
