package cost_test

import (
	"math"
	"testing"

	"slipway.dev/slipway/internal/cluster"
	"slipway.dev/slipway/internal/cost"
	"slipway.dev/slipway/internal/expect"
)

var prices = &cost.Prices{Currency: "EUR", Per: cost.PerHour, Machines: map[string]float64{"m": 0.1}, ControlPlanes: map[string]float64{"rosa": 0.2, "free": 0}}

func shape(pools ...cluster.Pool) cluster.Shape { return cluster.Shape{Pools: pools} }

func TestAnEstimateNamesWhatItLeavesOut(t *testing.T) {
	elastic := cluster.Pool{Name: "a", Min: 2, Max: 20, Machine: "m"}
	plane := cluster.Pool{Name: cluster.ControlPlane, Min: 1, Max: 1, Machine: "class", InstanceType: "m"}
	for _, c := range []struct {
		shape                        cluster.Shape
		template, driver, text, gaps string
	}{
		{shape(plane, elastic), "t", "capi", "219 to 1,533 EUR", ""},
		{shape(elastic), "t", "rosa", "292 to 1,606 EUR", ""},
		{shape(elastic), "free", "rosa", "146 to 1,460 EUR", ""},
		{cluster.Shape{Pools: []cluster.Pool{plane}, Copies: 3}, "t", "hive", "219 EUR", ""},
		{cluster.Shape{Pools: []cluster.Pool{plane}, Hibernating: true}, "t", "hive", "0 to 73 EUR", ""},
		{shape(elastic), "eks", "capi", "at least 146 EUR", "There is no price for the control plane of eks."},
		{shape(plane, cluster.Pool{Name: "b", Min: 1, Max: 1, Machine: "gpu"}), "t", "capi", "at least 73 EUR", "There is no price for gpu."},
		{shape(plane, cluster.Pool{Name: "b", Unlimited: true, Machine: "m"}), "t", "capi", "at least 73 EUR", "A pool has no upper limit."},
		{shape(cluster.Pool{Name: "b", Min: 1, Max: 1}), "free", "capi", "unknown", "There is no price for the machines of pool b."},
	} {
		estimate := prices.Of(c.shape, c.template, c.driver)
		expect.Equal(t, "text", estimate.String(), c.text)
		expect.Equal(t, "gaps", estimate.Gaps(), c.gaps)
		expect.Equal(t, "an infinite ceiling of "+c.text, math.IsInf(estimate.Ceiling(), 1), c.gaps != "")
	}
}

func TestAChangeIsWordedWithItsSign(t *testing.T) {
	of := func(least, most int) cost.Estimate {
		return prices.Of(shape(cluster.Pool{Name: "a", Min: least, Max: most, Machine: "m"}), "free", "")
	}
	expect.Equal(t, "more", cost.Change{Before: of(1, 1), After: of(2, 3)}.Difference(), "+73 to +146 EUR")
	expect.Equal(t, "less", cost.Change{Before: of(3, 3), After: of(1, 1)}.Difference(), "−146 EUR")
	expect.Equal(t, "the same", cost.Change{Before: of(1, 2), After: of(1, 2)}.Difference(), "")
}
