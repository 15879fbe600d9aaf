package hubtest_test

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"sync"
	"syscall"
	"testing"
	"testing/synctest"
	"time"

	apierrors "k8s.io/apimachinery/pkg/api/errors"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"k8s.io/apimachinery/pkg/runtime/schema"
	"k8s.io/apimachinery/pkg/types"
	"k8s.io/client-go/dynamic"
	"sigs.k8s.io/yaml"

	"slipway.dev/slipway/internal/cluster"
	"slipway.dev/slipway/internal/hub"
	"slipway.dev/slipway/internal/hub/hubtest"
)

var (
	shipKind = schema.GroupKind{Group: "example.com", Kind: "Ship"}
	ships    = schema.GroupVersionResource{Group: "example.com", Version: "v2", Resource: "ships"}
	ship     = cluster.Ref{Group: "example.com", Kind: "Ship", Namespace: "dock", Name: "ada"}
	dock     = cluster.Ref{Kind: "Namespace", Name: "dock"}
	dryRun   = []string{metav1.DryRunAll}
)

// fixture is a hub with the namespace dock, and a client for the ships in it.
type fixture struct {
	*hubtest.Hub
	client *hub.Client
	api    dynamic.ResourceInterface
}

func run(t *testing.T, test func(*testing.T, fixture)) {
	t.Helper()
	t.Parallel()
	synctest.Test(t, func(t *testing.T) {
		boat := schema.GroupVersionKind{Group: "example.com", Version: "v1", Kind: "Boat"}
		h := hubtest.New(t, boat, shipKind.WithVersion("v2"), shipKind.WithVersion("v1"))
		h.Apply("admin", "{apiVersion: v1, kind: Namespace, metadata: {name: dock}}")
		client := h.Client("main")
		test(t, fixture{h, client, client.Dynamic.Resource(ships).Namespace("dock")})
	})
}

func manifest(metadata, spec string) string {
	const format = "{apiVersion: example.com/v2, kind: Ship, metadata: {name: ada, namespace: dock, %s}, spec: {%s}}\n"
	return fmt.Sprintf(format, metadata, spec)
}

func (f fixture) apply(text string, options metav1.ApplyOptions) error {
	object := &unstructured.Unstructured{}
	if err := yaml.Unmarshal([]byte(text), object); err != nil {
		return err
	}
	options.FieldManager = "client"
	_, err := f.api.Apply(context.Background(), object.GetName(), object, options)
	return err
}

func (f fixture) wantSpec(t *testing.T, want string) {
	t.Helper()
	got := fmt.Sprint(f.Get(ship).Object["spec"])
	if got != want {
		t.Errorf("the spec is %s, want %s", got, want)
	}
}

