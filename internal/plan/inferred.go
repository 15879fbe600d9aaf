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
const maxInferred = 32

// InferredOrder is a template and options that a cluster may have been ordered with.
type InferredOrder struct {
	Template cluster.Template
	Choices  map[string]string
	// Evidence counts the labels and values of theirs that the cluster has, and their add-ons, which the caller must look for.
	Evidence int
}

// ByEvidence sorts the likeliest order first.
func ByEvidence(a, b InferredOrder) int { return cmp.Compare(b.Evidence, a.Evidence) }

// ConstrainsAlike reports whether two orders leave a cluster under the same locks and closed fields.
func (o InferredOrder) ConstrainsAlike(other InferredOrder) bool {
	return o.Template.Name == other.Template.Name && slices.Equal(o.Template.LockedFor(o.Choices), other.Template.LockedFor(other.Choices))
}

func (o InferredOrder) String() string {
	text := o.Template.Name
	for _, choice := range o.Template.Choices {
		text += " " + choice.Name + "=" + o.Choices[choice.Name]
	}
	return text
}

// InferOrders returns the combinations of a template's options whose labels and fields a cluster's manifests have.
// The given choices are taken as they are. It returns none if the manifests lack what the template gives every cluster.
func InferOrders(d driver.Driver, t cluster.Template, given map[string]string, manifests []values.Source) []InferredOrder {
	types, err := schema.Compile(t.Schema)
	if err != nil {
		return nil
	}
	pasted, _ := parseInput(d, t, manifests)
	if pasted == nil || len(pasted.clusters) != 1 {
		return nil
	}
	imported := pasted.clusters[0].Spec
	document, _ := values.Parse("", imported.Values)
	if document == nil {
		return nil
	}
	data := types.Read(document)
	evidence, has := hasLayer(imported.Labels, data, t.Fixed, types)
	if !has {
		return nil
	}
	best := []InferredOrder{{Template: t, Choices: given, Evidence: evidence}}
	for _, choice := range t.Choices {
		var longer []InferredOrder
		for _, option := range choice.Options {
			evidence, has := hasLayer(imported.Labels, data, option.Layer, types)
			if !has || cmp.Or(given[choice.Name], option.Name) != option.Name {
				continue
			}
			for _, before := range best {
				choices := cluster.WithChoices(before.Choices, map[string]string{choice.Name: option.Name})
				longer = append(longer, InferredOrder{Template: t, Choices: choices, Evidence: before.Evidence + evidence})
			}
		}
		slices.SortStableFunc(longer, ByEvidence)
		best = longer[:min(len(longer), maxInferred)]
	}
	return best
}

// hasLayer reports whether a cluster has a layer's labels and sets all of its fields, if only to other values.
func hasLayer(labels map[string]string, data map[string]any, layer cluster.Layer, types *schema.Schema) (evidence int, has bool) {
	for key, value := range layer.Labels {
		if labels[key] != value {
			return 0, false
		}
	}
	given, err := parseLayer("its choices", layer.Values, types)
	if err != nil {
		return 0, false
	}
	for _, path := range scalarsAndLists(given.document, "") {
		wanted, _ := values.Get(given.data, path)
		if _, isSet := values.Get(data, path); !isSet && wanted != nil {
			return 0, false
		}
	}
	for path, wanted := range values.LeavesWithin("", given.data) {
		if actual, _ := values.Get(data, path); reflect.DeepEqual(actual, wanted) {
			evidence++
		}
	}
	return evidence + len(layer.Labels) + len(layer.Objects), true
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
