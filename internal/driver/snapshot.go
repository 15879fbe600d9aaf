package driver

import (
	"maps"
	"slices"
	"strconv"

	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"k8s.io/apimachinery/pkg/runtime/schema"

	"slipway.dev/slipway/internal/cluster"
	"slipway.dev/slipway/internal/values"
)

// Object is a Kubernetes object of any kind.
type Object = unstructured.Unstructured

// GroupKind is the API group and kind of a Kubernetes object.
type GroupKind = schema.GroupKind

// RefOf returns the group, kind, namespace and name of an object.
func RefOf(object *Object) cluster.Ref { return SiblingRef(object, KindOf(object), object.GetName()) }

// HubSnapshot is a cached copy of the hub's objects that drivers check requests against, such as ClusterClasses.
// The zero HubSnapshot means that there is no hub, so nothing can be checked.
type HubSnapshot struct {
	// Known is true once the hub has been read.
	Known bool
	// Versions lists the served versions of every kind on the hub.
	Versions map[GroupKind][]string
	// Objects holds the Catalog kinds, sorted by namespace and name.
	Objects map[GroupKind][]*Object
}

// Serves reports whether the hub is known to serve a kind.
func (s HubSnapshot) Serves(kind GroupKind) bool { return len(s.Versions[kind]) > 0 }

// Version returns the first of the preferred API versions of a kind that the hub serves. If it serves none, the first is returned.
func (s HubSnapshot) Version(kind GroupKind, preferred ...string) string {
	for _, version := range preferred {
		if slices.Contains(s.Versions[kind], version) {
			return version
		}
	}
	return preferred[0]
}

// WithVersionsOf returns a snapshot in which the kinds of some manifests have only the API versions that those are written in.
func (s HubSnapshot) WithVersionsOf(manifests string) HubSnapshot {
	versions := map[GroupKind][]string{}
	maps.Copy(versions, s.Versions)
	documents, _ := values.Read(values.Source{Bytes: []byte(manifests)}) // What cannot be read keeps the hub's versions.
	for _, document := range documents {
		object := &Object{Object: document.Data(nil)}
		versions[KindOf(object)] = []string{object.GroupVersionKind().Version}
	}
	s.Versions = versions
	return s
}

// In returns the objects of a kind in the given namespaces. "" is the cluster scope.
func (s HubSnapshot) In(kind GroupKind, namespaces ...string) []*Object {
	return slices.DeleteFunc(slices.Clone(s.Objects[kind]), func(object *Object) bool {
		return !slices.Contains(namespaces, object.GetNamespace())
	})
}

// Get returns the hub's object of a kind, namespace and name, or nil.
func (s HubSnapshot) Get(kind GroupKind, namespace, name string) *Object {
	for _, object := range s.Objects[kind] {
		if object.GetNamespace() == namespace && object.GetName() == name {
			return object
		}
	}
	return nil
}

// RevisionOf returns the revision number in the annotation of a cluster's main object. Revision 1 has no annotation.
func RevisionOf(main *Object) int {
	revision, _ := strconv.Atoi(main.GetAnnotations()[cluster.RevisionAnnotation])
	return max(revision, 1)
}
