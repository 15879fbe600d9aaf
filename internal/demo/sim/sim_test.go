package sim_test

import (
	"fmt"
	"sync/atomic"
	"testing"
	"time"

	apierrors "k8s.io/apimachinery/pkg/api/errors"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"slipway.dev/slipway/internal/demo/sim"
	"slipway.dev/slipway/internal/demo/sim/simtest"
	"slipway.dev/slipway/internal/e2e/rig"
)

func TestMain(m *testing.M) { rig.Main(m) }

var (
	sharedHub = rig.Shared(func(t testing.TB) *rig.RealHub { return rig.StartHub(t) })
	widget    = sim.Kind{Group: "example.com", Version: "v1", Name: "Widget"}
)

// counter is a back end that counts each widget up to its spec, one a tick.
func counter(steps *atomic.Int64) sim.Backend {
	return sim.Backend{Kinds: []sim.Kind{widget}, Controllers: []sim.Controller{{Kind: widget, Step: func(s *sim.Step, w *sim.Object) error {
		if w.GetName() == "watched" {
			steps.Add(1)
		}
		return s.SetStatus(w, sim.Map{"count": min(sim.Field[int64](w, "status", "count")+1, sim.Field[int64](w, "spec", "count"))})
	}}}}
}

func countTo(t *testing.T, hub *rig.RealHub, namespace, name string, count int64) simtest.History {
	t.Helper()
	stored := hub.ApplyObject(t, widget.New(namespace, name, sim.Map{"spec": sim.Map{"count": count}}))
	return simtest.Watch(t, hub, stored, func(w *sim.Object) bool { return sim.Field[int64](w, "status", "count") == count })
}

func get(t *testing.T, hub *rig.RealHub, object *sim.Object) *sim.Object {
	t.Helper()
	live, err := hub.Resource(t, object).Get(t.Context(), object.GetName(), metav1.GetOptions{})
	if apierrors.IsNotFound(err) {
		return nil
	}
	if err != nil {
		t.Fatal(err)
	}
	return live
}

func remove(t *testing.T, hub *rig.RealHub, object *sim.Object, policy metav1.DeletionPropagation) {
	t.Helper()
	if err := hub.Resource(t, object).Delete(t.Context(), object.GetName(), metav1.DeleteOptions{PropagationPolicy: &policy}); err != nil {
		t.Fatal(err)
	}
}

func TestAnObjectAtRestCostsNoSteps(t *testing.T) {
	hub, steps := sharedHub(t), new(atomic.Int64)
	simtest.Run(t, hub, counter(steps))
	if history := countTo(t, hub, "rest", "watched", 3); len(history) != 4 {
		t.Errorf("counting to 3 took %d writes", len(history)-1)
	}
	countTo(t, hub, "rest", "busy", 10)
	if got := steps.Load(); got != 4 {
		t.Errorf("the object was stepped %d times, want its 3 stages and 1 to find nothing left to do", got)
	}
}

func TestAnObjectThatOptsOutIsLeftAlone(t *testing.T) {
	hub := sharedHub(t)
	simtest.Run(t, hub, counter(new(atomic.Int64)))
	manual := widget.New("manual", "manual", sim.Map{"spec": sim.Map{"count": int64(1)}})
	manual.SetAnnotations(map[string]string{sim.SimulateAnnotation: "false"})
	stored := hub.ApplyObject(t, manual)
	countTo(t, hub, "manual", "later", 3)
	if live := get(t, hub, manual); live.GetResourceVersion() != stored.GetResourceVersion() {
		t.Errorf("it was changed to %v", live)
	}
}

