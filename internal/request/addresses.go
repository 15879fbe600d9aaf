package request

import (
	"cmp"
	"context"
	"net/netip"
	"slices"

	"slipway.dev/slipway/internal/cluster"
	"slipway.dev/slipway/internal/config"
	"slipway.dev/slipway/internal/identity"
	"slipway.dev/slipway/internal/plan"
	"slipway.dev/slipway/internal/policy"
)

// buildWithAddresses makes the preview's plan, with ranges from the org's pools.
func (s *Service) buildWithAddresses(ctx context.Context, preview *Preview, org config.Org, in plan.Input) error {
	if s.addressesMatter(in.Template) && in.Current == nil {
		usedRanges, err := s.Store.UsedRanges(ctx, preview.cluster.ID)
		if err != nil {
			return err
		}
		preview.usedRanges = usedRanges
	}
	in.FromPools = func(network string, ranges []netip.Prefix) bool {
		return slices.EqualFunc(s.Config.PoolsFor(org, in.Template.Name, network), ranges, func(pool config.AddressPool, r netip.Prefix) bool {
			return r.Bits() == pool.PrefixLength && pool.Range.Contains(r.Addr())
		})
	}
	preview.input = in
	return preview.build(ctx, s.Config, org, preview.usedRanges)
}

func (s *Service) addressesMatter(template cluster.Template) bool {
	return len(template.Networks) > 0 && len(s.Config.AddressPools) > 0
}

func (preview *Preview) build(ctx context.Context, cfg *config.Config, org config.Org, usedRanges *cluster.UsedRanges) error {
	in := preview.input
	in.Canceled = ctx.Err
	var shortage error
	in.Allocate = func(network string, inUse []netip.Prefix) []netip.Prefix {
		// A running cluster is never renumbered, whatever has become of the pools.
		if in.Current != nil {
			return in.Current.Spec.Allocations[network]
		}
		// The draft's allocations are the user's input, so they are only a wish: what was reviewed, or what an edited request has.
		ranges, err := policy.AllocateRanges(cfg.PoolsFor(org, in.Template.Name, network), usedRanges, inUse, in.Spec.Allocations[network])
		shortage = cmp.Or(shortage, err)
		return ranges
	}
	preview.Result = plan.Build(in)
	if err := ctx.Err(); err != nil {
		return err
	}
	if cluster.CodeOf(shortage) == cluster.Conflict {
		preview.addConflict(cluster.InPolicy, shortage)
		return nil
	}
	return shortage
}

// reallocate renders a new cluster again, in the transaction, if a range that it was given has been taken since the preview.
func (s *Service) reallocate(ctx context.Context, caller identity.Caller, preview *Preview) error {
	if preview.Draft.Operation != cluster.Create || len(preview.Spec.Allocations) == 0 {
		return nil
	}
	org, _ := s.Config.Org(preview.Spec.Org)
	usedRanges, err := s.Store.UsedRanges(ctx, preview.cluster.ID)
	if err != nil {
		return err
	}
	if len(policy.OverlapProblems(org.Name, preview.Plan.Ranges, nil, usedRanges)) == 0 {
		return nil
	}
	lifetime, build, findings := preview.Plan.Lifetime, preview.Plan.Build, preview.Problems
	if err := preview.build(ctx, s.Config, org, usedRanges); err != nil {
		return err
	}
	s.layOut(preview)
	if err := preview.refusal(); err != nil {
		return err
	}
	preview.Plan.Lifetime, preview.Plan.Build = lifetime, build
	preview.Problems, preview.Draft.Spec.Allocations = findings, preview.Spec.Allocations
	return s.assessPreview(ctx, caller, preview, readOptions{skip: true})
}
