package schema

import (
	"maps"
	"slices"
	"strings"
	"unicode/utf8"

	"slipway.dev/slipway/internal/cluster"
	"slipway.dev/slipway/internal/values"
)

// UnknownKeys warns of keys that the schema allows but does not know, which are likely mistakes,
// and of values whose schema is in another file.
func (s *Schema) UnknownKeys(overrides map[string]any) cluster.Problems {
	var problems cluster.Problems
	s.findUnknown([]*rule{s.root}, overrides, "", &problems)
	return problems
}

func (s *Schema) findUnknown(rules []*rule, value any, path cluster.Path, problems *cluster.Problems) {
	rules = applicable(rules, value)
	if value != nil && slices.ContainsFunc(rules, func(r *rule) bool { return s.notes[r].unchecked }) {
		problems.Warn(path, "cannot be fully checked: the template's schema refers to another file, which Slipway does not load")
	}
	switch value := value.(type) {
	case []any:
		for i, item := range value {
			s.findUnknown(descend(rules, cluster.PathSegment{Index: i, IsIndex: true}), item, path.Index(i), problems)
		}
	case map[string]any:
		for _, key := range slices.Sorted(maps.Keys(value)) {
			if inner := descend(rules, cluster.PathSegment{Key: key}); len(inner) > 0 {
				s.findUnknown(inner, value[key], path.Key(key), problems)
				continue
			}
			known := s.keysOf(rules)
			if len(known) == 0 || slices.ContainsFunc(rules, closed) {
				continue
			}
			invited := slices.ContainsFunc(rules, func(r *rule) bool { return s.notes[r].keepsUnknown })
			if hint := s.hint(path, value, key, known); hint != "" {
				problems.Warn(path.Key(key), "is not a known setting%s", hint)
			} else if !invited {
				problems.Warn(path.Key(key), "is not a known setting, and may have no effect")
			}
		}
	}
}

// keysOf returns the declared keys in the order in which they were written.
func (s *Schema) keysOf(rules []*rule) (keys []string) {
	for _, r := range rules {
		for _, key := range s.notes[r].order {
			if property := r.Properties[key]; property != nil && !forbids(property) && !slices.Contains(keys, key) {
				keys = append(keys, key)
			}
		}
	}
	return keys
}

// hint ends the message about an unknown key of a map with its likely spelling, or its one likely place.
// It offers no key that takes another kind of value. Short keys are often alike, so few edits are allowed.
func (s *Schema) hint(parent cluster.Path, object map[string]any, key string, known []string) string {
	fitting := slices.DeleteFunc(slices.Clone(known), func(candidate string) bool {
		return !s.couldHold(parent.Key(candidate), object[key])
	})
	if near, ok := closestWithin(min(1+len(key)/8, 3), key, fitting); ok {
		return "; did you mean " + near + "?"
	}
	place, found := s.otherPlace(parent, key)
	if !found || !s.couldHold(place, object[key]) {
		return ""
	}
	return "; does it belong at " + string(place) + "?"
}

// couldHold reports whether a value is of the kind that a path takes. A misspelt key's value was read without its schema,
// so a number may stand for text.
func (s *Schema) couldHold(path cluster.Path, value any) bool {
	wanted, given := s.TypeAt(path), TypeOf(value)
	const numbers = values.Integer | values.Number
	switch {
	case wanted == 0 || value == nil:
		return true
	case given&numbers != 0:
		return wanted&(numbers|values.String) != 0
	}
	return wanted&given != 0
}

// otherPlace returns where else the schema declares a key, if exactly one place fits.
func (s *Schema) otherPlace(parent cluster.Path, key string) (cluster.Path, bool) {
	path := parent.Key(key)
	places := slices.DeleteFunc(slices.Clone(s.places()[key]), func(place cluster.Path) bool { return place == path })
	if len(places) > 1 {
		places = slices.DeleteFunc(places, func(place cluster.Path) bool {
			return !strings.HasSuffix(string(place), "."+string(path))
		})
	}
	if len(places) != 1 {
		return "", false
	}
	return places[0], true
}

func (s *Schema) findPlaces() map[string][]cluster.Path {
	places := map[string][]cluster.Path{}
	var visit func(rules, above []*rule, path cluster.Path)
	visit = func(rules, above []*rule, path cluster.Path) {
		rules = slices.DeleteFunc(possiblyApplying(rules), func(r *rule) bool { return slices.Contains(above, r) })
		for _, key := range s.keysOf(rules) {
			places[key] = append(places[key], path.Key(key))
			visit(descend(rules, cluster.PathSegment{Key: key}), slices.Concat(above, rules), path.Key(key))
		}
	}
	visit([]*rule{s.root}, nil, "")
	return places
}

// ClosestSpelling returns the candidate that word is most likely a misspelling of.
func ClosestSpelling(word string, candidates []string) (string, bool) {
	return closestWithin(min(1+utf8.RuneCountInString(word)/4, 3), word, candidates)
}

// closestWithin returns the candidate that takes the fewest edits to reach from word, if those are no more than limit.
func closestWithin(limit int, word string, candidates []string) (best string, found bool) {
	typed := []rune(strings.ToLower(word))
	if len(typed) < 3 {
		limit = 0
	}
	for _, candidate := range candidates {
		meant := []rune(strings.ToLower(candidate))
		if candidate == word || max(len(typed)-len(meant), len(meant)-len(typed)) > limit {
			continue
		}
		if edits := editDistance(typed, meant); edits <= limit && !areOpposites(string(typed), string(meant)) {
			best, limit = candidate, edits-1
		}
	}
	return best, best != ""
}

// areOpposites reports whether two words differ as minReplicas and maxReplicas do, which is no slip of the keys.
func areOpposites(a, b string) bool {
	for _, pair := range [][2]string{{"min", "max"}, {"enable", "disable"}, {"inter", "exter"}, {"incl", "excl"}, {"ingress", "egress"}} {
		if strings.Replace(a, pair[0], pair[1], 1) == b || strings.Replace(b, pair[0], pair[1], 1) == a {
			return a != b
		}
	}
	return false
}

// editDistance counts insertions, deletions, replacements and swaps of neighbours.
func editDistance(a, b []rune) int {
	rows := make([][]int, len(a)+1)
	for i := range rows {
		rows[i] = make([]int, len(b)+1)
		for j := range rows[i] {
			switch {
			case i == 0 || j == 0:
				rows[i][j] = i + j
			case a[i-1] == b[j-1]:
				rows[i][j] = rows[i-1][j-1]
			default:
				rows[i][j] = 1 + min(rows[i-1][j], rows[i][j-1], rows[i-1][j-1])
				if i > 1 && j > 1 && a[i-1] == b[j-2] && a[i-2] == b[j-1] {
					rows[i][j] = min(rows[i][j], 1+rows[i-2][j-2])
				}
			}
		}
	}
	return rows[len(a)][len(b)]
}
