package plan

import (
	"strings"

	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"

	"slipway.dev/slipway/internal/driver"
	"slipway.dev/slipway/internal/values"
)

// SourceOf writes a hub's objects as input for an import.
func SourceOf(objects []*driver.Object) values.Source {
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
