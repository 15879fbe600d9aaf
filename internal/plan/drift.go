package plan

import (
	"errors"
	"fmt"
	"slices"

	"sigs.k8s.io/yaml"

	"slipway.dev/slipway/internal/cluster"
	"slipway.dev/slipway/internal/drift"
	"slipway.dev/slipway/internal/driver"
)

// LiveObjects is what a hub holds of a cluster's current revision.
type LiveObjects struct {
	// Objects has each of the revision's objects, and nil for one that is gone.
	Objects map[cluster.Ref]*driver.Object
	// Lagging is set while the last commit has not reached the hub. Earlier is then the revision that the hub is at, if any.
	Lagging bool
	Earlier cluster.Plan
	// UnrecordedWrites is set if Slipway may have written something other than the revision, as in a delivery that failed halfway.
	UnrecordedWrites bool
}

// DriftedObject is an object of a cluster that is gone from the hub, or whose fields there differ from what Slipway wrote.
type DriftedObject struct {
	cluster.Ref
	Gone   bool          `json:"gone,omitempty"`
	Fields []drift.Field `json:"fields,omitempty"`
}

// HasLostLabels reports whether the object lacks one of the labels by which Slipway knows it.
func (o DriftedObject) HasLostLabels() bool {
	return slices.ContainsFunc(o.Fields, func(field drift.Field) bool { return field.Path.WithinAny(drift.OwnerLabels) })
}

// Drift is how a cluster's objects differ from its revision.
type Drift struct {
	Objects []DriftedObject

	// wrote are the revision's objects, and accepted are those with the hub's changes.
	wrote, accepted []*driver.Object
}

// FindDrift compares a revision with the hub. What a commit has yet to change there is no drift.
func FindDrift(d driver.Driver, revision cluster.Plan, live LiveObjects) (Drift, error) {
	current, err := compareLive(d, revision, live)
	if err != nil {
		return current, err
	}
	if !live.Lagging {
		return current, nil
	}
	earlier, err := compareLive(d, live.Earlier, live)
	for i := range earlier.Objects {
		object := &earlier.Objects[i]
		object.Fields = slices.DeleteFunc(object.Fields, func(field drift.Field) bool { return !current.touches(object.Ref, field.Path) })
	}
	earlier.Objects = slices.DeleteFunc(earlier.Objects, func(object DriftedObject) bool { return !object.Gone && len(object.Fields) == 0 })
	return earlier, err
}

func compareLive(d driver.Driver, plan cluster.Plan, live LiveObjects) (found Drift, err error) {
	found.wrote, err = writtenObjects(plan)
	if err != nil {
		return found, err
	}
	for i, object := range plan.Objects {
		wrote := found.wrote[i]
		current, wasRead := live.Objects[object.Ref]
		switch {
		case wasRead && current == nil:
			found.Objects = append(found.Objects, DriftedObject{Ref: object.Ref, Gone: true})
		case !wasRead, object.Shared:
			// A shared object may be someone else's, or have been written for another cluster.
			found.accepted = append(found.accepted, wrote)
		default:
			options := drift.OptionsFor(d, current)
			options.TrustSelf = !live.UnrecordedWrites
			fields, accepted := drift.Compare(wrote, current, options)
			fields = append(drift.LostLabels(wrote, current), fields...)
			found.accepted = append(found.accepted, accepted)
			if len(fields) > 0 {
				found.Objects = append(found.Objects, DriftedObject{Ref: object.Ref, Fields: fields})
			}
		}
	}
	return found, nil
}

// touches reports whether an object has drifted at, above or below a path.
func (d Drift) touches(ref cluster.Ref, path cluster.Path) bool {
	return slices.ContainsFunc(d.Objects, func(object DriftedObject) bool {
		return object.Ref == ref && slices.ContainsFunc(object.Fields, func(field drift.Field) bool {
			return field.Path.Within(path) || path.Within(field.Path)
		})
	})
}

// writtenObjects returns a plan's objects as they go to the hub: with what people have added to their files in Git.
func writtenObjects(plan cluster.Plan) ([]*driver.Object, error) {
	inFiles := map[cluster.Ref]*driver.Object{}
	for _, file := range plan.Files {
		object := &driver.Object{}
		// An adopted cluster's objects are built from its files already, and not every file is an object.
		if plan.Origin == nil && yaml.Unmarshal([]byte(file.Content), object) == nil {
			inFiles[driver.RefOf(object)] = object
		}
	}
	objects := make([]*driver.Object, len(plan.Objects))
	for i, planned := range plan.Objects {
		objects[i] = inFiles[planned.Ref]
		if objects[i] != nil {
			continue
		}
		objects[i] = &driver.Object{}
		if err := yaml.Unmarshal([]byte(planned.Manifest), objects[i]); err != nil {
			return nil, fmt.Errorf("reading the stored manifest of %s: %w", planned.Ref, err)
		}
	}
	return objects, nil
}

// withAdditions returns a plan's objects, and the same with the fields that others have added on the hub, which a write leaves in place.
func withAdditions(d driver.Driver, plan cluster.Plan, live LiveObjects) (written, after []*driver.Object, err error) {
	written, err = writtenObjects(plan)
	if err != nil {
		return nil, nil, err
	}
	after = slices.Clone(written)
	for i, object := range plan.Objects {
		if current := live.Objects[object.Ref]; current != nil && !object.Shared {
			after[i] = drift.WithAdditions(written[i], current, drift.OptionsFor(d, current))
		}
	}
	return written, after, nil
}

// AcceptDrift returns the revision's Spec with the drifted values from the hub written into it.
func (c Revision) AcceptDrift(d driver.Driver, found Drift) (cluster.Spec, error) {
	return c.WithObjectChanges(d, found.wrote, found.accepted)
}

// CatchUp returns the revision's Spec changed to match the cluster's objects as they now are on the hub.
func (c Revision) CatchUp(d driver.Driver, revision cluster.Plan, live []*driver.Object) (cluster.Spec, error) {
	wrote, err := writtenObjects(revision)
	if err != nil {
		return c.Spec, err
	}
	return c.WithObjectChanges(d, wrote, live)
}

// UndoDrift returns the Spec that undoes the hub's changes. Writing the revision again would leave a field that
// someone has added, so the default that it hides is written out.
func (c Revision) UndoDrift(d driver.Driver, revision cluster.Plan, live LiveObjects) (cluster.Spec, error) {
	written, after, err := withAdditions(d, revision, live)
	if err != nil {
		return c.Spec, err
	}
	added, err := c.WithObjectChanges(d, written, after)
	if err != nil {
		return c.Spec, err
	}
	own, _, ownErr := c.openValues(c.Spec)
	theirs, _, theirErr := c.openValues(added)
	if err := errors.Join(ownErr, theirErr); err != nil {
		return c.Spec, err
	}
	defaults := own.data()
	for _, d := range differences(defaults, theirs.data()) {
		if d.Before == nil {
			continue
		}
		if list := enclosingList(defaults, d.Path); list != "" {
			err = own.writeDefault(list)
		} else {
			err = own.edit(d.Path, d.Before)
		}
		if err != nil {
			return c.Spec, err
		}
	}
	spec := c.Spec
	spec.Values = own.document.Text()
	return spec, nil
}
