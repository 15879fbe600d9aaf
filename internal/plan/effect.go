package plan

import (
	"errors"
	"fmt"
	"maps"
	"slices"
	"strings"

	"slipway.dev/slipway/internal/cluster"
	"slipway.dev/slipway/internal/drift"
	"slipway.dev/slipway/internal/driver"
)

// EffectInput is the input of EffectOf: a plan, the revision that it replaces, and what the hub holds now.
type EffectInput struct {
	Driver driver.Driver
	Env    driver.Env
	// Plan has been laid out by its target, and Next is what it was rendered from.
	Plan cluster.Plan
	Next Revision
	// Current is the cluster's revision, and Previous that revision's plan. A new cluster has neither.
	Current  *Revision
	Previous cluster.Plan
	// Live is the zero value if the hub has not been read.
	Live LiveObjects
	// Adopted is set if the cluster was there before Slipway managed it.
	Adopted bool
}

// EffectOf works out what a plan changes on a cluster, for rules, quotas and the summary that an approver reads.
func EffectOf(s EffectInput) (effect cluster.Effect, err error) {
	written, err := s.read(s.Next)
	if err != nil {
		return effect, fmt.Errorf("reading the request's values: %w", err)
	}
	effect.Written, err = s.writtenFacts(written, s.Plan)
	if err != nil {
		return effect, err
	}
	if s.Plan.Operation != cluster.Delete {
		effect.Namespaces = s.namespaces()
		_, problems := s.Driver.Render(written.in)
		effect.Objections = problems.Where(cluster.Problem.Blocks)
	}
	if s.Current == nil {
		effect.After, effect.Changes = effect.Written, describeNew(s.Plan, effect.Written.Shape)
	} else if err := s.compare(&effect, written); err != nil {
		return effect, err
	}
	effect.Build = s.Plan.Build
	effect.Changes = append(effect.Changes, effect.Build.Changes()...)
	return effect, nil
}

// compare fills in the effect of a plan for a cluster that exists.
func (s EffectInput) compare(effect *cluster.Effect, written outlined) error {
	approved, err := s.read(*s.Current)
	if err != nil {
		return fmt.Errorf("reading the cluster's current revision: %w", err)
	}
	effect.Approved, err = s.writtenFacts(approved, s.Previous)
	if err != nil {
		return err
	}
	found, err := FindDrift(s.Driver, s.Previous, s.Live)
	if err != nil {
		return err
	}
	before, understood := s.readChanged(*s.Current, approved, found.wrote, found.accepted)
	effect.Before = before.facts()
	liveLabels := s.liveLabels()
	effect.Before.Labels = mergeLabels(nil, effect.Before.Labels, liveLabels)

	if s.Plan.Operation == cluster.Delete {
		effect.After, effect.Changes = effect.Before, s.describeDeletion(effect.Before.Shape)
		effect.Drift = driftOf(found, func(cluster.Ref, drift.Field) bool { return false })
		return nil
	}

	planned, surviving, err := withAdditions(s.Driver, s.Plan, s.Live)
	if err != nil {
		return err
	}
	after, _ := s.readChanged(s.Next, written, planned, surviving)
	effect.After = after.facts()
	// A label that Slipway never wrote stays on the object.
	maps.DeleteFunc(liveLabels, func(key, _ string) bool {
		_, wrote := effect.Approved.Labels[key]
		return wrote
	})
	effect.After.Labels = mergeLabels(nil, effect.Written.Labels, mergeLabels(nil, effect.After.Labels, liveLabels))

	effect.Drift, err = s.overwrites(found)
	if err != nil {
		return err
	}
	effect.Changes = slices.Concat(
		shapeChanges(before, after), fieldChanges(approved, written), s.driftChanges(effect.Drift, understood), s.otherChanges())
	overwrites := slices.ContainsFunc(effect.Drift, func(d cluster.Drift) bool { return d.Overwritten })
	longer := s.Previous.Lifetime > 0 && s.Plan.Lifetime > s.Previous.Lifetime
	effect.Extension = longer && !overwrites && !s.Plan.AcceptsEdits() && !s.Plan.CatchesUp() &&
		SameSpec(s.Current.Spec, s.Next.Spec) && SameManifests(s.Previous, s.Plan)
	return nil
}

func (s EffectInput) read(state Revision) (outlined, error) {
	in, err := state.Input(s.Env)
	if err != nil {
		return outlined{}, err
	}
	return outline(s.Driver, in), nil
}

