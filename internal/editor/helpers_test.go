package editor_test

import (
	"net/url"
	"testing"

	"slipway.dev/slipway/internal/cluster"
	"slipway.dev/slipway/internal/editor"
	"slipway.dev/slipway/internal/expect"
	"slipway.dev/slipway/internal/request"
	"slipway.dev/slipway/internal/usecasetest"
	"slipway.dev/slipway/internal/values"
)

type Portal = usecasetest.Portal

var run = usecasetest.Run

// tab is an open form, which posts as a page does.
type tab struct {
	*editor.Page
	t       *testing.T
	service *editor.Service
	form    editor.Form
}

func openForm(t *testing.T, p *Portal, start request.Draft) *tab {
	t.Helper()
	f := &tab{t: t, service: &editor.Service{Requests: p.Requests}, form: editor.Form{Caller: p.As(usecasetest.Dev), Start: start, Path: "/form"}}
	var err error
	f.Page, err = f.service.Open(t.Context(), f.form, nil)
	expect.NoError(t, err)
	return f
}

func openNew(t *testing.T, p *Portal, template string) *tab {
	t.Helper()
	return openForm(t, p, request.Draft{Operation: cluster.Create, Spec: cluster.Spec{Org: usecasetest.Org, Template: template}})
}

// reopened returns another tab on the same stored draft.
func (f *tab) reopened() *tab {
	f.t.Helper()
	other := *f
	var err error
	other.Page, err = f.service.Resume(f.t.Context(), f.form, f.Stored.ID)
	expect.NoError(f.t, err)
	return &other
}

// post takes pairs of a field's name and what was typed into it.
func (f *tab) post(changes ...string) {
	f.t.Helper()
	f.upload("", changes...)
}

func (f *tab) upload(file string, changes ...string) {
	f.t.Helper()
	post := f.HiddenFields()
	shown := url.Values{
		"values": {f.Values.Text}, "name": {f.Spec.Name}, "target": {f.Spec.Target}, "reason": {f.Reason},
		"lifetime": {f.Spec.Lifetime}, "credential": {f.Spec.Credential},
	}
	for i := 0; i < len(changes); i += 2 {
		shown.Set(changes[i], changes[i+1])
	}
	for name, value := range shown {
		post[name] = append(post[name], value...)
	}
	var files []values.Source
	if file != "" {
		files = []values.Source{{Name: "upload.yaml", Bytes: []byte(file)}}
	}
	var err error
	f.Page, err = f.service.Post(f.t.Context(), f.form, post, files)
	expect.NoError(f.t, err)
	expect.NoError(f.t, f.SaveError)
}

func (f *tab) expectValues(want string) {
	f.t.Helper()
	expect.Equal(f.t, "the YAML", f.Values.Text, want)
	expect.Equal(f.t, "the stored YAML", f.reopened().Values.Text, want)
}

func (f *tab) titles() (titles []string) {
	f.t.Helper()
	drafts, err := f.service.Drafts(f.t.Context(), f.form.Caller, usecasetest.Org)
	expect.NoError(f.t, err)
	for _, draft := range drafts {
		titles = append(titles, draft.Title)
	}
	return titles
}
