package request

import (
	"context"

	"slipway.dev/slipway/internal/cluster"
	"slipway.dev/slipway/internal/config"
	"slipway.dev/slipway/internal/identity"
	"slipway.dev/slipway/internal/policy"
	"slipway.dev/slipway/internal/store"
)

// Quota returns how much of its quota an org uses, and how much of theirs the caller does.
func (s *Service) Quota(ctx context.Context, caller identity.Caller, orgName string) (policy.Meters, error) {
	org, err := s.org(caller, orgName)
	if err != nil {
		return nil, err
	}
	return measure(ctx, s.Store.Queries, org, cluster.Cluster{OwnerID: caller.ID}, caller.Name, cluster.Plan{}, cluster.Plan{})
}

// measure returns the quotas with a cluster going from one plan to the next. It counts against its owner, whoever changes it.
func measure(ctx context.Context, q store.Queries, org config.Org, c cluster.Cluster, ownerName string, current, next cluster.Plan) (meters policy.Meters, err error) {
	before, after := cluster.AmountOf(current), cluster.AmountOf(next)
	if next.Operation == cluster.Delete {
		after = cluster.Amount{}
	}
	if org.Quota != (config.Quota{}) {
		others, err := q.Usage(ctx, org.Name, "", c.ID)
		if err != nil {
			return nil, err
		}
		meters = policy.Measure(org.Quota, org.Title, false, others, before, after)
	}
	if org.UserQuota != (config.Quota{}) && c.OwnerID != "" {
		others, err := q.Usage(ctx, org.Name, c.OwnerID, c.ID)
		if err != nil {
			return nil, err
		}
		meters = append(meters, policy.Measure(org.UserQuota, ownerName, true, others, before, after)...)
	}
	return meters, nil
}

// checkQuota holds until the transaction commits.
func checkQuota(ctx context.Context, tx *store.Tx, org config.Org, c cluster.Cluster, next cluster.Plan) error {
	current, err := tx.Revision(ctx, c.ID, c.Revision)
	if err != nil {
		return err
	}
	meters, err := measure(ctx, tx.Queries, org, c, c.CreatedBy, current.Plan, next)
	if err != nil {
		return err
	}
	return meters.Check()
}
