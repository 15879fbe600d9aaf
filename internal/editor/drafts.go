package editor

import (
	"cmp"
	"context"
	"net/url"
	"regexp"
	"slices"
	"strconv"
	"time"

	"slipway.dev/slipway/internal/cluster"
	"slipway.dev/slipway/internal/form"
	"slipway.dev/slipway/internal/identity"
	"slipway.dev/slipway/internal/store"
	"slipway.dev/slipway/internal/values"
)

// saveTimeout keeps a busy database from holding up someone's typing. The page then says that the draft is not saved.
const saveTimeout = 2 * time.Second

// Draft is a stored draft.
type Draft = store.Draft

// Open opens a form, filled in from the query parameters of its address. Nothing is stored until the page posts.
func (s *Service) Open(ctx context.Context, f Form, query url.Values) (*Page, error) {
	p, err := s.openingPage(ctx, f, query)
	if err != nil {
		return nil, err
	}
	p.Stored = Draft{ID: store.NewID(), Writer: store.NewID()}
	return p, s.addRequestBehind(ctx, f, p)
}

func (s *Service) openingPage(ctx context.Context, f Form, query url.Values) (*Page, error) {
	e, err := s.openLink(ctx, f, query)
	if err != nil {
		return nil, err
	}
	p, err := e.page(ctx)
	if err == nil {
		p.opening = p.checksum()
	}
	return p, err
}

// Resume opens one of the caller's stored drafts or, if that is gone, the form as it starts.
func (s *Service) Resume(ctx context.Context, f Form, id string) (*Page, error) {
	stored, err := s.Requests.Store.Draft(ctx, f.Caller.ID, f.Start.Spec.Org, id)
	if cluster.CodeOf(err) == cluster.NotFound {
		p, err := s.Open(ctx, f, nil)
		if err == nil {
			p.Missing = true
		}
		return p, err
	} else if err != nil {
		return nil, err
	}
	p, err := s.pageOf(ctx, f, stored.Fields, nil)
	if err != nil {
		return nil, err
	}
	p.keepUndo(stored.Fields)
	p.Stored, p.Saved = Draft{ID: id, Version: stored.Version, Writer: store.NewID()}, true
	return p, s.addRequestBehind(ctx, f, p)
}

// Review checks a page's draft against the hub and Git, as the last step before it is submitted.
func (s *Service) Review(ctx context.Context, f Form, p *Page) (err error) {
	p.Attempted = true
	if p.Reviewable() {
		p.Preview, err = s.Requests.Review(ctx, f.Caller, p.Draft)
	}
	return err
}

// Post makes the edits of a page, and stores the draft. A draft that cannot be stored is still returned.
func (s *Service) Post(ctx context.Context, f Form, post url.Values, files []values.Source) (*Page, error) {
	p, err := s.apply(ctx, f, post, files)
	if err != nil {
		return nil, err
	}
	draft := draftOf(f, post)
	if p.step == "" || !post.Has(IDField) || post.Has(PickField) {
		p.keepUndo(post)
	} else {
		p.Undoable = p.step
		draft.Undo, err = s.stateBefore(ctx, f, p.step, post, len(files) > 0)
		if err != nil {
			return nil, err
		}
	}
	p.SaveError = s.save(ctx, p, draft)
	return p, s.addRequestBehind(ctx, f, p)
}

func (s *Service) apply(ctx context.Context, f Form, post url.Values, files []values.Source) (p *Page, err error) {
	var e *editor
	switch action := post.Get(form.ActionName); {
	case post.Has(DraftField):
		e, err = s.openCarried(ctx, f, post)
	case post.Has(PickField):
		e, err = s.openPicked(ctx, f, post)
	case action == StartOverAction:
		p, err = s.openingPage(ctx, f, nil)
		return withStep(p, StartOver), err
	case action == UndoAction && Step(post.Get(undoField)) == Undo:
		p, err = s.undo(ctx, f, post.Get(IDField))
		return withStep(p, Redo), err
	case action == UndoAction:
		p, err = s.undo(ctx, f, post.Get(IDField))
		return withStep(p, Undo), err
	default:
		return s.pageOf(ctx, f, post, files)
	}
	if err != nil {
		return nil, err
	}
	return e.page(ctx)
}

func withStep(p *Page, step Step) *Page {
	if p != nil {
		p.step = step
	}
	return p
}

var validID = regexp.MustCompile(`^[a-z0-9]{16}$`)

// draftOf returns the stored draft that a post is about. A pick opens in a tab of its own, and so begins another.
func draftOf(f Form, post url.Values) Draft {
	draft := Draft{UserID: f.Caller.ID, Org: f.Start.Spec.Org, FormPath: f.Path, ID: post.Get(IDField), Writer: post.Get(WriterField)}
	draft.Version, _ = strconv.Atoi(post.Get(VersionField))
	if !validID.MatchString(draft.ID) || !validID.MatchString(draft.Writer) || post.Has(PickField) {
		draft.ID, draft.Writer = store.NewID(), store.NewID()
	}
	return draft
}

// save stores a page's draft. If another tab has changed that, this page goes on with a copy, so that neither loses anything.
func (s *Service) save(ctx context.Context, p *Page, draft Draft) error {
	ctx, cancel := context.WithTimeout(ctx, saveTimeout)
	defer cancel()
	if p.checksum() != p.opening {
		draft.Title = p.title()
	}
	write := func() error {
		draft.Fields = p.fields()
		return s.Requests.Store.WriteRows(ctx, func(tx *store.Tx) (err error) {
			p.Stored.Version, err = tx.SaveDraft(ctx, draft)
			return err
		})
	}
	err := write()
	if cluster.CodeOf(err) == cluster.Conflict {
		draft.ID = store.NewID()
		const note = "This draft was changed in another tab, so this tab goes on with a copy. The catalog lists both."
		p.Notes, p.lastingNotes = append(slices.Clip(p.Notes), note), append(slices.Clip(p.lastingNotes), note)
		if draft.Undo == nil {
			p.Undoable = ""
		}
		err = write()
	}
	p.Stored.ID, p.Stored.Writer, p.Saved = draft.ID, draft.Writer, err == nil
	if err != nil {
		p.Stored.Version, p.Undoable = draft.Version, ""
	}
	return err
}

func (p *Page) title() string {
	if p.Draft.Operation != cluster.Create {
		return "Change " + p.Spec.Name
	}
	return cmp.Or(p.Spec.Name, "A new cluster") + ", from " + p.Template.Title
}

func (s *Service) addRequestBehind(ctx context.Context, f Form, p *Page) (err error) {
	p.Behind, err = s.Requests.RequestBehind(ctx, f.Caller, p.Draft)
	return err
}

// Drafts lists the caller's unfinished drafts in an org, newest first.
func (s *Service) Drafts(ctx context.Context, caller identity.Caller, org string) ([]Draft, error) {
	if err := caller.MayRequest(org); err != nil {
		return nil, err
	}
	return s.Requests.Store.Drafts(ctx, caller.ID, org)
}

// Discard deletes the caller's draft that a post names, unless it has been changed since.
func (s *Service) Discard(ctx context.Context, caller identity.Caller, org string, post url.Values) error {
	if err := caller.MayRequest(org); err != nil {
		return err
	}
	version, _ := strconv.Atoi(post.Get(VersionField))
	return s.Requests.Store.WriteRows(ctx, func(tx *store.Tx) error { return tx.DeleteDraft(ctx, caller.ID, post.Get(IDField), version) })
}
