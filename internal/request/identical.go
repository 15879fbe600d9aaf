package request

import (
	"context"

	"slipway.dev/slipway/internal/cluster"
	"slipway.dev/slipway/internal/identity"
	"slipway.dev/slipway/internal/plan"
)

// Identical returns the cluster's open request if it asks for the same as a draft, so that a script can wait for that one.
func (s *Service) Identical(ctx context.Context, caller identity.Caller, draft Draft) (cluster.Request, error) {
	preview, err := s.Preview(ctx, caller, draft)
	if err != nil {
		return cluster.Request{}, err
	}
	c, err := s.Store.Cluster(ctx, draft.Spec.Org, draft.Spec.Name)
	if err != nil {
		return cluster.Request{}, err
	}
	open, err := s.Store.LastRequest(ctx, c)
	if err != nil {
		return cluster.Request{}, err
	}
	wanted := preview.Draft.Spec
	lifetime, _ := cluster.ParseDuration(wanted.Lifetime)
	sameLifetime := wanted.Lifetime == "" || lifetime == open.Plan.Lifetime
	sameSpec := plan.SameSpec(wanted, open.Spec) && wanted.Target == open.Spec.Target
	isSame := sameSpec && sameLifetime && draft.RefreshTemplate == open.Plan.RefreshesTemplate
	isSound := preview.conflict != nil || !preview.Problems.HasBlocker()
	if open.State.Open() && !open.Stopping() && open.Plan.Operation == draft.Operation && isSame && isSound {
		return open, nil
	}
	return cluster.Request{}, cluster.Refuse(cluster.NotFound, "%s has no open request that asks for the same.", c.Name)
}
