package clusterapi

import (
	"cmp"
	"fmt"
	"slices"

	"k8s.io/apimachinery/pkg/util/version"

	"slipway.dev/slipway/internal/cluster"
	"slipway.dev/slipway/internal/driver"
)

// Assess judges a Cluster by its status and that of its control plane, workers and Machines. It ignores other kinds.
func (Base) Assess(main *driver.Object, others []*driver.Object) cluster.Health {
	s := newClusterStatus(main, others)
	phase, summary := s.phaseAndSummary()
	return cluster.Health{Phase: phase, Summary: summary, Version: cmp.Or(s.runningVersion(), s.wantedVersion())}
}

// clusterStatus holds a Cluster and the objects that its health is read from.
type clusterStatus struct {
	main         *driver.Object
	conditions   driver.Conditions
	controlPlane *driver.Object
	workers      []*driver.Object
	machines     []*driver.Object
}

func newClusterStatus(main *driver.Object, others []*driver.Object) clusterStatus {
	s := clusterStatus{main: main, conditions: Conditions(main, nil)}
	for _, object := range others {
		switch kind := driver.KindOf(object); {
		case kind.Group == ControlPlaneGroup:
			s.controlPlane = object
		case kind == MachineDeployment, kind == MachinePool:
			s.workers = append(s.workers, object)
		case kind == Machine:
			s.machines = append(s.machines, object)
		}
	}
	slices.SortFunc(s.workers, func(a, b *driver.Object) int { return cmp.Compare(a.GetName(), b.GetName()) })
	return s
}

func (s clusterStatus) phaseAndSummary() (cluster.Phase, string) {
	status := driver.Field[map[string]any](s.main.Object, "status")
	available := s.conditions.Get("Available", "Ready")
	topology := s.conditions.Get("TopologyReconciled")
	failure := cmp.Or(driver.Field[string](status, "failureMessage"), driver.Field[string](status, "failureReason"))
	switch deleting := s.conditions.Get("Deleting"); {
	// A pause comes first: it also holds up a deletion, and the status stays at the generation before it.
	case IsPaused(s.main) && s.main.GetDeletionTimestamp() != nil:
		return cluster.Deleting, "The Cluster is paused on the hub, so Cluster API does not remove it"
	case IsPaused(s.main) && available.True():
		return cluster.Degraded, pausedCluster
	case IsPaused(s.main):
		return cluster.Provisioning, pausedCluster
	case deleting.True():
		for _, part := range slices.Backward(s.parts()) {
			if cause := s.machineCause(part); cause != "" {
				return cluster.Deleting, waitingFor(part) + cause
			}
		}
		return cluster.Deleting, describe(s.main, deleting)
	case s.main.GetDeletionTimestamp() != nil:
		return cluster.Deleting, "Waiting for Cluster API to remove the cluster"
	case driver.IsStatusStale(s.main), available.Stale:
		return "", notObservedYet
	case failure != "", status["phase"] == "Failed":
		return cluster.Failed, cmp.Or(firstCause(failure), s.waitingReason())
	case topology.Tone == cluster.Bad && !topology.Stale:
		cause := shortenTopologyError(describe(s.main, topology))
		begun := available.True() || s.controlPlane != nil || s.conditions.Get("ControlPlaneInitialized").True()
		if !begun && topology.Reason != "ClusterClassNotReconciled" {
			// Nothing has been built, and nothing will be until someone acts.
			return cluster.Failed, "Cluster API cannot build the cluster: " + cause
		}
		return cluster.Degraded, "Cluster API cannot keep the cluster up to date: " + cause
	case !available.True(), s.contradictsAvailable():
		return cluster.Provisioning, s.waitingReason()
	}
	if paused := s.pausedPart(); paused != "" {
		return cluster.Degraded, paused
	}
	if trouble := s.controlPlaneTrouble(); trouble != "" {
		if slices.ContainsFunc(s.machines, isDeadControlPlaneMachine) {
			return cluster.Degraded, trouble
		}
		// The machine may still be joining. The cluster's history tells whether it was ready before.
		return cluster.Provisioning, trouble
	}
	if pendingChange := s.pendingChange(); pendingChange != "" {
		return cluster.Updating, pendingChange
	}
	return cluster.Ready, "The cluster is available"
}

// prerequisites of a usable cluster, in the order in which they are met. A second name is the older one.
var prerequisites = [][]string{
	{"InfrastructureReady"}, {"ControlPlaneInitialized"}, {"ControlPlaneAvailable", "ControlPlaneReady"},
	{"RemoteConnectionProbe"}, {"WorkersAvailable"},
}

const notObservedYet = "Waiting for Cluster API to read the latest change"

// contradictsAvailable reports whether the rest of the status shows that the cluster is not available after all.
// Available can be True for a moment on a new Cluster, before its parts have reported anything.
func (s clusterStatus) contradictsAvailable() bool {
	for _, milestone := range [][]string{
		{"status", "initialization", "infrastructureProvisioned"}, {"status", "initialization", "controlPlaneInitialized"},
		{"status", "infrastructureReady"}, {"status", "controlPlaneReady"},
	} {
		if driver.Field[any](s.main.Object, milestone...) == false {
			return true
		}
	}
	if s.conditions.Get("Available").Type == "" {
		// The older Ready leaves workers out.
		for _, worker := range s.workers {
			if Conditions(worker, nil).Get("Available", "Ready").False() {
				return true
			}
		}
	}
	return s.unmet().False()
}

