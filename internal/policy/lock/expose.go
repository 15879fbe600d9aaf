package lock

import (
	"fmt"
	"maps"
	"reflect"
	"slices"
	"strconv"
	"strings"

	"slipway.dev/slipway/internal/cluster"
	"slipway.dev/slipway/internal/values"
)

const (
	closedMessage = "is closed in this template: drop it, and the template's value applies"
	// maxClosed bounds the work on a large file that was written for another template.
	maxClosed = 200
)

func (l Locks) checkExposure(exposure *cluster.Exposure, written cluster.PolicyFacts) cluster.Problems {
	states := slices.Concat(l.Allowed, l.Starting)
	inValues := exposed{fields: exposure.In(cluster.InValues), exempt: l.Exempt, data: written.Values}
	inOptions := exposed{in: cluster.InOptions, fields: exposure.In(cluster.InOptions), data: written.Options}
	for _, state := range states {
		inValues.allowed = append(inValues.allowed, state.Values)
		inOptions.allowed = append(inOptions.allowed, state.Options)
	}
	problems := slices.Concat(inValues.check(), inOptions.check())
	if len(problems) > 0 {
		return problems
	}
	// An open list of a pool's own values must not reach a closed one.
	for _, group := range written.Groups {
		ofGroup := inValues
		ofGroup.data = group.Values
		for _, state := range states {
			for _, own := range state.Groups {
				if own.Name == group.Name {
					ofGroup.allowed = append(slices.Clip(ofGroup.allowed), own.Values)
				}
			}
		}
		for _, problem := range ofGroup.check() {
			for overridden, at := range group.Overrides {
				if problem.Path.Within(overridden) {
					problems.Add(at, "overrides %s, which %s", problem.Path, problem.Message)
				}
			}
		}
	}
	return problems
}

// exposed holds values or options to the fields that a template offers.
type exposed struct {
	in      cluster.InputPart
	fields  []cluster.ExposedField
	exempt  []cluster.Path
	data    map[string]any
	allowed []map[string]any
}

func (e exposed) check() (problems cluster.Problems) {
	leaves := map[cluster.Path]any{}
	for _, layer := range append(slices.Clip(e.allowed), e.data) {
		maps.Insert(leaves, values.Walk(layer))
	}
	for _, path := range slices.Sorted(maps.Keys(leaves)) {
		if path.WithinAny(e.exempt) || e.isUnchanged(path, leaves[path]) {
			continue
		}
		problem := cluster.Problem{In: e.in, Path: path, Message: closedMessage, Closed: true}
		value, _ := values.Get(e.data, path)
		for _, field := range e.fields {
			if e.opens(field.Path, path) && (problem.Closed || problem.Message == "") {
				problem.Message, problem.Closed = outOfBounds(field, value), false
			}
		}
		if problem.Message != "" && len(problems) < maxClosed {
			problems = append(problems, problem)
		}
	}
	return problems
}

// isUnchanged reports whether a path has the value that it has in one of the allowed states.
func (e exposed) isUnchanged(path cluster.Path, leaf any) bool {
	got, _ := values.Get(e.data, path)
	isEmptyMap := reflect.DeepEqual(leaf, map[string]any{})
	if isEmptyMap && slices.ContainsFunc(e.fields, func(field cluster.ExposedField) bool { return isNamedIn(path, field.Path) }) {
		return true
	}
	return slices.ContainsFunc(e.allowed, func(state map[string]any) bool {
		want, _ := values.Get(state, path)
		// The entries of a map are leaves of their own.
		return reflect.DeepEqual(got, want) || isEmptyMap && reflect.TypeOf(got) == reflect.TypeOf(want)
	})
}

// isNamedIn reports whether a pattern leads through a path by its very keys, and by no wildcard.
func isNamedIn(path, pattern cluster.Path) bool {
	own, all := path.Segments(), pattern.Segments()
	return len(own) < len(all) && slices.Equal(own, all[:len(own)])
}

// opens reports whether a pattern lets users set a path. A wildcard before its last key stands for the items and entries that
// there are, so that offering a pool's size does not offer more pools, or none.
func (e exposed) opens(pattern, path cluster.Path) bool {
	if !path.Within(pattern) {
		return false
	}
	steps := pattern.Segments()
	for i, step := range steps[:len(steps)-1] {
		if step.Key != cluster.AnySegment {
			continue
		}
		has := func(state map[string]any) bool {
			_, found := values.Get(state, cluster.Path("").Join(path.Segments()[:i+1]...))
			return found
		}
		if !has(e.data) || !slices.ContainsFunc(e.allowed, has) {
			return false
		}
	}
	return true
}

// outOfBounds says what an exposed field's value must be, if it is not.
func outOfBounds(field cluster.ExposedField, value any) string {
	text := fmt.Sprint(value)
	if field.Enum != nil && !slices.Contains(field.Enum, text) {
		return "must be one of: " + strings.Join(field.Enum, ", ")
	}
	// Some back ends take a size as text.
	number, err := strconv.ParseFloat(text, 64)
	highEnough := field.Minimum == nil || err == nil && number >= *field.Minimum
	lowEnough := field.Maximum == nil || err == nil && number <= *field.Maximum
	switch {
	case highEnough && lowEnough:
		return ""
	case field.Minimum != nil && field.Maximum != nil:
		return fmt.Sprintf("must be a number from %v to %v", *field.Minimum, *field.Maximum)
	case field.Minimum != nil:
		return fmt.Sprintf("must be a number, at least %v", *field.Minimum)
	}
	return fmt.Sprintf("must be a number, at most %v", *field.Maximum)
}
