package request

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"slices"

	"slipway.dev/slipway/internal/cluster"
	"slipway.dev/slipway/internal/config"
	"slipway.dev/slipway/internal/identity"
	"slipway.dev/slipway/internal/policy"
	"slipway.dev/slipway/internal/store"
)

// Quota returns how much of its quota an org uses, and how much of theirs the caller does.
func (s *Service) Quota(ctx context.Context, caller identity.Caller, orgName string) (policy.QuotaStatuses, error) {
	org, err := s.org(caller, orgName)
	if err != nil {
		return nil, err
	}
	used, err := s.usage(ctx, org, cluster.Cluster{OwnerID: caller.ID, CreatedBy: caller.Name})
	return policy.MeasureUsage(org, used, cluster.QuotaAmount{}, cluster.QuotaAmount{}), err
}

// usage sums what all but one of an org's clusters hold. That one counts against its owner, whoever changes it.
func (s *Service) usage(ctx context.Context, org config.Org, c cluster.Cluster) (used policy.Usage, err error) {
	if org.Quota != (config.Quota{}) {
		used.Org, err = s.Store.QuotaUsage(ctx, org.Name, "", c.ID)
		if err != nil {
			return used, err
		}
	}
	if org.UserQuota != (config.Quota{}) && c.OwnerID != "" {
		used.OwnerName = cmp.Or(c.Owner(), c.OwnerID)
		used.Owner, err = s.Store.QuotaUsage(ctx, org.Name, c.OwnerID, c.ID)
		if err != nil {
			return used, err
		}
	}
	if org.Quota.Budget == nil && org.UserQuota.Budget == nil {
		return used, nil
	}
	used.Currency = s.Config.Prices.Currency
	others, err := s.Store.Listings(ctx, org.Name)
	for _, other := range others {
		if other.ID == c.ID {
			continue
		}
		held := s.heldCost(other.Cluster, other.Profile)
		used.Org.Cost += held
		if other.OwnerID == c.OwnerID {
			used.Owner.Cost += held
		}
	}
	return used, err
}

// heldCost is what a cluster counts for against a budget, whether or not its open request goes through.
func (s *Service) heldCost(c cluster.Cluster, profile cluster.Profile) int {
	current, requested := s.Config.Prices.OfCluster(c, profile), s.Config.Prices.Of(profile.Requested, c.Template, c.Driver)
	return max(current.Counted(), requested.Counted())
}

// recountsAtOnce keeps a recount of the whole fleet from holding up other writes for long.
const recountsAtOnce = 20

// RecountQuotaUsage counts again the nodes and labels of the clusters that an earlier release stored, since it counted differently.
func (s *Service) RecountQuotaUsage(ctx context.Context) error {
	for {
		due, err := s.Store.DueRecounts(ctx, recountsAtOnce)
		if err != nil {
			return err
		}
		if len(due) == 0 {
			return nil
		}
		err = s.Store.Write(ctx, func(tx *store.Tx) error {
			for _, c := range due {
				if err := s.recount(ctx, tx, c.Org, c.ID); err != nil {
					return fmt.Errorf("counting %s again: %w", c.Name, err)
				}
			}
			return nil
		})
		if err != nil {
			return err
		}
	}
}

func (s *Service) recount(ctx context.Context, tx *store.Tx, orgName, id string) error {
	c, err := tx.ClusterByID(ctx, orgName, id)
	if err != nil {
		return err
	}
	current, currentErr := tx.Revision(ctx, c.ID, c.Revision)
	last, lastErr := tx.LastRequest(ctx, c)
	if err := errors.Join(currentErr, lastErr); err != nil {
		return err
	}
	var plans []cluster.Plan
	for _, r := range slices.CompactFunc([]cluster.Request{last, current}, func(a, b cluster.Request) bool { return a.ID == b.ID }) {
		holds := r.ID == current.ID || r.State.Open() || r.State == cluster.DeliveryFailed
		if r.ID == "" || !holds || c.Phase == cluster.Deleted {
			continue
		}
		template, err := tx.Template(ctx, r)
		if err != nil {
			return err
		}
		org, _ := s.Config.Org(orgName)
		// Values that can no longer be read keep the count that they had.
		if in, err := s.Revision(c, r.Spec, template).Input(s.Env(org, c.Hub)(c.Driver)); err == nil {
			outline := s.Drivers[c.Driver].Outline(in)
			r.Plan.Labels = outline.Labels
			if outline.Shape().Nodes() >= r.Plan.Shape.Nodes() {
				r.Plan.Shape = outline.Shape()
			}
		}
		// The plan is counted again whenever a later request ends. The digest covers neither its labels nor its shape.
		if err := tx.SavePlan(ctx, r); err != nil {
			return err
		}
		plans = append(plans, r.Plan)
	}
	return tx.Recount(ctx, c, plans...)
}
