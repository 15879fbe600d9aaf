package drivertest

import (
	"cmp"
	"slices"
	"strconv"
	"testing"

	"slipway.dev/slipway/internal/cluster"
	"slipway.dev/slipway/internal/driver"
	"slipway.dev/slipway/internal/plan"
)

// Life is a case that has been delivered, and has worked.
type Life struct {
	driver.RunningCluster
	t       testing.TB
	driver  driver.Driver
	current plan.Revision
}

// Deliver starts a Life. The cluster may change to the other templates.
func Deliver(t testing.TB, d driver.Driver, c Case, others ...cluster.Template) Life {
	t.Helper()
	c = c.filled()
	life := Life{t: t, driver: d, current: plan.Revision{Spec: MustBuild(t, d, c).Spec, Template: d.ResolveTemplate(c.Template, c.Env), Built: true}}
	var err error
	life.Input, err = life.current.Input(c.Env)
	if err != nil {
		t.Fatal(err)
	}
	for _, template := range append(others, c.Template) {
		life.Templates = append(life.Templates, d.ResolveTemplate(template, c.Env))
	}
	return life
}

// Action returns the quick action of that name, if there is one.
func (l Life) Action(name string) (plan.Action, bool) {
	actions := plan.Actions(l.driver, l.RunningCluster)
	if i := slices.IndexFunc(actions, func(action plan.Action) bool { return action.Name == name }); i >= 0 {
		return actions[i], true
	}
	return plan.Action{}, false
}

// Take plans a quick action. Answers that it refuses give a Result with only Problems.
func (l Life) Take(name string, answers plan.Answers) plan.Result {
	l.t.Helper()
	action, offered := l.Action(name)
	if !offered || action.Unavailable != "" {
		l.t.Fatalf("%s is not offered: %s", name, action.Unavailable)
	}
	spec, problems, err := l.current.Apply(action, answers)
	if err != nil {
		l.t.Fatal(err)
	} else if problems.Block() {
		return plan.Result{Problems: problems}
	}
	return l.Update(spec)
}

// Update plans a change to another Spec, with the summary of its effect.
func (l Life) Update(spec cluster.Spec) plan.Result {
	template := l.Templates[slices.IndexFunc(l.Templates, func(t cluster.Template) bool { return t.Name == spec.Template })]
	result := plan.Build(plan.Input{
		Driver: l.driver, Template: template, Env: l.Env, Spec: spec, Operation: cluster.Update, BaseRevision: 1, Current: &l.current,
	})
	if result.Problems.Block() {
		return result
	}
	next := plan.Revision{Spec: result.Spec, Template: template}
	effect, err := plan.EffectOf(plan.Subject{Driver: l.driver, Env: l.Env, Plan: result.Plan, Next: next, Current: &l.current})
	if err != nil || effect.Objections.Block() {
		l.t.Fatalf("a plan that was built has no effect: %v %v", err, effect.Objections)
	}
	result.Plan.Summary = effect.Summary()
	return result
}

func (s Suite) changes(t *testing.T, c Case) {
	life := Deliver(t, s.Driver, c)
	same := life.Update(life.Spec)
	if same.Problems.Block() || len(same.Plan.Changes) > 0 {
		t.Fatalf("an update of nothing gives %v %v", same.Problems, same.Plan.Changes)
	}
	// Each step of two keeps a control plane's size odd.
	expectMore := func(action string, answers plan.Answers) {
		result := life.Take(action, answers)
		if result.Problems.Block() || result.Plan.Destructive() || result.Plan.Shape.Nodes() != same.Plan.Shape.Nodes()+2 {
			t.Errorf("%s %v leads from %v to %v: %v %v", action, answers, same.Plan.Shape, result.Plan.Shape, result.Plan.Changes, result.Problems)
		}
	}
	if scale, offered := life.Action("scale"); offered {
		last := scale.Questions[len(scale.Questions)-1]
		size, _ := strconv.Atoi(last.Default)
		expectMore(scale.Name, plan.Answers{last.Name: strconv.Itoa(size + 2)})
	}
	// A default pool that the outline cannot write out is replaced by a new one.
	if add, offered := life.Action("add-pool"); offered && !slices.ContainsFunc(same.Plan.Shape.Pools, func(pool cluster.Pool) bool { return pool.Name == "default" }) {
		answers := plan.Answers{}
		for _, q := range add.Questions {
			answers[q.Name] = cmp.Or(map[string]string{"name": "added", "nodes": "2", "max": "2"}[q.Name], q.Default, "m5.xlarge")
		}
		expectMore(add.Name, answers)
	}
}
