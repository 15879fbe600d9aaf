package plan

import (
	"cmp"
	"fmt"
	"reflect"
	"slices"
	"strings"

	"slipway.dev/slipway/internal/cluster"
	"slipway.dev/slipway/internal/driver"
	"slipway.dev/slipway/internal/values"
)

// compose makes one document of the layers, and sets Spec to what will be stored.
func (b *builder) compose(layers []layer) error {
	b.values, _ = values.Parse("", "")
	if len(layers) > 0 {
		b.values, _ = values.Parse(layers[0].document.Source(), "")
	}
	size := 0
	for _, l := range layers {
		size += len(l.document.Text())
	}
	if size*(len(layers)-1) > maxRework {
		return fmt.Errorf("the input is too large to be layered from %d documents: merge some of them", len(layers))
	}
	for _, l := range layers {
		document := l.document.Clone()
		notices, err := migrate(document, b.in.Template.Moves, b.schema)
		if err != nil {
			return err
		}
		b.report(notices)
		if b.values.Text() == "" {
			b.values = document
		} else if err := b.values.Overlay(document); err != nil {
			return fmt.Errorf("layering %s: %w", document.Source(), err)
		}
	}
	b.report(applySets(b.values, b.in.Set, b.schema, cluster.InValues))
	if err := b.values.Underlay(b.presets); err != nil {
		return fmt.Errorf("adding the org's presets: %w", err)
	}
	cleaned, err := b.withoutSecrets(b.values, cluster.InValues)
	if err != nil {
		return err
	}
	b.values = cleaned
	for _, l := range slices.Backward(layers) {
		if l.imported != nil {
			b.adopt(l)
		}
	}
	if err := b.composeOptions(layers); err != nil {
		return err
	}
	b.settleCredential()
	b.Spec.Values = b.values.Text()
	err = b.decide()
	b.Spec.Values = b.values.Text()
	return err
}

// adopt takes from an imported cluster what the Spec leaves open.
func (b *builder) adopt(l layer) {
	pasted := l.imported.Spec
	problems := slices.Clone(l.imported.Problems)
	tell := func(in cluster.Input, severity cluster.Severity, format string, args ...any) {
		source, line := l.place()
		problems = append(problems, cluster.Problem{In: in, Source: source, Line: line, Severity: severity, Message: fmt.Sprintf(format, args...)})
	}
	b.Spec.Name = cmp.Or(b.Spec.Name, pasted.Name)
	if pasted.Name != "" && pasted.Name != b.Spec.Name {
		tell(cluster.InName, cluster.Notice, "the name %q in the input was replaced by %q", pasted.Name, b.Spec.Name)
	}
	if pasted.Org != "" && pasted.Org != b.Spec.Org {
		tell(cluster.InValues, cluster.Notice, "the org %q in the input was replaced by %q", pasted.Org, b.Spec.Org)
	}
	own, named := b.in.Template.Upstream, l.imported.Upstream
	differ := func(a, b string) bool { return a != "" && b != "" && a != b }
	if (differ(own.Name, named.Name) || differ(own.Version, named.Version)) &&
		!slices.ContainsFunc(problems, func(p cluster.Problem) bool { return p.In == cluster.InTemplate }) {
		tell(cluster.InTemplate, cluster.Warning, "the input was written for %s, and this template is %s", describe(named), describe(own))
	}
	b.Spec.Lifetime = cmp.Or(b.Spec.Lifetime, pasted.Lifetime)
	b.pastedCredential = cmp.Or(b.pastedCredential, pasted.Credential)
	for key, value := range pasted.Labels {
		if _, chosen := b.Spec.Labels[key]; chosen || strings.HasPrefix(key, cluster.MarkPrefix) {
			continue
		}
		if b.Spec.Labels == nil {
			b.Spec.Labels = map[string]string{}
		}
		b.Spec.Labels[key] = value
	}
	b.report(problems)
}

func describe(basis cluster.Upstream) string {
	return strings.TrimSpace(basis.Name + " " + basis.Version)
}

// probeName finds out which of a driver's decided values are the cluster's name.
const probeName = "slipway-probe"

// decide writes the values that follow from the Spec. With no name chosen, the one in the values is taken.
func (b *builder) decide() error {
	probe := b.Spec
	probe.Name = probeName
	for _, decided := range b.in.Driver.ManagedValues(b.in.Template, probe, b.in.Env) {
		if name, _ := decided.Value.(string); name == probeName {
			b.namePaths = append(b.namePaths, decided.Path)
			b.Spec.Name = cmp.Or(b.Spec.Name, b.values.Scalar(decided.Path))
		}
	}
	var notices cluster.Problems
	data := b.values.Data(b.schema)
	for _, decided := range b.in.Driver.ManagedValues(b.in.Template, b.Spec, b.in.Env) {
		was, _ := values.Get(data, decided.Path)
		if decided.Initial {
			if was == nil {
				notices = append(notices, b.setInitial(decided)...)
			}
			continue
		}
		b.Managed = append(b.Managed, decided.Path)
		if reflect.DeepEqual(was, decided.Value) || b.Spec.Name == "" && slices.Contains(b.namePaths, decided.Path) {
			continue
		}
		switch old := b.values.Scalar(decided.Path); {
		case decided.Value == nil:
			notices.Note(decided.Path, "was removed, as it does not apply here")
		case old != "":
			notices.Note(decided.Path, "%q was replaced by %q", old, fmt.Sprint(decided.Value))
		case was != nil && was != "":
			notices.Note(decided.Path, "was replaced, as it follows from the request")
		}
		var err error
		if decided.Value == nil {
			err = b.values.PruneHere(decided.Path)
		} else {
			err = b.values.SetHere(decided.Path, decided.Value)
		}
		if err != nil {
			return err
		}
	}
	b.report(notices)
	return nil
}

// setInitial fills in a value that the user left open. An update keeps the one that the cluster has.
func (b *builder) setInitial(decided driver.ManagedValue) (problems cluster.Problems) {
	value := decided.Value
	if b.in.Current != nil {
		if previous, _ := values.Parse("", b.in.Current.Spec.Values); previous != nil && previous.Scalar(decided.Path) != "" {
			value, _ = values.Get(previous.Data(b.schema), decided.Path)
		}
	}
	if err := b.values.SetHere(decided.Path, value); err != nil {
		problems.Add(decided.Path, "%v", err)
	} else {
		problems.Note(decided.Path, "was not given, and is set to %v", value)
	}
	return problems
}
