package capi

import "slipway.dev/slipway/internal/demo/sim"

const deploymentFinalizer = group + "/machinedeployment"

// stepDeploymentOrRemoval keeps a deleted MachineDeployment for a tick while its nodes are drained or, if the outcome is slow, for good.
func stepDeploymentOrRemoval(s *sim.Step, deployment *sim.Object) error {
	if !sim.Deleting(deployment) {
		return ofCluster(stepDeployment)(s, deployment)
	}
	cluster := s.Get(Cluster, deployment.GetNamespace(), sim.Text(deployment, "spec", "clusterName"))
	if cluster == nil || sim.OptedOut(cluster) || sim.Deleting(cluster) {
		return s.RemoveFinalizer(deployment, deploymentFinalizer)
	}
	if paused(cluster) {
		return nil
	}
	if sim.ConditionOf(deployment, "Deleting").Holds() && sim.OutcomeOf(cluster) != sim.Slow {
		return s.RemoveFinalizer(deployment, deploymentFinalizer)
	}
	draining := sim.True("Deleting", "Deleting", "Draining the nodes")
	return report(s, deployment, machinesOf(deployment).counts(), []sim.Condition{notPaused, draining})
}
