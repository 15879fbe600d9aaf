package request

import (
	"cmp"
	"context"
	"net/netip"
	"slices"

	"slipway.dev/slipway/internal/cluster"
	"slipway.dev/slipway/internal/config"
	"slipway.dev/slipway/internal/plan"
	"slipway.dev/slipway/internal/policy"
	"slipway.dev/slipway/internal/store"
)

// buildWithAddresses makes the preview's plan, with ranges from the org's pools, and checks all of its ranges against the fleet.
func (s *Service) buildWithAddresses(ctx context.Context, preview *Preview, org config.Org, in plan.Input) error {
	var claims []cluster.Claim
	if s.addressesMatter(in.Template) {
		var err error
		if claims, err = s.Store.Claims(ctx, preview.cluster.ID); err != nil {
			return err
		}
	}
	preview.input = in
	return preview.build(s.Config, org, claims)
}

func (s *Service) addressesMatter(template cluster.Template) bool {
	return len(template.Networks) > 0 && len(s.Config.AddressPools) > 0
}

func (preview *Preview) build(cfg *config.Config, org config.Org, claims []cluster.Claim) error {
	in := preview.input
	var shortage error
	in.Allocate = func(network string, inUse []netip.Prefix) []netip.Prefix {
		// A running cluster is never renumbered, whatever has become of the pools.
		if in.Current != nil {
			return in.Current.Spec.Allocations[network]
		}
		if in.Operation == cluster.Adopt {
			return nil
		}
		inUse = slices.Clone(inUse)
		for _, claim := range claims {
			inUse = append(inUse, claim.Prefix)
		}
		// The draft's allocations are the user's input, so they are only a wish: what was reviewed, or what an edited request has.
		ranges, err := policy.Allocate(cfg.PoolsFor(org, in.Template.Name, network), inUse, in.Spec.Allocations[network])
		shortage = cmp.Or(shortage, err)
		return ranges
	}
	preview.Result = plan.Build(in)
	if shortage != nil {
		return preview.noteConflictIn(cluster.InPolicy, shortage)
	}
	running := preview.Previous.Ranges
	for i := range preview.Plan.Ranges {
		r := &preview.Plan.Ranges[i]
		r.Exclusive = len(cfg.PoolsFor(org, in.Template.Name, r.Network)) > 0
		if at := slices.IndexFunc(running, func(old cluster.Range) bool { return old.Prefix == r.Prefix }); at >= 0 {
			r.Exclusive = running[at].Exclusive
		}
	}
	preview.addProblems(policy.Overlaps(org.Name, preview.Plan.Ranges, running, claims))
	return nil
}

// secureAddresses makes sure, in the transaction, that the plan's ranges are still free.
// If one has been taken since the preview, it allocates and renders again.
func (s *Service) secureAddresses(ctx context.Context, tx *store.Tx, preview *Preview, org config.Org) error {
	if !s.addressesMatter(preview.Template) || preview.Draft.Operation == cluster.Delete {
		return nil
	}
	claims, err := s.Store.Claims(ctx, preview.cluster.ID)
	if err != nil || len(policy.Overlaps(org.Name, preview.Plan.Ranges, preview.Previous.Ranges, claims)) == 0 {
		return err
	}
	again := *preview
	if err := cmp.Or(again.build(s.Config, org, claims), again.refusal()); err != nil {
		return err
	}
	again.Plan.Lifetime, again.Plan.Changes = preview.Plan.Lifetime, preview.Plan.Changes
	s.arrange(&again)
	preview.Plan, preview.Draft.Spec.Allocations = again.Plan, again.Spec.Allocations
	return again.refusal()
}
