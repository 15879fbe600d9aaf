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

// editorState is the editor's state during one HTTP request: a draft, and the YAML of its values, options and labels.
type editorState struct {
	requests *request.Service
	caller   identity.Caller
	draft    request.Draft
	// blank previews the draft without its values, so the template and its locks are known even if the values are invalid.
	blank                   request.Preview
	values, options, labels yamlForm
	// pasted is true if the values came as text or files, rather than through the controls.
	pasted bool
}

// yamlForm is one of the editor's three forms, with the YAML text behind it.
type yamlForm struct {
	form.Form
	state form.State
}

// rewrite replaces the YAML with the planner's version. It replaces the last valid text too, since the old one may hold a secret.
func (s *yamlForm) rewrite(text string) {
	if readable, _ := values.Parse("", s.state.Text); readable != nil {
		s.state.Base = text
	}
	s.state.Text = text
}

func newEditorState(ctx context.Context, requests *request.Service, caller identity.Caller, draft request.Draft) (*editorState, error) {
	bare := draft
	bare.Spec.Values, bare.Spec.Options = "", ""
	blank, err := requests.Preview(ctx, caller, bare)
	if err != nil {
		return nil, err
	}
	t := blank.Template
	e := &editorState{requests: requests, caller: caller, draft: draft, blank: blank}
	e.values = yamlForm{form.Form{
		Name: "values", Underlay: blank.Underlay,
		Featured: t.Featured, Hidden: slices.Concat(t.Hidden, blank.Managed), Locked: blank.Locked, Secrets: t.Secrets,
	}, form.NewState(draft.Spec.Values)}
	e.options = yamlForm{form.Form{Name: "options"}, form.NewState(draft.Spec.Options)}
	e.labels = yamlForm{form.Form{Name: "labels"}, form.NewState(view.LabelsText(draft.Spec.Labels))}
	e.values.Immutable, e.options.Immutable = map[cluster.Path]string{}, map[cluster.Path]string{}
	for _, fixed := range blank.Immutable {
		if fixed.In == cluster.InOptions {
			e.options.Immutable[fixed.Path] = fixed.Reason
		} else {
			e.values.Immutable[fixed.Path] = fixed.Reason
		}
	}
	for s, raw := range map[*yamlForm]json.RawMessage{&e.values: t.Schema, &e.options: t.OptionsSchema, &e.labels: labelsSchema} {
		s.Schema, err = schema.Compile(raw)
		if err != nil {
			return nil, cluster.Refuse(cluster.Conflict, "The template %s cannot be used: %v", t.Name, err)
		}
	}
	return e, nil
}

// readSpec copies the name, target and other plain fields from a form or a query onto a draft. It never changes which
// existing cluster or request the draft is about.
func readSpec(draft request.Draft, fields url.Values) request.Draft {
	texts := map[string]*string{"credential": &draft.Spec.Credential, "lifetime": &draft.Spec.Lifetime, "reason": &draft.Reason}
	if draft.Operation == cluster.Create {
		texts["name"], texts["target"] = &draft.Spec.Name, &draft.Spec.Target
	} else {
		texts["template"] = &draft.Spec.Template
	}
	for name, text := range texts {
		if fields.Has(name) {
			*text = strings.TrimSpace(form.UnixLineEndings(fields.Get(name)))
		}
	}
	draft.RefreshTemplate = draft.RefreshTemplate || fields.Get("refreshTemplate") == "true"
	if revision, err := strconv.Atoi(fields.Get("revision")); err == nil {
		draft.BaseRevision = revision
	}
	return draft
}

// apply applies a posted form's edits, and its uploaded files, to the three YAML texts.
func (e *editorState) apply(post url.Values, files []values.Source) {
	e.values.state = e.values.Apply(post)
	e.options.state = e.options.Apply(post)
	e.labels.state = e.labels.Apply(post)
	e.pasted = len(files) > 0 || post.Get(e.values.Name) != post.Get(e.values.BaseName())
	e.draft.Sources = files
	if len(files) > 0 && e.untouched() {
		e.values.state = form.NewState("")
	}
	if e.draft.Spec.Name == "" && !e.pasted {
		e.values.state.Text = e.withoutManaged(e.values.state.Text)
	}
}

