package web

import (
	"net/http"
	"slices"

	"slipway.dev/slipway/internal/cluster"
	"slipway.dev/slipway/internal/editor"
	"slipway.dev/slipway/internal/form"
	"slipway.dev/slipway/internal/identity"
	"slipway.dev/slipway/internal/request"
	"slipway.dev/slipway/web/view"
)

// liveHeader marks a POST from the editor's script, which gets back the form alone rather than the whole page.
const liveHeader = "Slipway-Live"

func (s *server) editNew(w http.ResponseWriter, r *http.Request, caller identity.Caller) error {
	spec := cluster.Spec{Org: r.PathValue("org"), Template: r.PathValue("template")}
	return s.edit(w, r, caller, request.Draft{Operation: cluster.Create, Spec: spec})
}

func (s *server) editRequest(w http.ResponseWriter, r *http.Request, caller identity.Caller) error {
	draft, err := s.Requests.DraftOfRequest(r.Context(), caller, r.PathValue("org"), r.PathValue("id"))
	if err != nil {
		return err
	}
	if draft.Operation == cluster.Delete {
		return redirect(w, r, view.ClusterPath(draft.Spec.Org, draft.Spec.Name)+"/delete")
	}
	return s.edit(w, r, caller, draft)
}

func (s *server) editCluster(w http.ResponseWriter, r *http.Request, caller identity.Caller) error {
	draft, err := s.Requests.DraftOfCluster(r.Context(), caller, r.PathValue("org"), r.PathValue("name"), cluster.Update)
	if err != nil {
		return err
	}
	return s.edit(w, r, caller, draft)
}

func (s *server) editor() *editor.Service { return &editor.Service{Requests: s.Requests} }

// edit shows the editor for a draft as it starts, as it was stored, or as a post has changed it.
func (s *server) edit(w http.ResponseWriter, r *http.Request, caller identity.Caller, start request.Draft) error {
	f := editor.Form{Caller: caller, Start: start, Path: view.EditorPath(start)}
	query := r.URL.Query()
	switch {
	case !onlyReads(r):
		return s.postEditor(w, r, f)
	case query.Has(view.DraftParameter):
		page, err := s.editor().Resume(r.Context(), f, query.Get(view.DraftParameter))
		if err != nil {
			return err
		}
		if query.Has(view.ReviewParameter) && !page.Missing {
			return s.reviewEditor(w, r, f, page)
		}
		s.showEditor(w, r, http.StatusOK, &view.Editor{Page: page, FromStore: page.Saved})
		return nil
	}
	page, err := s.editor().Open(r.Context(), f, query)
	if err != nil {
		return err
	}
	shown := &view.Editor{Page: page, Blank: r.URL.RequestURI() == f.Path}
	if shown.Blank {
		drafts, err := s.editor().Drafts(r.Context(), caller, start.Spec.Org)
		if err != nil {
			return err
		}
		shown.Drafts = slices.DeleteFunc(drafts, func(draft editor.Draft) bool { return draft.FormPath != f.Path })
	}
	s.showEditor(w, r, http.StatusOK, shown)
	return nil
}

// postEditor answers a post. A browser is sent on to the stored draft, so that a reload and Back find it again.
func (s *server) postEditor(w http.ResponseWriter, r *http.Request, f editor.Form) error {
	files, err := uploads(r)
	if err != nil {
		return err
	}
	page, err := s.editor().Post(r.Context(), f, r.PostForm, files)
	if err != nil {
		return err
	}
	if page.SaveError != nil && r.Context().Err() == nil {
		s.log.Warn("saving a draft", "error", page.SaveError)
	}
	mustBeSeen := page.Interrupted || page.HasPassingProblems()
	reviewing := r.PostFormValue(form.ActionName) == editor.ReviewAction && !mustBeSeen
	switch path := view.DraftPath(f.Path, page.Stored.ID); {
	case r.Header.Get(liveHeader) != "":
		shown := &view.Editor{Page: page, User: f.Caller.ID}
		shown.Arrange()
		s.render(w, r, http.StatusOK, view.EditorForm(shown))
	case reviewing && page.Saved:
		return redirect(w, r, path+"&"+view.ReviewParameter)
	case reviewing:
		return s.reviewEditor(w, r, f, page)
	case page.Saved && !page.HasPassingProblems():
		return redirect(w, r, path)
	default:
		s.showEditor(w, r, http.StatusOK, &view.Editor{Page: page})
	}
	return nil
}

// reviewEditor shows the review of the editor's draft or, if that has problems, the editor.
func (s *server) reviewEditor(w http.ResponseWriter, r *http.Request, f editor.Form, page *editor.Page) error {
	if err := s.editor().Review(r.Context(), f, page); err != nil {
		return err
	}
	if !page.Reviewable() {
		s.showEditor(w, r, http.StatusUnprocessableEntity, &view.Editor{Page: page, Refused: true})
		return nil
	}
	review := view.ReviewPage{Preview: page.Preview, Notes: page.Notes}
	if page.Saved {
		review.Stored = page.Stored
	}
	return s.showReviewPage(w, r, http.StatusOK, review)
}

func (s *server) showEditor(w http.ResponseWriter, r *http.Request, status int, page *view.Editor) {
	shell := s.shell(r, sectionOf(page.Draft))
	page.User = shell.ID
	page.Arrange()
	s.render(w, r, status, view.EditorPage(shell, page))
}

func (s *server) discardDraft(w http.ResponseWriter, r *http.Request, caller identity.Caller) error {
	if err := s.editor().Discard(r.Context(), caller, r.PathValue("org"), r.PostForm); err != nil {
		return err
	}
	return redirect(w, r, view.CatalogPath(r.PathValue("org")))
}
