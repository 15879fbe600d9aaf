package plan

import (
	"cmp"
	"slices"
	"strconv"
	"strings"

	"slipway.dev/slipway/internal/cluster"
	"slipway.dev/slipway/internal/driver"
)

// Action is a quick action: a few questions, whose answers become edits of a cluster's Spec.
type Action struct {
	Name        string     `json:"name"`
	Title       string     `json:"title"`
	Help        string     `json:"help,omitempty"`
	Unavailable string     `json:"unavailable,omitempty" doc:"Why the action cannot be taken now."`
	Questions   []Question `json:"questions,omitempty"`

	// toEdits turns answers that have passed Check into edits.
	toEdits func(Answers) (template string, edits []driver.Edit, problems cluster.Problems)
}

// Question is one input of an Action.
type Question struct {
	Name    string   `json:"name"`
	Label   string   `json:"label"`
	Default string   `json:"default,omitempty"`
	Number  bool     `json:"number,omitempty"`
	Options []Option `json:"options,omitempty"`
}

// Option is one of the answers that a Question allows.
type Option struct {
	Value       string `json:"value"`
	Label       string `json:"label"`
	Unavailable string `json:"unavailable,omitempty"`
	// Template is the one that the cluster would change to, if any.
	Template string `json:"template,omitempty"`
}

// Answers holds a user's answers to a quick action, by the name of each question.
type Answers map[string]string

// ChoiceName is the name of the only question of an action that picks from a list, such as the version to upgrade to.
const ChoiceName = "to"

// Actions returns a cluster's quick actions, also those that cannot be taken just now.
func Actions(lifecycle driver.Lifecycle, c driver.RunningCluster) []Action {
	actions := poolActions(lifecycle.Outline(c.Input), c.Input)
	for _, own := range lifecycle.Actions(c) {
		edits := own.Edits
		for _, choice := range own.Choices {
			edits = slices.Concat(edits, choice.Edits)
		}
		if slices.ContainsFunc(edits, func(edit driver.Edit) bool { return !c.Template.Exposure.Opens(edit.In, edit.Path) }) {
			own.Unavailable = cmp.Or(own.Unavailable, "The template sets this, and does not let it be changed.")
		}
		actions = append(actions, fromDriver(own))
	}
	return actions
}

func fromDriver(own driver.Action) Action {
	action := Action{Name: own.Name, Title: own.Title, Help: own.Help, Unavailable: own.Unavailable}
	if len(own.Choices) > 0 {
		question := Question{Name: ChoiceName, Label: own.Title + " to"}
		for _, choice := range own.Choices {
			label := cmp.Or(choice.Label, choice.Value)
			question.Options = append(question.Options, Option{choice.Value, label, choice.Unavailable, choice.Template})
			if question.Default == "" && choice.Unavailable == "" {
				question.Default = choice.Value
			}
		}
		action.Questions = []Question{question}
	}
	action.toEdits = func(answers Answers) (string, []driver.Edit, cluster.Problems) {
		var chosen driver.Choice
		if i := slices.IndexFunc(own.Choices, func(choice driver.Choice) bool { return choice.Value == answers[ChoiceName] }); i >= 0 {
			chosen = own.Choices[i]
		}
		return chosen.Template, slices.Concat(own.Edits, chosen.Edits), nil
	}
	return action
}

// Options returns the choices of an action that picks from a list, or nil for any other action.
func (a Action) Options() []Option {
	if len(a.Questions) != 1 || a.Questions[0].Name != ChoiceName {
		return nil
	}
	return a.Questions[0].Options
}

// Check fills in defaults for missing answers, and returns a problem for each answer that is not allowed.
func (a Action) Check(given Answers) (Answers, cluster.Problems) {
	var problems cluster.Problems
	answers := Answers{}
	for _, q := range a.Questions {
		answer, answered := given[q.Name]
		if !answered {
			answer = q.Default
		}
		answers[q.Name] = strings.TrimSpace(answer)
		if complaint := q.check(answers[q.Name]); complaint != "" {
			problems.Add(cluster.Path(q.Name), "%s", complaint)
		}
	}
	for name := range given {
		if _, asked := answers[name]; !asked {
			problems.Add(cluster.Path(name), "is not a question of this action")
		}
	}
	slices.SortStableFunc(problems, func(x, y cluster.Problem) int { return cmp.Compare(x.Path, y.Path) })
	return answers, problems
}

func (q Question) check(answer string) string {
	var allowed []string
	for _, option := range q.Options {
		if option.Value == answer {
			return option.Unavailable
		} else if option.Unavailable == "" {
			allowed = append(allowed, option.Value)
		}
	}
	switch _, err := strconv.ParseUint(answer, 10, 31); {
	case len(allowed) > 0:
		return "must be one of: " + strings.Join(allowed, ", ")
	case len(q.Options) > 0:
		return "has no choice that can be taken now"
	case answer == "":
		return "is required"
	case q.Number && err != nil:
		return "must be a whole number, 0 or more"
	}
	return ""
}

// number returns an answer that Check has found to be one.
func (a Answers) number(name string) int64 {
	number, _ := strconv.ParseInt(a[name], 10, 64)
	return number
}

// ApplyAction returns the Spec that an action leads to.
func (c Revision) ApplyAction(action Action, given Answers) (cluster.Spec, cluster.Problems, error) {
	answers, problems := action.Check(given)
	if problems.HasBlocker() {
		return c.Spec, problems, nil
	}
	template, edits, problems := action.toEdits(answers)
	if problems.HasBlocker() {
		return c.Spec, problems, nil
	}
	spec, err := c.WithEdits(edits)
	spec.Template = cmp.Or(template, spec.Template)
	return spec, nil, err
}
