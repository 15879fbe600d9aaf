package rosa

import (
	"cmp"
	"fmt"
	"strings"

	k8sversion "k8s.io/apimachinery/pkg/util/version"

	"slipway.dev/slipway/internal/demo/sim"
	"slipway.dev/slipway/internal/demo/sim/capi"
)

const (
	controlPlaneReady     = "ROSAControlPlaneReady"
	controlPlaneUpgrading = "ROSAControlPlaneUpgrading"
	finalizer             = "rosacontrolplane.controlplane.cluster.x-k8s.io"
)

// The states of a cluster at Red Hat, which the controller gives as reasons.
const (
	stateValidating   = "validating"
	stateInstalling   = "installing"
	stateError        = "error"
	stateUninstalling = "uninstalling"
)

var valid = sim.True("ROSAControlPlaneValid", "", "")

func stepControlPlane(s *sim.Step, controlPlane *sim.Object) error {
	ready := sim.ConditionOf(controlPlane, controlPlaneReady)
	if sim.Deleting(controlPlane) {
		// The real controller lets go of a protected cluster without uninstalling it.
		protected := sim.Text(controlPlane, "spec", "deleteProtection") == "Enabled"
		if protected || ready.Reason == stateUninstalling || ready.Type == "" {
			return s.RemoveFinalizer(controlPlane, finalizer)
		}
		return report(s, controlPlane, sim.Map{"ready": false}, sim.False(controlPlaneReady, stateUninstalling, ""), valid)
	}
	// Cluster API sets the label when its Cluster takes ownership.
	owner := s.Get(capi.Cluster, controlPlane.GetNamespace(), controlPlane.GetLabels()[capi.ClusterNameLabel])
	if owner == nil || sim.OptedOut(owner) || isPaused(owner) || !prerequisitesReady(s, controlPlane) {
		return nil
	}
	if err := s.AddFinalizer(controlPlane, finalizer); err != nil {
		return err
	}
	status := sim.Map{"ready": false, "id": strings.ReplaceAll(string(controlPlane.GetUID()), "-", "")}
	wasRunning := ready.Holds() || sim.Field[bool](controlPlane, "status", "initialized")
	switch outcome := sim.OutcomeOf(owner); {
	case outcome == sim.Fail && wasRunning:
		status["failureMessage"] = "The AWS account's role can no longer be assumed (simulated)"
		status["version"], status["initialized"] = sim.Text(controlPlane, "status", "version"), true
		return report(s, controlPlane, status, sim.False(controlPlaneReady, stateError, "OCM3999"), valid)
	case wasRunning:
	case ready.Type == "":
		return report(s, controlPlane, status, sim.False(controlPlaneReady, stateValidating, ""), valid)
	case ready.Reason == stateValidating, outcome == sim.Slow:
		return report(s, controlPlane, status, sim.False(controlPlaneReady, stateInstalling, ""), valid)
	case ready.Reason == stateError, outcome == sim.Fail:
		status["failureMessage"] = "The AWS account has too little vCPU quota for the default workers (simulated)"
		return report(s, controlPlane, status, sim.False(controlPlaneReady, stateError, "OCM3999"), valid)
	}
	return run(s, controlPlane, status)
}

// prerequisitesReady reports whether the network and the roles that the control plane refers to are ready.
func prerequisitesReady(s *sim.Step, controlPlane *sim.Object) bool {
	met := func(kind sim.Kind, reference, condition string) bool {
		name := sim.Text(controlPlane, "spec", reference, "name")
		return name == "" || sim.ConditionOf(s.Get(kind, controlPlane.GetNamespace(), name), condition).Holds()
	}
	return met(networkKind, "rosaNetworkRef", networkReady) && met(roleConfigKind, "rosaRoleConfigRef", roleConfigReady)
}

// run keeps a cluster ready, and takes one tick over an upgrade.
func run(s *sim.Step, controlPlane *sim.Object, status sim.Map) error {
	domain := sim.Text(controlPlane, "spec", "rosaClusterName") + ".demo.invalid"
	endpoint := sim.Map{"host": "api." + domain, "port": int64(443)}
	if err := s.Patch(controlPlane, sim.Map{"spec": sim.Map{"controlPlaneEndpoint": endpoint}}); err != nil {
		return err
	}
	wanted := sim.Text(controlPlane, "spec", "version")
	running := cmp.Or(sim.Text(controlPlane, "status", "version"), wanted)
	upgrading := sim.False(controlPlaneUpgrading, "upgraded", "")
	if running != wanted && !sim.ConditionOf(controlPlane, controlPlaneUpgrading).Holds() {
		upgrading = sim.True(controlPlaneUpgrading, "started", "Upgrading to version "+wanted)
	} else {
		running = wanted
	}
	status["ready"] = true
	status["initialized"] = true
	status["version"] = running
	status["consoleURL"] = "https://console." + domain
	if at, err := k8sversion.ParseSemantic(running); err == nil {
		status["availableUpgrades"] = []any{at.WithPatch(at.Patch() + 1).String(), fmt.Sprintf("%d.%d.0", at.Major(), at.Minor()+1)}
	}
	return report(s, controlPlane, status, sim.True(controlPlaneReady, "", ""), valid, upgrading)
}