func must(t *testing.T, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

func setCrew(object *unstructured.Unstructured) {
	object.Object["spec"].(map[string]any)["crew"] = 9
}

func TestServesEachVersionOfItsKindsAndNoOthers(t *testing.T) {
	run(t, func(t *testing.T, f fixture) {
		api, err := f.client.Discover()
		must(t, err)
		if len(api) != 5 || !slices.Equal(api[shipKind].Versions, []string{"v2", "v1"}) {
			t.Errorf("discovered %v", api)
		}
		for kind, versions := range f.Versions() {
			if !slices.Equal(api[kind].Versions, versions) {
				t.Errorf("%s is served in %v, and said to be in %v", kind, api[kind].Versions, versions)
			}
		}
		if _, err := f.client.Resource(shipKind.WithVersion("v3")); !errors.Is(err, hub.ErrNotServed) {
			t.Errorf("an unknown version: %v", err)
		}
		f.Apply("old", "{apiVersion: example.com/v1, kind: Ship, metadata: {name: ada, namespace: dock}, spec: {crew: 1}}")
		got, err := f.api.Get(t.Context(), "ada", metav1.GetOptions{})
		must(t, err)
		if got.GetAPIVersion() != "example.com/v2" {
			t.Errorf("read as %s", got.GetAPIVersion())
		}
		if err := f.apply(manifest("", "crew: 2"), metav1.ApplyOptions{}); !apierrors.IsConflict(err) {
			t.Errorf("a field that is owned in another version: %v", err)
		}
		if !f.client.AllowsAll(t.Context(), ships, "dock", "delete") {
			t.Error("the access review was refused")
		}
	})
}

func TestListsByNameAndNamespace(t *testing.T) {
	run(t, func(t *testing.T, f fixture) {
		f.Apply("team", "---\n# Nothing yet.\n---\n"+manifest("", "")+`---
{apiVersion: example.com/v2, kind: Ship, metadata: {name: ada, namespace: bay}}
---
{apiVersion: example.com/v2, kind: Ship, metadata: {name: bo, namespace: bay}}
---
{apiVersion: v1, kind: ConfigMap, metadata: {name: ada, namespace: bay}}`)
		byName := metav1.ListOptions{FieldSelector: "metadata.name=ada"}
		for namespace, want := range map[string]int{"": 2, "bay": 1, "sea": 0} {
			list, err := f.client.Dynamic.Resource(ships).Namespace(namespace).List(t.Context(), byName)
			must(t, err)
			if len(list.Items) != want {
				t.Errorf("in %q: got %d, want %d", namespace, len(list.Items), want)
			}
		}
	})
}

func TestApplyKeepsToItsOwnFields(t *testing.T) {
	run(t, func(t *testing.T, f fixture) {
		must(t, f.apply(manifest("", "crew: 1, flag: red"), metav1.ApplyOptions{}))
		f.Apply("controller", manifest("", "berth: 4"))
		f.Edit("kubectl", ship, setCrew)
		err := f.apply(manifest("", "crew: 1"), metav1.ApplyOptions{})
		if !apierrors.HasStatusCause(err, metav1.CauseTypeFieldManagerConflict) {
			t.Errorf("an edited field: %v", err)
		}
		must(t, f.apply(manifest("", "crew: 1"), metav1.ApplyOptions{Force: true, DryRun: dryRun}))
		f.wantSpec(t, "map[berth:4 crew:9 flag:red]")
		must(t, f.apply(manifest("", "crew: 1"), metav1.ApplyOptions{Force: true}))
		f.wantSpec(t, "map[berth:4 crew:1]")
		patch := []byte(`{"spec": {"berth": null, "sail": {"up": true}}}`)
		_, err = f.api.Patch(t.Context(), "ada", types.MergePatchType, patch, metav1.PatchOptions{})
		must(t, err)
		f.wantSpec(t, "map[crew:1 sail:map[up:true]]")
		want := []hubtest.Call{{Verb: "apply", Ref: ship}, {Verb: "apply", Ref: ship}, {Verb: "patch", Ref: ship}}
		if !slices.Equal(f.Writes(), want) {
			t.Errorf("the writes are %v", f.Writes())
		}
	})
}

func TestVersionAndGenerationMoveOnlyWithAChange(t *testing.T) {
	run(t, func(t *testing.T, f fixture) {
		f.Apply("team", manifest("", "crew: 1"))
		for _, step := range []struct {
			manifest   string
			changes    bool
			generation int64
		}{
			{manifest("", "crew: 1"), false, 1},
			{manifest("labels: {a: b}", "crew: 1"), true, 1},
			{manifest("labels: {a: b}", "crew: 2"), true, 2},
		} {
			before := f.Get(ship)
			time.Sleep(time.Minute)
			f.Apply("team", step.manifest)
			after := f.Get(ship)
			changed := after.GetResourceVersion() != before.GetResourceVersion()
			if changed != step.changes || after.GetGeneration() != step.generation || after.GetUID() != before.GetUID() {
				t.Errorf("%s turned %v into %v", step.manifest, before, after)
			}
		}
	})
}

func TestPreconditionsHold(t *testing.T) {
	run(t, func(t *testing.T, f fixture) {
		if err := f.apply(manifest("uid: gone", ""), metav1.ApplyOptions{}); !apierrors.IsConflict(err) {
			t.Errorf("a UID with no object: %v", err)
		}
		must(t, f.apply(manifest(`resourceVersion: "1"`, ""), metav1.ApplyOptions{}))
		if err := f.apply(manifest(`resourceVersion: "1"`, ""), metav1.ApplyOptions{}); !apierrors.IsConflict(err) {
			t.Errorf("an old version: %v", err)
		}
		if err := f.apply(manifest("uid: other", ""), metav1.ApplyOptions{}); !apierrors.IsInvalid(err) {
			t.Errorf("applying to another UID: %v", err)
		}
		other := metav1.DeleteOptions{Preconditions: metav1.NewUIDPreconditions("other")}
		if err := f.api.Delete(t.Context(), "ada", other); !apierrors.IsConflict(err) {
			t.Errorf("deleting another UID: %v", err)
		}
		f.Remove(dock)
		if err := f.apply(manifest("", ""), metav1.ApplyOptions{}); !apierrors.IsNotFound(err) || len(f.All()) > 0 {
			t.Errorf("with no namespace: %v, and the hub has %v", err, f.All())
		}
	})
}

func TestASecretHasDataAndNoGeneration(t *testing.T) {
	run(t, func(t *testing.T, f fixture) {
		f.Apply("team", "{apiVersion: v1, kind: Secret, metadata: {name: key, namespace: dock}, stringData: {a: hi}}")
		secret := f.Get(cluster.Ref{Kind: "Secret", Namespace: "dock", Name: "key"})
		if fmt.Sprint(secret.Object["data"]) != "map[a:aGk=]" || secret.Object["stringData"] != nil || secret.GetGeneration() != 0 {
			t.Errorf("stored as %v", secret)
		}
	})
}

func TestANamespaceWaitsForTheFinalizersInIt(t *testing.T) {
	run(t, func(t *testing.T, f fixture) {
		f.Apply("team", manifest("finalizers: [example.com/moor]", ""))
		f.Apply("team", "{apiVersion: v1, kind: ConfigMap, metadata: {name: chart, namespace: dock}}")
		namespaces := f.client.Dynamic.Resource(schema.GroupVersionResource{Version: "v1", Resource: "namespaces"})
		must(t, namespaces.Delete(t.Context(), "dock", metav1.DeleteOptions{DryRun: dryRun}))
		if len(f.All()) != 3 || len(f.Writes()) > 0 {
			t.Fatalf("a dry run left %v", f.All())
		}
		must(t, namespaces.Delete(t.Context(), "dock", metav1.DeleteOptions{}))
		if len(f.All()) != 2 || f.Get(ship).GetDeletionTimestamp() == nil {
			t.Fatalf("the deletion left %v", f.All())
		}
		late := "{apiVersion: example.com/v2, kind: Ship, metadata: {name: late}}"
		if err := f.apply(late, metav1.ApplyOptions{}); !apierrors.IsForbidden(err) {
			t.Errorf("creating in a namespace that is going: %v", err)
		}
		f.Edit("controller", ship, func(object *unstructured.Unstructured) { object.SetFinalizers(nil) })
		if len(f.All()) > 0 {
			t.Errorf("with no finalizer, the hub still has %v", f.All())
		}
	})
}

func TestFaults(t *testing.T) {
	run(t, func(t *testing.T, f fixture) {
		f.SetReachable(false)
		if _, err := f.client.Discover(); !errors.Is(err, syscall.ECONNREFUSED) {
			t.Errorf("while unreachable: %v", err)
		}
		f.SetReachable(true)
		f.Intercept(func(hubtest.Call) error { return apierrors.NewBadRequest("no") })
		if err := f.apply(manifest("", "crew: 1"), metav1.ApplyOptions{DryRun: dryRun}); !apierrors.IsBadRequest(err) {
			t.Errorf("a refused dry run: %v", err)
		}
		for _, fault := range []error{errors.New("cut off"), hubtest.ErrAnswerLost} {
			f.Intercept(func(hubtest.Call) error { return fault })
			err := f.apply(manifest("", "crew: 1"), metav1.ApplyOptions{})
			written := f.Get(ship) != nil
			if !errors.Is(err, fault) || written != errors.Is(fault, hubtest.ErrAnswerLost) {
				t.Errorf("%v: got %v, written %v", fault, err, written)
			}
		}
		f.Intercept(func(call hubtest.Call) error {
			f.Edit("kubectl", call.Ref, setCrew)
			return nil
		})
		if err := f.apply(manifest("", "crew: 1"), metav1.ApplyOptions{}); !apierrors.IsConflict(err) {
			t.Errorf("an edit just before the write: %v", err)
		}
		f.Intercept(nil)
		must(t, f.apply(manifest("", "crew: 1"), metav1.ApplyOptions{Force: true}))
	})
}

func TestOneOfManyRacingCreatesWins(t *testing.T) {
	run(t, func(t *testing.T, f fixture) {
		var racers sync.WaitGroup
		for range 8 {
			racers.Go(func() {
				if err := f.apply(manifest(`resourceVersion: "1"`, ""), metav1.ApplyOptions{}); err != nil && !apierrors.IsConflict(err) {
					t.Error(err)
				}
			})
		}
		racers.Wait()
		if len(f.Writes()) != 1 {
			t.Errorf("the writes are %v", f.Writes())
		}
	})
}
