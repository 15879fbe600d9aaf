// Package clusterapi reads the status of Cluster API's objects, for every driver whose back end makes them.
package clusterapi

import (
	"cmp"
	"maps"
	"strings"

	"slipway.dev/slipway/internal/cluster"
	"slipway.dev/slipway/internal/driver"
)

// Cluster API's groups and versions.
const (
	Group             = "cluster.x-k8s.io"
	ControlPlaneGroup = "controlplane.cluster.x-k8s.io"
	V1Beta1           = "v1beta1"
	V1Beta2           = "v1beta2"
)

// NameLabel holds the name of the Cluster that an object belongs to.
const NameLabel = Group + "/cluster-name"

// The kinds that make up a cluster, beside its control plane.
var (
	Cluster           = driver.GroupKind{Group: Group, Kind: "Cluster"}
	MachineDeployment = driver.GroupKind{Group: Group, Kind: "MachineDeployment"}
	MachinePool       = driver.GroupKind{Group: Group, Kind: "MachinePool"}
	Machine           = driver.GroupKind{Group: Group, Kind: "Machine"}
)

var keepFields = driver.KeepFields(
	"spec.clusterName", "spec.controlPlaneEndpoint", "spec.availabilityGates", "spec.paused", "spec.controlPlaneRef.kind",
	"spec.topology.version", "spec.version", "spec.template.spec.version",
	"status.v1beta2.conditions", "status.phase", "status.failureMessage", "status.failureReason",
	"status.version", "status.controlPlane.versions",
	"status.initialization", "status.infrastructureReady", "status.controlPlaneReady",
	"spec.replicas", "spec.enableAutopilot", "spec.template.spec.infrastructureRef.name",
	"spec.topology.controlPlane.replicas", "spec.topology.workers", "spec.clusterNetwork.pods", "spec.clusterNetwork.services",
)

// TrimForCache strips a Cluster, a control plane or a group of workers down to the fields that this package reads, to keep the cache small.
func TrimForCache(object *driver.Object) {
	keepFields(object)
	// A group's variables can be large, and can hold secrets.
	for _, group := range workersOf(object) {
		maps.DeleteFunc(group, func(key string, _ any) bool { return key != "name" && key != "replicas" && key != "metadata" })
	}
}

// WatchedKinds returns the Cluster API kinds that a driver must watch for Assess and Usage to work.
func WatchedKinds() []driver.WatchedKind {
	return []driver.WatchedKind{
		{GroupKind: Cluster, Trim: TrimForCache},
		{GroupKind: driver.GroupKind{Group: ControlPlaneGroup, Kind: driver.AnyKind}, Trim: TrimForCache},
		{GroupKind: MachineDeployment, Trim: TrimForCache},
		{GroupKind: MachinePool, Trim: TrimForCache},
		{GroupKind: Machine, Trim: trimMachine},
	}
}

// Version returns the newest version of Cluster API's own API that a hub serves: v1beta2 or v1beta1.
func Version(hub driver.HubSnapshot) string { return hub.Version(Cluster, V1Beta2, V1Beta1) }

// Parents returns the Cluster that an object belongs to. Generated names follow no fixed scheme, so they are not used.
func (Base) Parents(object *driver.Object) []cluster.Ref {
	if driver.KindOf(object) == Cluster {
		return nil
	}
	name := cmp.Or(object.GetLabels()[NameLabel], driver.Field[string](object.Object, "spec", "clusterName"))
	for _, owner := range object.GetOwnerReferences() {
		if owner.Kind == Cluster.Kind && strings.HasPrefix(owner.APIVersion, Group+"/") {
			name = owner.Name
		}
	}
	if name == "" {
		return nil
	}
	return []cluster.Ref{driver.SiblingRef(object, Cluster, name)}
}

// Base is embedded in a driver whose back end makes Cluster API objects. The driver overrides the methods that differ.
type Base struct{ driver.Defaults }

// Conditions reads the conditions of a Cluster API object of either API version.
func (Base) Conditions(object *driver.Object) []cluster.Condition {
	return Conditions(object, nil).ForTimeline()
}
