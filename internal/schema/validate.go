package schema

import (
	"cmp"
	"errors"
	"maps"
	"math"
	"net/url"
	"slices"
	"strconv"
	"strings"

	"github.com/santhosh-tekuri/jsonschema/v5"

	"slipway.dev/slipway/internal/cluster"
	"slipway.dev/slipway/internal/values"
)

// A fault is one keyword that one value fails.
type fault struct {
	path    cluster.Path
	keyword string
	message string
}

// Validate returns every problem of the values, ordered by path. No message quotes a value.
func (s *Schema) Validate(merged map[string]any) cluster.Problems {
	var problems cluster.Problems
	for _, f := range s.check(s.root, merged) {
		problems.Add(f.path, "%s", f.message)
	}
	slices.SortFunc(problems, func(a, b cluster.Problem) int {
		return cmp.Or(cmp.Compare(a.Path, b.Path), cmp.Compare(a.Message, b.Message))
	})
	return slices.Compact(problems)
}

// check returns the faults of a value, with paths that start at it.
func (s *Schema) check(r *rule, value any) []fault {
	// The validator panics on numbers that JSON lacks.
	if faults := nonFinite(value, nil); len(faults) > 0 {
		return faults
	}
	err := r.Validate(value)
	if err == nil {
		return nil
	}
	if failure, ok := errors.AsType[*jsonschema.ValidationError](err); ok {
		return s.faultsOfAll(failure.Causes, value)
	}
	return []fault{{message: "cannot be checked: " + err.Error()}}
}

func nonFinite(value any, segments []cluster.PathSegment) (faults []fault) {
	switch value := value.(type) {
	case float64:
		if math.IsNaN(value) || math.IsInf(value, 0) {
			return []fault{{cluster.Path("").Join(segments...), "type", "must be a finite number"}}
		}
	case []any:
		for i, item := range value {
			faults = append(faults, nonFinite(item, append(segments, cluster.PathSegment{Index: i, IsIndex: true}))...)
		}
	case map[string]any:
		for key, item := range value {
			faults = append(faults, nonFinite(item, append(segments, cluster.PathSegment{Key: key}))...)
		}
	}
	return faults
}

func (s *Schema) faultsOfAll(failures []*jsonschema.ValidationError, root any) (faults []fault) {
	for _, failure := range failures {
		faults = append(faults, s.faultsOf(failure, root)...)
	}
	return faults
}

func (s *Schema) faultsOf(failure *jsonschema.ValidationError, root any) []fault {
	path, value := locate(root, failure.InstanceLocation)
	if forbids(s.rules[failure.AbsoluteKeywordLocation]) && len(failure.Causes) == 0 && failure.Message == "not allowed" {
		return []fault{{path, "additionalProperties", "is not allowed here"}}
	}
	r, keyword := s.ruleAt(failure.AbsoluteKeywordLocation)
	if failure.Message == "" || r == nil {
		return s.faultsOfAll(failure.Causes, root)
	}
	object, _ := value.(map[string]any)
	switch keyword {
	case "$ref", "$recursiveRef", "$dynamicRef", "allOf", "then", "else":
		return s.faultsOfAll(failure.Causes, root)
	case "oneOf", "anyOf":
		return s.choiceFaults(r, keyword, len(failure.Causes) == 0, path, value)
	case "required":
		return missing(r.Required, object, path, "is required")
	case "dependentRequired", "dependencies":
		var faults []fault
		for key := range object {
			faults = append(faults, missing(requiredBy(r, key), object, path, "is required when "+key+" is set")...)
		}
		return faults
	case "additionalProperties":
		return s.unknownKeys(r, object, path)
	}
	message := s.describe(r, keyword, value)
	if strings.Contains(strings.ReplaceAll(failure.KeywordLocation, "/properties/propertyNames/", "/"), "/propertyNames/") {
		message = "has a name that " + message
	}
	return []fault{{path, keyword, message}}
}

