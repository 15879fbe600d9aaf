package plan

import (
	"cmp"
	"reflect"
	"slices"

	"slipway.dev/slipway/internal/cluster"
	"slipway.dev/slipway/internal/driver"
	"slipway.dev/slipway/internal/schema"
	"slipway.dev/slipway/internal/values"
)

// maxInferred bounds the combinations of options that are tried for one cluster and template.
const maxInferred = 16

// inferred is a combination of options that a cluster may have been ordered with.
type inferred struct {
	choices map[string]string
	// overridden counts the options' values that the cluster has set otherwise, and addOns their objects.
	overridden, addOns int
}

// InferChoices returns the combinations of a template's options whose values and labels a cluster's manifests have, the likeliest first.
// It returns none if the manifests lack what the template gives every cluster.
func InferChoices(d driver.Driver, t cluster.Template, manifests []values.Source) (combinations []map[string]string) {
	types, err := schema.Compile(t.Schema)
	if err != nil {
		return nil
	}
	pasted, _ := parseInput(d, t, manifests)
	if pasted == nil || len(pasted.clusters) != 1 {
		return nil
	}
	imported := pasted.clusters[0].Spec
	if _, has := hasLayer(imported, t.Fixed, types); !has {
		return nil
	}
	best := []inferred{{}}
	for _, choice := range t.Choices {
		var longer []inferred
		for _, option := range choice.Options {
			overridden, has := hasLayer(imported, option.Layer, types)
			if !has {
				continue
			}
			for _, before := range best {
				choices := cluster.WithChoices(before.choices, map[string]string{choice.Name: option.Name})
				longer = append(longer, inferred{choices, before.overridden + overridden, before.addOns + len(option.Objects)})
			}
		}
		// The manifests do not show add-ons. Those that are missing rule a combination out later, so the one with most goes first.
		slices.SortStableFunc(longer, func(a, b inferred) int {
			return cmp.Or(cmp.Compare(a.overridden, b.overridden), cmp.Compare(b.addOns, a.addOns))
		})
		best = longer[:min(len(longer), maxInferred)]
	}
	for _, combination := range best {
		combinations = append(combinations, combination.choices)
	}
	return combinations
}

// hasLayer reports whether a cluster has a layer's labels and sets all of its fields, and how many of those to another value.
func hasLayer(spec cluster.Spec, layer cluster.Layer, types *schema.Schema) (overridden int, has bool) {
	for key, value := range layer.Labels {
		if spec.Labels[key] != value {
			return 0, false
		}
	}
	given, err := parseLayer("its choices", layer.Values, types)
	if err != nil {
		return 0, false
	}
	document, _ := values.Parse("", spec.Values)
	if document == nil {
		return 0, false
	}
	data := types.Read(document)
	for _, path := range scalarsAndLists(given.document, "") {
		wanted, _ := values.Get(given.data, path)
		actual, isSet := values.Get(data, path)
		if !isSet && wanted != nil {
			return 0, false
		}
		if !reflect.DeepEqual(actual, wanted) {
			overridden += max(1, len(differences(map[string]any{"value": wanted}, map[string]any{"value": actual})))
		}
	}
	return overridden, true
}

// dropChosenValues takes out of an adopted cluster's values what its template gives it, so that those follow the template from now on.
func (b *builder) dropChosenValues() {
	own := b.schema.Read(b.values)
	chosen := map[string]any{}
	var paths []cluster.Path
	for _, layer := range b.chosen {
		chosen = values.Merge(chosen, layer.data)
		paths = append(paths, scalarsAndLists(layer.document, "")...)
	}
	paths = slices.DeleteFunc(paths, func(path cluster.Path) bool {
		given, _ := values.Get(chosen, path)
		actual, _ := values.Get(own, path)
		return !reflect.DeepEqual(given, actual) || b.presets.Has(path)
	})
	b.Spec.Values = Without(b.Spec.Values, paths)
}