// readChanged reads a revision with the differences between two sets of its objects applied to its values.
// If those cannot be read back as values, it returns the state as it is, and false.
func (s EffectInput) readChanged(state Revision, unchanged outlined, from, to []*driver.Object) (outlined, bool) {
	spec, err := state.WithObjectChanges(s.Driver, from, to)
	if err != nil {
		return unchanged, false
	}
	state.Spec = spec
	changed, err := s.read(state)
	if err != nil {
		return unchanged, false
	}
	return changed, true
}

// writtenFacts adds the labels that the repository gives the cluster: through a kustomization, or by hand in the main object's file.
func (s EffectInput) writtenFacts(state outlined, plan cluster.Plan) (cluster.PolicyFacts, error) {
	f := state.facts()
	f.Selectors = selectorsIn(state.in.Template.Credentials, nil, f)
	for _, label := range plan.Build.Labels {
		key, value, _ := strings.Cut(label, "=")
		f.Labels = mergeLabels(nil, f.Labels, map[string]string{key: value})
	}
	if !plan.InGit || plan.Unmarked {
		return f, nil
	}
	inFiles, filesErr := writtenObjects(plan)
	rendered, renderedErr := writtenObjects(cluster.Plan{Objects: plan.Objects})
	if err := errors.Join(filesErr, renderedErr); err != nil {
		return f, err
	}
	for i, object := range plan.Objects {
		if object.Main {
			f.Labels = mergeLabels(rendered[i].GetLabels(), inFiles[i].GetLabels(), f.Labels)
		}
	}
	return f, nil
}

// liveLabels returns those of the cluster's objects on the hub, but for Slipway's own.
// The main object's win. Others count because placements may select another, such as a ManagedCluster.
func (s EffectInput) liveLabels() map[string]string {
	labels := map[string]string{}
	for _, object := range append(slices.Clone(s.Previous.Objects), s.Previous.MainObject()) {
		live := s.Live.Objects[object.Ref]
		if live != nil && !object.Shared && !object.AddOn && !object.IsNamespace() {
			maps.Copy(labels, live.GetLabels())
		}
	}
	maps.DeleteFunc(labels, func(key, _ string) bool { return strings.HasPrefix(key, cluster.MarkPrefix) })
	return labels
}

// overwrites says of each change on the hub whether the plan undoes it.
func (s EffectInput) overwrites(found Drift) ([]cluster.Drift, error) {
	live := s.Live
	live.UnrecordedWrites = true // Whoever holds a field, the plan writes over it.
	undone, err := compareLive(s.Driver, s.Plan, live)
	for i := range undone.Objects {
		object := &undone.Objects[i]
		object.Fields = slices.DeleteFunc(object.Fields, func(field drift.Field) bool { return field.Survives })
	}
	return driftOf(found, func(ref cluster.Ref, field drift.Field) bool {
		if field.Path == "" {
			return s.Plan.HasObject(ref)
		}
		return !s.Plan.HasObject(ref) || undone.touches(ref, field.Path)
	}), err
}

func driftOf(found Drift, overwritten func(cluster.Ref, drift.Field) bool) (all []cluster.Drift) {
	for _, object := range found.Objects {
		fields := object.Fields
		if object.Gone {
			fields = []drift.Field{{}}
		}
		for _, field := range fields {
			all = append(all, cluster.Drift{Ref: object.Ref, Path: field.Path, Found: field.Found, Overwritten: overwritten(object.Ref, field)})
		}
	}
	return all
}

// namespaces returns where the objects are that the driver keeps in the org's namespace.
func (s EffectInput) namespaces() (namespaces []string) {
	kinds := s.Driver.Info().Writes
	for _, plan := range []cluster.Plan{s.Previous, s.Plan} {
		// A chart that renders an entry chooses the namespaces itself.
		if plan.IsEntry() {
			continue
		}
		for _, object := range plan.Objects {
			inOrg := driver.WrittenKind{GroupKind: driver.GroupKind{Group: object.Group, Kind: object.Kind}}
			anywhere := driver.WrittenKind{GroupKind: inOrg.GroupKind, Anywhere: true}
			staysInOrg := !object.AddOn && slices.Contains(kinds, inOrg) && !slices.Contains(kinds, anywhere)
			if staysInOrg && !slices.Contains(namespaces, object.Namespace) {
				namespaces = append(namespaces, object.Namespace)
			}
		}
	}
	return namespaces
}
