package cluster

import (
	"net/netip"
)

// Amount is what quotas count.
type Amount struct{ Clusters, Nodes int }

// Plus returns the sum of two amounts.
func (a Amount) Plus(b Amount) Amount { return Amount{a.Clusters + b.Clusters, a.Nodes + b.Nodes} }

// Amount is what a cluster of this shape counts for.
func (s Shape) Amount() Amount { return Amount{Clusters: s.Clusters(), Nodes: s.Nodes()} }

// AmountOf returns what a cluster counts for against quotas while any of the plans may take effect: the largest of each number.
func AmountOf(plans ...Plan) (most Amount) {
	for _, plan := range plans {
		if plan.Operation != "" {
			most = Amount{max(most.Clusters, plan.Shape.Clusters()), max(most.Nodes, plan.Shape.Nodes())}
		}
	}
	return most
}

// Range is an address range in one of a template's network fields.
type Range struct {
	Network string       `json:"network"`
	Path    Path         `json:"path"`
	Prefix  netip.Prefix `json:"prefix"`
	// Exclusive is set where a pool feeds the network, so that no other cluster may overlap the range.
	Exclusive bool `json:"exclusive,omitempty"`
}

// UsedRange is an address range that a cluster uses, or that its open request has reserved.
type UsedRange struct {
	Org, Cluster string
	Prefix       netip.Prefix
	Exclusive    bool
}

// Allocations holds the ranges that pools have given a cluster, by the name of the network.
type Allocations map[string][]netip.Prefix
