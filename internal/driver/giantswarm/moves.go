package giantswarm

import (
	"slices"

	"slipway.dev/slipway/internal/cluster"
)

// awsRetired are the keys of cluster-aws 0.49 that later versions renamed or dropped.
var awsRetired = []cluster.ValueMove{
	{From: "connectivity.containerRegistries", To: "global.components.containerd.containerRegistries"},
	{From: "controlPlane.containerdVolumeSizeGB", To: "controlPlane.libVolumeSizeGB"},
	{From: "controlPlane.kubeletVolumeSizeGB", To: "controlPlane.libVolumeSizeGB"},
	{From: "connectivity.bastion"},
	{From: "connectivity.sshSsoPublicKey"},
	{From: "cluster-shared"},
	{From: "kubectlImage"},
	{From: "internal.cgroupsv1"},
	{From: "internal.kubernetesVersion"},
	{From: "internal.migration"},
	{From: "internal.nodePools"},
	{From: "internal.sandboxContainerImage"},
	{From: "internal.teleport"},
}

// awsRegrouped are the keys that 0.50 put under global. The schema still accepts the last two at the root, where they do nothing.
var awsRegrouped = []cluster.ValueMove{
	{From: "metadata", To: "global.metadata"},
	{From: "connectivity", To: "global.connectivity"},
	{From: "controlPlane", To: "global.controlPlane"},
	{From: "nodePools", To: "global.nodePools"},
	{From: "providerSpecific", To: "global.providerSpecific"},
	{From: "baseDomain", To: "global.connectivity.baseDomain"},
	{From: "managementCluster", To: "global.managementCluster"},
}

// awsMoves lead from cluster-aws 0.49 to a later version, which may still have some of the retired keys.
func awsMoves(has func(cluster.Path) bool) []cluster.ValueMove {
	retired := slices.DeleteFunc(slices.Clone(awsRetired), func(move cluster.ValueMove) bool {
		return has(move.From) || has("global."+move.From)
	})
	return append(retired, awsRegrouped...)
}