func TestSeedsGetTheirStatusAndTheFirstOfANameWins(t *testing.T) {
	hub := sharedHub(t)
	seed := func(colour string) *sim.Object {
		return widget.New("seeded", "one", sim.Map{"spec": sim.Map{"colour": colour}, "status": sim.Map{"observedGeneration": int64(0)}})
	}
	for start, colour := range []string{"red", "green"} {
		simtest.Run(t, hub, sim.Backend{Kinds: []sim.Kind{widget}, Seeds: []*sim.Object{seed(colour), seed("blue")}})()
		live := get(t, hub, seed(""))
		if sim.Text(live, "spec", "colour") != colour || sim.Field[int64](live, "status", "observedGeneration") != int64(start+1) {
			t.Errorf("after start %d the seed is %v", start+1, live)
		}
	}
}

func TestDependentsFollowTheDeletionPolicyOfTheirOwner(t *testing.T) {
	hub := sharedHub(t)
	simtest.Run(t, hub, counter(new(atomic.Int64)))
	for i, policy := range []metav1.DeletionPropagation{metav1.DeletePropagationBackground, metav1.DeletePropagationForeground, metav1.DeletePropagationOrphan} {
		t.Run(string(policy), func(t *testing.T) {
			namespace := fmt.Sprint("owners-", i)
			owner := hub.ApplyObject(t, widget.New(namespace, "owner", nil))
			child := hub.ApplyObject(t, sim.Own(owner, widget.New(namespace, "child", nil)))
			grandchild := hub.ApplyObject(t, sim.Own(child, sim.ConfigMap.New(namespace, "grandchild", nil)))
			countTo(t, hub, namespace, "before", 2)
			if get(t, hub, grandchild) == nil {
				t.Fatal("an object went while its owner was there")
			}

			remove(t, hub, owner, policy)
			simtest.Watch(t, hub, owner, simtest.Removal)
			switch left := get(t, hub, child); {
			case policy == metav1.DeletePropagationOrphan:
				countTo(t, hub, namespace, "after", 2)
				left = get(t, hub, child)
				if left == nil || len(left.GetOwnerReferences()) > 0 {
					t.Errorf("the orphan is %v", left)
				}
			case policy == metav1.DeletePropagationForeground && left != nil:
				t.Error("the owner went before its dependent")
			default:
				simtest.Watch(t, hub, grandchild, simtest.Removal)
			}
		})
	}
}

func TestANamespaceGoesOnceAllInItHasGone(t *testing.T) {
	hub := sharedHub(t)
	simtest.Run(t, hub, counter(new(atomic.Int64)))
	namespace := hub.ApplyObject(t, sim.Namespace.New("", "doomed", nil))
	held := sim.Secret.New("doomed", "held", nil)
	held.SetFinalizers([]string{"example.com/hold"})
	held = hub.ApplyObject(t, held)
	hub.Apply(t, "{apiVersion: v1, kind: ServiceAccount, metadata: {name: undeclared-kind, namespace: doomed}}")

	remove(t, hub, namespace, metav1.DeletePropagationBackground)
	held = simtest.Watch(t, hub, held, sim.Deleting).Last()
	countTo(t, hub, "spared", "later", 2)
	if get(t, hub, namespace) == nil {
		t.Fatal("the namespace went before its content")
	}
	held.SetFinalizers(nil)
	if _, err := hub.Resource(t, held).Update(t.Context(), held, metav1.UpdateOptions{}); err != nil {
		t.Fatal(err)
	}
	simtest.Watch(t, hub, namespace, simtest.Removal)
	if get(t, hub, sim.Kind{Version: "v1", Name: "ServiceAccount"}.New("doomed", "undeclared-kind", nil)) != nil {
		t.Error("an object outlived its namespace")
	}
}

func TestAConditionKeepsItsTimeUntilItsStatusChanges(t *testing.T) {
	then := time.Date(2020, 1, 1, 0, 0, 0, 0, time.UTC).Format(time.RFC3339)
	object := widget.New("", "", sim.Map{"status": sim.Map{"conditions": []any{sim.Map{"type": "Ready", "status": "False", "lastTransitionTime": then}}}})
	if same, changed := sim.Since(object, "Ready", "False"), sim.Since(object, "Ready", "True"); same != then || changed == then {
		t.Errorf("the times are %s for the same status and %s for another", same, changed)
	}
}
