package web

import (
	"context"
	"encoding/json"
	"fmt"
	"maps"
	"net/url"
	"reflect"
	"slices"
	"strconv"
	"strings"

	"slipway.dev/slipway/internal/cluster"
	"slipway.dev/slipway/internal/form"
	"slipway.dev/slipway/internal/identity"
	"slipway.dev/slipway/internal/plan"
	"slipway.dev/slipway/internal/request"
	"slipway.dev/slipway/internal/schema"
	"slipway.dev/slipway/internal/values"
	"slipway.dev/slipway/web/view"
)

var labelsSchema = json.RawMessage(`{"title": "Labels", "type": "object", "additionalProperties": {"type": "string"}}`)

// editing is one round of the editor: a draft, and the three texts that it is written in.
type editing struct {
	requests *request.Service
	caller   identity.Caller
	draft    request.Draft
	// frame is the preview of the draft without its values. It says what the forms are, however wrong the values.
	frame                   request.Preview
	values, options, labels sheet
	// pasted is true if the values came as text or files, rather than through the controls.
	pasted bool
}

// A sheet is a form and its state.
type sheet struct {
	form.Form
	state form.State
}

// rewrite takes the planner's text. The old one may hold a secret, so it must not stay as the last that could be read.
func (s *sheet) rewrite(text string) {
	if readable, _ := values.Parse("", s.state.Text); readable != nil {
		s.state.Base = text
	}
	s.state.Text = text
}

func beginEditing(ctx context.Context, requests *request.Service, caller identity.Caller, draft request.Draft) (*editing, error) {
	bare := draft
	bare.Spec.Values, bare.Spec.Options = "", ""
	frame, err := requests.Preview(ctx, caller, bare)
	if err != nil {
		return nil, err
	}
	t := frame.Template
	e := &editing{requests: requests, caller: caller, draft: draft, frame: frame}
	e.values = sheet{form.Form{
		Name: "values", Baseline: frame.Baseline,
		Featured: t.Featured, Hidden: slices.Concat(t.Hidden, frame.Managed), Locked: frame.Locked, Secrets: t.Secrets,
	}, form.Start(draft.Spec.Values)}
	e.options = sheet{form.Form{Name: "options"}, form.Start(draft.Spec.Options)}
	e.labels = sheet{form.Form{Name: "labels"}, form.Start(view.LabelsText(draft.Spec.Labels))}
	e.values.Immutable, e.options.Immutable = map[cluster.Path]string{}, map[cluster.Path]string{}
	for _, fixed := range frame.Immutable {
		if fixed.In == cluster.InOptions {
			e.options.Immutable[fixed.Path] = fixed.Reason
		} else {
			e.values.Immutable[fixed.Path] = fixed.Reason
		}
	}
	for s, raw := range map[*sheet]json.RawMessage{&e.values: t.Schema, &e.options: t.OptionsSchema, &e.labels: labelsSchema} {
		s.Schema, err = schema.Compile(raw)
		if err != nil {
			return nil, cluster.Refuse(cluster.Conflict, "The template %s cannot be used: %v", t.Name, err)
		}
	}
	return e, nil
}

// readSpec takes the plain fields of a post or a link. Which cluster or request is edited is not among them.
func readSpec(draft request.Draft, fields url.Values) request.Draft {
	texts := map[string]*string{"credential": &draft.Spec.Credential, "lifetime": &draft.Spec.Lifetime, "reason": &draft.Reason}
	if draft.Operation == cluster.Create {
		texts["name"], texts["target"] = &draft.Spec.Name, &draft.Spec.Target
	} else {
		texts["template"] = &draft.Spec.Template
	}
	for name, text := range texts {
		if fields.Has(name) {
			*text = strings.TrimSpace(form.Lines(fields.Get(name)))
		}
	}
	draft.RefreshTemplate = draft.RefreshTemplate || fields.Get("refreshTemplate") == "true"
	if revision, err := strconv.Atoi(fields.Get("revision")); err == nil {
		draft.BaseRevision = revision
	}
	return draft
}

// apply makes the edits of a post.
func (e *editing) apply(post url.Values, files []values.Source) {
	e.values.state, e.options.state, e.labels.state = e.values.Apply(post), e.options.Apply(post), e.labels.Apply(post)
	e.pasted = len(files) > 0 || post.Get(e.values.Name) != post.Get(e.values.BaseName())
	e.draft.Sources = files
	if len(files) > 0 && e.untouched() {
		e.values.state = form.Start("")
	}
	if e.draft.Spec.Name == "" && !e.pasted {
		e.values.state.Text = e.undecided(e.values.state.Text)
	}
}

