package editor

import (
	"context"
	"maps"
	"net/url"
	"strings"

	"slipway.dev/slipway/internal/cluster"
	"slipway.dev/slipway/internal/plan"
	"slipway.dev/slipway/internal/request"
)

// choicesIn returns the options that fields with a prefix hold, by the name of the choice.
func choicesIn(fields url.Values, prefix string) map[string]string {
	picked := map[string]string{}
	for field := range fields {
		if name, isChoice := strings.CutPrefix(field, prefix); isChoice {
			picked[name] = fields.Get(field)
		}
	}
	return picked
}

func setChoices(fields url.Values, prefix string, picked map[string]string) {
	for name, option := range picked {
		fields.Set(prefix+name, option)
	}
}

// asShown returns a posted draft with the options that its page was made for, since its controls show their values.
func asShown(draft request.Draft, post url.Values) request.Draft {
	draft.Spec.Choices = cluster.WithChoices(draft.Spec.Choices, choicesIn(post, shownChoicePrefix))
	return draft
}

// followChoices returns the editor for other options. The user's values give way to what those set.
func (s *Service) followChoices(ctx context.Context, e *editor, picked map[string]string) (*editor, error) {
	if maps.Equal(e.draft.Spec.Choices, picked) {
		return e, nil
	}
	draft := e.draft
	draft.Spec.Choices = picked
	next, err := s.newEditor(ctx, e.Form, draft)
	if err != nil {
		return nil, err
	}
	e.values.Form, e.options.Form = next.values.Form, next.options.Form
	e.dropValues(plan.FollowingChoices(e.blank.Template, e.values.state.Text, e.blank.Spec.Choices, next.blank.Spec.Choices))
	e.draft, e.blank = next.draft, next.blank
	return e, nil
}

func (e *editor) dropValues(rest string) {
	e.values.state.Discarded = e.values.state.Discarded || rest != e.values.state.Text
	e.values.state.Text = rest
}

// dropClosed takes out of the values and options what the template does not offer.
func (e *editor) dropClosed(ctx context.Context) error {
	preview, err := e.preview(ctx)
	closed := map[cluster.InputPart][]cluster.Path{}
	for _, problem := range preview.Problems {
		if problem.Closed {
			closed[problem.In] = append(closed[problem.In], problem.Path)
		}
	}
	e.dropValues(plan.Without(e.values.state.Text, closed[cluster.InValues]))
	e.options.state.Text = plan.Without(e.options.state.Text, closed[cluster.InOptions])
	e.options.state.Discarded = e.options.state.Discarded || len(closed[cluster.InOptions]) > 0
	return err
}

// starter returns the values that a new form opens with.
func (e *editor) starter() string { return plan.Starter(e.blank.Template, e.blank.Spec.Choices) }
