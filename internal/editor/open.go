package editor

import (
	"context"
	"encoding/json"
	"net/url"
	"reflect"
	"strconv"
	"strings"

	"slipway.dev/slipway/internal/cluster"
	"slipway.dev/slipway/internal/form"
	"slipway.dev/slipway/internal/request"
	"slipway.dev/slipway/internal/values"
)

// openPosted applies a page's edits, and its uploaded files, to the three YAML texts.
func (s *Service) openPosted(ctx context.Context, f Form, post url.Values, files []values.Source) (*editor, error) {
	posted := readSpec(f.Start, post)
	e, err := s.newEditor(ctx, f, asShown(posted, post))
	if err != nil {
		return nil, err
	}
	e.posted = post
	e.imported = decodeImported(post.Get(ImportedField))
	for _, part := range []*yamlForm{&e.values, &e.options, &e.labels} {
		part.apply(post)
	}
	e, err = s.followChoices(ctx, e, posted.Spec.Choices)
	if err != nil {
		return nil, err
	}
	if post.Get(form.ActionName) == DropClosedAction {
		if err := e.dropClosed(ctx); err != nil {
			return nil, err
		}
	}
	typed := form.UnixLineEndings(post.Get(ValuesField))
	e.pasted = len(files) > 0 || typed != e.values.shown
	e.typing = post.Has(typingField) && len(files) == 0 && e.values.state.Text == typed
	e.draft.Sources = files
	if len(files) > 0 && e.untouched() {
		e.values.state = form.NewState("")
	}
	if e.draft.Spec.Name == "" && !e.pasted {
		e.values.state.Text = e.withoutManaged(e.values.state.Text)
	}
	return e, nil
}

// DecodeDraft reads the DraftField of a post to one of an org's pages.
func DecodeDraft(post url.Values, org string) (draft request.Draft, err error) {
	if json.Unmarshal([]byte(post.Get(DraftField)), &draft) != nil {
		return draft, cluster.Refuse(cluster.Invalid, "The form could not be read. Go back and review the request again.")
	}
	draft.Spec.Org = org
	return draft, nil
}

// openCarried opens a draft that another page has made, such as the review of a quick action.
func (s *Service) openCarried(ctx context.Context, f Form, post url.Values) (*editor, error) {
	draft, err := DecodeDraft(post, f.Start.Spec.Org)
	if err != nil {
		return nil, err
	}
	e, err := s.newEditor(ctx, f, draft)
	if err != nil {
		return nil, err
	}
	e.posted = post
	e.values.shown = ""
	if post.Has(ImportedField) {
		e.imported = importedOf(draft.Spec)
	}
	return e, nil
}

// openPicked starts a draft from one of several clusters in pasted YAML. It ignores the posted controls
// of the values, which may belong to another template's form.
func (s *Service) openPicked(ctx context.Context, f Form, post url.Values) (*editor, error) {
	draft := readSpec(f.Start, post)
	pick, err := strconv.Atoi(post.Get(PickField))
	unreadable := cluster.Refuse(cluster.Invalid, "The form could not be read. Go back and pick the cluster again.")
	if err != nil {
		return nil, unreadable
	}
	if draft.Operation != cluster.Create {
		return nil, unreadable
	}
	draft.Pick = pick
	draft.Spec.Name = ""
	draft.Spec.Options = ""
	draft.Spec.Values = form.UnixLineEndings(post.Get(ValuesField))
	e, err := s.newEditor(ctx, f, draft)
	if err != nil {
		return nil, err
	}
	e.values.shown = ""
	e.labels.apply(post)
	e.imported = decodeImported(post.Get(ImportedField))
	e.pasted = true
	return e, nil
}

// openLink opens the form filled in from the query parameters of its address.
func (s *Service) openLink(ctx context.Context, f Form, query url.Values) (*editor, error) {
	draft := f.Start
	isNew := draft.Operation == cluster.Create && draft.Spec.Name == ""
	copies := query.Has("from") || query.Has("request")
	if copies {
		original, err := s.Requests.SpecToCopy(ctx, f.Caller, draft.Spec.Org, query.Get("from"), query.Get("request"))
		if err != nil {
			return nil, err
		}
		if isNew {
			original.Name = ""
			original.Template = draft.Spec.Template
			draft.Spec = original
		}
	}
	e, err := s.newEditor(ctx, f, readSpec(draft, query))
	if err != nil {
		return nil, err
	}
	text := draft.Spec.Values
	switch {
	case query.Has(ValuesField):
		text = query.Get(ValuesField)
		e.pasted = true
	case isNew && copies:
		text = e.withoutManaged(text)
	case isNew:
		text = e.starter()
	}
	text, err = withSets(text, query["set"], e.values.Schema)
	if err != nil {
		return nil, cluster.Refuse(cluster.Invalid, "The link cannot fill in the form: %v.", err)
	}
	e.values.state = form.NewState(text)
	for path, _ := cluster.ParsePath(query.Get("open")); path != ""; path = path.Parent() {
		e.values.state.Open[path] = true
	}
	return e, nil
}

func withSets(text string, sets []string, types values.Types) (string, error) {
	document, _ := values.Parse("", text)
	if document == nil || len(sets) == 0 {
		return text, nil
	}
	for _, set := range sets {
		key, value, _ := strings.Cut(set, "=")
		path, err := cluster.ParsePath(key)
		if err == nil {
			err = document.Set(path, values.ReadScalar(value, types.TypeAt(path)))
		}
		if err != nil {
			return "", err
		}
	}
	return document.Text(), nil
}

// untouched reports whether the values are still what a new form opens with, so that files may replace them.
func (e *editor) untouched() bool {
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
	opening := values.Merge(data(e.blank.Spec.Values), data(e.starter()))
	commented := strings.Count(e.values.state.Text, "#") > strings.Count(e.starter(), "#")
	return !commented && reflect.DeepEqual(typed, opening)
}

// withoutManaged removes the values that Slipway derives from the name and the org. Otherwise a name that the user
// has cleared would be read back from the YAML.
func (e *editor) withoutManaged(text string) string {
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
