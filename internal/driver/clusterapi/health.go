package clusterapi

import (
	"cmp"
	"fmt"
	"slices"

	"k8s.io/apimachinery/pkg/util/version"

	"slipway.dev/slipway/internal/cluster"
	"slipway.dev/slipway/internal/driver"
)

// Assess judges a Cluster by its status and that of its control plane and workers. It ignores other kinds.
func Assess(main *driver.Object, others []*driver.Object) cluster.Health {
	s := newSurvey(main, others)
	phase, summary := s.verdict()
	return cluster.Health{Phase: phase, Summary: summary, Version: cmp.Or(s.runningVersion(), s.wantedVersion())}
}

// survey is a Cluster and its parts.
type survey struct {
	main         *driver.Object
	conditions   driver.Conditions
	controlPlane *driver.Object
	workers      []*driver.Object
}

func newSurvey(main *driver.Object, others []*driver.Object) survey {
	s := survey{main: main, conditions: Conditions(main, nil)}
	for _, object := range others {
		switch kind := driver.KindOf(object); {
		case kind.Group == ControlPlaneGroup:
			s.controlPlane = object
		case kind == MachineDeployment, kind == MachinePool:
			s.workers = append(s.workers, object)
		}
	}
	slices.SortFunc(s.workers, func(a, b *driver.Object) int { return cmp.Compare(a.GetName(), b.GetName()) })
	return s
}

func (s survey) verdict() (cluster.Phase, string) {
	status := driver.Field[map[string]any](s.main.Object, "status")
	available, topology := s.conditions.Get("Available", "Ready"), s.conditions.Get("TopologyReconciled")
	failure := cmp.Or(driver.Field[string](status, "failureMessage"), driver.Field[string](status, "failureReason"))
	switch deleting := s.conditions.Get("Deleting"); {
	case deleting.True():
		return cluster.Deleting, Sentence(s.main, deleting)
	case s.main.GetDeletionTimestamp() != nil:
		return cluster.Deleting, "Waiting for Cluster API to remove the cluster"
	case driver.Stale(s.main), available.Stale:
		return "", "Waiting for Cluster API to read the latest change"
	case failure != "", status["phase"] == "Failed":
		return cluster.Failed, cmp.Or(firstCause(failure), s.obstacle())
	case topology.Tone == cluster.Bad && !topology.Stale:
		if !available.True() && s.controlPlane == nil && topology.Reason != "ClusterClassNotReconciled" && !s.conditions.Get("ControlPlaneInitialized").True() {
			// Nothing has been built, and nothing will be until someone acts.
			return cluster.Failed, Sentence(s.main, topology)
		}
		return cluster.Degraded, Sentence(s.main, topology)
	case !available.True(), s.contradicted():
		return cluster.Provisioning, s.obstacle()
	}
	if change := s.change(); change != "" {
		return cluster.Updating, change
	}
	return cluster.Ready, "The cluster is available"
}

// prerequisites of a usable cluster, in the order in which they are met.
var prerequisites = []string{
	"InfrastructureReady", "ControlPlaneInitialized", "ControlPlaneAvailable", "ControlPlaneReady", "RemoteConnectionProbe", "WorkersAvailable",
}

// contradicted reports whether the rest of the status denies the summary condition,
// which can be True for a moment before there is anything to sum up.
func (s survey) contradicted() bool {
	for _, milestone := range [][]string{
		{"status", "initialization", "infrastructureProvisioned"}, {"status", "initialization", "controlPlaneInitialized"},
		{"status", "infrastructureReady"}, {"status", "controlPlaneReady"},
	} {
		if driver.Field[any](s.main.Object, milestone...) == false {
			return true
		}
	}
	return slices.ContainsFunc(prerequisites, func(name string) bool {
		// The older ControlPlaneReady is False during every rollout, so it yields to the newer condition.
		if name == "ControlPlaneReady" {
			return s.conditions.Get("ControlPlaneAvailable", name).False()
		}
		return s.conditions.Get(name).False()
	}) || s.conditions.Get("Available").Type == "" && slices.ContainsFunc(s.workers, func(worker *driver.Object) bool {
		// The older Ready leaves workers out.
		return Conditions(worker, nil).Get("Available", "Ready").False()
	})
}

// obstacle names what the cluster is waiting for, from the deepest object that knows.
func (s survey) obstacle() string {
	if s.conditions.Get("Paused").True() {
		return "Cluster API is paused for this cluster"
	}
	if infrastructure := s.conditions.Get("InfrastructureReady"); infrastructure.False() {
		return "Waiting for the infrastructure: " + Sentence(s.main, infrastructure)
	}
	parts := s.workers
	if s.controlPlane != nil {
		parts = append([]*driver.Object{s.controlPlane}, parts...)
	}
	for _, part := range parts {
		conditions := Conditions(part, nil)
		if summary := conditions.Get("Available", "Ready"); summary.False() && !driver.Stale(part) {
			if machines := conditions.Get("MachinesReady"); machines.False() && machines.Message != "" {
				return Sentence(part, machines)
			}
			return Sentence(part, summary)
		}
	}
	for _, name := range slices.Concat(prerequisites, []string{"Available", "Ready"}) {
		if c := s.conditions.Get(name); c.False() {
			return Sentence(s.main, c)
		}
	}
	return "Waiting for Cluster API to build the cluster"
}

// change names what an available cluster is still working on, if anything.
func (s survey) change() string {
	wanted := s.wantedVersion()
	if running := s.runningVersion(); behind(running, wanted) {
		return fmt.Sprintf("Upgrading the control plane from %s to %s", running, wanted)
	}
	// Without a topology, workers have versions of their own.
	managed := driver.Field[string](s.main.Object, "spec", "topology", "version")
	for _, worker := range s.workers {
		if running := driver.Field[string](worker.Object, "spec", "template", "spec", "version"); behind(running, managed) {
			return fmt.Sprintf("Upgrading %s %s from %s to %s", worker.GetKind(), worker.GetName(), running, managed)
		}
	}
	for _, object := range append(slices.Clone(s.workers), s.main) {
		conditions := Conditions(object, nil)
		for _, name := range []string{"RollingOut", "ScalingUp", "ScalingDown"} {
			if c := conditions.Get(name); c.True() {
				return Sentence(object, c)
			}
		}
	}
	if topology := s.conditions.Get("TopologyReconciled"); topology.Stale {
		return "Waiting for Cluster API to read the latest change"
	} else if topology.False() {
		return Sentence(s.main, topology)
	}
	return ""
}

func (s survey) wantedVersion() string {
	return cmp.Or(driver.Field[string](s.main.Object, "spec", "topology", "version"), s.controlPlaneVersion("spec"))
}

// runningVersion is the oldest version that the control plane reports, or "".
func (s survey) runningVersion() string {
	oldest := s.controlPlaneVersion("status")
	for _, entry := range driver.Items[map[string]any](s.main.Object, "status", "controlPlane", "versions") {
		if running := driver.Field[string](entry, "version"); oldest == "" || behind(running, oldest) {
			oldest = running
		}
	}
	return oldest
}

func (s survey) controlPlaneVersion(section string) string {
	if s.controlPlane == nil {
		return ""
	}
	return driver.Field[string](s.controlPlane.Object, section, "version")
}

// behind compares the numbers that both versions have: managed control planes report "v1.33", or add a suffix.
func behind(running, wanted string) bool {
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
