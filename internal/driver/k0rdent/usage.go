package k0rdent

import (
	"slipway.dev/slipway/internal/driver"
	"slipway.dev/slipway/internal/driver/clusterapi"
)

// Usage goes by the config as well as by Cluster API's objects, which lack a cloud's autoscaler, and may be on another hub.
func (Driver) Usage(main *driver.Object, others []*driver.Object) driver.Usage {
	config := driver.Field[map[string]any](main.Object, "spec", "config")
	configured := driver.Outline{Pools: poolsOf(driver.Input{Merged: config})}
	usage := clusterapi.Usage(others)
	usage.Nodes = max(usage.Nodes, configured.Shape().Nodes())
	usage.AddRanges(clusterapi.Ranges(config)...)
	for _, subnet := range driver.Items[map[string]any](config, "managedSubnets") {
		usage.AddRanges(driver.Field[string](subnet, "cidr"))
	}
	return usage
}
