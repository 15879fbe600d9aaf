package plan

import (
	"cmp"
	"slices"

	"slipway.dev/slipway/internal/cluster"
)

// describeNew is the summary of a create or an adoption.
func describeNew(plan cluster.Plan, shape cluster.Shape) (s summary) {
	switch {
	case plan.Operation != cluster.Adopt:
		s = describeShape(shape)
		s.addOns(cluster.Plan{}, plan)
	case plan.InGit:
		s.add(false, "Nothing changes in Git or on the hub, and no commit is made.")
		s.add(false, "From then on Slipway edits these files in place to change the cluster, and takes the cluster out of them to delete it.")
	default:
		s.add(false, "Nothing changes on the hub but Slipway's own labels and annotations.")
		s.add(false, "From then on Slipway manages the fields in these manifests, and can change and delete the cluster. "+
			"Other fields stay as they are.")
	}
	if plan.Lifetime > 0 {
		s.add(false, "lifetime: %s, and then it is deleted", plan.Lifetime)
	}
	return s
}

func (s EffectInput) describeDeletion(shape cluster.Shape) (lines summary) {
	lines.add(true, "cluster %s: destroyed, with all that runs on it", s.Plan.Cluster)
	lines.pools(shape, cluster.Shape{})
	for _, object := range s.Previous.Objects {
		switch {
		case !object.IsNamespace():
		case !s.Plan.HasObject(object.Ref):
			lines.add(false, "namespace %s: kept, as Slipway did not make it", object.Name)
		default:
			// Others may have kept things in a namespace that was there before.
			lines.add(s.Adopted, "namespace %s: deleted, with all that is in it", object.Name)
		}
	}
	return lines
}

// driftChanges says what becomes of each change that was made on the hub.
// If those could not be read back as values, there is no telling what undoing them destroys.
func (s EffectInput) driftChanges(all []cluster.Drift, understood bool) (lines summary) {
	var fields summary
	for _, d := range all {
		found := cmp.Or(d.Found, "unset")
		switch {
		case d.Path == "" && d.Overwritten:
			lines.add(true, "%s: gone from the hub, and created anew", d.Ref)
		case d.Path == "":
		case d.Overwritten:
			fields.add(!understood, "%s: %s is %s on the hub, and that is overwritten", d.Ref, d.Path, found)
		default:
			fields.add(false, "%s: %s is %s on the hub, and stays so", d.Ref, d.Path, found)
		}
	}
	return append(lines, fields...)
}

// otherChanges is what an update does beside changing values.
func (s EffectInput) otherChanges() (lines summary) {
	if s.Plan.RefreshesTemplate {
		lines.add(false, "template: %s as the catalog has it now", s.Next.Template.Name)
	}
	lines.addOns(s.Previous, s.Plan)
	for _, part := range s.Plan.Uncounted {
		lines.add(true, "%s: kept from Git, with no place in the values, so Slipway cannot tell what it does", part)
	}
	was, now := s.Previous.Lifetime, s.Plan.Lifetime
	if was != now {
		lines.add(now.EndsSoonerThan(was), "lifetime: %s -> %s", cmp.Or(was.String(), "unlimited"), cmp.Or(now.String(), "unlimited"))
	}
	if s.Plan.CatchesUp() {
		lines.add(false, "catch up: Slipway takes the cluster as it is now, as revision %d", s.Plan.Revision())
	}
	if s.Plan.CatchesUp() && now > 0 {
		lines.add(false, "lifetime: %s, counted from the delivery, as an extension may have been lost", now)
	}
	return lines
}

func (s *summary) addOns(before, after cluster.Plan) {
	for _, object := range after.AddOns() {
		switch at := slices.IndexFunc(before.Objects, func(old cluster.Object) bool { return old.Ref == object.Ref }); {
		case at < 0:
			s.add(false, "add-on %s: added", object.Ref)
		case before.Objects[at].Manifest != object.Manifest:
			s.add(false, "add-on %s: changed", object.Ref)
		}
	}
	for _, object := range before.AddOns() {
		if !after.HasObject(object.Ref) {
			s.add(true, "add-on %s: removed", object.Ref)
		}
	}
}
