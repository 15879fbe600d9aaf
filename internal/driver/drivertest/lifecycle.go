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

// TestCluster is a test case that has been delivered and built, on which a test can plan updates and quick actions.
type TestCluster struct {
	driver.RunningCluster
	t       testing.TB
	driver  driver.Driver
	current plan.Revision
}

// Deliver returns a case as a running cluster. Its quick actions may move it to the other templates.
func Deliver(t testing.TB, d driver.Driver, c Case, others ...cluster.Template) TestCluster {
	t.Helper()
	c = c.filled()
	current := plan.Revision{Spec: MustBuild(t, d, c).Spec, Template: d.ResolveTemplate(c.Template, c.Env), Built: true}
	running := TestCluster{t: t, driver: d, current: current}
	var err error
	running.Input, err = running.current.Input(c.Env)
	if err != nil {
		t.Fatal(err)
	}
	for _, template := range append(others, c.Template) {
		running.Templates = append(running.Templates, d.ResolveTemplate(template, c.Env))
	}
	return running
}

// Action returns the quick action of that name, if there is one.
func (l TestCluster) Action(name string) (plan.Action, bool) {
	actions := plan.Actions(l.driver, l.RunningCluster)
	if i := slices.IndexFunc(actions, func(action plan.Action) bool { return action.Name == name }); i >= 0 {
		return actions[i], true
	}
	return plan.Action{}, false
}

// Take plans a quick action with the answers to its questions. If the action refuses them, the Result has only Problems.
func (l TestCluster) Take(name string, answers plan.Answers) plan.Result {
	l.t.Helper()
	action, offered := l.Action(name)
	if !offered || action.Unavailable != "" {
		l.t.Fatalf("%s is not offered: %s", name, action.Unavailable)
	}
	spec, problems, err := l.current.ApplyAction(action, answers)
	if err != nil {
		l.t.Fatal(err)
	} else if problems.HasBlocker() {
		return plan.Result{Problems: problems}
	}
	return l.Update(spec)
}

// Update plans a change to another Spec, with the summary of its effect.
func (l TestCluster) Update(spec cluster.Spec) plan.Result {
	template := l.Templates[slices.IndexFunc(l.Templates, func(t cluster.Template) bool { return t.Name == spec.Template })]
	result := plan.Build(plan.Input{
		Driver: l.driver, Template: template, Env: l.Env, Spec: spec, Operation: cluster.Update, BaseRevision: 1, Current: &l.current,
	})
	if result.Problems.HasBlocker() {
		return result
	}
	next := plan.Revision{Spec: result.Spec, Template: template}
	effect, err := plan.EffectOf(plan.EffectInput{Driver: l.driver, Env: l.Env, Plan: result.Plan, Next: next, Current: &l.current})
	if err != nil {
		l.t.Fatalf("working out the effect of a plan: %v", err)
	}
	if effect.Objections.HasBlocker() {
		l.t.Fatalf("the effect of a plan that was built is refused: %v", effect.Objections)
	}
	result.Plan.EffectSummary = effect.Summary()
	return result
}

// After returns the cluster as it is once an update has been delivered.
func (l TestCluster) After(update plan.Result) TestCluster {
	l.t.Helper()
	if update.Problems.HasBlocker() {
		l.t.Fatalf("refused: %v", update.Problems)
	}
	l.current.Spec = update.Spec
	l.current.Delivered = update.Plan.Objects
	l.Input = update.Rendered
	l.Spec = update.Spec
	return l
}

func (s Suite) changes(t *testing.T, c Case) {
	running := Deliver(t, s.Driver, c)
	same := running.Update(running.Spec)
	if same.Problems.HasBlocker() || len(same.Plan.Changes) > 0 {
		t.Fatalf("an update of nothing gives %v %v", same.Problems, same.Plan.Changes)
	}
	// Each step of two keeps a control plane's size odd.
	expectMore := func(action string, answers plan.Answers) {
		result := running.Take(action, answers)
		if result.Problems.HasBlocker() || result.Plan.Destructive() || result.Plan.Shape.Nodes() != same.Plan.Shape.Nodes()+2 {
			t.Errorf("%s %v leads from %v to %v: %v %v", action, answers, same.Plan.Shape, result.Plan.Shape, result.Plan.Changes, result.Problems)
		}
	}
	if scale, offered := running.Action("scale"); offered {
		last := scale.Questions[len(scale.Questions)-1]
		size, _ := strconv.Atoi(last.Default)
		expectMore(scale.Name, plan.Answers{last.Name: strconv.Itoa(size + 2)})
	}
	// A default pool that the outline cannot write out is replaced by a new one.
	hasDefault := slices.ContainsFunc(same.Plan.Shape.Pools, func(pool cluster.Pool) bool { return pool.Name == "default" })
	if add, offered := running.Action("add-pool"); offered && !hasDefault {
		answers := plan.Answers{}
		for _, q := range add.Questions {
			answers[q.Name] = cmp.Or(map[string]string{"name": "added", "nodes": "2", "max": "2"}[q.Name], q.Default, "m5.xlarge")
		}
		expectMore(add.Name, answers)
	}
}