// ruleAt splits the location of a keyword into its rule and its name.
func (s *Schema) ruleAt(location string) (*rule, string) {
	for {
		cut := strings.LastIndexByte(location, '/')
		if cut < 0 {
			return nil, ""
		}
		keyword := location[cut+1:]
		location = location[:cut]
		if s.rules[location] != nil {
			return s.rules[location], keyword
		}
	}
}

// locate follows a JSON pointer. Only the value can tell the index 0 from the key "0".
func locate(value any, pointer string) (cluster.Path, any) {
	var path cluster.Path
	for _, token := range strings.Split(pointer, "/")[1:] {
		if list, ok := value.([]any); ok {
			index, _ := strconv.Atoi(token)
			path, value = path.Index(index), list[index]
			continue
		}
		key, _ := url.PathUnescape(token)
		key = pointerUnescaper.Replace(key)
		object, _ := value.(map[string]any)
		path, value = path.Key(key), object[key]
	}
	return path, value
}

func missing(keys []string, object map[string]any, path cluster.Path, message string) (faults []fault) {
	for _, key := range keys {
		if _, ok := object[key]; !ok {
			faults = append(faults, fault{path.Key(key), "required", message})
		}
	}
	return faults
}

func (s *Schema) unknownKeys(r *rule, object map[string]any, path cluster.Path) (faults []fault) {
	for key := range object {
		if len(namedRules(r, key)) > 0 {
			continue
		}
		hint := s.hint(path, object, key, slices.Sorted(maps.Keys(r.Properties)))
		message := "is not a known setting" + hint
		if len(r.PatternProperties) > 0 && (hint == "" || len(r.Properties) == 0) {
			message = "has a name that " + keyRule(r)
		}
		faults = append(faults, fault{path.Key(key), "additionalProperties", message})
	}
	return faults
}

// choiceFaults reports only the branch that the value was meant for.
func (s *Schema) choiceFaults(r *rule, keyword string, ambiguous bool, path cluster.Path, value any) []fault {
	branches := r.OneOf
	if keyword == "anyOf" {
		branches = r.AnyOf
	}
	if keys := requiredAlternatives(branches); keys != nil {
		if ambiguous {
			return []fault{{path, keyword, "must have only one of " + list(keys, "and")}}
		}
		return []fault{{path, keyword, "must have " + list(keys, "or")}}
	}
	if ambiguous {
		return []fault{{path, keyword, "fits more than one of its alternatives: keep the settings of only one"}}
	}
	if TypeOf(value)&(values.Map|values.List) != 0 {
		faults := s.unknownTag(branches, value)
		if faults == nil {
			faults = s.check(branches[s.closest(branches, value, -1)], value)
		}
		for i, f := range faults {
			faults[i].path = path.Join(f.path.Segments()...)
		}
		return faults
	}
	var ofType, ofValue []string
	keyword = "const"
	for _, branch := range branches {
		for _, f := range s.check(branch, value) {
			if f.keyword == "type" {
				ofType = append(ofType, f.message)
			} else {
				ofValue = append(ofValue, f.message)
			}
			if f.keyword != "const" {
				keyword = f.keyword
			}
		}
	}
	if len(ofValue) == 0 {
		ofValue = ofType
	}
	return []fault{{path, keyword, either(ofValue)}}
}

// unknownTag returns a fault if one key tells the branches apart, and it names none of them.
func (s *Schema) unknownTag(branches []*rule, value any) []fault {
	var tag cluster.Path
	var messages []string
	for _, branch := range branches {
		faults := s.check(branch, value)
		i := slices.IndexFunc(faults, func(f fault) bool {
			return f.keyword == "const" && len(f.path.Segments()) == 1 && (tag == "" || f.path == tag)
		})
		if i < 0 {
			return nil
		}
		tag, messages = faults[i].path, append(messages, faults[i].message)
	}
	return []fault{{tag, "const", either(messages)}}
}

// requiredAlternatives returns the keys of branches that do nothing but require a key each.
func requiredAlternatives(branches []*rule) (keys []string) {
	for _, branch := range branches {
		if len(branch.Required) != 1 || len(branch.Properties) > 0 {
			return nil
		}
		keys = append(keys, branch.Required[0])
	}
	return keys
}
