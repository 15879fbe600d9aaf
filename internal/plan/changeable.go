package plan

import (
	"cmp"
	"fmt"
	"slices"

	"slipway.dev/slipway/internal/cluster"
	"slipway.dev/slipway/internal/diff"
	"slipway.dev/slipway/internal/driver"
)

const ignoredOnceBuilt = "the back end does not apply that to a cluster that exists"

// changesOutsideTable refuses each difference between two renderings of a cluster that its driver's table does not allow.
func changesOutsideTable(d driver.Driver, before, after []driver.RenderedObject) (problems cluster.Problems) {
	table := d.Changeable()
	for _, old := range before {
		allowed := table[driver.KindOf(old.Object)]
		if sameObjectIn(after, old) == nil && !allowed.Remove {
			problems.Add("", "this would delete %s, and %s", driver.RefOf(old.Object), cmp.Or(allowed.Reason, ignoredOnceBuilt))
		}
	}
	for _, next := range after {
		allowed := table[driver.KindOf(next.Object)]
		reason := cmp.Or(allowed.Reason, ignoredOnceBuilt)
		old := sameObjectIn(before, next)
		if old == nil {
			if !allowed.Add {
				problems.Add("", "this would add %s, and %s", driver.RefOf(next.Object), reason)
			}
			continue
		}
		for _, field := range ChangedFields(old, next.Object) {
			if !field.WithinAny(allowed.Fields) {
				problems = append(problems, cannotChange(d, old, next.Object, field, reason))
			}
		}
	}
	return slices.Compact(problems)
}

func sameObjectIn(objects []driver.RenderedObject, wanted driver.RenderedObject) *driver.Object {
	for _, object := range objects {
		if driver.RefOf(object.Object) == driver.RefOf(wanted.Object) {
			return object.Object
		}
	}
	return nil
}

// ChangedFields returns the path of each value in which two versions of an object differ. A map with nothing in it counts as absent.
func ChangedFields(before, after *driver.Object) (fields []cluster.Path) {
	for _, difference := range diff.Compare(before.Object, after.Object, diff.ByIndex) {
		for _, leaf := range difference.Leaves() {
			value := leaf.After
			if leaf.Kind == diff.Removed {
				value = leaf.Before
			}
			entries, isMap := value.(map[string]any)
			if leaf.Kind == diff.Changed || !isMap || len(entries) > 0 {
				fields = append(fields, leaf.IndexPath)
			}
		}
	}
	return fields
}

// cannotChange puts the problem at the value that gives an object's field, if the driver knows one.
func cannotChange(d driver.Driver, old, next *driver.Object, field cluster.Path, reason string) cluster.Problem {
	for _, object := range []*driver.Object{next, old} {
		if at, found := d.Locate(object, string(field)); found && at != "" {
			return cluster.Problem{Path: at, Message: "cannot be changed: " + reason}
		}
	}
	return cluster.Problem{Message: fmt.Sprintf("this would change %s of %s, and %s", field, driver.RefOf(next), reason)}
}
