// Package simtest runs simulated provisioners in tests.
package simtest

import (
	"context"
	"log/slog"
	"slices"
	"strings"
	"sync"
	"testing"
	"time"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/watch"

	"slipway.dev/slipway/internal/demo/sim"
	"slipway.dev/slipway/internal/e2e/rig"
)

const (
	tick     = 20 * time.Millisecond
	patience = time.Minute
)

// Run simulates the back ends until the test ends or stop is called. Any write that the hub refuses fails
// the test. CRDs that the hub already has are kept, so the real ones check all that is written.
func Run(t *testing.T, hub *rig.RealHub, backends ...sim.Backend) (stop func()) {
	t.Helper()
	ctx, cancel := context.WithCancel(t.Context())
	simulation, err := sim.Install(ctx, hub.Config, slog.New(slog.NewTextHandler(failing{t}, nil)), backends...)
	if err != nil {
		cancel()
		t.Fatal(err)
	}
	var running sync.WaitGroup
	running.Go(func() {
		if err := simulation.Run(ctx, func() time.Duration { return tick }); err != nil {
			t.Error(err)
		}
	})
	stop = func() {
		cancel()
		running.Wait()
	}
	t.Cleanup(stop)
	return stop
}

type failing struct{ t *testing.T }

func (f failing) Write(line []byte) (int, error) {
	f.t.Errorf("%s", line)
	return len(line), nil
}

// History is every state of an object, oldest first.
type History []*sim.Object

// Watch returns the states that an object on the hub goes through, up to the first that done accepts, or to its removal.
func Watch(t *testing.T, hub *rig.RealHub, stored *sim.Object, done func(*sim.Object) bool) History {
	t.Helper()
	ctx, cancel := context.WithTimeout(t.Context(), patience)
	defer cancel()
	options := metav1.ListOptions{FieldSelector: "metadata.name=" + stored.GetName(), ResourceVersion: stored.GetResourceVersion()}
	events, err := hub.Resource(t, stored).Watch(ctx, options)
	if err != nil {
		t.Fatal(err)
	}
	defer events.Stop()
	history := History{stored}
	for event := range events.ResultChan() {
		state, ok := event.Object.(*sim.Object)
		if !ok {
			break
		}
		history = append(history, state)
		if event.Type == watch.Deleted || done(state) {
			return history
		}
	}
	t.Fatalf("%s %s stopped at %v", stored.GetKind(), stored.GetName(), history.Last().Object["status"])
	return nil
}

// Removal is a done function for Watch that keeps it going until the object is deleted.
func Removal(*sim.Object) bool { return false }

// Last returns the newest state.
func (h History) Last() *sim.Object { return h[len(h)-1] }

// Reasons returns the reasons that a condition went through, with spaces between them.
func (h History) Reasons(conditionType string) string {
	var reasons []string
	for _, state := range h {
		if condition := sim.ConditionOf(state, conditionType); condition.Type != "" {
			reasons = append(reasons, condition.Reason)
		}
	}
	return strings.Join(slices.Compact(reasons), " ")
}
