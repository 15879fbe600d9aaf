package rosa

import (
	"slipway.dev/slipway/internal/cluster"
	"slipway.dev/slipway/internal/driver"
	"slipway.dev/slipway/internal/driver/clusterapi"
)

// Usage counts the default workers and the pools. Red Hat runs the control plane.
func (Driver) Usage(main *driver.Object, others []*driver.Object) driver.Usage {
	in := driver.Input{Options: map[string]any{}}
	machines := map[string]map[string]any{}
	for _, object := range others {
		switch driver.KindOf(object) {
		case controlPlaneKind:
			in.Merged = specOf(object)
		case networkKind:
			in.Options[network.option] = specOf(object)
		case poolKind:
			machines[object.GetName()] = specOf(object)
		}
	}

	// Newer controllers make objects for the default workers, which must not count twice.
	var defaults, added int
	for _, object := range others {
		if driver.KindOf(object) != clusterapi.MachinePool {
			continue
		}
		name := driver.Field[string](specOf(object), "template", "spec", "infrastructureRef", "name")
		replicas := driver.CountAt(specOf(object), "replicas", 1)
		nodes := max(replicas, driver.CountAt(machines[name], "autoscaling.maxReplicas", 0))
		if defaultPoolName.MatchString(object.GetName()) {
			defaults += nodes
		} else {
			added += nodes
		}
	}
	unlisted := driver.Outline{Pools: unlistedPools(in)}
	usage := driver.Usage{Amount: cluster.Amount{Clusters: 1, Nodes: added + max(defaults, unlisted.Shape().Nodes())}}

	usage.AddRanges(clusterapi.Ranges(specOf(main))...)
	for _, key := range []string{"podCIDR", "serviceCIDR", "machineCIDR"} {
		usage.AddRanges(driver.Field[string](in.Merged, "network", key))
	}
	usage.AddRanges(driver.Field[string](in.Options, network.option, "cidrBlock"))
	return usage
}
