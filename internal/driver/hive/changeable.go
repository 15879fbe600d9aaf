package hive

import (
	"slices"

	"slipway.dev/slipway/internal/cluster"
	"slipway.dev/slipway/internal/driver"
)

const (
	machinesKept     = "Hive keeps a MachinePool's machines as they were made"
	labelsCopiedOnce = "ACM copies a claim's labels to its cluster only once"
)

// Changeable implements driver.Lifecycle.
func (Driver) Changeable() driver.ChangeTable {
	withMetadata := func(keys ...string) []cluster.Path {
		return slices.Concat(driver.MetadataFields, driver.ChildPaths("spec", keys...))
	}
	return driver.ChangeTable{
		// Hive's webhook also lets installAttemptsLimit change, which has no effect once an install has ended.
		deploymentKind:  {Fields: withMetadata("powerState"), Reason: "Hive keeps a ClusterDeployment as it was ordered"},
		machinePoolKind: {Fields: withMetadata("replicas"), Reason: machinesKept},
		// Another version, domain or platform makes Hive replace the spares.
		poolKind: {
			Fields: withMetadata("size", "runningCount", "imageSetRef", "baseDomain", "platform", "pullSecretRef"),
			Reason: "Hive does not apply that to the clusters that a pool has",
		},
		claimKind:          {Add: true, Remove: true, Reason: labelsCopiedOnce},
		managedClusterKind: {Fields: driver.MetadataFields},
		// The install config is one text, and follows the number of workers. CheckChange and the Outline judge what is in it.
		secretKind:         {Fields: []cluster.Path{"stringData"}},
		externalSecretKind: {Fields: []cluster.Path{"apiVersion", "spec"}, Add: true, Remove: true},
	}
}
