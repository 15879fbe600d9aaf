package rosa

import (
	"reflect"

	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"

	"slipway.dev/slipway/internal/cluster"
	"slipway.dev/slipway/internal/driver"
	"slipway.dev/slipway/internal/driver/clusterapi"
)

// notManaged is the one value of the annotation clusterapi.ManagedBy that leaves a pool's size to its replicas.
const notManaged = "false"

// managedByROSA is the value that the controller gives that annotation for a pool that autoscales.
const managedByROSA = "rosa"

// A resetValue is what makes the controller remove a setting at ROSA. For a field that is missing, it sends nothing.
type resetValue struct {
	keys  []string
	value any
}

var resetValues = map[driver.GroupKind][]resetValue{
	poolKind: {
		// Server-side apply turns a map that it empties into a null, which the hub refuses. So one harmless label takes the others' place.
		{[]string{"labels"}, map[string]any{cluster.MarkPrefix + "labels": "none"}},
		{[]string{"tuningConfigs"}, []any{}},
	},
	controlPlaneKind: {
		{[]string{"autoNode", "mode"}, "Disabled"},
		{[]string{"clusterRegistryConfig", "registrySources", "allowedRegistries"}, []any{}},
		{[]string{"clusterRegistryConfig", "registrySources", "blockedRegistries"}, []any{}},
		{[]string{"clusterRegistryConfig", "registrySources", "insecureRegistries"}, []any{}},
	},
}

// adjuster compares a cluster's newly rendered objects with those that were last delivered.
type adjuster struct {
	driver.Input
	delivered, rendered []*driver.Object
	problems            cluster.Problems
}

// Adjust writes what it takes for a removed setting to reach ROSA, and refuses what no write can bring about.
// Each such write is kept in later revisions, since the hub may not have seen this one yet.
func (Driver) Adjust(in driver.Input, delivered, rendered []*driver.Object) cluster.Problems {
	a := &adjuster{Input: in, delivered: delivered, rendered: rendered}
	for _, object := range rendered {
		kind := driver.KindOf(object)
		change := specChange{before: specIn(delivered, kind, object.GetName()), after: specOf(object)}
		switch kind {
		case controlPlaneKind:
			a.checkControlPlane(change)
			a.checkPoolRemoval(object, change)
		case poolKind:
			_, at := sourceOf(object, "")
			a.checkPool(at, change)
		case clusterapi.MachinePool:
			a.endAutoscaling(object)
		}
		change.reset(resetValues[kind])
	}
	return a.problems
}

// endAutoscaling hands a pool's size back to its replicas. The controller marks a pool that autoscales, never takes the mark off,
// and overwrites the replicas of a pool that has it.
func (a *adjuster) endAutoscaling(machinePool *driver.Object) {
	name := machinePool.GetName()
	before := named(a.delivered, clusterapi.MachinePool, name)
	if before == nil || specIn(a.rendered, poolKind, name)["autoscaling"] != nil {
		return
	}
	autoscaled := specIn(a.delivered, poolKind, name)["autoscaling"] != nil
	if !autoscaled && before.GetAnnotations()[clusterapi.ManagedBy] != notManaged && !a.hasLeftoverMark(machinePool) {
		return
	}
	machinePool.SetAnnotations(map[string]string{clusterapi.ManagedBy: notManaged})
	// Without a number, the pool would keep the autoscaler's last.
	if spec := specOf(machinePool); spec["replicas"] == nil {
		spec["replicas"] = int64(1)
	}
}

// hasLeftoverMark reports whether the hub ignores a pool's replicas for a mark from autoscaling that has ended.
// A pool that states no replicas keeps the mark, or an edit of something else would shrink it.
func (a *adjuster) hasLeftoverMark(machinePool *driver.Object) bool {
	live := ownLive(a.Input, machinePool)
	if live == nil || live.GetAnnotations()[clusterapi.ManagedBy] != managedByROSA || specOf(machinePool)["replicas"] == nil {
		return false
	}
	pool := ownLive(a.Input, named(a.rendered, poolKind, machinePool.GetName()))
	return pool == nil || specOf(pool)["autoscaling"] == nil
}

// specChange holds an object's spec as it was delivered, which is nil for a new object, and as it is rendered now.
type specChange struct{ before, after map[string]any }

func (c specChange) reset(resets []resetValue) {
	for _, reset := range resets {
		if driver.Field[any](c.before, reset.keys...) != nil && driver.Field[any](c.after, reset.keys...) == nil {
			_ = unstructured.SetNestedField(c.after, reset.value, reset.keys...) // It fails only on values that the schema refuses.
		}
	}
}

func (c specChange) changes(keys ...string) bool {
	return !reflect.DeepEqual(driver.Field[any](c.before, keys...), driver.Field[any](c.after, keys...))
}

func (c specChange) removes(keys ...string) bool {
	return c.changes(keys...) && driver.Field[any](c.after, keys...) == nil
}

// named returns the object of a kind and name, or nil.
func named(objects []*driver.Object, kind driver.GroupKind, name string) *driver.Object {
	for _, object := range driver.OfKind(objects, kind) {
		if object.GetName() == name {
			return object
		}
	}
	return nil
}

// specIn returns the spec of the object of a kind and name, or nil.
func specIn(objects []*driver.Object, kind driver.GroupKind, name string) map[string]any {
	if object := named(objects, kind, name); object != nil {
		return specOf(object)
	}
	return nil
}
