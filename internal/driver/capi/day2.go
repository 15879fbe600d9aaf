package capi

import (
	"slipway.dev/slipway/internal/cluster"
	"slipway.dev/slipway/internal/driver"
)

// Outline counts the control plane's machines and each group of workers. A group with no replicas starts with one.
func (Driver) Outline(in driver.Input) driver.Outline {
	c, _ := classOf(in.Template)
	outline := driver.Outline{Told: []driver.Place{driver.Value("version")}}
	if version := in.Text(driver.Value("version")); version != "" {
		outline.Version = withV(version)
	}
	if c.ControlPlane.Machines {
		outline.Pools = append(outline.Pools, in.FixedPool(cluster.ControlPlane, driver.Value("controlPlane.replicas"), 1))
	}
	for _, g := range groupsOf(in.Merged) {
		if g.list == "" {
			continue
		}
		name, annotations := driver.Field[string](g.fields, "name"), g.path("metadata.annotations")
		pool := in.FixedPool(name, driver.Value(g.path("replicas")), 1)
		if worker, _ := c.worker(g.list, driver.Field[string](g.fields, "class")); g.fields["replicas"] == nil && (worker.Autoscaled || autoscaled(g.fields)) {
			least, most := driver.Value(annotations.Key(autoscalerMin)), driver.Value(annotations.Key(autoscalerMax))
			pool.MinAt, pool.MaxAt, pool.Min = least, most, in.Count(least, worker.Min)
			pool.Max = max(pool.Min, in.Count(most, worker.Max))
		}
		pool.At = driver.Value(g.at)
		outline.Pools = append(outline.Pools, pool.WithMachine(in, driver.Value(g.path("class"))))
	}
	return outline
}