// untouched reports whether the values are still what a new form opens with, so that files may replace them.
func (e *editorState) untouched() bool {
	if e.draft.Operation != cluster.Create {
		return false
	}
	data := func(text string) map[string]any {
		document, _ := values.Parse("", e.withoutManaged(text))
		if document == nil {
			return nil
		}
		return document.Data(nil)
	}
	typed := data(e.values.state.Text)
	opening := values.Merge(data(e.blank.Spec.Values), data(e.blank.Template.Starter))
	commented := strings.Count(e.values.state.Text, "#") > strings.Count(e.blank.Template.Starter, "#")
	return !commented && reflect.DeepEqual(typed, opening)
}

// withoutManaged removes the values that Slipway derives from the name and the org. Otherwise a name that the user
// has cleared would be read back from the YAML.
func (e *editorState) withoutManaged(text string) string {
	document, _ := values.Parse("", text)
	if document == nil {
		return text
	}
	for _, path := range e.blank.Managed {
		if document.Scalar(path) != "" && document.Prune(path) != nil {
			return text
		}
	}
	return document.Text()
}

// current returns the draft with the edited YAML texts in it, and any problems in the labels.
func (e *editorState) current() (request.Draft, cluster.Problems) {
	draft := e.draft
	draft.Spec.Values = e.values.state.Text
	draft.Spec.Options = e.options.state.Text
	draft.Spec.Labels = nil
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

// saved reports whether the labels are valid and every control's value could be written into its YAML text.
func (e *editorState) saved() bool {
	_, problems := e.current()
	return len(problems)+len(e.values.state.Unsaved)+len(e.options.state.Unsaved)+len(e.labels.state.Unsaved) == 0
}

// page builds the editor's page from a preview of the current draft.
func (e *editorState) page(ctx context.Context, preview request.Preview) (*view.Editor, error) {
	page := &view.Editor{Preview: preview, Reason: e.draft.Reason}
	typed, labelProblems := e.current()
	// The planner rewrote the input, as when it imports manifests or removes a secret.
	// What it said of the old text becomes notes, and the new text is checked afresh.
	if preview.Spec.Values != typed.Spec.Values || len(typed.Sources) > 0 {
		again, err := e.requests.Preview(ctx, e.caller, preview.Draft)
		if err != nil {
			return nil, err
		}
		// Unless the text was pasted, leave out routine notices: about fields that Slipway sets, or that an empty form has too.
		notable := preview.Problems.Where(func(p cluster.Problem) bool {
			routine := slices.Contains(e.blank.Managed, p.Path) ||
				slices.ContainsFunc(e.blank.Problems, func(opening cluster.Problem) bool { return opening.String() == p.String() })
			return e.pasted || p.Severity != cluster.Notice || !routine
		})
		page.Preview = again
		page.Notes = notes(notable, again.Problems)
	}
	page.Problems = append(page.Problems, labelProblems...)

	e.values.rewrite(page.Spec.Values)
	e.options.rewrite(page.Spec.Options)
	if len(labelProblems) == 0 && !maps.Equal(page.Spec.Labels, typed.Spec.Labels) {
		e.labels.state.Text = view.LabelsText(page.Spec.Labels)
	}
	page.Values = e.values.Build(e.values.state)
	page.Labels = e.labels.Build(e.labels.state)
	if len(page.Template.OptionsSchema) > 0 || page.Spec.Options != "" {
		page.Options = e.options.Build(e.options.state)
	}
	return page, nil
}

// notes describes the problems that the input had before the planner rewrote it, and no longer has.
func notes(before, after cluster.Problems) (notes []string) {
	for _, problem := range before {
		remains := slices.ContainsFunc(after, func(other cluster.Problem) bool { return other.String() == problem.String() })
		if !remains && !problem.LostSetting {
			notes = append(notes, noteOf(problem))
		}
	}
	return notes
}

// lostSettings describes the settings of pasted manifests that the cluster would not have.
func lostSettings(problems cluster.Problems) (notes []string) {
	for _, problem := range problems.Where(cluster.Problem.IsLostSetting) {
		notes = append(notes, noteOf(problem))
	}
	return notes
}

func noteOf(problem cluster.Problem) string {
	note := strings.TrimSpace(string(problem.Path) + " " + problem.Message)
	switch {
	case problem.Source == "" || problem.Source == plan.ValuesSource:
		return note
	case problem.Line > 0:
		return fmt.Sprintf("%s (%s, line %d)", note, problem.Source, problem.Line)
	default:
		return note + " (" + problem.Source + ")"
	}
}
