package schema

import (
	"iter"
	"reflect"
	"slices"

	"slipway.dev/slipway/internal/cluster"
	"slipway.dev/slipway/internal/values"
)

// ForValues returns the schema for particular values: TypeAt and IsSecret skip the alternatives that those values rule out.
func (s *Schema) ForValues(data map[string]any) *Schema {
	narrowed := *s
	narrowed.given = data
	return &narrowed
}

// Read returns a document's data, with each scalar converted to the type that the schema gives it.
func (s *Schema) Read(document *values.Document) map[string]any {
	return document.Data(s.ForValues(document.Data(s)))
}

// TypeAt returns every type that the value at path may have, in any branch of the schema.
func (s *Schema) TypeAt(path cluster.Path) values.Type {
	rules := []*rule{s.root}
	for rules = range s.along(path) {
	}
	var types values.Type
	for _, r := range rules {
		types |= typeOf(r)
	}
	return types
}

// IsSecret reports whether the value at path, or one that holds it, is write-only or a password.
func (s *Schema) IsSecret(path cluster.Path) bool {
	for rules := range s.along(path) {
		if slices.ContainsFunc(possiblyApplying(rules), func(r *rule) bool { return s.notes[r].secret }) {
			return true
		}
	}
	return false
}

// along yields the rules of each segment of a path.
func (s *Schema) along(path cluster.Path) iter.Seq[[]*rule] {
	return func(yield func([]*rule) bool) {
		rules, value := []*rule{s.root}, s.given
		for _, segment := range path.Segments() {
			rules = descend(applicable(rules, value), segment)
			if !yield(rules) {
				return
			}
			value, _ = values.Get(value, cluster.Path("").Join(segment))
		}
	}
}

// applicable returns the rules that may apply to a value, without alternatives whose const the value contradicts.
func applicable(rules []*rule, value any) []*rule {
	object, _ := value.(map[string]any)
	if len(object) == 0 {
		return possiblyApplying(rules)
	}
	return closure(rules, func(r *rule) []*rule {
		branches := alternatives(r)
		if left := slices.DeleteFunc(slices.Clone(branches), func(branch *rule) bool {
			return branch == nil || contradicts(object, branch)
		}); len(left) > 0 {
			branches = left
		}
		return append(conjuncts(r), branches...)
	})
}

func contradicts(object map[string]any, branch *rule) bool {
	for _, r := range alwaysApplying([]*rule{branch}) {
		for key, value := range object {
			if tag := r.Properties[key]; tag != nil && len(tag.Constant) > 0 && !reflect.DeepEqual(nativeNumbers(tag.Constant[0]), value) {
				return true
			}
		}
	}
	return false
}
