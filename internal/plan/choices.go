package plan

import (
	"cmp"
	"fmt"
	"maps"
	"reflect"
	"slices"
	"strings"

	"slipway.dev/slipway/internal/cluster"
	"slipway.dev/slipway/internal/schema"
	"slipway.dev/slipway/internal/values"
)

// checkChoices gives the Spec an option for each of the template's choices, and for no other.
func (b *builder) checkChoices() {
	var problems cluster.Problems
	var names []string
	given := b.Spec.Choices
	b.Spec.Choices = nil
	for _, choice := range b.in.Template.Choices {
		names = append(names, choice.Name)
		picked := cmp.Or(given[choice.Name], choice.Default)
		if _, known := choice.Option(picked); !known {
			problems.Add(cluster.Path("").Key(choice.Name), "must be one of: %s", strings.Join(choice.OptionNames(), ", "))
		}
		if picked != "" {
			b.Spec.Choices = cluster.WithChoices(b.Spec.Choices, map[string]string{choice.Name: picked})
		}
	}
	for name, picked := range given {
		switch at := cluster.Path("").Key(name); {
		case slices.Contains(names, name):
		case b.in.Current != nil && b.in.Current.Spec.Choices[name] == picked:
			problems.Note(at, "is dropped, as the template no longer has this choice")
		case len(names) == 0:
			problems.Add(at, "is not a choice of this template, which has none")
		default:
			problems.Add(at, "is not a choice of this template, which has: %s", strings.Join(names, ", "))
		}
	}
	b.report(forInput(cluster.InChoices, problems))
}

// chosenLayers returns the values that a template writes for the picked options. Later ones win.
func chosenLayers(t cluster.Template, picked map[string]string, types *schema.Schema) (layers []operatorLayer, err error) {
	for _, layer := range t.LayersFor(picked) {
		if layer.Values == "" {
			continue
		}
		parsed, err := parseLayer("its choices", layer.Values, types)
		if err != nil {
			return nil, err
		}
		layers = append(layers, parsed)
	}
	return layers, nil
}

func addChosen(document *values.Document, layers []operatorLayer) error {
	for _, layer := range slices.Backward(layers) {
		if err := document.AddMissingKeys(layer.document); err != nil {
			return fmt.Errorf("adding the template's values: %w", err)
		}
	}
	return nil
}

// applyChosen adds the template's values to the document that is rendered, and not to the user's text.
func (b *builder) applyChosen() {
	if len(b.chosen) == 0 {
		return
	}
	b.warnOfOverriddenChoices()
	b.checkChoicesAgainstPresets()
	if b.in.Operation == cluster.Adopt {
		b.dropChosenValues()
	}
	b.values = b.values.Clone()
	if err := addChosen(b.values, b.chosen); err != nil {
		b.Problems.Add("", "%v", err)
	}
}

func (b *builder) isChosen(path cluster.Path) bool {
	return slices.ContainsFunc(b.chosen, func(layer operatorLayer) bool { return layer.document.Has(path) })
}

// warnOfOverriddenChoices names the user's own values that keep a newly picked option from taking effect.
func (b *builder) warnOfOverriddenChoices() {
	if b.in.Current == nil {
		return
	}
	for _, path := range pathsOfChangedOptions(b.in.Template, b.in.Current.Spec.Choices, b.Spec.Choices) {
		if b.values.Has(path) && canBeFilledIn(b.in.Template.Exposure, cluster.Problem{Path: path}) {
			b.Problems.Warn(path, "is set in the values, and so does not follow the option that you have picked")
		}
	}
}

// checkChoicesAgainstPresets refuses a newly picked option that the org's presets would keep from taking effect.
func (b *builder) checkChoicesAgainstPresets() {
	presets := b.schema.Read(b.presets)
	for _, choice := range b.in.Template.Choices {
		option, _ := choice.Option(b.Spec.Choices[choice.Name])
		layer, err := parseLayer("its choices", option.Values, b.schema)
		isNew := b.in.Current == nil || b.in.Current.Spec.Choices[choice.Name] != option.Name
		if err == nil && isNew {
			for _, path := range scalarsAndLists(layer.document, "") {
				wanted, _ := values.Get(layer.data, path)
				if preset, isSet := values.Get(presets, path); isSet && !reflect.DeepEqual(preset, wanted) {
					b.Problems = append(b.Problems, cluster.Problem{In: cluster.InChoices, Path: cluster.Path("").Key(choice.Name),
						Message: fmt.Sprintf("cannot be %s, which sets %s to another value than the org's presets do", option.Name, path)})
				}
			}
		}
	}
}

