package rosa

import (
	"slipway.dev/slipway/internal/cluster"
	"slipway.dev/slipway/internal/driver"
	"slipway.dev/slipway/internal/driver/clusterapi"
)

// Recognise leaves a Cluster that is made from a class to Cluster API's driver.
func (Driver) Recognise(object *driver.Object) driver.MatchConfidence {
	spec := specOf(object)
	return driver.OwnClusterIf(driver.KindOf(object) == clusterapi.Cluster && spec["topology"] == nil &&
		driver.Field[string](spec, "controlPlaneRef", "kind") == controlPlaneKind.Kind)
}

// Parts returns the objects that a Cluster, control plane or MachinePool refers to. It leaves out the default pools, whose objects the
// controller makes.
func (Driver) Parts(object *driver.Object, seen []cluster.Ref) (parts []cluster.Ref) {
	addPart := func(kind driver.GroupKind, reference ...string) {
		parts = append(parts, driver.SiblingRef(object, kind, driver.Field[string](specOf(object), append(reference, "name")...)))
	}
	switch driver.KindOf(object) {
	case clusterapi.Cluster:
		addPart(controlPlaneKind, "controlPlaneRef")
		addPart(infrastructureKind, "infrastructureRef")
		for _, ref := range seen {
			if ref == driver.SiblingRef(object, clusterapi.MachinePool, ref.Name) && !defaultPoolName.MatchString(ref.Name) {
				parts = append(parts, ref)
			}
		}
	case controlPlaneKind:
		for _, f := range prerequisites {
			addPart(f.kind, f.reference)
		}
	case clusterapi.MachinePool:
		addPart(poolKind, "template", "spec", "infrastructureRef")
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
	case kind == clusterapi.MachinePool && hasManagedSize(live):
		return []cluster.Path{replicasField, annotationsField.Key(clusterapi.ManagedBy)}
	}
	return nil
}

// ConfigFields returns what the controllers pass on to a running cluster, and never write themselves.
func (Driver) ConfigFields(live *driver.Object) []cluster.Path {
	switch driver.KindOf(live) {
	case controlPlaneKind:
		return controlPlaneUpdates
	case poolKind:
		return poolUpdates
	case clusterapi.MachinePool:
		if !hasManagedSize(live) {
			return []cluster.Path{replicasField}
		}
	}
	return nil
}

// Endpoints adds the console's address. With external authentication, ROSA only makes a kubeconfig for bootstrapping.
func (d Driver) Endpoints(main *driver.Object, others []*driver.Object) []cluster.Endpoint {
	endpoints := d.Base.Endpoints(main, others)
	for _, controlPlane := range driver.OfKind(others, controlPlaneKind) {
		endpoints[0].ConsoleURL = driver.Field[string](controlPlane.Object, "status", "consoleURL")
		if specOf(controlPlane)["enableExternalAuthProviders"] == true {
			endpoints[0].Kubeconfig.Name = main.GetName() + "-bootstrap-kubeconfig"
		}
	}
	return endpoints
}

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
	for _, object := range driver.OfKind(others, clusterapi.MachinePool) {
		name := poolNameIn(object)
		replicas := driver.CountAt(specOf(object), "replicas", 1)
		nodes := max(replicas, driver.CountAt(machines[name], "autoscaling.maxReplicas", 0))
		if defaultPoolName.MatchString(object.GetName()) {
			defaults += nodes
		} else {
			added += nodes
		}
	}
	unlisted := driver.Outline{Pools: unlistedPools(in)}
	usage := driver.Usage{QuotaAmount: cluster.QuotaAmount{Clusters: 1, Nodes: added + max(defaults, unlisted.Shape().Nodes())}}

	usage.AddRanges(clusterapi.Ranges(specOf(main))...)
	for _, key := range []string{"podCIDR", "serviceCIDR", "machineCIDR"} {
		usage.AddRanges(driver.Field[string](in.Merged, "network", key))
	}
	usage.AddRanges(driver.Field[string](in.Options, network.option, "cidrBlock"))
	return usage
}
