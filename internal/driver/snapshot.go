package driver

import (
	"slices"
	"strconv"

	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"k8s.io/apimachinery/pkg/runtime/schema"

	"slipway.dev/slipway/internal/cluster"
)

// Object is a Kubernetes object of any kind.
type Object = unstructured.Unstructured

// GroupKind names a kind.
type GroupKind = schema.GroupKind

// RefOf returns the group, kind, namespace and name of an object.
func RefOf(object *Object) cluster.Ref { return SiblingRef(object, KindOf(object), object.GetName()) }

// Snapshot is what a hub last held of the kinds that drivers read.
// The zero Snapshot stands for no hub: nothing can be checked against it.
type Snapshot struct {
	// Known is true once the hub has been read.
	Known bool
	// Versions lists the served versions of every kind on the hub.
	Versions map[GroupKind][]string
	// Objects holds the Catalog kinds, sorted by namespace and name.
	Objects map[GroupKind][]*Object
}

// Serves reports whether the hub is known to serve a kind.
func (s Snapshot) Serves(kind GroupKind) bool { return len(s.Versions[kind]) > 0 }

// Version returns the first of the preferred versions that the hub serves, or else the first.
func (s Snapshot) Version(kind GroupKind, preferred ...string) string {
	served := slices.IndexFunc(preferred, func(version string) bool { return slices.Contains(s.Versions[kind], version) })
	return preferred[max(served, 0)]
}

// In returns the objects of a kind in the given namespaces. "" is the cluster scope.
func (s Snapshot) In(kind GroupKind, namespaces ...string) []*Object {
	return slices.DeleteFunc(slices.Clone(s.Objects[kind]), func(object *Object) bool {
		return !slices.Contains(namespaces, object.GetNamespace())
	})
}

// Get returns one object, or nil.
func (s Snapshot) Get(kind GroupKind, namespace, name string) *Object {
	for _, object := range s.Objects[kind] {
		if object.GetNamespace() == namespace && object.GetName() == name {
			return object
		}
	}
	return nil
}

// RevisionOf returns the revision that a cluster's main object is marked with. The first has no mark.
func RevisionOf(main *Object) int {
	revision, _ := strconv.Atoi(main.GetAnnotations()[cluster.RevisionAnnotation])
	return max(revision, 1)
}
