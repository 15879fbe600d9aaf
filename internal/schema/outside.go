package schema

import (
	"maps"
	"net/url"
	"slices"
)

// relaxAroundOutsideRefs drops the keywords that would refuse valid values, now that each schema in another file is taken to
// allow everything. It changes the compiled rules and not the schema's text, so that a reference into such a keyword still resolves.
func (s *Schema) relaxAroundOutsideRefs() {
	outside := map[*rule]bool{}
	for r, n := range s.notes {
		if n.unchecked {
			outside[r] = true
		}
	}
	if len(outside) == 0 {
		return
	}
	dependent, dependentInPlace := s.rulesThatReach(outside, innerRules), s.rulesThatReach(outside, rulesInPlace)
	unchecked := maps.Clone(outside)
	for r := range s.notes {
		if anyIn(r.OneOf, dependent) || dependent[r.Not] || dependent[r.If] {
			unchecked[r] = true
		}
	}
	mayEvaluateMore := s.rulesThatReach(unchecked, rulesInPlace)
	for r, n := range s.notes {
		n.unchecked = unchecked[r]
		if anyIn(r.OneOf, dependent) {
			// Branches that differ only in the other file all match. One of them still must.
			if len(r.AnyOf) == 0 && !anyIn(r.OneOf, dependentInPlace) {
				r.AnyOf = r.OneOf
			}
			r.OneOf = nil
		}
		if dependent[r.Not] {
			r.Not = nil
		}
		if dependent[r.If] {
			r.If, r.Then, r.Else = nil, nil, nil
		}
		if dependent[r.Contains] {
			r.MaxContains = -1
		}
		if mayEvaluateMore[r] {
			r.UnevaluatedProperties, r.UnevaluatedItems = nil, nil
		}
	}
}

func anyIn(rules []*rule, set map[*rule]bool) bool {
	return slices.ContainsFunc(rules, func(r *rule) bool { return set[r] })
}

// rulesThatReach returns the targets, and each rule from which steps to its inner rules lead to one.
func (s *Schema) rulesThatReach(targets map[*rule]bool, inner func(*rule) []*rule) map[*rule]bool {
	outer := map[*rule][]*rule{}
	for r := range s.notes {
		for _, child := range inner(r) {
			outer[child] = append(outer[child], r)
		}
	}
	reached := maps.Clone(targets)
	for queue := slices.Collect(maps.Keys(targets)); len(queue) > 0; queue = queue[1:] {
		for _, r := range outer[queue[0]] {
			if !reached[r] {
				reached[r] = true
				queue = append(queue, r)
			}
		}
	}
	return reached
}

// rulesInPlace returns the inner rules that apply to the same value as r, and not to its keys or items.
func rulesInPlace(r *rule) []*rule {
	return slices.Concat(conjuncts(r), alternatives(r), []*rule{r.If})
}

// hasOutsideRef reports whether a schema object refers to another file. Such a file is never loaded.
func (s *source) hasOutsideRef(object map[string]any) bool {
	ref, _ := object["$ref"].(string)
	if ref == "" || ref[0] == '#' {
		return false
	}
	return !s.files[s.fileOf(ref)]
}

// findFiles lists the addresses that the schema and its parts give themselves. A bundled schema refers to its parts by them.
func (s *source) findFiles() {
	s.base, _ = url.Parse(resourceURL)
	if own, err := s.base.Parse(idOf(s.objects[""])); err == nil {
		s.base = own
	}
	s.files = map[string]bool{s.fileOf(""): true}
	for pointer, object := range s.objects {
		if id := idOf(object); id != "" && pointer != "" {
			s.files[s.fileOf(id)] = true
		}
	}
}

func idOf(object map[string]any) string {
	if id, ok := object["$id"].(string); ok {
		return id
	}
	id, _ := object["id"].(string) // Draft 4's name for it.
	return id
}

func (s *source) fileOf(ref string) string {
	file, err := s.base.Parse(ref)
	if err != nil {
		return ref
	}
	file.Fragment, file.RawFragment = "", ""
	return file.String()
}
