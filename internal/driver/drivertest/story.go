package drivertest

import (
	"reflect"
	"slices"
	"strings"
	"testing"

	"slipway.dev/slipway/internal/cluster"
	"slipway.dev/slipway/internal/driver"
	"slipway.dev/slipway/internal/e2e/rig"
	"slipway.dev/slipway/internal/values"
)

// Story is what a hub shows of one cluster over time. Its first object is the main one.
type Story []Step

// Step is one change to a cluster's objects in a Story, with the phase that the driver must then report.
type Step struct {
	// Delivered is a request that has just reached the hub: Update or Delete.
	Delivered cluster.Operation
	// Changes are YAML documents. An object's first needs its whole identity. Later ones need only
	// its kind, or kind and name, and are merged over it: conditions by type, and a null removes.
	Changes string
	Want    cluster.Phase
	// Summary and Version, if set, must be part of the summary, and the version.
	Summary, Version string
}

func (s Suite) stories(t *testing.T) {
	for _, story := range []struct {
		name  string
		steps Story
		end   cluster.Phase
	}{
		{"success", s.Success, cluster.Ready},
		{"slow start", s.SlowStart, cluster.Ready},
		{"failure", s.Failure, cluster.Failed},
		{"deletion", s.Deletion, cluster.Deleting},
	} {
		t.Run(story.name+" gives the right phases", func(t *testing.T) {
			if len(story.steps) < 2 || story.steps[len(story.steps)-1].Want != story.end {
				t.Fatalf("the story needs several steps, and must end %s", story.end)
			}
			if story.end == cluster.Ready && slices.ContainsFunc(story.steps, func(step Step) bool { return step.Want.Tone() == cluster.Bad }) {
				t.Fatal("the story must show no fault")
			}
			if story.end == cluster.Failed && story.steps[len(story.steps)-1].Summary == "" {
				t.Fatal("the story must expect the cause in its last summary")
			}
			Play(t, s.Driver, story.steps)
		})
	}
}

// Play takes a cluster through a story, and checks its phase at each step.
func Play(t *testing.T, d driver.Driver, story Story) {
	t.Helper()
	known := cluster.Cluster{Phase: cluster.Provisioning, Revision: 1}
	var live []*driver.Object
	for i, step := range story {
		if step.Delivered == cluster.Update {
			known.Revision++
		}
		known.Removing = known.Removing || step.Delivered == cluster.Delete
		for _, change := range rig.Objects(t, step.Changes) {
			live = changed(live, change)
		}

		cached := trimmed(d, live)
		before := trimmed(d, live)
		for j, object := range cached {
			if readOf(d, object) == nil || j > 0 && !belongs(d, object, cached, len(cached)) {
				t.Errorf("step %d: %s would never be seen: its kind must be in Reads, and it needs Slipway's org label or Parents",
					i, driver.RefOf(object))
			}
			for _, condition := range d.Conditions(object) {
				if condition.Tone == "" {
					t.Errorf("step %d: the condition %s has no tone", i, condition.Type)
				}
			}
		}
		health := d.Assess(cached[0], cached[1:])
		if !reflect.DeepEqual(cached, before) {
			t.Fatalf("step %d: the driver changed the objects", i)
		}
		if whole := d.Assess(live[0], live[1:]); health != whole {
			t.Errorf("step %d: a Trim drops a field that is in use: got %+v, and untrimmed %+v", i, health, whole)
		}
		if !slices.Equal(d.Endpoints(cached[0], cached[1:]), d.Endpoints(live[0], live[1:])) {
			t.Errorf("step %d: a Trim drops a field that Endpoints reads", i)
		}

		known.Phase = known.PhaseFor(health.Phase)
		if known.Phase == cluster.Ready && health.Phase != "" {
			known.ReadyRevision = known.Revision
		}
		if known.Phase != step.Want || !strings.Contains(health.Summary, step.Summary) || step.Version != "" && health.Version != step.Version {
			t.Errorf("step %d: got %s, %q, version %q; want %s, %q, version %q",
				i, known.Phase, health.Summary, health.Version, step.Want, step.Summary, step.Version)
		}
	}
}

func changed(live []*driver.Object, change *driver.Object) []*driver.Object {
	i := slices.IndexFunc(live, func(object *driver.Object) bool {
		return object.GetKind() == change.GetKind() &&
			(change.GetAPIVersion() == "" || change.GetAPIVersion() == object.GetAPIVersion()) &&
			(change.GetName() == "" || change.GetName() == object.GetName())
	})
	if i < 0 {
		return append(live, change)
	}
	if updates := driver.Items[map[string]any](change.Object, "status", "conditions"); len(updates) > 0 {
		var conditions []any
		for _, old := range driver.Items[map[string]any](live[i].Object, "status", "conditions") {
			if !slices.ContainsFunc(updates, func(condition map[string]any) bool { return condition["type"] == old["type"] }) {
				conditions = append(conditions, old)
			}
		}
		status := driver.Field[map[string]any](change.Object, "status")
		status["conditions"] = append(conditions, driver.Field[[]any](status, "conditions")...)
	}
	live[i] = &driver.Object{Object: values.Merge(live[i].Object, change.Object)}
	return live
}

func readOf(d driver.Driver, object *driver.Object) *driver.WatchedKind {
	kind := driver.KindOf(object)
	for _, read := range d.Info().Reads {
		if !read.Catalog && read.Group == kind.Group && (read.Kind == kind.Kind || read.Kind == driver.AnyKind) {
			return &read
		}
	}
	return nil
}

// trimmed returns copies of the objects, as the observer keeps them.
func trimmed(d driver.Driver, live []*driver.Object) (cached []*driver.Object) {
	for _, object := range live {
		object = object.DeepCopy()
		if read := readOf(d, object); read != nil && read.Trim != nil {
			read.Trim(object)
		}
		cached = append(cached, object)
	}
	return cached
}

// belongs reports whether Slipway wrote the object, or one that its Parents lead to.
func belongs(d driver.Driver, object *driver.Object, live []*driver.Object, hops int) bool {
	if object == live[0] || object.GetLabels()[cluster.OrgLabel] != "" {
		return true
	}
	return hops > 0 && slices.ContainsFunc(live, func(other *driver.Object) bool {
		return slices.Contains(d.Parents(object), driver.RefOf(other)) && belongs(d, other, live, hops-1)
	})
}
