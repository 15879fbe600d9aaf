package k0rdent

import (
	"maps"
	"slices"
	"strconv"

	"slipway.dev/slipway/internal/cluster"
	"slipway.dev/slipway/internal/driver"
	"slipway.dev/slipway/internal/driver/clusterapi"
	"slipway.dev/slipway/internal/values"
)

// A chart of one's own may keep pools anywhere. These are the usual names for them, and for their sizes.
var (
	otherPoolKeys = []string{"machineDeployments", "nodeGroups", "nodePools", "workerPools"}
	otherSizeKeys = []cluster.Path{
		"count", "replicas", "maxCount", "maxReplicas", "maxSize", "autoscaling.maxCount", "autoscaling.maxReplicas", "autoscaling.maxSize",
	}
)

// poolsOf counts every size that it finds. No chart refuses an unknown key, so one key must never hide another.
func poolsOf(in driver.Input) (pools []driver.Pool) {
	add := func(pool driver.Pool, at cluster.Path) {
		// A null takes the chart's default away, and leaves Cluster API's.
		_, written := values.Get(in.Overrides, pool.MaxAt.Path)
		if in.Get(pool.MaxAt) == nil && !written && !pool.Unlimited {
			return
		}
		pool.At = driver.ValueField(at)
		pool.Permanent = true
		var machines []driver.FieldRef
		for _, path := range driver.ChildPaths(at, "instanceType", "vmSize", "flavor", "machineType") {
			machines = append(machines, driver.ValueField(path))
		}
		pools = append(pools, pool.WithMachine(in, machines...))
	}
	add(in.FixedPool(cluster.ControlPlane, driver.ValueField("controlPlaneNumber"), 1), "controlPlane")
	add(workers(in))
	for _, name := range slices.Sorted(maps.Keys(driver.Field[map[string]any](in.Merged, "machinePools"))) {
		at := cluster.Path("machinePools").Key(name)
		pool := in.FixedPool(name, driver.ValueField(at.Key("count")), 1)
		if in.Get(driver.ValueField(at+".autoscaling.enabled")) == true {
			pool = autoscaled(in, pool, at.Key("autoscaling"))
		}
		add(pool, at)
	}
	// The chart for remote machines lists them.
	hosts := len(driver.Field[[]any](in.Merged, "machines"))
	if hosts > 0 {
		pools = append(pools, driver.Pool{Pool: cluster.Pool{Name: "machines", Min: hosts, Max: hosts}})
	}
	return append(pools, otherPools(in)...)
}

// workers returns the pool of workersNumber, and where its machines are described. Only GKE has an autoscaler for it.
func workers(in driver.Input) (driver.Pool, cluster.Path) {
	pool := in.FixedPool("workers", driver.ValueField("workersNumber"), 1)
	if in.Merged["enableAutopilot"] == true {
		return driver.Pool{Pool: cluster.Pool{Name: pool.Name, Unlimited: true}}, "machines"
	}
	scaling := driver.Field[map[string]any](in.Merged, "machines", "scaling")
	if scaling == nil {
		return pool, "worker"
	}
	// The provider turns the autoscaler on unless it is told not to.
	if scaling["enableAutoscaling"] != false {
		pool = autoscaled(in, pool, "machines.scaling")
	}
	return pool, "machines"
}

// autoscaled gives a pool the bounds at a path. It starts with its fixed size, even where that is above them.
func autoscaled(in driver.Input, fixed driver.Pool, at cluster.Path) driver.Pool {
	most := driver.ValueField(at.Key("maxCount"))
	if in.Get(most) == nil {
		return fixed
	}
	pool := in.ElasticPool(fixed.Name, driver.ValueField(at.Key("minCount")), most)
	pool.Max = max(pool.Max, fixed.Max)
	return pool
}

// otherPools are only counted: Slipway does not know enough of them to scale them.
func otherPools(in driver.Input) (pools []driver.Pool) {
	for _, key := range otherPoolKeys {
		entries := map[string]any{}
		maps.Copy(entries, driver.Field[map[string]any](in.Merged, key))
		for i, entry := range driver.Field[[]any](in.Merged, key) {
			entries[strconv.Itoa(i)] = entry
		}
		for _, name := range slices.Sorted(maps.Keys(entries)) {
			entry := driver.Field[map[string]any](entries, name)
			size := 0
			for _, path := range otherSizeKeys {
				size = max(size, driver.CountAt(entry, path, 0))
			}
			if size > 0 {
				pools = append(pools, driver.Pool{Pool: cluster.Pool{Name: key + "/" + name, Min: size, Max: size}})
			}
		}
	}
	return pools
}

// maximumKeys are the usual keys for a pool's maximum, by those for its minimum.
var maximumKeys = map[string]string{"minCount": "maxCount", "minReplicas": "maxReplicas", "minSize": "maxSize"}

// checkPoolSizes refuses a pool whose minimum is above its maximum, unless its autoscaler is turned off.
func checkPoolSizes(in driver.Input) (problems cluster.Problems) {
	places := append(driver.ChildPaths("", otherPoolKeys...), "machinePools", "machines.scaling")
	for path := range values.Walk(in.Merged) {
		if !path.WithinAny(places) {
			continue
		}
		segments := path.Segments()
		maximum, isMinimum := maximumKeys[segments[len(segments)-1].Key]
		scaling, _ := in.Get(driver.ValueField(path.Parent())).(map[string]any)
		if !isMinimum || scaling["enabled"] == false || scaling["enableAutoscaling"] == false {
			continue
		}
		least := in.Count(driver.ValueField(path), 0)
		most := in.Count(driver.ValueField(path.Parent().Key(maximum)), least)
		problems = append(problems, clusterapi.CheckBounds(path, least, most)...)
	}
	return problems
}
