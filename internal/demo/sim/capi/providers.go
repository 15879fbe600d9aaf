package capi

import (
	"cmp"
	"slices"

	"slipway.dev/slipway/internal/demo/sim"
)

func stepInfrastructure(s *sim.Step, cluster, infrastructure *sim.Object) error {
	var waiting string
	switch {
	case provisioned(infrastructure):
	case !observed(infrastructure):
		waiting = "Waiting for the load balancer to be created"
	case sim.OutcomeOf(cluster) == sim.Fail && !hasTopology(cluster):
		waiting = "Failed to create the load balancer: the account's limit of 20 load balancers has been reached"
	}
	return s.SetStatus(infrastructure, sim.Map{
		"observedGeneration": infrastructure.GetGeneration(),
		"initialization":     sim.Map{"provisioned": waiting == ""},
		"conditions":         sim.Conditions(infrastructure, state("Ready", "Ready", waiting), notPaused),
	})
}

func stepControlPlane(s *sim.Step, cluster, controlPlane *sim.Object) error {
	m := machinesOf(controlPlane)
	switch {
	case !observed(controlPlane), !sim.Field[bool](cluster, "status", "initialization", "infrastructureProvisioned"):
	case m.exist == 0:
		// The first machine comes up alone, and the others join it.
		m.exist = min(m.desired, 1)
	case m.ready == 0 && sim.OutcomeOf(cluster) == sim.Slow:
	default:
		m = m.next()
	}
	if sim.OutcomeOf(cluster) == deadMachine && m.exist >= 3 {
		m.ready = min(m.ready, m.exist-1)
	}
	waiting := when(m.ready == 0, "Control plane not yet initialized")
	conditions := slices.Concat(
		[]sim.Condition{state("Available", "Available", waiting), state("Initialized", "Initialized", waiting)},
		machineConditions("", own(m), m), activities(own(m)), []sim.Condition{notPaused, notDeleting})
	if controlPlane.GetKind() == KubeadmControlPlane.Name && waiting == "" {
		conditions = append(conditions, sim.True("EtcdClusterHealthy", "Healthy", ""), sim.True("ControlPlaneComponentsHealthy", "Healthy", ""))
	}
	status := m.counts()
	status["initialization"] = sim.Map{"controlPlaneInitialized": waiting == ""}
	if m.ready > 0 {
		status["version"] = cmp.Or(when(m.outdated > 0, "%s", m.previous), m.target)
	}
	if err := makeMachines(s, cluster, controlPlane, m, controlPlaneNameLabel); err != nil {
		return err
	}
	return report(s, controlPlane, status, conditions)
}

func stepDeployment(s *sim.Step, cluster, deployment *sim.Object) error {
	if err := s.AddFinalizer(deployment, deploymentFinalizer); err != nil {
		return err
	}
	m, status := advanceWorkers(cluster, deployment)
	if err := makeMachines(s, cluster, deployment, m, deploymentNameLabel); err != nil {
		return err
	}
	return report(s, deployment, status, slices.Concat(
		[]sim.Condition{state("Available", "Available", m.notAvailable())},
		machineConditions("", own(m), m), activities(own(m)), []sim.Condition{notPaused, notDeleting}))
}

// stepPool reports as the real controller does, whose pools still have their readiness among the old conditions.
func stepPool(s *sim.Step, cluster, pool *sim.Object) error {
	m, status := advanceWorkers(cluster, pool)
	status["initialization"] = sim.Map{"bootstrapDataSecretCreated": m.exist > 0, "infrastructureProvisioned": m.exist > 0}
	ready := sim.Map{"type": "Ready"}
	holds := "True"
	if m.notAvailable() != "" {
		ready["severity"] = "Info"
		ready["reason"] = "WaitingForReplicasReady"
		holds = "False"
	}
	old := &sim.Object{Object: sim.Map{"status": sim.Field[sim.Map](pool, "status", "deprecated", "v1beta1")}}
	ready["status"] = holds
	ready["lastTransitionTime"] = sim.Since(old, "Ready", holds)
	status["deprecated"] = sim.Map{"v1beta1": sim.Map{"conditions": []any{ready}}}
	return report(s, pool, status, []sim.Condition{notPaused})
}

func advanceWorkers(cluster, workers *sim.Object) (machines, sim.Map) {
	m := machinesOf(workers)
	if observed(workers) && sim.Field[bool](cluster, "status", "initialization", "controlPlaneInitialized") {
		m = m.next()
	}
	status := m.counts()
	switch {
	case m.ready < m.desired:
		status["phase"] = "ScalingUp"
	case m.scalingDown() != "":
		status["phase"] = "ScalingDown"
	default:
		status["phase"] = "Running"
	}
	return m, status
}

// observed is false for one tick after each change, which is spent on reporting what is about to be done.
func observed(object *sim.Object) bool {
	return sim.Field[int64](object, "status", "observedGeneration") == object.GetGeneration()
}

func report(s *sim.Step, object *sim.Object, status sim.Map, conditions []sim.Condition) error {
	status["observedGeneration"] = object.GetGeneration()
	status["conditions"] = sim.Conditions(object, conditions...)
	return s.SetStatus(object, status)
}
