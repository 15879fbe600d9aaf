package drivertest

import (
	"cmp"
	"fmt"
	"iter"
	"testing"

	"slipway.dev/slipway/internal/cluster"
	"slipway.dev/slipway/internal/driver"
	"slipway.dev/slipway/internal/e2e/rig"
	"slipway.dev/slipway/internal/plan"
	"slipway.dev/slipway/internal/schema"
	"slipway.dev/slipway/internal/values"
)

// Edits yields the Specs that differ from a running cluster's in one value or option, which is changed or removed, or in a label.
// The first result names the edit. Many of them are not valid.
func (l TestCluster) Edits() iter.Seq2[string, cluster.Spec] {
	return func(yield func(string, cluster.Spec) bool) {
		labelled := l.Spec
		labelled.Labels = driver.MergeLabels(l.Spec.Labels, map[string]string{"example.com/edited": "yes"})
		if !yield("a label", labelled) {
			return
		}
		for name, text := range editsOf(l.Spec.Values, l.Template.Schema) {
			spec := l.Spec
			spec.Values = text
			if !yield("values "+name, spec) {
				return
			}
		}
		for name, text := range editsOf(l.Spec.Options, l.Template.OptionsSchema) {
			spec := l.Spec
			spec.Options = text
			if !yield("options "+name, spec) {
				return
			}
		}
	}
}

func editsOf(text string, rawSchema []byte) iter.Seq2[string, string] {
	return func(yield func(string, string) bool) {
		original, _ := values.Parse("", text)
		types, err := schema.Compile(rawSchema)
		if err != nil {
			return // Building the case has reported it.
		}
		for path, value := range values.Walk(original.Data(types)) {
			removed := original.Clone()
			if removed.Prune(path) == nil && !yield(string(path)+" removed", removed.Text()) {
				return
			}
			changed := original.Clone()
			other := otherValue(value)
			if other != nil && changed.Set(path, other) == nil && !yield(fmt.Sprint(path, "=", other), changed.Text()) {
				return
			}
		}
	}
}

// otherValue returns a value that is likely to be as valid as the given one, or nil.
func otherValue(value any) any {
	opposites := map[string]string{"Public": "Private", "Private": "Public", "Enabled": "Disabled", "Disabled": "Enabled"}
	switch value := value.(type) {
	case bool:
		return !value
	case int64:
		return value + 2
	case string:
		if value == "" || opposites[value] != "" {
			return cmp.Or(opposites[value], "x")
		}
		// The next letter or digit keeps the form of most names and identifiers.
		return value[:len(value)-1] + string(value[len(value)-1]+1)
	}
	return nil
}

func (s Suite) editsAreInTable(t *testing.T, c Case) {
	table := s.Driver.Changeable()
	running := Deliver(t, s.Driver, c)
	before := objectsByRef(t, running.Update(running.Spec).Plan)
	accepted := 0
	for edit, spec := range running.Edits() {
		result := running.Update(spec)
		if result.Problems.HasBlocker() {
			continue
		}
		accepted++
		after := objectsByRef(t, result.Plan)
		for ref, old := range before {
			if after[ref] == nil && !table[driver.KindOf(old)].Remove {
				t.Errorf("%s is accepted, and deletes %s", edit, ref)
			}
		}
		for ref, next := range after {
			allowed := table[driver.KindOf(next)]
			if before[ref] == nil {
				if !allowed.Add {
					t.Errorf("%s is accepted, and adds %s", edit, ref)
				}
				continue
			}
			for _, field := range plan.ChangedFields(before[ref], next) {
				if !field.WithinAny(allowed.Fields) {
					t.Errorf("%s is accepted, and changes %s of %s", edit, field, ref)
				}
			}
		}
	}
	if accepted == 0 {
		t.Error("no edit is accepted, so none was checked")
	}
}

func objectsByRef(t *testing.T, p cluster.Plan) map[cluster.Ref]*driver.Object {
	t.Helper()
	objects := map[cluster.Ref]*driver.Object{}
	for _, object := range rig.Objects(t, p.Manifests()) {
		objects[driver.RefOf(object)] = object
	}
	return objects
}
