package web

import (
	"fmt"
	"io"
	"net/http"
	"strconv"
	"strings"

	"slipway.dev/slipway/internal/cluster"
	"slipway.dev/slipway/internal/form"
	"slipway.dev/slipway/internal/identity"
	"slipway.dev/slipway/internal/request"
	"slipway.dev/slipway/internal/values"
)

func (s *server) openPosted(r *http.Request, caller identity.Caller, start request.Draft) (*editorState, error) {
	files, err := uploads(r)
	if err != nil {
		return nil, err
	}
	e, err := newEditorState(r.Context(), s.Requests, caller, readSpec(start, r.PostForm))
	if err == nil {
		e.apply(r.PostForm, files)
	}
	return e, err
}

// openReviewed reopens a draft whose author went back from the review page.
func (s *server) openReviewed(r *http.Request, caller identity.Caller, _ request.Draft) (*editorState, error) {
	draft, err := postedDraft(r)
	if err != nil {
		return nil, err
	}
	return newEditorState(r.Context(), s.Requests, caller, draft)
}

// pickField is the form field that says which cluster was picked, when pasted YAML holds several.
const pickField = "pick"

// openPicked starts a draft from one of several clusters in pasted YAML. It ignores the posted controls
// of the values, which may belong to another template's form.
func (s *server) openPicked(r *http.Request, caller identity.Caller, start request.Draft) (*editorState, error) {
	draft := readSpec(start, r.PostForm)
	unreadable := cluster.Refuse(cluster.Invalid, "The form could not be read. Go back and pick the cluster again.")
	pick, err := strconv.Atoi(r.PostFormValue(pickField))
	if err != nil {
		return nil, unreadable
	}
	if draft.Operation != cluster.Create {
		return nil, unreadable
	}
	draft.Pick = pick
	draft.Spec.Name = ""
	draft.Spec.Options = ""
	draft.Spec.Values = form.UnixLineEndings(r.PostFormValue("values"))
	e, err := newEditorState(r.Context(), s.Requests, caller, draft)
	if err == nil {
		e.labels.state = e.labels.Apply(r.PostForm)
		e.pasted = true
	}
	return e, err
}

// openLink opens the editor for a GET, filled in from the URL's query parameters.
func (s *server) openLink(r *http.Request, caller identity.Caller, draft request.Draft) (*editorState, error) {
	query := r.URL.Query()
	isNew := draft.Operation == cluster.Create && draft.Spec.Name == ""
	copies := query.Has("from") || query.Has("request")
	if copies {
		original, err := s.Requests.SpecToCopy(r.Context(), caller, r.PathValue("org"), query.Get("from"), query.Get("request"))
		if err != nil {
			return nil, err
		}
		if isNew {
			original.Name = ""
			original.Template = draft.Spec.Template
			draft.Spec = original
		}
	}
	e, err := newEditorState(r.Context(), s.Requests, caller, readSpec(draft, query))
	if err != nil {
		return nil, err
	}
	text := draft.Spec.Values
	switch {
	case query.Has("values"):
		text = query.Get("values")
		e.pasted = true
	case isNew && copies:
		text = e.withoutManaged(text)
	case isNew:
		text = e.blank.Template.Starter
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

func uploads(r *http.Request) (sources []values.Source, err error) {
	if r.MultipartForm == nil {
		return nil, nil
	}
	for _, header := range r.MultipartForm.File["files"] {
		file, err := header.Open()
		if err != nil {
			return nil, fmt.Errorf("opening upload %q: %w", header.Filename, err)
		}
		content, err := io.ReadAll(file)
		file.Close()
		if err != nil {
			return nil, fmt.Errorf("reading upload %q: %w", header.Filename, err)
		}
		sources = append(sources, values.Source{Name: header.Filename, Bytes: content})
	}
	return sources, nil
}
