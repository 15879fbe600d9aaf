package cluster

import (
	"net/netip"
	"slices"

	"go4.org/netipx"
)

// UsedRange is an address range that a cluster uses, or that its open request has reserved.
type UsedRange struct {
	Org, Cluster string
	Prefix       netip.Prefix
	Exclusive    bool
}

// UsedRanges is a set of ranges that never changes, so that one can serve every form until a cluster's ranges do.
// A nil one is empty.
type UsedRanges struct {
	list []UsedRange
	// all and exclusive join neighbouring ranges, so that most questions need no pass over the list.
	all, exclusive *netipx.IPSet
}

// NewUsedRanges keeps the list.
func NewUsedRanges(list []UsedRange) *UsedRanges {
	var all, exclusive netipx.IPSetBuilder
	for _, used := range list {
		all.AddPrefix(used.Prefix)
		if used.Exclusive {
			exclusive.AddPrefix(used.Prefix)
		}
	}
	ranges := &UsedRanges{list: list}
	// The errors tell of invalid prefixes, which hold no address.
	ranges.all, _ = all.IPSet()
	ranges.exclusive, _ = exclusive.IPSet()
	return ranges
}

// Addresses returns all addresses that are in use.
func (u *UsedRanges) Addresses() *netipx.IPSet {
	if u == nil {
		return nil
	}
	return u.all
}

// Overlapping returns a range that overlaps the prefix. With onlyExclusive, those that may be shared are left out.
func (u *UsedRanges) Overlapping(prefix netip.Prefix, onlyExclusive bool) (UsedRange, bool) {
	if u == nil || !u.all.OverlapsPrefix(prefix) || onlyExclusive && !u.exclusive.OverlapsPrefix(prefix) {
		return UsedRange{}, false
	}
	i := slices.IndexFunc(u.list, func(used UsedRange) bool { return (used.Exclusive || !onlyExclusive) && used.Prefix.Overlaps(prefix) })
	if i < 0 {
		return UsedRange{}, false
	}
	return u.list[i], true
}
