package request

import (
	"context"
	"maps"

	"slipway.dev/slipway/internal/cluster"
	"slipway.dev/slipway/internal/identity"
	"slipway.dev/slipway/internal/platform"
)

// The ways to end drift.
const (
	RestoreDrift = "restore"
	AcceptDrift  = "accept"
)

// DraftOfDrift returns the update that writes the revision again, or the one that takes the hub's values into it.
func (s *Service) DraftOfDrift(ctx context.Context, caller identity.Caller, org, name, way string) (Draft, error) {
	draft, err := s.DraftOfCluster(ctx, caller, org, name, cluster.Update)
	if err != nil {
		return draft, err
	}
	c, err := s.Store.Cluster(ctx, org, name)
	if err != nil {
		return draft, err
	}
	d, err := s.ReadDrift(ctx, c)
	switch {
	case err != nil:
		return draft, err
	case way != RestoreDrift && way != AcceptDrift:
		return draft, cluster.Refuse(cluster.NotFound, "Drift can be restored or accepted.")
	case d.Unchecked != "":
		return draft, cluster.Refuse(cluster.Conflict, "%s", d.Unchecked)
	case len(d.Objects) == 0:
		return draft, cluster.Refuse(cluster.Conflict, "%s has not drifted.", name)
	case way == RestoreDrift:
		draft.Reason = "Undo the changes that were made on the hub."
		return draft, nil
	}
	draft.Reason = "Keep the changes that were made on the hub."
	draft.Spec, err = s.absorb(ctx, draft, d)
	return draft, err
}

func (s *Service) absorb(ctx context.Context, draft Draft, d platform.Drift) (cluster.Spec, error) {
	was := draft.Spec
	c, err := s.Store.Cluster(ctx, was.Org, was.Name)
	if err != nil {
		return was, err
	}
	delivered, err := s.Store.Revision(ctx, c.ID, draft.BaseRevision)
	if err != nil {
		return was, err
	}
	current, err := s.Current(ctx, c, delivered)
	if err != nil {
		return was, err
	}
	now, err := current.Absorb(s.Drivers[c.Driver], d.Wrote, d.Accepted)
	if err == nil && now.Values == was.Values && now.Options == was.Options && now.Credential == was.Credential && maps.Equal(now.Labels, was.Labels) {
		return was, cluster.Refuse(cluster.Conflict, "What has changed on the hub has no place in the values, so it can only be restored.")
	}
	return now, err
}
