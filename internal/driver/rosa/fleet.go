package rosa

import (
	"slipway.dev/slipway/internal/cluster"
	"slipway.dev/slipway/internal/driver"
	"slipway.dev/slipway/internal/driver/clusterapi"
)

// Recognise leaves a Cluster that is made from a class to Cluster API's driver.
func (Driver) Recognise(object *driver.Object) driver.Recognition {
	spec := specOf(object)
	return driver.OwnClusterIf(driver.KindOf(object) == clusterapi.Cluster && spec["topology"] == nil &&
		driver.Field[string](spec, "controlPlaneRef", "kind") == controlPlaneKind.Kind)
}

// Parts follows references. It leaves out the default pools, whose objects the controller makes.
func (Driver) Parts(object *driver.Object, seen []cluster.Ref) (parts []cluster.Ref) {
	follow := func(kind driver.GroupKind, reference ...string) {
		parts = append(parts, driver.SiblingRef(object, kind, driver.Field[string](specOf(object), append(reference, "name")...)))
	}
	switch driver.KindOf(object) {
	case clusterapi.Cluster:
		follow(controlPlaneKind, "controlPlaneRef")
		follow(infrastructureKind, "infrastructureRef")
		for _, ref := range seen {
			if ref == driver.SiblingRef(object, clusterapi.MachinePool, ref.Name) && !defaultPoolName.MatchString(ref.Name) {
				parts = append(parts, ref)
			}
		}
	case controlPlaneKind:
		for _, f := range foundations {
			follow(f.kind, f.reference)
		}
	case clusterapi.MachinePool:
		follow(poolKind, "template", "spec", "infrastructureRef")
	}
	return parts
}

// ControllerFields returns the gate that is reset after an upgrade, a pool's zone, and the size of one that autoscales.
func (Driver) ControllerFields(live *driver.Object) []cluster.Path {
	switch kind := driver.KindOf(live); {
	case kind == controlPlaneKind && specOf(live)["versionGate"] == "WaitForAcknowledge":
		return []cluster.Path{"spec.versionGate"}
	case kind == poolKind:
		return []cluster.Path{"spec.availabilityZone"}
	case kind == clusterapi.MachinePool && live.GetAnnotations()[clusterapi.ManagedBy] != "":
		return []cluster.Path{"spec.replicas"}
	}
	return nil
}

// ConfigFields returns what the controllers pass on to a running cluster, and never write themselves.
func (Driver) ConfigFields(live *driver.Object) []cluster.Path {
	switch driver.KindOf(live) {
	case controlPlaneKind:
		return driver.ChildPaths("spec", "auditLogRoleARN", "autoNode", "channel", "channelGroup", "clusterRegistryConfig",
			"deleteProtection", "externalAuthProviders", "cloudWatchlogForwarder", "s3LogForwarder")
	case poolKind:
		return driver.ChildPaths("spec", "autoscaling", "version", "labels", "taints", "tuningConfigs",
			"autoRepair", "nodeDrainGracePeriod", "updateConfig")
	case clusterapi.MachinePool:
		if live.GetAnnotations()[clusterapi.ManagedBy] == "" {
			return []cluster.Path{"spec.replicas"}
		}
	}
	return nil
}
