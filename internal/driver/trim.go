package driver

import (
	"slices"
	"strings"

	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
)

var alwaysKept = []string{"apiVersion", "kind", "metadata", "status.observedGeneration", "status.conditions"}

// KeepFields returns a Trim that leaves an object its metadata, its conditions, and the fields that are named, as in "spec.version".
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
