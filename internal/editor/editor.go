// Package editor holds the use cases of the form in which a request is written.
//
// The server owns the draft. A page posts all that it shows, and gets back the next state, which is also stored for its user.
// So what is reviewed follows from what was last on the page, and the stored draft is only read when a page is opened.
package editor

import (
	"context"
	"encoding/json"
	"net/url"
	"slices"
	"strconv"
	"strings"

	"slipway.dev/slipway/internal/cluster"
	"slipway.dev/slipway/internal/form"
	"slipway.dev/slipway/internal/identity"
	"slipway.dev/slipway/internal/request"
	"slipway.dev/slipway/internal/schema"
	"slipway.dev/slipway/internal/values"
)

// Service is the use cases. Every method checks its caller's rights.
type Service struct{ Requests *request.Service }

// Form is a form as one user opens it.
type Form struct {
	Caller identity.Caller
	// Start is the draft that the form begins with. It fixes which cluster or request the form is about.
	Start request.Draft
	// Path is the form's address.
	Path string
}

var labelsSchema = json.RawMessage(`{"title": "Labels", "type": "object", "additionalProperties": {"type": "string"}}`)

// editor is a form's state during one call: a draft, and the YAML of its values, options and labels.
type editor struct {
	Form
	requests *request.Service
	draft    request.Draft
	// blank previews the draft without its values, so the template and its locks are known even if the values are invalid.
	blank                   request.Preview
	values, options, labels yamlForm
	// posted is what the page sent. It is empty for a form that has just been opened.
	posted   url.Values
	imported imported
	// pasted is true if the values came as text or files, rather than through the controls.
	pasted bool
	// typing is true if the user is typing in the YAML, and nothing else has changed that.
	typing bool
}

// yamlForm is one of the editor's three forms, with the YAML text behind it.
type yamlForm struct {
	form.Form
	state form.State
	// shown is the last readable text that the page had. Unlike the state's, it is known to hold no secret.
	shown string
}

func newYAMLForm(f form.Form, text string) yamlForm { return yamlForm{f, form.NewState(text), text} }

func (f *yamlForm) apply(post url.Values) {
	f.state = f.Apply(post)
	f.shown = form.UnixLineEndings(post.Get(f.BaseName()))
}

// build makes the fields for the planner's version of the text.
func (f *yamlForm) build(text string) *form.Tree {
	f.state.Text, f.state.Base = text, f.shown
	return f.Build(f.state)
}

func (s *Service) newEditor(ctx context.Context, f Form, draft request.Draft) (*editor, error) {
	bare := draft
	bare.Spec.Values, bare.Spec.Options = "", ""
	blank, err := s.Requests.Preview(ctx, f.Caller, bare)
	if err != nil {
		return nil, err
	}
	t := blank.Template
	e := &editor{Form: f, requests: s.Requests, draft: draft, blank: blank}
	e.values = newYAMLForm(form.Form{
		Name: ValuesField, Underlay: blank.Underlay,
		Featured: t.Featured, Hidden: slices.Concat(t.Hidden, blank.Managed), Locked: blank.Locked, Secrets: t.Secrets,
	}, draft.Spec.Values)
	e.options = newYAMLForm(form.Form{Name: "options"}, draft.Spec.Options)
	e.labels = newYAMLForm(form.Form{Name: "labels"}, labelsText(draft.Spec.Labels))
	if t.Exposure != nil {
		e.values.Restricted, e.values.Exposed = true, t.Exposure.In(cluster.InValues)
		e.options.Restricted, e.options.Exposed = true, t.Exposure.In(cluster.InOptions)
	}
	e.values.Immutable, e.options.Immutable = map[cluster.Path]string{}, map[cluster.Path]string{}
	for _, fixed := range blank.Immutable {
		if fixed.In == cluster.InOptions {
			e.options.Immutable[fixed.Path] = fixed.Reason
		} else {
			e.values.Immutable[fixed.Path] = fixed.Reason
		}
	}
	for part, raw := range map[*yamlForm]json.RawMessage{&e.values: t.Schema, &e.options: t.OptionsSchema, &e.labels: labelsSchema} {
		part.Schema, err = schema.Compile(raw)
		if err != nil {
			return nil, cluster.Refuse(cluster.Conflict, "The template %s cannot be used: %v", t.Name, err)
		}
	}
	return e, nil
}

// readSpec copies the name, target and other plain fields from a form or a query onto a draft. It never changes which
// existing cluster or request the draft is about.
func readSpec(draft request.Draft, fields url.Values) request.Draft {
	for name, text := range plainFields(&draft) {
		if fields.Has(name) {
			*text = strings.TrimSpace(form.UnixLineEndings(fields.Get(name)))
		}
	}
	draft.Spec.Choices = cluster.WithChoices(draft.Spec.Choices, choicesIn(fields, ChoicePrefix))
	draft.RefreshTemplate = draft.RefreshTemplate || fields.Get(refreshField) == "true"
	if revision, err := strconv.Atoi(fields.Get(revisionField)); err == nil {
		draft.BaseRevision = revision
	}
	return draft
}

// plainFields returns the texts of a draft that have a field each, by the field's name.
func plainFields(draft *request.Draft) map[string]*string {
	texts := map[string]*string{
		"credential": &draft.Spec.Credential, "lifetime": &draft.Spec.Lifetime, "reason": &draft.Reason, resubmitsField: &draft.Resubmits,
	}
	if draft.Operation == cluster.Create {
		texts["name"], texts["target"] = &draft.Spec.Name, &draft.Spec.Target
	} else {
		texts[templateField] = &draft.Spec.Template
	}
	return texts
}

// current returns the draft with the edited YAML texts in it, and any problems in the labels.
func (e *editor) current() (request.Draft, cluster.Problems) {
	draft := e.draft
	draft.AcceptLeftOut = true // The page asks, since the manifests have become values by the time of the review.
	draft.LastReadable = e.values.shown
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

// preview renders the current draft.
func (e *editor) preview(ctx context.Context) (request.Preview, error) {
	draft, _ := e.current()
	return e.requests.Preview(ctx, e.Caller, draft)
}

func labelsText(labels map[string]string) string {
	if len(labels) == 0 {
		return ""
	}
	data := map[string]any{}
	for key, value := range labels {
		data[key] = value
	}
	return values.Marshal(data)
}
