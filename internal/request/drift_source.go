package request

import (
	"context"
	"slices"
	"time"

	"slipway.dev/slipway/internal/cluster"
	"slipway.dev/slipway/internal/drift"
	"slipway.dev/slipway/internal/plan"
	"slipway.dev/slipway/internal/platform"
	"slipway.dev/slipway/internal/values"
)

// readHubChanges gives the draft the Spec that restores or accepts the drift on the hub.
// It returns the resolution to use: a hub that is ahead of the database is accepted by catching up.
func (s *Service) readHubChanges(ctx context.Context, d *drifted, resolution DriftResolution) (DriftResolution, error) {
	found, err := s.ReadDrift(ctx, d.cluster, time.Now())
	switch {
	case err != nil:
		return resolution, err
	case resolution == AcceptDrift && found.Ahead != "":
		return CatchUp, nil
	case found.Unchecked != "":
		return resolution, cluster.Refuse(cluster.Conflict, "%s", found.Unchecked)
	case len(found.Objects) == 0:
		return resolution, cluster.Refuse(cluster.Conflict, "%s has not drifted.", d.cluster.Name)
	case resolution == RestoreDrift:
		return resolution, d.restore(found)
	}
	return resolution, d.accept(found)
}

func (d *drifted) accept(found platform.Drift) (err error) {
	d.draft.Spec, err = d.revision.AcceptDrift(d.driver, found.Drift)
	if err != nil {
		return err
	}
	if plan.SameSpec(d.draft.Spec, d.revision.Spec) {
		return cluster.Refuse(cluster.Conflict, "What has changed on the hub has no place in the values, so it can only be restored.")
	}
	return nil
}

func (d *drifted) restore(found platform.Drift) (err error) {
	d.draft.Spec, err = d.revision.UndoDrift(d.driver, d.delivered.Plan, found.Live)
	if err != nil {
		return err
	}
	overwrites := slices.ContainsFunc(found.Objects, func(object plan.DriftedObject) bool {
		return object.Gone || slices.ContainsFunc(object.Fields, func(field drift.Field) bool { return !field.Survives })
	})
	if !overwrites && plan.SameSpec(d.draft.Spec, d.revision.Spec) {
		return cluster.Refuse(cluster.Conflict,
			"What has changed on the hub was added there, and Slipway has no other value to write over it. Remove it on the hub, or accept it.")
	}
	return nil
}

// readHubCluster gives the draft the Spec that all of the cluster's objects on the hub come to.
func (s *Service) readHubCluster(ctx context.Context, d *drifted) error {
	live, err := s.readObjects(ctx, d.cluster)
	if err != nil {
		return err
	}
	d.draft.Spec, err = d.revision.CatchUp(d.driver, d.delivered.Plan, live)
	if err != nil {
		return err
	}
	s.useNamedTemplate(d, []values.Source{plan.ObjectsAsInput(live)})
	return nil
}

// readGitChanges gives the draft the cluster's files as Git has them, and the Spec that they come to.
func (s *Service) readGitChanges(ctx context.Context, d *drifted) error {
	edits, err := s.ReadHandEdits(ctx, d.cluster, time.Now(), platform.ReadTimeout)
	switch {
	case err != nil:
		return err
	case edits.Unchecked != "":
		return cluster.Refuse(cluster.Conflict, "%s", edits.Unchecked)
	case len(edits.Files) == 0 && d.draft.CatchesUp:
		return nil
	case len(edits.Files) == 0:
		return cluster.Refuse(cluster.Conflict, "The files of %s are as Slipway wrote them.", d.cluster.Name)
	case len(edits.Found) == 0:
		return cluster.Refuse(cluster.Conflict, "Nothing of %s is left in Git. Restore it there, or delete the cluster.", d.cluster.Name)
	}
	written, found := d.delivered.Plan.Files, edits.Found
	if origin := d.delivered.Plan.Origin; origin == nil {
		d.draft.acceptedFiles = found
	} else {
		// An adopted cluster's files are compared by what Kustomize builds of them.
		d.draft.found, err = s.findInGit(ctx, d.draft.Spec, origin.Entry)
		if err != nil {
			return err
		}
		written = []cluster.File{{Content: d.delivered.Plan.Manifests()}}
		found = []cluster.File{{Path: origin.Root, Content: d.draft.found.Text}}
	}
	d.draft.Spec, err = d.revision.WithFileChanges(d.driver, written, found)
	if err != nil {
		return err
	}
	if d.draft.CatchesUp {
		s.useNamedTemplate(d, plan.SourcesOf(found))
	}
	return nil
}
