package capi

import (
	"maps"
	"slices"
	"strings"

	"slipway.dev/slipway/internal/demo/sim"
)

// parts are the live objects of one Cluster. Either of the first two may be nil.
type parts struct {
	infrastructure, controlPlane *sim.Object
	workers                      []*sim.Object
}

func partsOf(s *sim.Step, cluster *sim.Object) parts {
	return parts{referred(s, cluster, "infrastructureRef"), referred(s, cluster, "controlPlaneRef"), workersOf(s, cluster)}
}

func stepCluster(s *sim.Step, cluster *sim.Object) error {
	switch {
	case paused(cluster):
		return reportPaused(s, cluster)
	case sim.Deleting(cluster):
		return deleteCluster(s, cluster)
	}
	if err := s.AddFinalizer(cluster, finalizer); err != nil {
		return err
	}
	var topology sim.Condition
	if hasTopology(cluster) {
		var err error
		topology, err = reconcileTopology(s, cluster)
		if err != nil {
			return err
		}
	}
	p := partsOf(s, cluster)
	for _, part := range []*sim.Object{p.infrastructure, p.controlPlane} {
		if err := adopt(s, cluster, part); err != nil {
			return err
		}
	}
	if endpoint := sim.Field[sim.Map](p.infrastructure, "spec", "controlPlaneEndpoint"); endpoint != nil && provisioned(p.infrastructure) {
		if err := s.Patch(cluster, sim.Map{"spec": sim.Map{"controlPlaneEndpoint": endpoint}}); err != nil {
			return err
		}
	}
	if provisioned(p.infrastructure) {
		if err := s.Apply(s.Kubeconfig(cluster, cluster.GetName()+"-kubeconfig", "value")); err != nil {
			return err
		}
	}
	return reportCluster(s, cluster, p, topology, notDeleting)
}

// reportPaused adds Paused, and leaves all else as it was last seen.
func reportPaused(s *sim.Step, cluster *sim.Object) error {
	conditions := sim.Conditions(cluster, sim.True("Paused", "Paused", "The Cluster has spec.paused or the paused annotation"))
	for _, condition := range sim.Items(cluster, "status", "conditions") {
		if sim.Text(condition, "type") != "Paused" {
			conditions = append(conditions, condition.Object)
		}
	}
	status := sim.Map{}
	maps.Copy(status, sim.Field[sim.Map](cluster, "status"))
	status["conditions"] = conditions
	return s.SetStatus(cluster, status)
}

func deleteCluster(s *sim.Step, cluster *sim.Object) error {
	if !slices.Contains(cluster.GetFinalizers(), finalizer) {
		return nil
	}
	p := partsOf(s, cluster)
	deleting := sim.True("Deleting", "DeletionCompleted", "Deletion completed")
	var next []*sim.Object
	switch {
	case len(p.workers) > 0:
		names := make([]string, len(p.workers))
		for i, worker := range p.workers {
			names[i] = Bullet(worker.GetKind()+"s", worker.GetName())
		}
		next = p.workers
		deleting = sim.True("Deleting", "WaitingForWorkersDeletion", strings.Join(names, "\n"))
	case p.controlPlane != nil:
		next = append(next, p.controlPlane)
		deleting = sim.True("Deleting", "WaitingForControlPlaneDeletion", "Waiting for "+p.controlPlane.GetKind()+" to be deleted")
	case p.infrastructure != nil:
		next = append(next, p.infrastructure)
		deleting = sim.True("Deleting", "WaitingForInfrastructureDeletion", "Waiting for "+p.infrastructure.GetKind()+" to be deleted")
	case sim.ConditionOf(cluster, "Deleting") == deleting:
		return s.RemoveFinalizer(cluster, finalizer)
	}
	var topology sim.Condition
	if hasTopology(cluster) {
		topology = sim.False(topologyReconciled, "Deleting", "Cluster is deleting")
	}
	if err := reportCluster(s, cluster, p, topology, deleting); err != nil {
		return err
	}
	return s.Delete(next...)
}
