package rosa

import (
	"slices"

	"slipway.dev/slipway/internal/cluster"
	"slipway.dev/slipway/internal/driver"
	"slipway.dev/slipway/internal/driver/clusterapi"
)

// The fields that the controllers pass on to ROSA for a cluster or a pool that exists.
var (
	controlPlaneUpdates = driver.ChildPaths(specField, "auditLogRoleARN", "autoNode", "channel", "channelGroup", "clusterRegistryConfig",
		"deleteProtection", "externalAuthProviders", "cloudWatchlogForwarder", "s3LogForwarder")
	// The instance type, image type and capacity reservation are sent too, but Red Hat's own tools treat them as fixed.
	poolUpdates = driver.ChildPaths(specField, "autoscaling", "version", "labels", "taints", "tuningConfigs",
		"autoRepair", "nodeDrainGracePeriod", "updateConfig")
)

// Changeable returns what the controllers of Cluster API's AWS provider, as of v2.13.0, act on after creation.
func (Driver) Changeable() driver.ChangeTable {
	// The controllers read their credentials anew each time.
	credentials := driver.ChildPaths(specField, identityField, secretField)
	// These reach a pool that ROSA has yet to create. The Outline makes them immutable for every other pool.
	untilCreated := driver.ChildPaths(specField, "instanceType", "imageType", "capacityReservationID")
	withMetadata := func(fields ...[]cluster.Path) []cluster.Path {
		return slices.Concat(driver.MetadataFields, slices.Concat(fields...))
	}
	return driver.ChangeTable{
		namespaceKind:      {Fields: driver.MetadataFields},
		infrastructureKind: {Fields: driver.MetadataFields},
		clusterapi.Cluster: {Fields: driver.MetadataFields},
		externalSecretKind: {Fields: withMetadata([]cluster.Path{specField}), Add: true, Remove: true},
		controlPlaneKind: {
			Fields: withMetadata(credentials, controlPlaneUpdates, driver.ChildPaths(specField, "version", "versionGate")),
			Reason: ignoredReason,
		},
		clusterapi.MachinePool: {Fields: withMetadata([]cluster.Path{replicasField}), Add: true, Remove: true, Reason: poolReason},
		poolKind:               {Fields: withMetadata(poolUpdates, untilCreated), Add: true, Remove: true, Reason: poolReason},
		networkKind:            {Fields: withMetadata(credentials), Reason: network.reason},
		roleConfigKind:         {Fields: withMetadata(credentials), Reason: roleConfig.reason},
	}
}
