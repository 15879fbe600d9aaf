package lock_test

import (
	"testing"

	"slipway.dev/slipway/internal/cluster"
	"slipway.dev/slipway/internal/expect"
	"slipway.dev/slipway/internal/policy/lock"
)

type data = map[string]any

func TestAPoolsOverridesReachNoClosedFieldAndKeepToBounds(t *testing.T) {
	withPool := func(values data) cluster.PolicyFacts {
		pool := cluster.MachineGroup{Name: "a", Values: values, Overrides: map[cluster.Path]cluster.Path{"disk": "pools.a.disk", "image": "pools.a.image"}}
		return cluster.PolicyFacts{Values: data{"disk": 50, "image": "base", "tags": data{}}, Groups: []cluster.MachineGroup{pool}}
	}
	locks := lock.Locks{
		Exposures: []*cluster.Exposure{{Fields: []cluster.ExposedField{{In: cluster.InValues, Path: "disk", Maximum: new(100.0)}, {In: cluster.InValues, Path: "tags.team"}}}},
		Starting:  []cluster.PolicyFacts{withPool(data{"disk": 50, "image": "base"})},
	}
	expect.Equal(t, "problems within bounds", len(locks.Check(withPool(data{"disk": 100, "image": "base"}))), 0)
	expect.Contains(t, locks.Check(withPool(data{"disk": 101, "image": "base"})), "pools.a.disk", "at most 100")
	expect.Contains(t, locks.Check(withPool(data{"disk": 50, "image": "own"})), "pools.a.image", "is closed")
}
