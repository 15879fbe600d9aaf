package k0rdent

import (
	"slices"

	"slipway.dev/slipway/internal/cluster"
	"slipway.dev/slipway/internal/driver"
)

var (
	awsMachine = []string{
		"amiID", "iamInstanceProfile", "imageLookup", "instanceType", "nonRootVolumes", "rootVolumeSize", "uncompressedUserData",
	}
	azureMachine = []string{"image", "rootVolumeSize", "sshPublicKey", "vmSize"}
	gcpMachine   = []string{
		"image", "imageFamily", "instanceType", "ipForwarding", "publicIP", "rootDeviceSize", "rootDeviceType", "serviceAccount", "subnet",
	}
	vsphereMachine = []string{"cpus", "memory", "network", "rootVolumeSize", "vmTemplate"}
	vspherePlace   = driver.ChildPaths("vsphere", "datacenter", "datastore", "folder", "resourcePool", "server", "thumbprint")
)

// machineValues are what each stock chart puts into its machine templates. The providers refuse any change to a machine template,
// and these charts never give one a new name, so the Helm upgrade would fail.
var machineValues = map[string][]cluster.Path{
	"aws-standalone-cp":     append(ofBothRoles(awsMachine), "publicIP"),
	"aws-hosted-cp":         append(driver.ChildPaths("", awsMachine...), "publicIP", "securityGroupIDs"),
	"aws-eks":               append(driver.ChildPaths("worker", awsMachine...), "worker.ami", "worker.cloudInit", "publicIP", "sshKeyName"),
	"azure-standalone-cp":   ofBothRoles(azureMachine),
	"azure-hosted-cp":       driver.ChildPaths("", azureMachine...),
	"gcp-standalone-cp":     ofBothRoles(gcpMachine),
	"gcp-hosted-cp":         driver.ChildPaths("worker", gcpMachine...),
	"vsphere-standalone-cp": slices.Concat(ofBothRoles(vsphereMachine), vspherePlace),
	"vsphere-hosted-cp":     slices.Concat(driver.ChildPaths("", vsphereMachine...), vspherePlace),
}

func ofBothRoles(keys []string) []cluster.Path {
	return slices.Concat(driver.ChildPaths("controlPlane", keys...), driver.ChildPaths("worker", keys...))
}

// immutableMachines returns the machineValues of the request's chart.
func immutableMachines(in driver.Input) []driver.ImmutableField {
	name := in.Template.Upstream.Name
	fixed := driver.ImmutableOnceBuilt("this chart cannot replace its machines with others", machineValues[chartOf(name)]...)
	// A folder template may show only some of the chart's defaults. The hub has them all.
	if live := in.Hub.Get(clusterTemplateKind, in.Namespace, name); live != nil {
		defaults := driver.Input{Merged: driver.Field[map[string]any](live.Object, "status", "config")}
		for i, field := range fixed {
			fixed[i].Default = field.ValueIn(defaults)
		}
	}
	return fixed
}
