package k0rdent

import (
	"slipway.dev/slipway/internal/cluster"
	"slipway.dev/slipway/internal/driver"
	"slipway.dev/slipway/internal/driver/clusterapi"
)

// Recognise takes every ClusterDeployment but a dry run, which builds nothing.
func (Driver) Recognise(object *driver.Object) driver.MatchConfidence {
	return driver.OwnClusterIf(driver.KindOf(object) == deploymentKind && !driver.Field[bool](object.Object, "spec", "dryRun"))
}

// ConfigFields returns the values and the options. Of ipamClaim, the controller fills in the reference.
func (Driver) ConfigFields(live *driver.Object) []cluster.Path {
	if driver.KindOf(live) != deploymentKind {
		return nil
	}
	fields := driver.ChildPaths("spec", "config", "dryRun", "cleanupOnDeletion", "propagateCredentials",
		"clusterAuth", "auditPolicy", "dataSource")
	return append(fields, "spec.ipamClaim.spec", "spec.serviceSpec.services")
}

// Usage counts nodes from spec.config as well as from Cluster API's objects. Those do not show a cloud's autoscaler, and may be on
// another hub.
func (d Driver) Usage(main *driver.Object, others []*driver.Object) driver.Usage {
	config := driver.Field[map[string]any](main.Object, "spec", "config")
	configured := driver.Outline{Pools: poolsOf(driver.Input{Merged: config})}
	usage := d.Base.Usage(main, others)
	usage.Nodes = max(usage.Nodes, configured.Shape().Nodes())
	usage.AddRanges(clusterapi.Ranges(config)...)
	for _, subnet := range driver.Items[map[string]any](config, "managedSubnets") {
		usage.AddRanges(driver.Field[string](subnet, "cidr"))
	}
	return usage
}
