package capi

import (
	"cmp"
	"fmt"
	"strings"

	"slipway.dev/slipway/internal/demo/sim"
)

const topologyReconciled = "TopologyReconciled"

// reconcileTopology makes the parts that the Cluster's topology asks for, and returns TopologyReconciled.
func reconcileTopology(s *sim.Step, cluster *sim.Object) (sim.Condition, error) {
	if sim.Text(cluster, "status", "phase") == "" {
		return sim.False(topologyReconciled, "ClusterCreating", ""), nil
	}
	namespace := cmp.Or(sim.Text(cluster, "spec", "topology", "classRef", "namespace"), cluster.GetNamespace())
	name := sim.Text(cluster, "spec", "topology", "classRef", "name")
	class := s.Get(ClusterClass, namespace, name)
	if class == nil {
		return sim.False(topologyReconciled, "ReconcileFailed",
			fmt.Sprintf("failed to retrieve ClusterClass %s/%s: ClusterClass.%s %q not found", namespace, name, group, name)), nil
	}
	shape := shapeOf(s, cluster, class)
	if sim.OutcomeOf(cluster) == sim.Fail {
		refusal := quotaRefusal(cluster, shape.controlPlane)
		return sim.False(topologyReconciled, "ReconcileFailed", refusal), s.Warn(cluster, "TopologyCreateFailed", refusal)
	}
	if err := shape.makeParts(s, cluster); err != nil {
		return sim.Condition{}, err
	}
	if err := s.Patch(cluster, sim.Map{"spec": shape.refs(cluster)}); err != nil {
		return sim.Condition{}, err
	}
	if notes := upgradeNotes(s, cluster, shape.Version); notes != "" {
		return sim.False(topologyReconciled, "ClusterUpgrading", "Cluster is upgrading to "+shape.Version+notes), nil
	}
	return sim.True(topologyReconciled, "ReconcileSucceeded", ""), nil
}

func shapeOf(s *sim.Step, cluster, class *sim.Object) Shape {
	// A class that came after the demo started may name providers that have no CRD here.
	provider := func(part string, otherwise sim.Kind) sim.Kind {
		named := providerKind(class, part, otherwise)
		if kind, declared := s.Kind(named.Group, named.Name); declared && kind == named {
			return kind
		}
		return otherwise
	}
	shape := Shape{
		Version:              sim.Text(cluster, "spec", "topology", "version"),
		ControlPlaneReplicas: replicas(cluster, "spec", "topology", "controlPlane", "replicas"),
		controlPlane:         provider("controlPlane", KubeadmControlPlane),
		infrastructure:       provider("infrastructure", DevCluster),
	}
	for _, flavour := range workerFlavours {
		for _, entry := range sim.Items(cluster, "spec", "topology", "workers", flavour.list) {
			worker := Worker{Name: sim.Text(entry, "name"), Pool: flavour.kind == MachinePool, Replicas: replicas(entry, "replicas")}
			for _, workerClass := range sim.Items(class, "spec", "workers", flavour.list) {
				if sim.Text(workerClass, "class") == sim.Text(entry, "class") {
					worker.class = workerClass
				}
			}
			shape.Workers = append(shape.Workers, worker)
		}
	}
	return shape
}

// replicas reads a count that is 1 when it is left out.
func replicas(object *sim.Object, path ...string) int64 {
	if count, set := sim.Field[any](object, path...).(int64); set {
		return max(count, 0)
	}
	return 1
}

func upgradeNotes(s *sim.Step, cluster *sim.Object, target string) string {
	var notes strings.Builder
	for _, m := range machinesOfAll(append(workersOf(s, cluster), referred(s, cluster, "controlPlaneRef"))...) {
		switch {
		case m.target != target:
			fmt.Fprintf(&notes, "\n  * %s pending upgrade to version %s", m.owner, target)
		case m.outdated > 0:
			fmt.Fprintf(&notes, "\n  * %s upgrading to version %s", m.owner, target)
		}
	}
	return notes.String()
}

func quotaRefusal(cluster *sim.Object, kind sim.Kind) string {
	resource := kind.Resource().GroupResource()
	return fmt.Sprintf("error reconciling the Cluster topology: failed to create %s: %s %q is forbidden: "+
		"exceeded quota: control-planes, requested: count/%[2]s=1, used: count/%[2]s=4, limited: count/%[2]s=4",
		kind.Name, resource, partName(cluster, kind, ""))
}