// pathsOfChangedOptions returns the scalars and lists that the old or the new option of a changed choice sets.
func pathsOfChangedOptions(t cluster.Template, from, to map[string]string) (paths []cluster.Path) {
	for _, choice := range t.Choices {
		if from[choice.Name] == to[choice.Name] {
			continue
		}
		for _, name := range []string{from[choice.Name], to[choice.Name]} {
			option, _ := choice.Option(name)
			if document, _ := values.Parse("", option.Values); document != nil {
				paths = append(paths, scalarsAndLists(document, "")...)
			}
		}
	}
	slices.Sort(paths)
	return slices.Compact(paths)
}

func scalarsAndLists(document *values.Document, at cluster.Path) (paths []cluster.Path) {
	for _, key := range document.Keys(at) {
		if len(document.Keys(at.Key(key))) > 0 {
			paths = append(paths, scalarsAndLists(document, at.Key(key))...)
		} else {
			paths = append(paths, at.Key(key))
		}
	}
	return paths
}

// FollowingChoices returns values without those that would keep a change of options from taking effect.
func FollowingChoices(t cluster.Template, text string, from, to map[string]string) string {
	return Without(text, pathsOfChangedOptions(t, from, to))
}

// Starter returns the values that a new form opens with, without those that the template writes for the picked options.
func Starter(t cluster.Template, picked map[string]string) string {
	var paths []cluster.Path
	for _, layer := range t.LayersFor(picked) {
		if document, _ := values.Parse("", layer.Values); document != nil {
			paths = append(paths, scalarsAndLists(document, "")...)
		}
	}
	return Without(t.Starter, paths)
}

// Without returns values without some paths. A path in a list takes the whole list along, since a list replaces its default as a whole.
// Text that cannot be read or edited is returned as it is.
func Without(text string, paths []cluster.Path) string {
	document, _ := values.Parse("", text)
	if document == nil {
		return text
	}
	for _, path := range paths {
		steps := path.Segments()
		if list := slices.IndexFunc(steps, func(step cluster.PathSegment) bool { return step.IsIndex }); list >= 0 {
			path = cluster.Path("").Join(steps[:list]...)
		}
		// What removes a default is a null, which may stand above the path.
		for !document.Has(path) && len(document.Keys(path.Parent())) == 0 && path.Parent() != "" {
			path = path.Parent()
		}
		if document.Has(path) && document.PruneHere(path) != nil {
			return text
		}
	}
	return document.Text()
}

// withTemplateLabels returns a Spec as its driver gets it.
func withTemplateLabels(spec cluster.Spec, t cluster.Template) cluster.Spec {
	if given := t.LabelsFor(spec.Choices); len(given) > 0 {
		labels := map[string]string{}
		maps.Copy(labels, spec.Labels)
		maps.Copy(labels, given)
		spec.Labels = labels
	}
	return spec
}

// dropTemplateLabels takes out of the Spec the labels that only repeat the template's, so that they follow a later change of options.
func (b *builder) dropTemplateLabels() {
	var problems cluster.Problems
	for key, given := range b.in.Template.LabelsFor(b.Spec.Choices) {
		own, isSet := b.Spec.Labels[key]
		// A label of the cluster's own gives way to a template or an option that is new to it.
		isOld := b.in.Current != nil && b.in.Current.Spec.Labels[key] == own
		if own == given || isOld {
			delete(b.Spec.Labels, key)
		} else if isSet {
			problems.Add(cluster.Path("").Key(key), "is set by the template, to %s", given)
		}
	}
	b.report(forInput(cluster.InLabels, problems))
}

// checkTemplateLabels refuses values that would give the cluster another label than its template does.
func (b *builder) checkTemplateLabels(written cluster.PolicyFacts) {
	for key, given := range b.in.Template.LabelsFor(b.Spec.Choices) {
		if actual, isSet := written.Labels[key]; isSet && actual != given {
			b.Problems.Add("", "the values change the label %s, which the template sets to %s", key, given)
		}
	}
}
