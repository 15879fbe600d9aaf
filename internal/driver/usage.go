package driver

import (
	"net/netip"
	"slices"

	"slipway.dev/slipway/internal/cluster"
)

// Usage is what a cluster on a hub takes of quotas and address pools. Its nodes are the most that it can run.
type Usage struct {
	cluster.Amount
	// Ranges are those of its pods, services and machines, masked.
	Ranges []netip.Prefix
}

// AddRanges adds those of the texts that are address ranges, each once.
func (u *Usage) AddRanges(texts ...string) {
	for _, text := range texts {
		prefix, err := netip.ParsePrefix(text)
		if err == nil && !slices.Contains(u.Ranges, prefix.Masked()) {
			u.Ranges = append(u.Ranges, prefix.Masked())
		}
	}
}

// CountAt is Input.Count for a field of an object.
func CountAt(fields map[string]any, path cluster.Path, unset int) int {
	return Input{Merged: fields}.Count(Value(path), unset)
}
