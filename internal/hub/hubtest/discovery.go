package hubtest

import (
	"slices"

	"k8s.io/apimachinery/pkg/api/meta"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/runtime/schema"

	"slipway.dev/slipway/internal/cluster"
)

var (
	namespaceKind = schema.GroupVersionKind{Version: "v1", Kind: "Namespace"}
	secretKind    = schema.GroupVersionKind{Version: "v1", Kind: "Secret"}
	coreKinds     = []schema.GroupVersionKind{namespaceKind, secretKind, {Version: "v1", Kind: "ConfigMap"}}
)

func resourceOf(kind schema.GroupVersionKind) schema.GroupResource {
	plural, _ := meta.UnsafeGuessKindToResource(kind)
	return plural.GroupResource()
}

func (h *Hub) preferred(ref cluster.Ref) schema.GroupVersionKind {
	for _, kind := range h.kinds {
		if kind.Group == ref.Group && kind.Kind == ref.Kind {
			return kind
		}
	}
	return schema.GroupVersionKind{Group: ref.Group, Kind: ref.Kind}
}

// groups has one order of versions for all the kinds of a group, as discovery does, so the kind with the most versions sets it.
func (h *Hub) groups() metav1.APIGroupList {
	versions := h.Versions()
	kinds := slices.Clone(h.kinds)
	slices.SortStableFunc(kinds, func(a, b schema.GroupVersionKind) int {
		return len(versions[b.GroupKind()]) - len(versions[a.GroupKind()])
	})
	var groups []metav1.APIGroup
	for _, kind := range kinds {
		if kind.Group == "" {
			continue
		}
		version := metav1.GroupVersionForDiscovery{GroupVersion: kind.GroupVersion().String(), Version: kind.Version}
		i := slices.IndexFunc(groups, func(group metav1.APIGroup) bool { return group.Name == kind.Group })
		if i < 0 {
			i = len(groups)
			groups = append(groups, metav1.APIGroup{Name: kind.Group, PreferredVersion: version})
		}
		if !slices.Contains(groups[i].Versions, version) {
			groups[i].Versions = append(groups[i].Versions, version)
		}
	}
	return metav1.APIGroupList{Groups: groups}
}

func (h *Hub) resources(version schema.GroupVersion) metav1.APIResourceList {
	list := metav1.APIResourceList{GroupVersion: version.String()}
	for _, kind := range h.kinds {
		if kind.GroupVersion() == version {
			// Observers watch only those of a group's kinds that have a status.
			for _, name := range []string{resourceOf(kind).Resource, resourceOf(kind).Resource + "/status"} {
				list.APIResources = append(list.APIResources, metav1.APIResource{Name: name, Kind: kind.Kind})
			}
		}
	}
	return list
}
