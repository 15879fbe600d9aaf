package rig

import (
	"context"
	"errors"
	"io"
	"slices"
	"strings"
	"testing"
	"time"

	apierrors "k8s.io/apimachinery/pkg/api/errors"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"k8s.io/apimachinery/pkg/types"
	"k8s.io/apimachinery/pkg/util/wait"
	"k8s.io/apimachinery/pkg/util/yaml"
	"k8s.io/client-go/discovery"
	"k8s.io/client-go/dynamic"
)

const fieldManager = "rig"

// Objects parses a stream of YAML manifests.
func Objects(t testing.TB, manifests string) []*unstructured.Unstructured {
	t.Helper()
	var objects []*unstructured.Unstructured
	decoder := yaml.NewYAMLToJSONDecoder(strings.NewReader(manifests))
	for {
		var object *unstructured.Unstructured
		switch err := decoder.Decode(&object); {
		case errors.Is(err, io.EOF):
			return objects
		case err != nil:
			t.Fatalf("reading manifests: %v", err)
		case object != nil:
			objects = append(objects, object)
		}
	}
}

// Apply writes manifests by server-side apply under strict field validation.
// It makes their namespaces, and also writes a status that they hold.
func (h *RealHub) Apply(t testing.TB, manifests string) {
	t.Helper()
	for _, object := range Objects(t, manifests) {
		h.ApplyObject(t, object)
	}
}

// ApplyObject is Apply for one object. It returns the object as the hub stored it.
func (h *RealHub) ApplyObject(t testing.TB, object *unstructured.Unstructured) *unstructured.Unstructured {
	t.Helper()
	h.makeNamespace(t, object.GetNamespace())
	stored, err := h.apply(t, object, nil)
	if _, given := object.Object["status"]; given && err == nil && h.hasStatus(t, object) {
		stored, err = h.apply(t, object, nil, "status")
	}
	if err != nil {
		t.Fatalf("applying %s %s: %v", object.GetKind(), object.GetName(), err)
	}
	return stored
}

// DryRun returns the object as the hub would store it, or the hub's refusal. It makes the object's namespace.
func (h *RealHub) DryRun(t testing.TB, object *unstructured.Unstructured) (*unstructured.Unstructured, error) {
	t.Helper()
	h.makeNamespace(t, object.GetNamespace())
	return h.apply(t, object, []string{metav1.DryRunAll})
}

// Await reads an object from the hub until done accepts it, and returns that state.
func (h *RealHub) Await(
	t testing.TB, object *unstructured.Unstructured, done func(*unstructured.Unstructured) bool,
) *unstructured.Unstructured {
	t.Helper()
	resource := h.Resource(t, object)
	var live *unstructured.Unstructured
	var last error
	err := poll(t, func(ctx context.Context) (bool, error) {
		live, last = resource.Get(ctx, object.GetName(), metav1.GetOptions{})
		return last == nil && done(live), nil
	})
	if err != nil {
		t.Fatalf("waiting for %s %s: %v; last seen: %v", object.GetKind(), object.GetName(), errors.Join(err, last), live)
	}
	return live
}

// Resource returns the client for an object's kind, version and namespace.
func (h *RealHub) Resource(t testing.TB, object *unstructured.Unstructured) dynamic.ResourceInterface {
	t.Helper()
	names := h.resourceNames(t, object)
	return h.Client.Resource(object.GroupVersionKind().GroupVersion().WithResource(names[0])).Namespace(object.GetNamespace())
}

func (h *RealHub) hasStatus(t testing.TB, object *unstructured.Unstructured) bool {
	t.Helper()
	names := h.resourceNames(t, object)
	return slices.Contains(names, names[0]+"/status")
}

// resourceNames returns the plural of an object's kind, followed by its subresources.
func (h *RealHub) resourceNames(t testing.TB, object *unstructured.Unstructured) []string {
	t.Helper()
	list, err := discovery.NewDiscoveryClientForConfigOrDie(h.Config).ServerResourcesForGroupVersion(object.GetAPIVersion())
	if err != nil {
		t.Fatalf("finding %s: %v", object.GetAPIVersion(), err)
	}
	var names []string
	for _, resource := range list.APIResources {
		if resource.Kind == object.GetKind() {
			names = append(names, resource.Name)
		}
	}
	if len(names) == 0 {
		t.Fatalf("the hub does not serve %s", object.GroupVersionKind())
	}
	slices.Sort(names)
	return names
}

func (h *RealHub) apply(
	t testing.TB, object *unstructured.Unstructured, dryRun []string, subresources ...string,
) (*unstructured.Unstructured, error) {
	t.Helper()
	body, err := object.MarshalJSON()
	if err != nil {
		t.Fatal(err)
	}
	options := metav1.PatchOptions{FieldManager: fieldManager, Force: new(true), FieldValidation: metav1.FieldValidationStrict, DryRun: dryRun}
	return h.Resource(t, object).Patch(t.Context(), object.GetName(), types.ApplyPatchType, body, options, subresources...)
}

func (h *RealHub) makeNamespace(t testing.TB, name string) {
	t.Helper()
	if name == "" {
		return
	}
	namespace := &unstructured.Unstructured{Object: map[string]any{"apiVersion": "v1", "kind": "Namespace"}}
	namespace.SetName(name)
	_, err := h.Resource(t, namespace).Create(t.Context(), namespace, metav1.CreateOptions{})
	if err != nil && !apierrors.IsAlreadyExists(err) {
		t.Fatalf("making namespace %s: %v", name, err)
	}
}

func poll(t testing.TB, done wait.ConditionWithContextFunc) error {
	return wait.PollUntilContextTimeout(t.Context(), 50*time.Millisecond, waitLimit, true, done)
}
