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
	object     topic
}

// Run moves the simulation on by one stage every beat, until ctx ends. It asks for the length of each.
func (m *Simulation) Run(ctx context.Context, beat func() time.Duration) error {
	hub := &view{answers: map[topic]map[topic]*Object{}}
	wait, err := hub.watch(ctx, m)
	if err != nil {
		return fmt.Errorf("watching the hub: %w", err)
	}
	defer wait()
	var last map[task]*Step
	for ctx.Err() == nil {
		next := time.After(beat())
		last = m.beat(ctx, hub, last)
		select {
		case <-ctx.Done():
		case <-next:
		}
	}
	return nil
}

// beat repeats the steps whose inputs have changed, and returns the latest step of every task.
func (m *Simulation) beat(ctx context.Context, hub *view, last map[task]*Step) map[task]*Step {
	touched := hub.advance()
	latest := make(map[task]*Step, len(last))
	var due []func() error
	for i, controller := range m.controllers {
		for name, object := range hub.answers[topic{kind: controller.Kind.GroupKind()}] {
			previous := last[task{i, name}]
			if previous != nil && !previous.again && !slices.ContainsFunc(previous.asked, func(t topic) bool { return touched[t] }) {
				latest[task{i, name}] = previous
				continue
			}
			step := &Step{ctx: ctx, simulation: m, view: hub, asked: []topic{name}, builtIn: controller.builtIn}
			latest[task{i, name}] = step
			if step.mayWrite(object) {
				due = append(due, func() error { return step.run(controller, object, previous) })
			}
		}
	}
	if err := each(due, func(run func() error) error { return run() }); err != nil && ctx.Err() == nil {
		m.log.Warn("a simulated controller will try again", "error", err)
	}
	return latest
}

// run returns only what is worth a line in the log: not a lost race, nor the same fault as a beat ago.
func (s *Step) run(controller Controller, object *Object, previous *Step) error {
	s.written = map[topic]*Object{}
	err := controller.Step(s, object.DeepCopy())
	s.written = nil
	if err == nil {
		return nil
	}
	s.again, s.fault = true, err.Error()
	if apierrors.IsConflict(err) || apierrors.IsNotFound(err) || previous != nil && previous.fault == s.fault {
		return nil
	}
	return about(object, err)
}
