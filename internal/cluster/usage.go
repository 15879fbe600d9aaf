package cluster

import (
	"net/netip"
)

// QuotaAmount is what quotas count.
type QuotaAmount struct {
	Clusters, Nodes int
	// Cost is monthly. It is worked out from today's prices, and never stored.
	Cost int
}

// Plus returns the sum of two amounts.
func (a QuotaAmount) Plus(b QuotaAmount) QuotaAmount {
	return QuotaAmount{a.Clusters + b.Clusters, a.Nodes + b.Nodes, a.Cost + b.Cost}
}

// QuotaAmount is what a cluster of this shape counts for.
func (s Shape) QuotaAmount() QuotaAmount {
	return QuotaAmount{Clusters: s.Clusters(), Nodes: s.Nodes()}
}

// QuotaAmountOf returns what a cluster counts for against quotas while any of the plans may take effect: the largest of each number.
func QuotaAmountOf(plans ...Plan) (most QuotaAmount) {
	for _, plan := range plans {
		if plan.Operation != "" {
			most = QuotaAmount{Clusters: max(most.Clusters, plan.Shape.Clusters()), Nodes: max(most.Nodes, plan.Shape.Nodes())}
		}
	}
	return most
}

// AddressRange is an address range in one of a template's network fields.
type AddressRange struct {
	Network string       `json:"network"`
	Path    Path         `json:"path"`
	Prefix  netip.Prefix `json:"prefix"`
	// Exclusive is set where a pool feeds the network, so that no other cluster may overlap the range.
	Exclusive bool `json:"exclusive,omitempty"`
}

// Allocations holds the ranges that pools have given a cluster, by the name of the network.
type Allocations map[string][]netip.Prefix

// Profile is what lists show of a cluster beside its record, and what budgets count.
type Profile struct {
	// Labels and Shape are those of the current revision or, before there is one, of the order.
	Labels map[string]string `json:"labels,omitempty"`
	Shape  Shape             `json:"shape,omitzero"`
	// Requested is the shape that an open request would give a cluster that has a revision.
	Requested Shape `json:"requested,omitzero"`
}

// ProfileOf returns the profile of a cluster while any of the plans may take effect. The current revision's plan comes last.
func ProfileOf(plans ...Plan) (profile Profile) {
	for _, plan := range plans {
		if plan.Operation != "" {
			profile = Profile{Labels: plan.Labels, Shape: plan.Shape, Requested: profile.Shape}
		}
	}
	return profile
}
