package schema

import (
	"maps"
	"regexp"
	"slices"
	"strings"

	"slipway.dev/slipway/internal/cluster"
	"slipway.dev/slipway/internal/values"
)

// alwaysApplying returns the rules, and all others that apply to a value whenever they do.
func alwaysApplying(rules []*rule) []*rule { return closure(rules, conjuncts) }

// possiblyApplying returns the rules, and all others that apply to some value when they do.
func possiblyApplying(rules []*rule) []*rule {
	return closure(rules, func(r *rule) []*rule { return append(conjuncts(r), alternatives(r)...) })
}

func closure(rules []*rule, next func(*rule) []*rule) []*rule {
	var all []*rule
	var add func([]*rule)
	add = func(rules []*rule) {
		for _, r := range rules {
			if r != nil && !slices.Contains(all, r) {
				all = append(all, r)
				add(next(r))
			}
		}
	}
	add(rules)
	return all
}

func conjuncts(r *rule) []*rule {
	return append([]*rule{r.Ref, r.RecursiveRef, r.DynamicRef}, r.AllOf...)
}

func alternatives(r *rule) []*rule {
	rules := slices.Concat(r.OneOf, r.AnyOf, []*rule{r.Then, r.Else})
	dependents := dependentRules(r)
	for _, key := range slices.Sorted(maps.Keys(dependents)) {
		rules = append(rules, dependents[key])
	}
	return rules
}

// dependentRules returns, by key, the rules that apply to a map that has the key.
func dependentRules(r *rule) map[string]*rule {
	if len(r.Dependencies) == 0 {
		return r.DependentSchemas
	}
	rules := map[string]*rule{}
	maps.Copy(rules, r.DependentSchemas)
	for key, dependency := range r.Dependencies {
		if dependent, ok := dependency.(*rule); ok {
			rules[key] = dependent
		}
	}
	return rules
}

// requiredBy returns the keys that a map must have if it has key.
func requiredBy(r *rule, key string) []string {
	legacy, _ := r.Dependencies[key].([]string)
	return slices.Concat(r.DependentRequired[key], legacy)
}

func innerRules(r *rule) []*rule {
	rules := slices.Concat(conjuncts(r), alternatives(r), tuple(r), []*rule{
		r.Not, r.If, r.PropertyNames, r.UnevaluatedProperties, r.UnevaluatedItems, r.Contains, r.Items2020,
		asRule(r.AdditionalProperties), asRule(r.Items), asRule(r.AdditionalItems),
	})
	return slices.AppendSeq(slices.AppendSeq(rules, maps.Values(r.Properties)), maps.Values(r.PatternProperties))
}

// asRule unwraps a keyword that the validator stores as either a rule or something simpler.
func asRule(keyword any) *rule {
	r, _ := keyword.(*rule)
	return r
}

func tuple(r *rule) []*rule {
	if items, ok := r.Items.([]*rule); ok {
		return items
	}
	return r.PrefixItems
}

func keyPatterns(r *rule) []*regexp.Regexp {
	return slices.SortedFunc(maps.Keys(r.PatternProperties), func(a, b *regexp.Regexp) int {
		return strings.Compare(a.String(), b.String())
	})
}

func forbids(r *rule) bool { return r != nil && r.Always != nil && !*r.Always }

func closed(r *rule) bool { return r.AdditionalProperties == false || forbids(r.UnevaluatedProperties) }

// descend returns the rules for a key or an item of a value that the given rules describe.
func descend(rules []*rule, segment cluster.PathSegment) []*rule {
	var inner []*rule
	for _, r := range rules {
		if segment.IsIndex {
			if items := tuple(r); segment.Index < len(items) {
				inner = append(inner, items[segment.Index])
			} else {
				inner = append(inner, r.Items2020, asRule(r.Items), asRule(r.AdditionalItems))
			}
			continue
		}
		named := namedRules(r, segment.Key)
		if len(named) == 0 {
			named = []*rule{asRule(r.AdditionalProperties)}
		}
		inner = append(inner, named...)
	}
	return slices.DeleteFunc(inner, func(r *rule) bool { return r == nil })
}

// namedRules returns the rules that r has for a key by its name or by a pattern.
func namedRules(r *rule, key string) []*rule {
	var rules []*rule
	if property, ok := r.Properties[key]; ok {
		rules = append(rules, property)
	}
	if len(r.PatternProperties) > 0 {
		for _, pattern := range keyPatterns(r) {
			if pattern.MatchString(key) {
				rules = append(rules, r.PatternProperties[pattern])
			}
		}
	}
	return rules
}

var typesByName = map[string]values.Type{
	"string": values.String, "integer": values.Integer, "number": values.Number, "boolean": values.Boolean,
	"null": values.Null, "array": values.List, "object": values.Map,
}

// typeOf returns the types that r allows, or 0 if it does not say.
func typeOf(r *rule) values.Type { return commonType(alwaysApplying([]*rule{r})) }

func commonType(rules []*rule) values.Type {
	var common values.Type
	for _, r := range rules {
		var own values.Type
		for _, name := range r.Types {
			own |= typesByName[name]
		}
		if own == 0 {
			for _, allowed := range slices.Concat(r.Constant, r.Enum) {
				own |= TypeOf(nativeNumbers(allowed))
			}
		}
		if own == 0 {
			for _, branch := range slices.Concat(r.OneOf, r.AnyOf) {
				own |= typeOf(branch)
			}
		}
		common = narrow(common, own)
	}
	return common
}

func narrow(a, b values.Type) values.Type {
	if a == 0 || b == 0 {
		return a | b
	}
	both := a & b
	if a&values.Number != 0 && b&values.Integer != 0 || a&values.Integer != 0 && b&values.Number != 0 {
		both |= values.Integer
	}
	return both
}

// TypeOf returns the type of a value.
func TypeOf(value any) values.Type {
	switch value.(type) {
	case string:
		return values.String
	case bool:
		return values.Boolean
	case int64:
		return values.Integer
	case float64:
		return values.Number
	case []any:
		return values.List
	case map[string]any:
		return values.Map
	}
	return values.Null
}
