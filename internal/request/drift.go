package request

import (
	"context"
	"slices"
	"time"

	"slipway.dev/slipway/internal/cluster"
	"slipway.dev/slipway/internal/drift"
	"slipway.dev/slipway/internal/driver"
	"slipway.dev/slipway/internal/identity"
	"slipway.dev/slipway/internal/plan"
	"slipway.dev/slipway/internal/platform"
)

// The ways to end drift. Catching up is for a hub or a Git repository that is ahead of the database.
const (
	RestoreDrift = "restore"
	AcceptDrift  = "accept"
	CatchUp      = "catch-up"
)

// DraftOfDrift returns the update that undoes the hub's changes, or the one that takes them into the values.
func (s *Service) DraftOfDrift(ctx context.Context, caller identity.Caller, org, name, way string) (Draft, error) {
	draft, err := s.DraftOfCluster(ctx, caller, org, name, cluster.Update)
	if err != nil {
		return draft, err
	}
	c, err := s.Store.Cluster(ctx, org, name)
	if err != nil {
		return draft, err
	}
	found, err := s.ReadDrift(ctx, c, time.Now())
	switch {
	case err != nil:
		return draft, err
	case way != RestoreDrift && way != AcceptDrift && way != CatchUp:
		return draft, cluster.Refuse(cluster.NotFound, "Drift can be restored or accepted.")
	case way == CatchUp, way == AcceptDrift && found.Ahead != "":
		draft.Reason, draft.CatchesUp = "Bring Slipway's database in line with the cluster as it is.", true
		return draft, nil
	case found.Unchecked != "":
		return draft, cluster.Refuse(cluster.Conflict, "%s", found.Unchecked)
	case len(found.Objects) == 0:
		return draft, cluster.Refuse(cluster.Conflict, "%s has not drifted.", name)
	}
	delivered, err := s.Store.Revision(ctx, c.ID, draft.BaseRevision)
	if err != nil {
		return draft, err
	}
	current, err := s.Current(ctx, c, delivered)
	if err != nil {
		return draft, err
	}
	if way == RestoreDrift {
		return restore(draft, s.Drivers[c.Driver], current, delivered.Plan, found)
	}
	draft.Reason = "Keep the changes that were made on the hub."
	draft.Spec, err = current.Accept(s.Drivers[c.Driver], found.Drift)
	if err != nil {
		return draft, err
	}
	if plan.SameChoices(draft.Spec, current.Spec) {
		return draft, cluster.Refuse(cluster.Conflict, "What has changed on the hub has no place in the values, so it can only be restored.")
	}
	return draft, nil
}

func restore(draft Draft, d driver.Driver, current plan.Revision, revision cluster.Plan, found platform.Drift) (_ Draft, err error) {
	draft.Reason = "Undo the changes that were made on the hub."
	draft.Spec, err = current.Restore(d, revision, found.Live)
	if err != nil {
		return draft, err
	}
	overwrites := slices.ContainsFunc(found.Objects, func(object plan.Drifted) bool {
		return object.Gone || slices.ContainsFunc(object.Fields, func(field drift.Field) bool { return !field.Survives })
	})
	if !overwrites && plan.SameChoices(draft.Spec, current.Spec) {
		return draft, cluster.Refuse(cluster.Conflict,
			"What has changed on the hub was added there, and Slipway has no other value to write over it. Remove it on the hub, or accept it.")
	}
	return draft, nil
}
