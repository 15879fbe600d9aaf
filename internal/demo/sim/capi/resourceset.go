package capi

import "slipway.dev/slipway/internal/demo/sim"

// The kinds of ClusterResourceSets.
var (
	ResourceSet        = sim.Kind{Group: "addons." + group, Version: version, Name: "ClusterResourceSet"}
	ResourceSetBinding = sim.Kind{Group: "addons." + group, Version: version, Name: "ClusterResourceSetBinding", NoStatus: true}
)

// stepResourceSet records a set's resources as applied to each selected cluster that has a control plane. It applies nothing.
func stepResourceSet(s *sim.Step, set *sim.Object) error {
	selector := sim.Field[sim.Map](set, "spec", "clusterSelector", "matchLabels")
	if len(selector) != 1 || sim.Deleting(set) {
		return nil
	}
	var resources []any
	for _, resource := range sim.Items(set, "spec", "resources") {
		resources = append(resources, sim.Map{"kind": sim.Text(resource, "kind"), "name": sim.Text(resource, "name"), "applied": true})
	}
	for label := range selector {
		for _, cluster := range s.List(Cluster, set.GetNamespace(), label, sim.Text(set, "spec", "clusterSelector", "matchLabels", label)) {
			if err := bind(s, cluster, sim.Map{"clusterResourceSetName": set.GetName(), "resources": resources}); err != nil {
				return err
			}
		}
	}
	return nil
}

func bind(s *sim.Step, cluster *sim.Object, own sim.Map) error {
	if sim.Deleting(cluster) || !sim.ConditionOf(cluster, "ControlPlaneInitialized").Holds() {
		return nil
	}
	var bindings []any
	for _, other := range sim.Items(s.Get(ResourceSetBinding, cluster.GetNamespace(), cluster.GetName()), "spec", "bindings") {
		if other.Object["clusterResourceSetName"] == own["clusterResourceSetName"] {
			return nil
		}
		bindings = append(bindings, other.Object)
	}
	spec := sim.Map{"clusterName": cluster.GetName(), "bindings": append(bindings, own)}
	return s.Apply(sim.Own(cluster, ResourceSetBinding.New(cluster.GetNamespace(), cluster.GetName(), sim.Map{"spec": spec})))
}
