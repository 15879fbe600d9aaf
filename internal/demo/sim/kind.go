package sim

import (
	"strings"

	"k8s.io/apimachinery/pkg/api/meta"
	"k8s.io/apimachinery/pkg/runtime/schema"
)

// Kind describes a kind of Kubernetes object. The demo makes a CRD from each one that a back end declares.
type Kind struct {
	Group, Version, Name string
	ClusterScoped        bool
	// NoStatus is for a kind whose real CRD has no status subresource.
	NoStatus bool
}

// The built-in kinds that controllers can read and write.
var (
	Namespace = Kind{Version: "v1", Name: "Namespace", ClusterScoped: true}
	ConfigMap = Kind{Version: "v1", Name: "ConfigMap", NoStatus: true}
	Event     = Kind{Version: "v1", Name: "Event", NoStatus: true}
	Secret    = Kind{Version: "v1", Name: "Secret", NoStatus: true}
)

var definition = Kind{Group: "apiextensions.k8s.io", Version: "v1", Name: "CustomResourceDefinition", ClusterScoped: true}

// GroupKind names the kind whatever its version.
func (k Kind) GroupKind() schema.GroupKind { return schema.GroupKind{Group: k.Group, Kind: k.Name} }

// Resource returns the group, version and plural name under which the API server serves the kind.
func (k Kind) Resource() schema.GroupVersionResource {
	plural, _ := meta.UnsafeGuessKindToResource(k.GroupKind().WithVersion(k.Version))
	return plural
}

// New returns an object of the kind with the given top-level fields, such as spec.
func (k Kind) New(namespace, name string, fields Map) *Object {
	object := &Object{Object: fields}
	object.SetGroupVersionKind(k.GroupKind().WithVersion(k.Version))
	object.SetNamespace(namespace)
	object.SetName(name)
	return object
}

// crd accepts any content: the demo shows Slipway, and its tests hold the simulation to the real schemas.
func (k Kind) crd() *Object {
	version := Map{
		"name": k.Version, "served": true, "storage": true,
		"schema": Map{"openAPIV3Schema": Map{"type": "object", "x-kubernetes-preserve-unknown-fields": true}},
	}
	if !k.NoStatus {
		version["subresources"] = Map{"status": Map{}}
	}
	scope := "Namespaced"
	if k.ClusterScoped {
		scope = "Cluster"
	}
	resource := k.Resource()
	return definition.New("", resource.GroupResource().String(), Map{"spec": Map{
		"group":    k.Group,
		"scope":    scope,
		"names":    Map{"kind": k.Name, "plural": resource.Resource, "singular": strings.ToLower(k.Name)},
		"versions": []any{version},
	}})
}
