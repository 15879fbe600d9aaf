// Package lock holds a cluster's values to what the operator has locked.
// It stands apart from policy so that a plan can be checked with no config, as `slipway render` does.
package lock

import (
	"reflect"
	"slices"

	"slipway.dev/slipway/internal/cluster"
	"slipway.dev/slipway/internal/values"
)

// Locks is what a request may not change.
type Locks struct {
	// Paths are patterns. Exempt are the places within them that Slipway itself fills in.
	Paths, Exempt []cluster.Path
	// Allowed are the states whose values a locked path may have: the operator's, and the cluster's own so far.
	Allowed []cluster.PolicyFacts
	// Exposures each close all paths but their own. A closed one may also have the value that a new form starts with, in Starting.
	Exposures []*cluster.Exposure
	Starting  []cluster.PolicyFacts
}

// Any reports whether anything is locked or closed.
func (l Locks) Any() bool { return len(l.Paths)+len(l.Exposures) > 0 }

const message = "is locked by the operator, and cannot be changed"

// Check returns a problem for each locked or closed value that differs, and each one out of bounds,
// for the whole cluster or for one group of its machines.
func (l Locks) Check(written cluster.PolicyFacts) (problems cluster.Problems) {
	for _, path := range l.broken(written.Values, "") {
		problems.Add(path, message)
	}
	for _, group := range written.Groups {
		for _, path := range l.broken(group.Values, group.Name) {
			for overridden, at := range group.Overrides {
				if path.Within(overridden) || overridden.Within(path) {
					problems.Add(at, "overrides %s, which %s", path, message)
				}
			}
		}
	}
	for _, exposure := range l.Exposures {
		for _, problem := range l.checkExposure(exposure, written) {
			if !slices.ContainsFunc(problems, func(known cluster.Problem) bool { return known.Field() == problem.Field() }) {
				problems = append(problems, problem)
			}
		}
	}
	return slices.Compact(problems)
}

// broken returns the locked paths at which the values agree with none of the allowed ones.
func (l Locks) broken(data map[string]any, group string) (paths []cluster.Path) {
	var allowed []map[string]any
	for _, state := range l.Allowed {
		allowed = append(allowed, state.Values)
		for _, own := range state.Groups {
			if own.Name == group {
				allowed = append(allowed, own.Values)
			}
		}
	}
	layers := append([]map[string]any{data}, allowed...)
	for _, pattern := range l.Paths {
		// A list is set as a whole, so it must agree with one of the allowed values in all of its items.
		agreeing := map[cluster.Path][]map[string]any{}
		for path, leaf := range values.LeavesWithin(pattern, layers...) {
			fields, isMap := leaf.(map[string]any)
			if path.WithinAny(l.Exempt) || isMap && len(fields) == 0 {
				continue
			}
			place := wholeList(path, pattern)
			if _, seen := agreeing[place]; !seen {
				agreeing[place] = slices.Clone(allowed)
			}
			got, _ := values.Get(data, path)
			agreeing[place] = slices.DeleteFunc(agreeing[place], func(other map[string]any) bool {
				want, _ := values.Get(other, path)
				return !reflect.DeepEqual(got, want)
			})
		}
		for place, others := range agreeing {
			if len(others) == 0 {
				paths = append(paths, place)
			}
		}
	}
	slices.Sort(paths)
	return slices.Compact(paths)
}

// wholeList shortens a path to the first list within a pattern.
func wholeList(path, pattern cluster.Path) cluster.Path {
	steps := path.Segments()
	for i := len(pattern.Segments()); i < len(steps); i++ {
		if steps[i].IsIndex {
			return cluster.Path("").Join(steps[:i]...)
		}
	}
	return path
}
