package driver

import (
	"cmp"
	"encoding/json"
	"errors"
	"fmt"
	"maps"
	"slices"
	"strings"

	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"k8s.io/apimachinery/pkg/runtime/schema"
	strictjson "sigs.k8s.io/json"

	"slipway.dev/slipway/internal/cluster"
)

// NewObject builds an object from its top-level fields, such as "spec". An empty namespace is the cluster scope.
func NewObject(kind GroupKind, version, namespace, name string, labels map[string]string, fields map[string]any) *Object {
	object := &Object{Object: map[string]any{}}
	maps.Copy(object.Object, fields)
	object.SetGroupVersionKind(kind.WithVersion(version))
	object.SetNamespace(namespace)
	object.SetName(name)
	if len(labels) > 0 {
		object.SetLabels(labels)
	}
	return object
}

// KindOf returns the group and kind of an object.
func KindOf(object *Object) GroupKind { return object.GroupVersionKind().GroupKind() }

// Field returns the value under nested keys of a map, without copying it. It returns the zero T if that is missing or of another type.
func Field[T any](data map[string]any, keys ...string) T {
	value, _, _ := unstructured.NestedFieldNoCopy(data, keys...)
	typed, _ := value.(T)
	return typed
}

// Items returns the list under nested keys. An item of another type is the zero T, so that indexes hold.
func Items[T any](data map[string]any, keys ...string) []T {
	var items []T
	for _, item := range Field[[]any](data, keys...) {
		typed, _ := item.(T)
		items = append(items, typed)
	}
	return items
}

// OmitEmpty returns data without the keys that hold null, "", or an empty list or map.
// What lies at one of the verbatim patterns is kept as it is, and shared with data.
func OmitEmpty(data map[string]any, verbatim ...cluster.Path) map[string]any {
	kept, _ := omitEmpty(data, "", verbatim)
	return kept.(map[string]any)
}

func omitEmpty(value any, at cluster.Path, verbatim []cluster.Path) (kept any, empty bool) {
	if at.WithinAny(verbatim) {
		return value, false
	}
	switch value := value.(type) {
	case map[string]any:
		fields := map[string]any{}
		for key, child := range value {
			if kept, empty := omitEmpty(child, at.Key(key), verbatim); !empty {
				fields[key] = kept
			}
		}
		return fields, len(fields) == 0
	case []any:
		items := make([]any, len(value))
		for i, child := range value {
			items[i], _ = omitEmpty(child, at.Index(i), verbatim)
		}
		return items, len(items) == 0
	default:
		return value, value == nil || value == ""
	}
}

// DecodeSettings reads the settings of a template, an org or a credential, and refuses a key that T lacks.
func DecodeSettings[T any](raw json.RawMessage) (T, error) {
	var settings T
	if len(raw) == 0 {
		return settings, nil
	}
	unknown, err := strictjson.UnmarshalStrict(raw, &settings)
	err = errors.Join(append(unknown, err)...)
	if err != nil {
		return settings, fmt.Errorf("settings: %w", err)
	}
	return settings, nil
}

// OfKind returns those of the objects or manifests that are of a kind.
func OfKind[T interface {
	GroupVersionKind() schema.GroupVersionKind
}](objects []T, kind GroupKind) []T {
	return slices.DeleteFunc(slices.Clone(objects), func(object T) bool { return object.GroupVersionKind().GroupKind() != kind })
}

// FirstOfKind returns the first of the objects that is of a kind, or nil.
func FirstOfKind(objects []*Object, kind GroupKind) *Object { return cmp.Or(OfKind(objects, kind)...) }

var alwaysKept = []string{"apiVersion", "kind", "metadata", "status.observedGeneration", "status.conditions"}

// KeepFields returns a WatchedKind.Trim function that strips an object down to its metadata, its conditions, and the named fields, such as
// "spec.version".
func KeepFields(fields ...string) func(*Object) {
	var paths [][]string
	for _, field := range slices.Concat(alwaysKept, fields) {
		paths = append(paths, strings.Split(field, "."))
	}
	return func(object *Object) {
		kept := map[string]any{}
		for _, keys := range paths {
			if value := Field[any](object.Object, keys...); value != nil {
				_ = unstructured.SetNestedField(kept, value, keys...) // It fails only below a value, where the object had a map.
			}
		}
		object.Object = kept
	}
}