// untouched reports whether the values are still what a new form opens with, so that files may replace them.
func (e *editing) untouched() bool {
	if e.draft.Operation != cluster.Create {
		return false
	}
	data := func(text string) map[string]any {
		document, _ := values.Parse("", e.undecided(text))
		if document == nil {
			return nil
		}
		return document.Data(nil)
	}
	typed := data(e.values.state.Text)
	opening := values.Merge(data(e.frame.Spec.Values), data(e.frame.Template.Starter))
	commented := strings.Count(e.values.state.Text, "#") > strings.Count(e.frame.Template.Starter, "#")
	return !commented && reflect.DeepEqual(typed, opening)
}

// undecided removes what follows from the name and the org, so that a name which was cleared is not read back from it.
func (e *editing) undecided(text string) string {
	document, _ := values.Parse("", text)
	if document == nil {
		return text
	}
	for _, path := range e.frame.Managed {
		if document.Scalar(path) != "" && document.Prune(path) != nil {
			return text
		}
	}
	return document.Text()
}

// current returns the draft as the texts now have it, and what is wrong with the text of the labels.
func (e *editing) current() (request.Draft, cluster.Problems) {
	draft := e.draft
	draft.Spec.Values, draft.Spec.Options, draft.Spec.Labels = e.values.state.Text, e.options.state.Text, nil
	document, problems := values.Parse("", e.labels.state.Text)
	if document != nil && len(document.Keys("")) > 0 {
		draft.Spec.Labels = map[string]string{}
		for _, key := range document.Keys("") {
			draft.Spec.Labels[key] = document.Scalar(cluster.Path("").Key(key))
		}
		problems = e.labels.Schema.Validate(e.labels.Schema.Read(document))
	}
	for i := range problems {
		problems[i].In = cluster.InLabels
	}
	return draft, problems
}

// saved reports whether all that was typed has reached the texts.
func (e *editing) saved() bool {
	_, problems := e.current()
	return len(problems)+len(e.values.state.Unsaved)+len(e.options.state.Unsaved)+len(e.labels.state.Unsaved) == 0
}

// page shows a preview of the current draft.
func (e *editing) page(ctx context.Context, preview request.Preview) (*view.Editor, error) {
	page := &view.Editor{Preview: preview, Reason: e.draft.Reason}
	typed, labelProblems := e.current()
	// The planner rewrote the input, as when it imports manifests or removes a secret.
	// What it said of the old text becomes notes, and the new text is checked afresh.
	if preview.Spec.Values != typed.Spec.Values || len(typed.Sources) > 0 {
		again, err := e.requests.Preview(ctx, e.caller, preview.Draft)
		if err != nil {
			return nil, err
		}
		// That a typed name replaces the previous one, or what an empty form starts with, is no news.
		news := preview.Problems.Where(func(p cluster.Problem) bool {
			routine := slices.Contains(e.frame.Managed, p.Path) ||
				slices.ContainsFunc(e.frame.Problems, func(opening cluster.Problem) bool { return opening.String() == p.String() })
			return e.pasted || p.Severity != cluster.Notice || !routine
		})
		page.Preview, page.Notes = again, notes(news, again.Problems)
	}
	page.Problems = append(page.Problems, labelProblems...)

	e.values.rewrite(page.Spec.Values)
	e.options.rewrite(page.Spec.Options)
	if len(labelProblems) == 0 && !maps.Equal(page.Spec.Labels, typed.Spec.Labels) {
		e.labels.state.Text = view.LabelsText(page.Spec.Labels)
	}
	page.Values, page.Labels = e.values.Build(e.values.state), e.labels.Build(e.labels.state)
	if len(page.Template.OptionsSchema) > 0 || page.Spec.Options != "" {
		page.Options = e.options.Build(e.options.state)
	}
	return page, nil
}

// notes words the problems that went away with the text that they were about.
func notes(before, after cluster.Problems) (notes []string) {
	for _, problem := range before {
		if slices.ContainsFunc(after, func(other cluster.Problem) bool { return other.String() == problem.String() }) {
			continue
		}
		note := strings.TrimSpace(string(problem.Path) + " " + problem.Message)
		inFile := problem.Source != "" && problem.Source != plan.ValuesSource
		if inFile && problem.Line > 0 {
			note += fmt.Sprintf(" (%s, line %d)", problem.Source, problem.Line)
		} else if inFile {
			note += " (" + problem.Source + ")"
		}
		notes = append(notes, note)
	}
	return notes
}
