package hubtest

import (
	"encoding/base64"
	"errors"
	"fmt"
	"maps"
	"reflect"
	"slices"
	"strconv"

	apierrors "k8s.io/apimachinery/pkg/api/errors"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"k8s.io/apimachinery/pkg/util/uuid"
	"k8s.io/apimachinery/pkg/util/validation/field"

	"slipway.dev/slipway/internal/values"
)

// save does what an API server does between merging a write and answering it.
func (h *Hub) save(w write, object *unstructured.Unstructured) (*unstructured.Unstructured, error) {
	if object.GetName() != w.Ref.Name || object.GetNamespace() != "" && object.GetNamespace() != w.Ref.Namespace {
		return nil, apierrors.NewBadRequest("the name or namespace of the object does not match the URL")
	}
	object.SetNamespace(w.Ref.Namespace)
	object.SetGroupVersionKind(h.preferred(w.Ref))
	if w.kind == secretKind {
		encodeStringData(object)
	}
	live := h.objects[w.Ref]
	var err error
	if live == nil {
		err = h.prepareCreate(w, object)
	} else {
		err = prepareUpdate(w, live, object)
	}
	if err != nil {
		return nil, err
	}
	if !w.DryRun && !reflect.DeepEqual(live, object) {
		h.revision++
		object.SetResourceVersion(strconv.Itoa(h.revision))
		h.objects[w.Ref] = object
		h.collectGarbage()
	}
	return inVersion(object, w.kind), nil
}

func (h *Hub) prepareCreate(w write, object *unstructured.Unstructured) error {
	namespace := h.objects[namespaceOf(w.Ref)]
	switch {
	case w.Ref.Namespace != "" && namespace == nil:
		return apierrors.NewNotFound(resourceOf(namespaceKind), w.Ref.Namespace)
	case namespace != nil && namespace.GetDeletionTimestamp() != nil:
		return apierrors.NewForbidden(resourceOf(w.kind), w.Ref.Name, fmt.Errorf("namespace %s is being terminated", w.Ref.Namespace))
	case object.GetUID() != "":
		return conflict(w, "uid mismatch: the provided object specified a UID, and no existing object was found")
	}
	object.SetUID(uuid.NewUUID())
	object.SetResourceVersion("")
	object.SetCreationTimestamp(metav1.Now())
	object.SetDeletionTimestamp(nil)
	object.SetGeneration(0)
	if !slices.Contains(coreKinds, w.kind) {
		object.SetGeneration(1)
	}
	return nil
}

func prepareUpdate(w write, live, object *unstructured.Unstructured) error {
	if object.GetResourceVersion() != "" && object.GetResourceVersion() != live.GetResourceVersion() {
		return conflict(w, "the object has been modified; please apply your changes to the latest version and try again")
	}
	if object.GetUID() != "" && object.GetUID() != live.GetUID() {
		immutable := field.Invalid(field.NewPath("metadata", "uid"), object.GetUID(), "field is immutable")
		return apierrors.NewInvalid(w.kind.GroupKind(), w.Ref.Name, field.ErrorList{immutable})
	}
	object.SetUID(live.GetUID())
	object.SetResourceVersion(live.GetResourceVersion())
	object.SetCreationTimestamp(live.GetCreationTimestamp())
	object.SetDeletionTimestamp(live.GetDeletionTimestamp())
	object.SetGeneration(live.GetGeneration())
	if !reflect.DeepEqual(specOf(live), specOf(object)) {
		nextGeneration(object)
	}
	return nil
}

// specOf is the part of an object that its generation counts the changes of.
func specOf(object *unstructured.Unstructured) map[string]any {
	fields := maps.Clone(object.Object)
	delete(fields, "metadata")
	delete(fields, "status")
	return fields
}

func nextGeneration(object *unstructured.Unstructured) {
	if object.GetGeneration() > 0 {
		object.SetGeneration(object.GetGeneration() + 1)
	}
}

func encodeStringData(secret *unstructured.Unstructured) {
	plain, _ := secret.Object["stringData"].(map[string]any)
	for key, value := range plain {
		encoded := base64.StdEncoding.EncodeToString(fmt.Append(nil, value))
		secret.Object = values.Merge(secret.Object, map[string]any{"data": map[string]any{key: encoded}})
	}
	delete(secret.Object, "stringData")
}

func conflict(w write, cause string) error {
	return apierrors.NewConflict(resourceOf(w.kind), w.Ref.Name, errors.New(cause))
}
