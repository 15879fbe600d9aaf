package policy

import (
	"net/netip"
	"slices"

	"go4.org/netipx"

	"slipway.dev/slipway/internal/cluster"
	"slipway.dev/slipway/internal/config"
)

// AllocateRanges returns a range from each pool that overlaps none in use: the wanted one if it can, or else the lowest.
// The cluster's own are those of its other networks.
func AllocateRanges(pools []config.AddressPool, used *cluster.UsedRanges, own, wanted []netip.Prefix) (ranges []netip.Prefix, err error) {
	for _, pool := range pools {
		var builder netipx.IPSetBuilder
		builder.AddPrefix(pool.Range)
		builder.RemoveSet(used.Addresses())
		for _, prefix := range slices.Concat(own, ranges) {
			builder.RemovePrefix(prefix)
		}
		free, err := builder.IPSet()
		if err != nil {
			return nil, err
		}
		candidates := slices.Clone(wanted)
		for _, block := range free.Prefixes() {
			candidates = append(candidates, netip.PrefixFrom(block.Addr(), pool.PrefixLength))
		}
		i := slices.IndexFunc(candidates, func(p netip.Prefix) bool {
			return p.Bits() == pool.PrefixLength && p == p.Masked() && free.ContainsPrefix(p)
		})
		if i < 0 {
			return nil, cluster.Refuse(cluster.Conflict,
				"Address pool %s has no free /%d left. Delete a cluster, or ask an operator for a larger pool.", pool.Name, pool.PrefixLength)
		}
		ranges = append(ranges, candidates[i])
	}
	return ranges, nil
}

// OverlapProblems returns a problem for each range that clashes with one in use. It names only the org's own clusters.
// Ranges that the cluster already runs with are let be.
func OverlapProblems(org string, ranges, running []cluster.AddressRange, used *cluster.UsedRanges) (problems cluster.Problems) {
	for _, r := range ranges {
		other, overlaps := used.Overlapping(r.Prefix, !r.Exclusive)
		switch {
		case !overlaps, slices.ContainsFunc(running, func(old cluster.AddressRange) bool { return old.Prefix == r.Prefix }):
		case other.Org == org:
			problems.Add(r.Path, "overlaps %s, which cluster %s has: %s", other.Prefix, other.Cluster, remedy(r))
		default:
			problems.Add(r.Path, "overlaps a range that is in use elsewhere in the fleet: %s", remedy(r))
		}
	}
	return problems
}

func remedy(r cluster.AddressRange) string {
	if r.Exclusive {
		return "choose another, or leave it out of a new cluster to be given a free one"
	}
	return "choose another"
}

// MarkExclusive marks the ranges of the networks that a pool feeds. One that the cluster runs with stays as it was.
func MarkExclusive(cfg *config.Config, org config.Org, template string, ranges, running []cluster.AddressRange) {
	for i, r := range ranges {
		ranges[i].Exclusive = len(cfg.PoolsFor(org, template, r.Network)) > 0
		if at := slices.IndexFunc(running, func(old cluster.AddressRange) bool { return old.Prefix == r.Prefix }); at >= 0 {
			ranges[i].Exclusive = running[at].Exclusive
		}
	}
}
