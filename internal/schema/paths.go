package schema

import (
	"maps"
	"slices"

	"slipway.dev/slipway/internal/cluster"
	"slipway.dev/slipway/internal/values"
)

// InferredKey is true at the root of a schema that only repeats a chart's defaults.
// Its keys are then not all that the chart takes.
const InferredKey = "x-inferred"

// PathChecker tells which paths exist in a template's values, going by its schema and its defaults.
type PathChecker struct {
	schema *Schema
	root   location
}

// A location is what the schema and the defaults say about one place. The zero value admits anything.
type location struct {
	rules    []*rule
	defaults any
}

// PathChecker returns the paths of the schema, in any of its branches, and those of the defaults.
func (s *Schema) PathChecker(defaults map[string]any) PathChecker {
	root := location{defaults: defaults}
	if !s.notes[s.root].inferred {
		root.rules = []*rule{s.root}
	}
	return PathChecker{s, root}
}

// Has reports whether a path, which may have wildcards, matches at least one field of the values.
func (p PathChecker) Has(pattern cluster.Path) bool { return p.has(p.root, pattern.Segments()) }

func (p PathChecker) has(at location, segments []cluster.PathSegment) bool {
	if len(segments) == 0 {
		return true
	}
	return slices.ContainsFunc(p.next(at, segments[0]), func(inner location) bool { return p.has(inner, segments[1:]) })
}

// next returns the places that a segment leads to.
func (p PathChecker) next(at location, segment cluster.PathSegment) []location {
	if segment.Key == cluster.AnySegment {
		return p.children(at)
	}
	rules := possiblyApplying(at.rules)
	described := descend(rules, segment)
	allowed := slices.DeleteFunc(slices.Clone(described), forbids)
	value, inDefaults := values.Get(at.defaults, cluster.Path("").Join(segment))
	switch {
	case len(allowed) > 0 || inDefaults:
		return []location{{rules: allowed, defaults: value}}
	case len(described) > 0:
		return nil
	case segment.IsIndex && at.mayBe(values.List):
		return []location{{}}
	case !segment.IsIndex && at.isFreeForm():
		return []location{{}}
	}
	return nil
}

// isFreeForm reports whether the place is a map that says nothing about its keys. Few Helm schemas close their maps,
// and some open them outright, so a map that declares keys is taken to have no others.
func (at location) isFreeForm() bool {
	return at.mayBe(values.Map) && !slices.ContainsFunc(possiblyApplying(at.rules), func(r *rule) bool {
		return closed(r) || len(r.Properties)+len(r.PatternProperties) > 0 || asRule(r.AdditionalProperties) != nil
	})
}

// children returns the places that a wildcard stands for.
func (p PathChecker) children(at location) []location {
	var children []location
	for _, key := range p.keys(at) {
		children = append(children, p.next(at, cluster.PathSegment{Key: key})...)
	}
	items, _ := at.defaults.([]any)
	indexes := len(items)
	rules := possiblyApplying(at.rules)
	for _, r := range rules {
		indexes = max(indexes, len(tuple(r)))
		entries := append(slices.Collect(maps.Values(r.PatternProperties)), asRule(r.AdditionalProperties))
		for _, entry := range entries {
			if entry != nil && !forbids(entry) {
				children = append(children, location{rules: []*rule{entry}})
			}
		}
	}
	for i := range indexes + 1 {
		children = append(children, p.next(at, cluster.PathSegment{Index: i, IsIndex: true})...)
	}
	if at.isFreeForm() {
		children = append(children, location{})
	}
	return children
}

// keys returns the keys that the schema declares, and then the others of the defaults.
func (p PathChecker) keys(at location) []string {
	keys := p.schema.keysOf(possiblyApplying(at.rules))
	fields, _ := at.defaults.(map[string]any)
	for _, key := range slices.Sorted(maps.Keys(fields)) {
		if !slices.Contains(keys, key) {
			keys = append(keys, key)
		}
	}
	// In a path, a key of this name would be read as the wildcard.
	return slices.DeleteFunc(keys, func(key string) bool { return key == cluster.AnySegment })
}

// mayBe goes by the keywords, and then by the default, where the schema gives no type.
func (at location) mayBe(wanted values.Type) bool {
	var types values.Type
	for _, r := range at.rules {
		types |= typeOf(r)
	}
	if types == 0 {
		types = impliedTypes(possiblyApplying(at.rules))
	}
	if types == 0 && at.defaults != nil {
		types = TypeOf(at.defaults)
	}
	return types == 0 || types&wanted != 0
}

func impliedTypes(rules []*rule) (types values.Type) {
	for _, r := range rules {
		if len(r.Properties)+len(r.PatternProperties) > 0 || r.AdditionalProperties != nil {
			types |= values.Map
		}
		if r.Items != nil || r.Items2020 != nil || len(r.PrefixItems) > 0 {
			types |= values.List
		}
	}
	return types
}
