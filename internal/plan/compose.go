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
	if size*(len(layers)-1) > maxReparsedBytes {
		return fmt.Errorf("the input is too large to be layered from %d documents: merge some of them", len(layers))
	}
	for _, l := range layers {
		// Layering writes merge keys out and drops tags, after which these could not be seen.
		b.report(l.document.Ambiguities())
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
	b.copyChosenLists()
	b.report(applySets(b.values, b.in.Set, b.schema, b.Underlay, cluster.InValues))
	if err := b.values.AddMissingKeys(b.presets); err != nil {
		return fmt.Errorf("adding the org's presets: %w", err)
	}
	cleaned, err := b.withoutSecrets(b.values, cluster.InValues)
	if err != nil {
		return err
	}
	b.values = cleaned
	for _, l := range slices.Backward(layers) {
		if l.imported != nil {
			b.FromManifests = true
			b.takeFromImport(l)
		}
	}
	if err := b.composeOptions(layers); err != nil {
		return err
	}
	b.defaultCredential()
	b.Spec.Values = b.values.Text()
	err = b.writeManagedValues()
	b.Spec.Values = b.values.Text()
	return err
}

// takeFromImport fills in the name, lifetime, credential and labels that the Spec lacks from an imported cluster.
func (b *builder) takeFromImport(l layer) {
	pasted := l.imported.Spec
	problems := slices.Clone(l.imported.Problems)
	tell := func(in cluster.InputPart, severity cluster.Severity, format string, args ...any) {
		source, line := l.place()
		message := fmt.Sprintf(format, args...)
		problems = append(problems, cluster.Problem{In: in, Source: source, Line: line, Severity: severity, Message: message})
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

func describe(basis cluster.TemplateSource) string {
	return strings.TrimSpace(basis.Name + " " + basis.Version)
}

// probeName is a made-up cluster name, used to find out at which paths a driver writes the name.
const probeName = "slipway-probe"

// writeManagedValues writes the values that the driver derives from the Spec. If the Spec has no name, the one in the values is taken.
func (b *builder) writeManagedValues() error {
	probe := b.Spec
	probe.Name = probeName
	for _, managed := range b.in.Driver.ManagedValues(b.in.Template, probe, b.in.Env) {
		if name, _ := managed.Value.(string); name == probeName {
			b.namePaths = append(b.namePaths, managed.Path)
			b.Spec.Name = cmp.Or(b.Spec.Name, b.values.Scalar(managed.Path))
		}
	}
	var notices cluster.Problems
	data := b.values.Data(b.schema)
	for _, managed := range b.in.Driver.ManagedValues(b.in.Template, b.Spec, b.in.Env) {
		was, _ := values.Get(data, managed.Path)
		if managed.Initial {
			if was == nil && !b.isChosen(managed.Path) {
				notices = append(notices, b.setInitial(managed)...)
			}
			continue
		}
		b.Managed = append(b.Managed, managed.Path)
		if reflect.DeepEqual(was, managed.Value) || b.Spec.Name == "" && slices.Contains(b.namePaths, managed.Path) {
			continue
		}
		switch old := b.values.Scalar(managed.Path); {
		case managed.Value == nil:
			notices.Note(managed.Path, "was removed, as it does not apply here")
		case old != "":
			notices.Note(managed.Path, "%q was replaced by %q", old, fmt.Sprint(managed.Value))
		case was != nil && was != "":
			notices.Note(managed.Path, "was replaced, as it follows from the request")
		}
		var err error
		if managed.Value == nil {
			err = b.values.PruneHere(managed.Path)
		} else {
			err = b.values.SetHere(managed.Path, managed.Value)
		}
		if err != nil {
			return err
		}
	}
	b.report(notices)
	return nil
}

// setInitial fills in a value that the user left open. An update keeps the one that the cluster has.
func (b *builder) setInitial(managed driver.ManagedValue) (problems cluster.Problems) {
	value := managed.Value
	if b.in.Current != nil {
		if previous, _ := values.Parse("", b.in.Current.Spec.Values); previous != nil && previous.Scalar(managed.Path) != "" {
			value, _ = values.Get(previous.Data(b.schema), managed.Path)
		}
	}
	if err := b.values.SetHere(managed.Path, value); err != nil {
		problems.Add(managed.Path, "%v", err)
	} else {
		problems.Note(managed.Path, "was not given, and is set to %v", value)
	}
	return problems
}
