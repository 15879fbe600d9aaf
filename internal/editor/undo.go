package editor

import (
	"context"
	"maps"
	"net/url"

	"slipway.dev/slipway/internal/cluster"
	"slipway.dev/slipway/internal/form"
	"slipway.dev/slipway/internal/request"
)

// Step is an edit that replaces more than the user typed, and so can be undone.
type Step string

// The steps.
const (
	Import    Step = "import"
	Removal   Step = "removal"
	StartOver Step = "start-over"
	Undo      Step = "undo"
	Redo      Step = "redo"
)

func (e *editor) stepOf(input request.Preview) Step {
	switch {
	case input.FromManifests || len(e.draft.Sources) > 0:
		return Import
	case e.values.state.Discarded || e.options.state.Discarded || e.labels.state.Discarded:
		return Removal
	}
	return ""
}

// stateBefore returns the fields of the form as it was before a step. They are checked like any post, so they hold no secret.
func (s *Service) stateBefore(ctx context.Context, f Form, step Step, post url.Values, uploaded bool) (url.Values, error) {
	before := withoutEdits(post)
	switch {
	case step == StartOver || step == Undo || step == Redo:
		before = maps.Clone(post)
		before.Del(typingField)
	case step == Import && !uploaded:
		before.Set(ValuesField, post.Get(form.Form{Name: ValuesField}.BaseName()))
	}
	page, err := s.pageOf(ctx, f, before, nil)
	if err != nil {
		return nil, err
	}
	return page.fields(), nil
}

func (s *Service) undo(ctx context.Context, f Form, id string) (*Page, error) {
	stored, err := s.Requests.Store.Draft(ctx, f.Caller.ID, f.Start.Spec.Org, id)
	if err != nil {
		return nil, err
	}
	if stored.Undo == nil {
		return nil, cluster.Refuse(cluster.Conflict, "There is nothing to undo.")
	}
	return s.pageOf(ctx, f, stored.Undo, nil)
}

// keepUndo goes on offering to undo a step until something else is changed.
func (p *Page) keepUndo(post url.Values) {
	if post.Has(undoField) && post.Get(undoAtField) == p.checksum() {
		p.Undoable = Step(post.Get(undoField))
	}
}
