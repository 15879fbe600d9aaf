package giantswarm

import (
	"cmp"
	"maps"
	"slices"

	"slipway.dev/slipway/internal/cluster"
	"slipway.dev/slipway/internal/driver"
	"slipway.dev/slipway/internal/driver/clusterapi"
	"slipway.dev/slipway/internal/values"
)

// defaultPools are the paths at which the charts keep the pool that a cluster gets when its values have none.
var defaultPools = []cluster.Path{"cluster.providerIntegration.workers.defaultNodePools", "internal.nodePools"}

// The sizes that the charts give a pool that states none.
const (
	defaultMinSize = 1
	defaultMaxSize = 3
	azureReplicas  = 2
)

// workerPools returns the pools in the values or, if there are none, the chart's own and the edit that writes those out.
func (c chart) workerPools(in driver.Input, at cluster.Path) (pools []driver.Pool, implied []driver.Edit) {
	entries, _ := in.Get(driver.ValueField(at)).(map[string]any)
	for _, path := range defaultPools {
		if supplied, _ := in.Get(driver.ValueField(path)).(map[string]any); len(entries) == 0 && len(supplied) > 0 {
			entries = supplied
			implied = []driver.Edit{{FieldRef: driver.ValueField(at), Value: supplied}}
			nested := supplied
			for _, segment := range slices.Backward(at.Segments()) {
				nested = map[string]any{segment.Key: nested}
			}
			in.Merged = values.Merge(in.Merged, nested)
		}
	}
	for _, name := range slices.Sorted(maps.Keys(entries)) {
		pool := c.pool(in, name, at.Key(name))
		if implied == nil {
			// Without its last pool, the cluster would get the chart's.
			pool.At = driver.ValueField(at.Key(name))
			pool.Permanent = len(entries) == 1
		}
		pools = append(pools, pool)
	}
	return pools, implied
}

func (c chart) pool(in driver.Input, name string, at cluster.Path) driver.Pool {
	field := func(key string) driver.FieldRef { return driver.ValueField(at.Key(key)) }
	onAWS := c.isOnAWS()
	if onAWS && in.Text(field("type")) == "karpenter" {
		entry, _ := in.Get(driver.ValueField(at)).(map[string]any)
		return driver.Pool{Pool: karpenterPool(name, entry)}
	}
	pool := in.ElasticPool(name, field("minSize"), field("maxSize"))
	elastic := in.Get(field("minSize")) != nil || in.Get(field("maxSize")) != nil
	switch {
	case onAWS:
		pool.Min = in.Count(field("minSize"), defaultMinSize)
		// Helm's default also takes the place of a 0.
		pool.Max = max(pool.Min, cmp.Or(in.Count(field("maxSize"), 0), defaultMaxSize))
	case !elastic && c.provider() == "azure":
		pool = in.FixedPool(name, field("replicas"), azureReplicas)
	case !elastic:
		pool = in.FixedPool(name, field("replicas"), 1)
	}
	// A chart may start with its replicas, or know nothing of the bounds beside them.
	pool.Max = max(pool.Max, in.Count(field("replicas"), 0))
	return pool.WithMachine(in, field("instanceType"))
}

// checkPoolSizes refuses a pool whose minimum is above its maximum. On AWS, that may be the chart's default maximum.
func (c chart) checkPoolSizes(in driver.Input) (problems cluster.Problems) {
	pools, _ := c.workerPools(in, c.Metadata.Parent().Key("nodePools"))
	for _, pool := range pools {
		if pool.MinAt == pool.MaxAt || in.Get(pool.MinAt) == nil {
			continue
		}
		most := in.Count(pool.MaxAt, pool.Min)
		if c.isOnAWS() {
			most = cmp.Or(in.Count(pool.MaxAt, 0), defaultMaxSize)
		}
		problems = append(problems, clusterapi.CheckBounds(pool.MinAt.Path, pool.Min, most)...)
	}
	return problems
}

func (c chart) isOnAWS() bool { return c.provider() == "aws" || c.provider() == "eks" }
