// Package cost estimates what clusters cost a month, from the prices that the operator gives.
package cost

import (
	"cmp"
	"math"
	"slices"

	"slipway.dev/slipway/internal/cluster"
)

// Unit is the time that a price is for.
type Unit string

// The units.
const (
	PerHour  Unit = "hour"
	PerMonth Unit = "month"
)

// hoursInMonth is a twelfth of a year, as the clouds count it.
const hoursInMonth = 730

// Prices is the operator's price list.
type Prices struct {
	// Currency is the currency of the prices, such as `USD`. It is required.
	Currency string `json:"currency"`
	// Per is `hour` or `month`, and is required. A month counts as 730 hours.
	Per Unit `json:"per"`
	// Note is shown beside estimates, to say where the prices are from.
	Note string `json:"note,omitempty"`
	// Machines has the price of one machine, by its type.
	Machines map[string]float64 `json:"machines,omitempty"`
	// ControlPlanes has the fee for one cluster, by the name of its template or else of its driver.
	ControlPlanes map[string]float64 `json:"controlPlanes,omitempty"`
}

// Estimate is a monthly cost. It is the zero value if the operator gives no prices.
type Estimate struct {
	Currency string `json:"currency"`
	Note     string `json:"note,omitempty"`
	// Least and Most differ under an autoscaler. They leave out what is Unpriced.
	Least float64 `json:"least"`
	Most  float64 `json:"most"`
	// Unlimited is set if a pool has no upper bound, so that Most is none either.
	Unlimited bool `json:"unlimited,omitempty"`
	// Unpriced names what has no price.
	Unpriced []string `json:"unpriced,omitempty"`
}

// Of estimates one cluster. Prices may be nil.
func (p *Prices) Of(shape cluster.Shape, template, driver string) Estimate {
	if p == nil {
		return Estimate{}
	}
	estimate := p.None()
	for _, pool := range shape.Pools {
		estimate = estimate.Plus(p.ofPool(pool, shape.Hibernating))
	}
	fee, hasFee := p.ControlPlanes[template]
	if !hasFee {
		fee, hasFee = p.ControlPlanes[driver]
	}
	hasOwnMachines := slices.ContainsFunc(shape.Pools, func(pool cluster.Pool) bool { return pool.Name == cluster.ControlPlane })
	if !hasFee && !hasOwnMachines {
		estimate.Unpriced = append(estimate.Unpriced, "the control plane of "+template)
	}
	copies := float64(shape.Clusters())
	estimate.Least = (estimate.Least + p.monthly(fee)) * copies
	estimate.Most = (estimate.Most + p.monthly(fee)) * copies
	return estimate
}

// OfCluster estimates a cluster of the fleet as it was last delivered, or as it was ordered.
func (p *Prices) OfCluster(c cluster.Cluster, profile cluster.Profile) Estimate {
	if p != nil && c.ReadOnly() {
		estimate := p.None()
		estimate.Unpriced = []string{"clusters that Slipway does not manage"}
		return estimate
	}
	return p.Of(profile.Shape, c.Template, c.Driver)
}

// None is the estimate for no clusters.
func (p *Prices) None() Estimate {
	if p == nil {
		return Estimate{}
	}
	return Estimate{Currency: p.Currency, Note: p.Note}
}

func (p *Prices) ofPool(pool cluster.Pool, hibernating bool) (estimate Estimate) {
	if pool.Nodes() == 0 {
		return estimate
	}
	estimate.Unlimited = pool.Unlimited
	price, priced := p.Machines[pool.MachineType()]
	if !priced {
		estimate.Unpriced = []string{machinesOf(pool)}
		return estimate
	}
	least := float64(min(max(pool.Min, 0), cluster.UnlimitedNodes)) * p.monthly(price)
	estimate.Most = float64(pool.Nodes()) * p.monthly(price)
	if pool.Unlimited {
		estimate.Most = least
	}
	if !hibernating {
		estimate.Least = least
	}
	return estimate
}

func machinesOf(pool cluster.Pool) string {
	switch {
	case pool.MachineType() != "":
		return pool.MachineType()
	case pool.Name == cluster.ControlPlane:
		return "the control plane's machines"
	}
	return "the machines of " + pool.Title()
}

// Lacks reports whether a pool can run machines that have no price.
func (p *Prices) Lacks(pool cluster.Pool) bool { return len(p.ofPool(pool, false).Unpriced) > 0 }

func (p *Prices) monthly(price float64) float64 {
	if p.Per == PerHour {
		return price * hoursInMonth
	}
	return price
}

// Plus returns the sum of two estimates.
func (e Estimate) Plus(other Estimate) Estimate {
	e.Currency, e.Note = cmp.Or(e.Currency, other.Currency), cmp.Or(e.Note, other.Note)
	e.Least += other.Least
	e.Most += other.Most
	e.Unlimited = e.Unlimited || other.Unlimited
	for _, name := range other.Unpriced {
		if !slices.Contains(e.Unpriced, name) {
			e.Unpriced = append(slices.Clip(e.Unpriced), name)
		}
	}
	return e
}

// IsZero reports whether there is no estimate, for lack of a price list.
func (e Estimate) IsZero() bool { return e.Currency == "" }

// Complete reports whether Most is all that the cluster can cost.
func (e Estimate) Complete() bool { return !e.IsZero() && !e.Unlimited && len(e.Unpriced) == 0 }

// Ceiling is Most or, if that is not all, infinity. A rule that compares with it thus errs on the strict side.
func (e Estimate) Ceiling() float64 {
	if !e.Complete() {
		return math.Inf(1)
	}
	return e.Most
}

// Counted is what the estimate counts for against a budget, in whole units of the currency.
func (e Estimate) Counted() int { return int(math.Round(e.Most)) }
