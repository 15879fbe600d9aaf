package capi

import (
	"cmp"
	"slices"
	"strings"

	"slipway.dev/slipway/internal/demo/sim"
)

func reportCluster(s *sim.Step, cluster *sim.Object, p parts, topology, deleting sim.Condition) error {
	hasInfrastructure := provisioned(p.infrastructure) || sim.Field[bool](cluster, "status", "initialization", "infrastructureProvisioned")
	hasControlPlane := initialized(p.controlPlane) || sim.Field[bool](cluster, "status", "initialization", "controlPlaneInitialized")
	controlPlane := machinesOfAll(p.controlPlane)
	workers := machinesOfAll(p.workers...)

	probe := sim.False("RemoteConnectionProbe", "ProbeFailed", "Remote connection not established yet")
	if hasControlPlane {
		probe = sim.True(probe.Type, "ProbeSucceeded", "")
	}
	workersAvailable := state("WorkersAvailable", "Available", aggregated(workers)(machines.notAvailable))
	if len(workers) == 0 {
		workersAvailable.Reason = "NoWorkers"
	}
	needed := []sim.Condition{
		probe,
		mirror("InfrastructureReady", "Ready", cluster, "infrastructureRef", p.infrastructure, provisioned),
		mirror("ControlPlaneAvailable", "Available", cluster, "controlPlaneRef", p.controlPlane, initialized),
		workersAvailable,
	}
	if topology.Type != "" {
		needed = append(needed, topology)
	}
	conditions := slices.Concat(
		[]sim.Condition{available(needed, deleting)}, needed,
		[]sim.Condition{state("ControlPlaneInitialized", "Initialized", when(!hasControlPlane, "Control plane not yet initialized"))},
		machineConditions("ControlPlane", aggregated(controlPlane), controlPlane...),
		machineConditions("Worker", aggregated(workers), workers...),
		activities(aggregated(slices.Concat(controlPlane, workers))),
		[]sim.Condition{notPaused, deleting})

	status := sim.Map{
		"phase":          phase(cluster, hasInfrastructure),
		"initialization": sim.Map{"infrastructureProvisioned": hasInfrastructure, "controlPlaneInitialized": hasControlPlane},
	}
	if len(controlPlane) > 0 {
		status["controlPlane"] = totals(controlPlane)
	}
	if len(workers) > 0 {
		status["workers"] = totals(workers)
	}
	return report(s, cluster, status, conditions)
}

func phase(cluster *sim.Object, hasInfrastructure bool) string {
	switch {
	case sim.Deleting(cluster):
		return "Deleting"
	case hasInfrastructure:
		return "Provisioned"
	case sim.Text(cluster, "spec", "infrastructureRef", "name") != "":
		return "Provisioning"
	default:
		return "Pending"
	}
}

func available(needed []sim.Condition, deleting sim.Condition) sim.Condition {
	var issues []string
	if deleting.Holds() {
		issues = append(issues, Bullet(deleting.Type, deleting.Message))
	}
	for _, c := range needed {
		// A topology that is only on its way somewhere does not make a cluster unavailable.
		if !c.Holds() && (c.Type != topologyReconciled || c.Reason == "ReconcileFailed") {
			issues = append(issues, Bullet(c.Type, c.Message))
		}
	}
	return state("Available", "Available", strings.Join(issues, "\n"))
}

// mirror repeats the condition named source of a referred object. For an object that has none, done decides.
func mirror(conditionType, source string, cluster *sim.Object, ref string, object *sim.Object, done func(*sim.Object) bool) sim.Condition {
	kind := sim.Text(cluster, "spec", ref, "kind")
	switch c := sim.ConditionOf(object, source); {
	case kind == "":
		return sim.False(conditionType, "ObjectDoesNotExist", "Waiting for cluster topology to be reconciled")
	case object == nil && sim.Deleting(cluster):
		return sim.False(conditionType, "ObjectDeleted", kind+" has been deleted")
	case object == nil:
		return sim.False(conditionType, "ObjectDoesNotExist", kind+" does not exist")
	case c.Type != "":
		c.Type = conditionType
		c.Reason = cmp.Or(c.Reason, "NoReasonReported")
		return c
	default:
		return state(conditionType, source, when(!done(object), "Waiting for %s to report that it is %s", kind, strings.ToLower(source)))
	}
}

// provisioned and initialized read a provider's object under either of Cluster API's contracts.

func provisioned(infrastructure *sim.Object) bool {
	return sim.Field[bool](infrastructure, "status", "initialization", "provisioned") || sim.Field[bool](infrastructure, "status", "ready")
}

func initialized(controlPlane *sim.Object) bool {
	return sim.Field[bool](controlPlane, "status", "initialization", "controlPlaneInitialized") ||
		sim.Field[bool](controlPlane, "status", "ready")
}
