package sim

import (
	"context"
	"fmt"
	"slices"
	"time"

	apierrors "k8s.io/apimachinery/pkg/api/errors"
)

// A task is one controller's work on one object.
type task struct {
	controller int
	object     query
}

// Run runs the simulated controllers once on every tick, until ctx ends. It calls interval for the length of each tick.
func (m *Simulation) Run(ctx context.Context, interval func() time.Duration) error {
	hub := &view{results: map[query]map[query]*Object{}}
	wait, err := hub.watch(ctx, m)
	if err != nil {
		return fmt.Errorf("watching the hub: %w", err)
	}
	defer wait()
	var last map[task]*Step
	for ctx.Err() == nil {
		next := time.After(interval())
		last = m.tick(ctx, hub, last)
		select {
		case <-ctx.Done():
		case <-next:
		}
	}
	return nil
}

// tick repeats the steps whose inputs have changed, and returns the latest step of every task.
func (m *Simulation) tick(ctx context.Context, hub *view, last map[task]*Step) map[task]*Step {
	touched := hub.advance()
	latest := make(map[task]*Step, len(last))
	var due []func() error
	for i, controller := range m.controllers {
		for name, object := range hub.results[query{kind: controller.Kind.GroupKind()}] {
			previous := last[task{i, name}]
			if previous != nil && !previous.retry && !slices.ContainsFunc(previous.queried, func(t query) bool { return touched[t] }) {
				latest[task{i, name}] = previous
				continue
			}
			step := &Step{ctx: ctx, simulation: m, view: hub, queried: []query{name}, builtIn: controller.builtIn}
			latest[task{i, name}] = step
			if step.mayWrite(object) {
				due = append(due, func() error { return step.run(controller, object, previous) })
			}
		}
	}
	if err := inParallel(due, func(run func() error) error { return run() }); err != nil && ctx.Err() == nil {
		m.log.Warn("a simulated controller will try again", "error", err)
	}
	return latest
}

// run calls the controller. It returns only errors that are worth logging: not a lost race, nor a repeat of the last tick's error.
func (s *Step) run(controller Controller, object *Object, previous *Step) error {
	s.written = map[query]*Object{}
	err := controller.Step(s, object.DeepCopy())
	s.written = nil
	if err == nil {
		return nil
	}
	s.retry = true
	s.fault = err.Error()
	if apierrors.IsConflict(err) || apierrors.IsNotFound(err) || previous != nil && previous.fault == s.fault {
		return nil
	}
	return withObjectName(object, err)
}
