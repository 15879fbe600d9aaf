package hive

import (
	"slices"

	"slipway.dev/slipway/internal/cluster"
	"slipway.dev/slipway/internal/driver"
)

// Recognise takes pools, and deployments that come from none.
func (Driver) Recognise(object *driver.Object) driver.Recognition {
	kind := driver.KindOf(object)
	return driver.OwnClusterIf(kind == poolKind || kind == deploymentKind && poolRef(object, "poolName") == "")
}

// Parts returns the install config, and what says where the credentials come from, but never the credentials.
func (Driver) Parts(object *driver.Object, seen []cluster.Ref) (parts []cluster.Ref) {
	name, spec := object.GetName(), driver.Field[map[string]any](object.Object, "spec")
	switch driver.KindOf(object) {
	case deploymentKind:
		parts = []cluster.Ref{
			driver.SiblingRef(object, secretKind, driver.Field[string](spec, "provisioning", "installConfigSecretRef", "name")),
			driver.SiblingRef(object, machinePoolKind, name+"-"+workerPool),
			{Group: managedClusterKind.Group, Kind: managedClusterKind.Kind, Name: name},
		}
	case poolKind:
		parts = slices.DeleteFunc(slices.Clone(seen), func(ref cluster.Ref) bool { return ref != driver.SiblingRef(object, claimKind, ref.Name) })
		parts = append(parts, driver.SiblingRef(object, secretKind, driver.Field[string](spec, "installConfigSecretTemplateRef", "name")))
	default:
		return nil
	}
	if c := cloudIn(object); c != nil {
		for _, s := range []secret{c.account, pullSecret, sshKey} {
			parts = append(parts, driver.SiblingRef(object, externalSecretKind, name+s.suffix))
		}
	}
	return parts
}

// ControllerFields returns what ACM notes on a claim or detects of a cluster, and the power state of one that Hive puts to sleep.
func (Driver) ControllerFields(live *driver.Object) []cluster.Path {
	switch kind := driver.KindOf(live); {
	case kind == claimKind:
		return []cluster.Path{cluster.Path("metadata.annotations").Key(ocmGroup + "/createmanagedcluster")}
	case kind == managedClusterKind:
		return []cluster.Path{"metadata.labels.cloud", "metadata.labels.vendor"}
	case kind == deploymentKind && driver.Field[string](live.Object, "spec", "hibernateAfter") != "":
		return []cluster.Path{"spec.powerState"}
	}
	return nil
}

// ConfigFields returns sizes, lifetimes and the power state, unless Hive sets that for a pool or after a time.
func (Driver) ConfigFields(live *driver.Object) []cluster.Path {
	switch driver.KindOf(live) {
	case deploymentKind:
		if poolRef(live, "poolName") != "" {
			return nil
		}
		fields := driver.ChildPaths("spec", "hibernateAfter", "preserveOnDelete", "ingress", "certificateBundles")
		if driver.Field[string](live.Object, "spec", "hibernateAfter") == "" {
			fields = append(fields, "spec.powerState")
		}
		return fields
	case machinePoolKind:
		return driver.ChildPaths("spec", "replicas", "autoscaling", "labels", "taints")
	case poolKind:
		return driver.ChildPaths("spec", "size", "runningCount", "maxSize", "maxConcurrent", "hibernateAfter",
			"installAttemptsLimit", "claimLifetime", "labels")
	case claimKind:
		return []cluster.Path{"spec.lifetime"}
	}
	return nil
}
