package rollout

import (
	"context"
	"slices"

	"k8s.io/apimachinery/pkg/util/sets"

	"slipway.dev/slipway/internal/cluster"
	"slipway.dev/slipway/internal/identity"
	"slipway.dev/slipway/internal/request"
	"slipway.dev/slipway/internal/store"
)

// changedBy keeps the clusters for which a rollout has opened a request.
func (s *Service) changedBy(ctx context.Context, caller identity.Caller, id string, clusters []store.Listing) ([]store.Listing, error) {
	original, members, err := s.visible(ctx, s.Store.Queries, caller, id)
	if err != nil {
		return nil, err
	}
	if original.State == cluster.RolloutRunning {
		return nil, cluster.Refuse(cluster.Conflict, "That rollout is still running. Pause or abort it first.")
	}
	touched := sets.New[string]()
	for _, member := range members {
		if member.RequestID != "" {
			touched.Insert(member.ClusterID)
		}
	}
	return slices.DeleteFunc(clusters, func(c store.Listing) bool { return !touched.Has(c.ID) }), nil
}

// reversed turns a draft of a cluster's current revision into one of what it had before a rollout.
func (s *Service) reversed(ctx context.Context, id string, c cluster.Cluster, draft request.Draft) (request.Draft, error) {
	current, err := s.Store.Revision(ctx, c.ID, draft.BaseRevision)
	switch {
	case err != nil:
		return draft, err
	case current.RolloutID != id:
		return draft, cluster.Refuse(cluster.Conflict, "The rollout's change was not delivered to it, or it has been changed since.")
	case current.Plan.RefreshesTemplate:
		return draft, cluster.Refuse(cluster.Conflict, "Its template was refreshed. Publish the earlier version, and refresh it again.")
	}
	before, err := s.Store.Revision(ctx, c.ID, current.Plan.BaseRevision)
	draft.Spec, draft.FollowsChoices = before.Spec, false
	return draft, err
}
