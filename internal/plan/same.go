package plan

import (
	"maps"
	"reflect"
	"slices"

	"sigs.k8s.io/yaml"

	"slipway.dev/slipway/internal/cluster"
	"slipway.dev/slipway/internal/driver"
)

// SameManifests reports whether an update would change nothing in the objects except their revision annotation.
func SameManifests(previous, next cluster.Plan) bool {
	return next.Operation == cluster.Update && slices.EqualFunc(previous.Objects, next.Objects, sameButForRevision)
}

// SameSpec reports whether two Specs have the same template, values, options, credential, labels and choices.
func SameSpec(a, b cluster.Spec) bool {
	return a.Template == b.Template && a.Values == b.Values && a.Options == b.Options &&
		a.Credential == b.Credential && maps.Equal(a.Labels, b.Labels) && maps.Equal(a.Choices, b.Choices)
}

// sameButForRevision compares manifests, which can change under the same Spec when a template or preset does.
func sameButForRevision(a, b cluster.Object) bool {
	read := func(manifest string) (object driver.Object, err error) {
		err = yaml.Unmarshal([]byte(manifest), &object)
		annotations := map[string]string{}
		maps.Copy(annotations, object.GetAnnotations())
		delete(annotations, cluster.RevisionAnnotation)
		object.SetAnnotations(annotations)
		return object, err
	}
	first, firstErr := read(a.Manifest)
	second, secondErr := read(b.Manifest)
	return firstErr == nil && secondErr == nil && reflect.DeepEqual(first, second)
}
