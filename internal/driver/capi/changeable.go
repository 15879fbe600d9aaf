package capi

import (
	"slices"

	"slipway.dev/slipway/internal/driver"
	"slipway.dev/slipway/internal/driver/clusterapi"
)

// Changeable lists the topology, all of which Cluster API keeps applying. The clusterNetwork is admitted on an update too,
// but it is only read to set up the first machine and the load balancer.
func (Driver) Changeable() driver.ChangeTable {
	topology := driver.ChildPaths(topologyField, "version", "controlPlane", "workers", "variables", "class", "classNamespace", "classRef")
	return driver.ChangeTable{clusterapi.Cluster: {
		Fields: slices.Concat(driver.MetadataFields, topology),
		Reason: "Cluster API applies it only when it builds the cluster",
	}}
}
