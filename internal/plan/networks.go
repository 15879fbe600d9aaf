package plan

import (
	"maps"
	"net/netip"
	"slices"

	"slipway.dev/slipway/internal/cluster"
	"slipway.dev/slipway/internal/values"
)

// Allocator picks address ranges for a network that the user left empty, or none. They must not overlap the cluster's other ranges.
type Allocator func(network string, own []netip.Prefix) []netip.Prefix

// allocate fills the open network fields of the document that is rendered. The user's text stays as it is.
func (b *builder) allocate(types values.Types) {
	networks := b.in.Template.Networks
	if b.in.Operation == cluster.Adopt {
		return
	}
	b.Spec.Allocations = nil
	if b.in.Allocate == nil || len(networks) == 0 {
		return
	}
	typed := b.values.Data(types)
	ranges, _ := rangesIn(networks, values.Merge(b.below, typed))
	var own []netip.Prefix
	for _, r := range ranges {
		own = append(own, r.Prefix)
	}
	given := cluster.Allocations{}
	for _, name := range slices.Sorted(maps.Keys(networks)) {
		if len(rangeTexts(typed, networks[name])) > 0 {
			continue
		}
		if prefixes := b.in.Allocate(name, own); len(prefixes) > 0 {
			given[name] = prefixes
			own = append(own, prefixes...)
		}
	}
	if len(given) > 0 {
		b.Spec.Allocations, b.values = given, b.values.Clone()
		b.report(writeRanges(b.values, networks, given, types))
	}
}

// keepAdoptedRanges counts those of an adopted cluster's ranges as allocated that its org's pools could have given it.
func (b *builder) keepAdoptedRanges(overrides map[string]any) {
	if b.in.Operation != cluster.Adopt {
		return
	}
	ranges, _ := rangesIn(b.in.Template.Networks, overrides)
	byNetwork := cluster.Allocations{}
	for _, r := range ranges {
		byNetwork[r.Network] = append(byNetwork[r.Network], r.Prefix)
	}
	maps.DeleteFunc(byNetwork, func(network string, prefixes []netip.Prefix) bool { return !b.in.FromPools(network, prefixes) })
	b.Spec.Allocations = nil
	if len(byNetwork) > 0 {
		b.Spec.Allocations = byNetwork
	}
	for network := range byNetwork {
		b.Spec.Values = Without(b.Spec.Values, []cluster.Path{b.in.Template.Networks[network]})
	}
}

func writeRanges(d *values.Document, networks map[string]cluster.Path, given cluster.Allocations, types values.Types) cluster.Problems {
	var problems cluster.Problems
	for _, name := range slices.Sorted(maps.Keys(given)) {
		path := networks[name]
		var list []any
		for _, prefix := range given[name] {
			list = append(list, prefix.String())
		}
		value := any(list)
		if len(list) == 1 && types.TypeAt(path)&values.List == 0 {
			value = list[0]
		}
		if err := d.SetHere(path, value); err != nil {
			problems.Add(path, "cannot take its range from the address pool: %v", err)
		}
	}
	return problems
}

// rangesIn reads the network fields, each of which holds a range or a list of them.
func rangesIn(networks map[string]cluster.Path, data map[string]any) (ranges []cluster.AddressRange, problems cluster.Problems) {
	for _, name := range slices.Sorted(maps.Keys(networks)) {
		texts := rangeTexts(data, networks[name])
		for _, path := range slices.Sorted(maps.Keys(texts)) {
			if prefix, err := netip.ParsePrefix(texts[path]); err == nil {
				ranges = append(ranges, cluster.AddressRange{Network: name, Path: path, Prefix: prefix.Masked()})
			} else {
				problems.Add(path, "must be an address range, such as 192.168.0.0/16")
			}
		}
	}
	return ranges, problems
}

func rangeTexts(data map[string]any, field cluster.Path) map[cluster.Path]string {
	texts := map[cluster.Path]string{}
	for path, leaf := range values.LeavesWithin(field, data) {
		if text, _ := leaf.(string); text != "" {
			texts[path] = text
		}
	}
	return texts
}
