package policy

import (
	"fmt"
	"slices"

	"slipway.dev/slipway/internal/cluster"
	"slipway.dev/slipway/internal/config"
)

// The units of quotas.
const (
	ClustersUnit = "clusters"
	NodesUnit    = "nodes"
	BudgetUnit   = "budget"
)

// Usage is what an org's other clusters count for against its quota, and against that of one cluster's owner.
type Usage struct {
	Org, Owner cluster.QuotaAmount
	// OwnerName is empty for a cluster that counts against no user.
	OwnerName string
	// Currency is set if the org has a budget.
	Currency string
}

// MeasureUsage returns the meters of an org's quotas, for a cluster that goes from before to after.
func MeasureUsage(org config.Org, usage Usage, before, after cluster.QuotaAmount) QuotaStatuses {
	statuses := MeasureQuota(org.Quota, org.Title, false, usage.Org, before, after)
	if usage.OwnerName != "" {
		statuses = append(statuses, MeasureQuota(org.UserQuota, usage.OwnerName, true, usage.Owner, before, after)...)
	}
	for i := range statuses {
		if statuses[i].Unit == BudgetUnit {
			statuses[i].Currency = usage.Currency
		}
	}
	return statuses
}

// QuotaStatus is one limit of a quota, with how much of it is used.
type QuotaStatus struct {
	// Holder is the name of the org or, for a Personal meter, of the user.
	Holder   string
	Personal bool
	Unit     string
	Limit    int
	// Used leaves a request out, and After has it in. Both count what other open requests have reserved.
	Used, After int
	// Currency is set for a budget.
	Currency string
}

// Exceeded reports whether a request takes its holder over the limit. One that takes no more never does, so that a lowered quota
// does not block all work.
func (m QuotaStatus) Exceeded() bool { return m.After > m.Limit && m.After > m.Used }

// QuotaStatuses is every limit that applies to a request.
type QuotaStatuses []QuotaStatus

// MeasureQuota returns the meters of one quota, for a cluster that goes from before to after beside the others.
func MeasureQuota(quota config.Quota, holder string, personal bool, others, before, after cluster.QuotaAmount) (statuses QuotaStatuses) {
	before, after = others.Plus(before), others.Plus(after)
	measure := func(unit string, limit *int, used, after int) {
		if limit != nil {
			statuses = append(statuses, QuotaStatus{Holder: holder, Personal: personal, Unit: unit, Limit: *limit, Used: used, After: after})
		}
	}
	measure(ClustersUnit, quota.Clusters, before.Clusters, after.Clusters)
	measure(NodesUnit, quota.Nodes, before.Nodes, after.Nodes)
	measure(BudgetUnit, quota.Budget, before.Cost, after.Cost)
	return statuses
}

func (ms QuotaStatuses) limit(unit string) bool {
	return slices.ContainsFunc(ms, func(m QuotaStatus) bool { return m.Unit == unit })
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
	unit := m.Unit
	if unit == BudgetUnit {
		unit = m.Currency + " a month at most"
	}
	return fmt.Sprintf("this would take %s from %d to %d %s, and the limit is %d", m.Holder, m.Used, m.After, unit, m.Limit)
}

func (a admission) checkQuota() {
	var before, after cluster.QuotaAmount
	prices, price := a.Config.Prices, &a.verdict.Cost
	if a.plan.BaseRevision > 0 {
		before = a.Effect.Approved.Shape.QuotaAmount()
		price.Before = prices.Of(a.Effect.Approved.Shape, a.Cluster.Template, a.Template.Driver)
	}
	price.After = prices.None()
	if a.plan.Operation != cluster.Delete {
		after = a.Effect.Written.Shape.QuotaAmount()
		price.After = prices.Of(a.Effect.Written.Shape, a.Request.Spec.Template, a.Template.Driver)
	}
	before.Cost, after.Cost = price.Before.Counted(), price.After.Counted()
	quota := MeasureUsage(a.org, a.Usage, before, after)
	a.verdict.Quota = quota

	switch uncounted := a.uncounted(); {
	case uncounted != "" && (quota.limit(NodesUnit) || quota.limit(BudgetUnit)):
		a.conflict(cluster.InPolicy, "Over quota: %s, so there is no telling how many nodes the cluster runs.", uncounted)
	case quota.limit(BudgetUnit) && a.addsUnpriced():
		a.conflict(cluster.InPolicy, "%s So there is no telling whether this fits the budget. Ask an operator to add the price.",
			price.After.Gaps())
	case quota.Check() != nil:
		a.conflict(cluster.InPolicy, "%v", quota.Check())
	}
}

// addsUnpriced reports whether the request adds to what has no price. What a cluster has already may stay.
func (a admission) addsUnpriced() bool {
	price, before, after := a.verdict.Cost, a.Effect.Approved.Shape, a.Effect.Written.Shape
	if len(price.After.Unpriced) == 0 {
		return false
	}
	isNew := func(name string) bool { return !slices.Contains(price.Before.Unpriced, name) }
	grows := func(pool cluster.Pool) bool {
		was, _ := before.Pool(pool.Name)
		return a.Config.Prices.Lacks(pool) && (pool.Nodes() > was.Nodes() || pool.MachineType() != was.MachineType())
	}
	return slices.ContainsFunc(price.After.Unpriced, isNew) || slices.ContainsFunc(after.Pools, grows) || after.Clusters() > before.Clusters()
}

// uncounted names what the request adds that may run any number of nodes.
func (a admission) uncounted() string {
	if a.plan.Operation == cluster.Delete {
		return ""
	}
	if len(a.plan.Uncounted) > 0 {
		return a.plan.Uncounted[0] + " has no place in the values"
	}
	for _, pool := range a.Effect.Written.Shape.Pools {
		if pool.Unlimited && !slices.Contains(a.Effect.Approved.Shape.Pools, pool) {
			return pool.Title() + " has no limit"
		}
	}
	return ""
}
