package hubtest

import (
	"fmt"
	"slices"

	apierrors "k8s.io/apimachinery/pkg/api/errors"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"k8s.io/apimachinery/pkg/runtime"
	"k8s.io/apimachinery/pkg/runtime/schema"
	"k8s.io/apimachinery/pkg/util/managedfields"

	"slipway.dev/slipway/internal/cluster"
	"slipway.dev/slipway/internal/values"
)

// write is a Call with all that was sent. The methods that take one need the hub's lock.
type write struct {
	Call
	kind    schema.GroupVersionKind
	manager string
	force   bool
	body    map[string]any
}

func (h *Hub) perform(w write) (*unstructured.Unstructured, error) {
	switch w.Verb {
	case "apply":
		return h.apply(w)
	case "patch":
		return h.update(w, func(object *unstructured.Unstructured) { object.Object = values.Merge(object.Object, w.body) })
	default:
		return h.delete(w)
	}
}

func (h *Hub) applyWithNamespace(manager string, object *unstructured.Unstructured) error {
	kind := object.GroupVersionKind()
	if !slices.Contains(h.kinds, kind) {
		return fmt.Errorf("the hub does not serve %s", kind)
	}
	ref := cluster.Ref{Group: kind.Group, Kind: kind.Kind, Namespace: object.GetNamespace(), Name: object.GetName()}
	if ref.Namespace != "" && h.objects[namespaceOf(ref)] == nil {
		namespace := blank(namespaceKind)
		namespace.SetName(ref.Namespace)
		if err := h.applyWithNamespace(manager, namespace); err != nil {
			return err
		}
	}
	_, err := h.apply(write{Call: Call{Ref: ref}, kind: kind, manager: manager, force: true, body: object.Object})
	return err
}

func (h *Hub) apply(w write) (*unstructured.Unstructured, error) {
	live := blank(w.kind)
	if h.objects[w.Ref] != nil {
		live = inVersion(h.objects[w.Ref], w.kind)
	}
	manager, err := fieldManager(w.kind)
	if err != nil {
		return nil, err
	}
	merged, err := manager.Apply(live, &unstructured.Unstructured{Object: w.body}, w.manager, w.force)
	if err != nil {
		return nil, asStatus(err)
	}
	return h.save(w, inVersion(merged, w.kind))
}

func (h *Hub) update(w write, change func(*unstructured.Unstructured)) (*unstructured.Unstructured, error) {
	live := h.objects[w.Ref]
	if live == nil {
		return nil, apierrors.NewNotFound(resourceOf(w.kind), w.Ref.Name)
	}
	changed := inVersion(live, w.kind)
	change(changed)
	// Going through JSON lets a test set an int or a []string, which cannot be copied as they are.
	text, err := changed.MarshalJSON()
	if err != nil {
		return nil, err
	}
	if err := changed.UnmarshalJSON(text); err != nil {
		return nil, apierrors.NewBadRequest(err.Error())
	}
	manager, err := fieldManager(w.kind)
	if err != nil {
		return nil, err
	}
	updated, err := manager.Update(inVersion(live, w.kind), changed, w.manager)
	if err != nil {
		return nil, asStatus(err)
	}
	return h.save(w, inVersion(updated, w.kind))
}

func asStatus(err error) error {
	if apierrors.ReasonForError(err) != "" {
		return err
	}
	return apierrors.NewInternalError(err)
}

func fieldManager(kind schema.GroupVersionKind) (*managedfields.FieldManager, error) {
	types := managedfields.NewDeducedTypeConverter()
	return managedfields.NewDefaultCRDFieldManager(types, anyKind{}, anyKind{}, anyKind{}, kind, kind.GroupVersion(), "", nil)
}

// anyKind is the scheme of kinds that have no defaults, and whose versions differ only in name.
type anyKind struct{ runtime.ObjectConvertor }

func (anyKind) Default(runtime.Object) {}

func (anyKind) New(kind schema.GroupVersionKind) (runtime.Object, error) { return blank(kind), nil }

func (anyKind) ConvertToVersion(object runtime.Object, version runtime.GroupVersioner) (runtime.Object, error) {
	kind, _ := version.KindForGroupVersionKinds([]schema.GroupVersionKind{object.GetObjectKind().GroupVersionKind()})
	return inVersion(object, kind), nil
}

func blank(kind schema.GroupVersionKind) *unstructured.Unstructured {
	return inVersion(&unstructured.Unstructured{}, kind)
}

// inVersion returns a copy of an object with the given API version.
func inVersion(object runtime.Object, kind schema.GroupVersionKind) *unstructured.Unstructured {
	converted, _ := object.DeepCopyObject().(*unstructured.Unstructured)
	converted.SetGroupVersionKind(kind)
	return converted
}