// unmet returns the first prerequisite that is False, or the zero Condition.
func (s clusterStatus) unmet() driver.Condition {
	for _, names := range prerequisites {
		if c := s.conditions.Get(names...); c.False() {
			return c
		}
	}
	return driver.Condition{}
}

// waitingReason names what the cluster is waiting for, from the deepest object that knows.
func (s clusterStatus) waitingReason() string {
	if paused := s.pausedPart(); paused != "" {
		return paused
	}
	if infrastructure := s.conditions.Get("InfrastructureReady"); infrastructure.False() {
		return "Waiting for the infrastructure: " + describe(s.main, infrastructure)
	}
	for _, part := range s.parts() {
		conditions := Conditions(part, nil)
		if part != s.controlPlane && s.isBeingRemoved(part) {
			continue
		}
		if summary := conditions.Get("Available", "Ready"); summary.False() && !driver.IsStatusStale(part) {
			if cause := s.machineCause(part); cause != "" {
				return waitingFor(part) + cause
			}
			if machines := conditions.Get("MachinesReady"); machines.False() && machines.Message != "" {
				return waitingFor(part) + describe(part, machines)
			}
			return waitingFor(part) + describe(part, summary)
		}
	}
	if removal := s.pendingRemoval(); removal != "" && s.unmet().Type == "WorkersAvailable" {
		return removal
	}
	for _, c := range []driver.Condition{s.unmet(), s.conditions.Get("Available", "Ready")} {
		if c.False() {
			return describe(s.main, c)
		}
	}
	return "Waiting for Cluster API to build the cluster"
}

func waitingFor(part *driver.Object) string {
	if driver.KindOf(part).Group == ControlPlaneGroup {
		return "Waiting for the control plane: "
	}
	return "Waiting for workers: "
}

// blockedBy returns "; " and the Machine that a control plane or group of workers is waiting for, or "".
func (s clusterStatus) blockedBy(part *driver.Object) string {
	if cause := s.machineCause(part); part != s.main && cause != "" {
		return "; " + cause
	}
	return ""
}

// activities are the conditions that are True while machines are being added, removed or replaced.
var activities = []string{"RollingOut", "ScalingUp", "ScalingDown", "Remediating"}

// pendingChange names what an available cluster is still working on, if anything.
func (s clusterStatus) pendingChange() string {
	wanted := s.wantedVersion()
	if running := s.runningVersion(); isOlder(running, wanted) {
		upgrade := fmt.Sprintf("Upgrading the control plane from %s to %s", running, wanted)
		return upgrade + s.blockedBy(cmp.Or(s.controlPlane, s.main))
	}
	if removal := s.pendingRemoval(); removal != "" {
		return removal
	}
	// Without a topology, workers have versions of their own.
	managed := driver.Field[string](s.main.Object, "spec", "topology", "version")
	for _, worker := range s.workers {
		if running := driver.Field[string](worker.Object, "spec", "template", "spec", "version"); isOlder(running, managed) {
			return fmt.Sprintf("Upgrading %s %s from %s to %s", worker.GetKind(), worker.GetName(), running, managed)
		}
	}
	for _, object := range append(s.parts(), s.main) {
		conditions := Conditions(object, nil)
		for _, name := range activities {
			if c := conditions.Get(name); c.True() {
				return describe(object, c) + s.blockedBy(object)
			}
		}
	}
	switch topology := s.conditions.Get("TopologyReconciled"); {
	case topology.Stale, slices.ContainsFunc(s.parts(), driver.IsStatusStale):
		return notObservedYet
	case topology.False():
		return describe(s.main, topology)
	default:
		return ""
	}
}

// parts returns the control plane, if there is one yet, and then the workers.
func (s clusterStatus) parts() []*driver.Object {
	if s.controlPlane == nil {
		return slices.Clone(s.workers)
	}
	return append([]*driver.Object{s.controlPlane}, s.workers...)
}

func (s clusterStatus) wantedVersion() string {
	return cmp.Or(driver.Field[string](s.main.Object, "spec", "topology", "version"), s.controlPlaneVersion("spec"))
}

// runningVersion is the oldest version that the control plane reports, or "".
func (s clusterStatus) runningVersion() string {
	oldest := s.controlPlaneVersion("status")
	for _, entry := range driver.Items[map[string]any](s.main.Object, "status", "controlPlane", "versions") {
		if running := driver.Field[string](entry, "version"); oldest == "" || isOlder(running, oldest) {
			oldest = running
		}
	}
	return oldest
}

func (s clusterStatus) controlPlaneVersion(section string) string {
	if s.controlPlane == nil {
		return ""
	}
	return driver.Field[string](s.controlPlane.Object, section, "version")
}

// isOlder compares only the numbers that both versions have, since managed control planes report "v1.33", or add a suffix.
func isOlder(running, wanted string) bool {
	have, err := version.ParseGeneric(running)
	if err != nil {
		return false
	}
	want, err := version.ParseGeneric(wanted)
	if err != nil {
		return false
	}
	shared := min(len(have.Components()), len(want.Components()))
	return slices.Compare(have.Components()[:shared], want.Components()[:shared]) < 0
}
