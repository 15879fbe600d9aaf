// Package hubtest is a hub in memory, for tests that run the real client with no server and a fake clock.
//
// It has no schemas or subresources. So lists are atomic, versions differ only in name, and status is an ordinary field.
// And a manager that stops applying a whole map, even the annotations, also removes the keys that others have edited into it.
package hubtest

import (
	"errors"
	"io"
	"maps"
	"slices"
	"strings"
	"sync"
	"testing"

	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"k8s.io/apimachinery/pkg/runtime/schema"
	"k8s.io/apimachinery/pkg/util/yaml"
	"k8s.io/client-go/rest"

	"slipway.dev/slipway/internal/cluster"
	"slipway.dev/slipway/internal/hub"
)

// ErrAnswerLost simulates a lost reply. If the function given to Intercept returns it, the hub makes the write and then fails the
// call.
var ErrAnswerLost = errors.New("the hub's answer was lost")

// Call describes one write that a client sent to the hub.
type Call struct {
	// Verb is apply, patch or delete.
	Verb   string
	Ref    cluster.Ref
	DryRun bool
}

// Hub is a fake Kubernetes API server in memory. It is safe for concurrent use.
type Hub struct {
	t     testing.TB
	kinds []schema.GroupVersionKind

	mu sync.Mutex
	// objects are replaced and never changed, so a reply can be encoded without the lock.
	objects     map[cluster.Ref]*unstructured.Unstructured
	revision    int
	changed     chan struct{}
	unreachable bool
	intercept   func(Call) error
	writes      []Call
}

// New returns a hub that serves Namespace, ConfigMap, Secret and the kinds. The first version given for a kind is the preferred one.
func New(t testing.TB, kinds ...schema.GroupVersionKind) *Hub {
	// Clients send resource version 1 to mean one that no object has.
	h := &Hub{t: t, objects: map[cluster.Ref]*unstructured.Unstructured{}, revision: 1, changed: make(chan struct{})}
	for _, kind := range slices.Concat(coreKinds, kinds) {
		if !slices.Contains(h.kinds, kind) {
			h.kinds = append(h.kinds, kind)
		}
	}
	return h
}

// Client returns a real client whose calls reach this hub.
func (h *Hub) Client(name string) *hub.Client {
	h.t.Helper()
	client, err := hub.NewClient(name, &rest.Config{Host: "http://hub.invalid", Transport: h})
	if err != nil {
		h.t.Fatalf("making a client: %v", err)
	}
	return client
}

// Versions returns the versions of each kind, the preferred one first.
func (h *Hub) Versions() map[schema.GroupKind][]string {
	versions := map[schema.GroupKind][]string{}
	for _, kind := range h.kinds {
		versions[kind.GroupKind()] = append(versions[kind.GroupKind()], kind.Version)
	}
	return versions
}

// Get returns a copy of an object in its preferred version, or nil.
func (h *Hub) Get(ref cluster.Ref) *unstructured.Unstructured {
	h.mu.Lock()
	defer h.mu.Unlock()
	return h.objects[ref].DeepCopy()
}

// All returns a copy of each object, ordered by group, kind, namespace and name.
func (h *Hub) All() []*unstructured.Unstructured {
	h.mu.Lock()
	defer h.mu.Unlock()
	var all []*unstructured.Unstructured
	for _, ref := range slices.SortedFunc(maps.Keys(h.objects), compareRefs) {
		all = append(all, h.objects[ref].DeepCopy())
	}
	return all
}

// Apply forces a YAML stream onto the hub, as a GitOps engine would. It makes the namespaces that are missing.
func (h *Hub) Apply(manager, manifests string) {
	h.t.Helper()
	h.mu.Lock()
	defer h.mu.Unlock()
	documents := yaml.NewYAMLToJSONDecoder(strings.NewReader(manifests))
	for {
		var object *unstructured.Unstructured
		err := documents.Decode(&object)
		if errors.Is(err, io.EOF) {
			return
		}
		if err == nil && object != nil {
			err = h.applyWithNamespace(manager, object)
		}
		if err != nil {
			h.t.Fatalf("applying as %s: %v", manager, err)
		}
	}
}

// Edit updates an object, as kubectl edit does. The change runs under the hub's lock, so it must not call the hub.
func (h *Hub) Edit(manager string, ref cluster.Ref, change func(*unstructured.Unstructured)) {
	h.t.Helper()
	h.mu.Lock()
	defer h.mu.Unlock()
	w := write{Call: Call{Ref: ref}, kind: h.preferred(ref), manager: manager}
	if _, err := h.update(w, change); err != nil {
		// Not Fatalf, since an intercepted call may be on another goroutine than the test.
		h.t.Errorf("editing %s: %v", ref, err)
	}
}

// Remove takes an object away at once, whatever its finalizers. A Namespace takes what is in it along.
func (h *Hub) Remove(ref cluster.Ref) {
	h.t.Helper()
	h.mu.Lock()
	defer h.mu.Unlock()
	if h.objects[ref] == nil {
		h.t.Errorf("removing %s: the hub has no such object", ref)
	}
	for _, inside := range h.contents(ref) {
		delete(h.objects, inside)
	}
	delete(h.objects, ref)
	h.collectGarbage()
}

// SetReachable simulates an outage: after SetReachable(false), every call fails with a refused connection.
func (h *Hub) SetReachable(reachable bool) {
	h.mu.Lock()
	defer h.mu.Unlock()
	h.unreachable = !reachable
	h.wakeWatches()
}

// Intercept registers a function that is called before each write, dry runs included, without the hub's lock. Nil removes it. An
// *apierrors.StatusError from it becomes the reply, and any other error but ErrAnswerLost fails the call before the write.
func (h *Hub) Intercept(ask func(Call) error) {
	h.mu.Lock()
	defer h.mu.Unlock()
	h.intercept = ask
}

// Writes returns the writes of clients that the hub accepted, in order and without dry runs.
func (h *Hub) Writes() []Call {
	h.mu.Lock()
	defer h.mu.Unlock()
	return slices.Clone(h.writes)
}

func compareRefs(a, b cluster.Ref) int {
	return slices.Compare([]string{a.Group, a.Kind, a.Namespace, a.Name}, []string{b.Group, b.Kind, b.Namespace, b.Name})
}
