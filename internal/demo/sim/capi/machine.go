package capi

import (
	"fmt"
	"slices"

	"slipway.dev/slipway/internal/demo/sim"
)

// maxMachines bounds the Machines of one group, so that a large cluster takes no longer than a small one.
const maxMachines = 12

const noCapacity = "the zone has no capacity for this machine type"

// makeMachines gives a control plane or deployment the Machines that its status counts, marked with the label.
func makeMachines(s *sim.Step, cluster, owner *sim.Object, m machines, label string) error {
	unwanted := s.List(Machine, owner.GetNamespace(), label, owner.GetName())
	for i := range min(m.exist, maxMachines) {
		kubernetes := m.target
		if i < m.outdated {
			kubernetes = m.previous
		}
		machine := newMachine(cluster, owner, fmt.Sprint(kubernetes, "/", i), label)
		unwanted = slices.DeleteFunc(unwanted, func(live *sim.Object) bool { return live.GetName() == machine.GetName() })
		if err := s.Apply(machine); err != nil {
			return err
		}
		if err := reportMachine(s, s.Get(Machine, machine.GetNamespace(), machine.GetName()), i < m.ready, sim.OutcomeOf(cluster)); err != nil {
			return err
		}
	}
	return s.Delete(unwanted...)
}

func newMachine(cluster, owner *sim.Object, role, label string) *sim.Object {
	name := sim.GeneratedName(owner.GetName()+"-", owner, role)
	machine := Machine.New(owner.GetNamespace(), name, sim.Map{"spec": sim.Map{
		"clusterName":       cluster.GetName(),
		"bootstrap":         sim.Map{"dataSecretName": name},
		"infrastructureRef": sim.Map{"apiGroup": infrastructureGroup, "kind": "DevMachine", "name": name},
	}})
	labels := map[string]string{ClusterNameLabel: cluster.GetName(), label: owner.GetName()}
	if label == controlPlaneNameLabel {
		labels[group+"/control-plane"] = ""
	}
	machine.SetLabels(labels)
	return sim.Own(owner, machine)
}

func reportMachine(s *sim.Step, machine *sim.Object, ready bool, outcome sim.Outcome) error {
	if !ready && outcome == deadMachine && machine.GetLabels()[controlPlaneNameLabel] != "" {
		const silent = "Kubelet stopped posting node status"
		return report(s, machine, sim.Map{"phase": "Running"}, []sim.Condition{
			sim.Unknown("Ready", "ReadyUnknown", Bullet("NodeHealthy", silent)),
			sim.True("BootstrapConfigReady", "Ready", ""), sim.True("InfrastructureReady", "Ready", ""),
			sim.Unknown("NodeHealthy", "NodeHealthyUnknown", silent), sim.Unknown("NodeReady", "NodeReadyUnknown", silent), notPaused, notDeleting,
		})
	}
	server := ""
	phase := "Running"
	if !ready {
		server = "The server is starting"
		phase = "Provisioning"
	}
	if !ready && outcome == sim.Slow {
		server = "Retrying: " + noCapacity
		if err := s.Warn(machine, "FailedCreate", "Failed to create the server: "+noCapacity); err != nil {
			return err
		}
	}
	return report(s, machine, sim.Map{"phase": phase}, []sim.Condition{
		state("Ready", "Ready", when(!ready, "%s", Bullet("InfrastructureReady", server))),
		sim.True("BootstrapConfigReady", "Ready", ""),
		state("InfrastructureReady", "Ready", server),
		state("NodeHealthy", "Healthy", when(!ready, "Waiting for the Node to report spec.providerID")),
		notPaused, notDeleting,
	})
}
