package plan

import (
	"slices"
	"strings"

	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"

	"slipway.dev/slipway/internal/cluster"
	"slipway.dev/slipway/internal/drift"
	"slipway.dev/slipway/internal/driver"
	"slipway.dev/slipway/internal/values"
)

// ObjectsAsInput writes a hub's objects as input for an import.
func ObjectsAsInput(objects []*driver.Object) values.Source {
	documents := make([]string, len(objects))
	for i, object := range objects {
		object = object.DeepCopy()
		object.SetManagedFields(nil)
		unstructured.RemoveNestedField(object.Object, "status")
		unstructured.RemoveNestedField(object.Object, "metadata", "annotations", corev1.LastAppliedConfigAnnotation)
		documents[i] = values.Marshal(object.Object)
	}
	return values.Source{Name: "hub", Bytes: []byte(strings.Join(documents, "---\n"))}
}

// WithObjectChanges returns the revision's Spec with the differences between the objects that it wrote and those found on the hub.
func (c Revision) WithObjectChanges(d driver.Driver, wrote, found []*driver.Object) (cluster.Spec, error) {
	if slices.EqualFunc(wrote, found, drift.SameObject) {
		return c.Spec, nil
	}
	var specs []cluster.Spec
	for _, objects := range [][]*driver.Object{wrote, found} {
		spec, problems := c.readBack(d, []values.Source{ObjectsAsInput(objects)})
		if problems.HasBlocker() {
			return c.Spec, cluster.Refuse(cluster.Conflict, "What is on the hub cannot be read back as values. Restore it, or edit the cluster.")
		}
		specs = append(specs, spec)
	}
	return c.withChanges(specs[0], specs[1])
}

// readBack imports the one cluster that the sources should hold.
func (c Revision) readBack(d driver.Driver, sources []values.Source) (cluster.Spec, cluster.Problems) {
	pasted, problems := parseInput(d, c.Template, sources)
	if pasted != nil && len(pasted.clusters) == 1 {
		return pasted.clusters[0].Spec, pasted.clusters[0].Problems
	}
	problems.Add("", "it does not hold exactly one cluster")
	return cluster.Spec{}, problems
}
