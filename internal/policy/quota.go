package policy

import (
	"fmt"

	"slipway.dev/slipway/internal/cluster"
	"slipway.dev/slipway/internal/config"
)

const nodesUnit = "nodes"

// Usage is what an org's other clusters count for against its quota, and against that of one cluster's owner.
type Usage struct {
	Org, Owner cluster.QuotaAmount
	// OwnerName is empty for a cluster that counts against no user.
	OwnerName string
}

// MeasureUsage returns the meters of an org's quotas, for a cluster that goes from before to after.
func MeasureUsage(org config.Org, usage Usage, before, after cluster.QuotaAmount) QuotaStatuses {
	statuses := MeasureQuota(org.Quota, org.Title, false, usage.Org, before, after)
	if usage.OwnerName != "" {
		statuses = append(statuses, MeasureQuota(org.UserQuota, usage.OwnerName, true, usage.Owner, before, after)...)
	}
	return statuses
}

// QuotaStatus is one limit of a quota, with how much of it is used.
type QuotaStatus struct {
	// Holder is the name of the org or, for a Personal meter, of the user.
	Holder   string
	Personal bool
	// Unit is "clusters" or "nodes".
	Unit  string
	Limit int
	// Used leaves a request out, and After has it in. Both count what other open requests have reserved.
	Used, After int
}

// Exceeded reports whether a request takes its holder over the limit. One that takes no more never does, so that a lowered quota
// does not block all work.
func (m QuotaStatus) Exceeded() bool { return m.After > m.Limit && m.After > m.Used }

// QuotaStatuses is every limit that applies to a request.
type QuotaStatuses []QuotaStatus

// MeasureQuota returns the meters of one quota, for a cluster that goes from before to after beside the others.
func MeasureQuota(quota config.Quota, holder string, personal bool, others, before, after cluster.QuotaAmount) (statuses QuotaStatuses) {
	before, after = others.Plus(before), others.Plus(after)
	if quota.Clusters != nil {
		statuses = append(statuses, QuotaStatus{holder, personal, "clusters", *quota.Clusters, before.Clusters, after.Clusters})
	}
	if quota.Nodes != nil {
		statuses = append(statuses, QuotaStatus{holder, personal, nodesUnit, *quota.Nodes, before.Nodes, after.Nodes})
	}
	return statuses
}

// Check returns a Conflict for the first limit that is exceeded.
func (ms QuotaStatuses) Check() error {
	for _, m := range ms {
		if m.Exceeded() {
			return cluster.Refuse(cluster.Conflict, "Over quota: %s. Open requests count too. Free some, or ask an operator for more.", m.excess())
		}
	}
	return nil
}

func (m QuotaStatus) excess() string {
	return fmt.Sprintf("this would take %s from %d to %d %s, and the limit is %d", m.Holder, m.Used, m.After, m.Unit, m.Limit)
}
