package web

import (
	"net/http"

	"slipway.dev/slipway/internal/cluster"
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

// edit shows the editor for a draft as it starts, or as a post has changed it.
func (s *server) edit(w http.ResponseWriter, r *http.Request, caller identity.Caller, start request.Draft) error {
	open := s.openPosted
	switch {
	case onlyReads(r):
		open = s.openLink
	case r.PostForm.Has(draftField):
		open = s.openReviewed
	case r.PostForm.Has(pickField):
		open = s.openPicked
	}
	e, err := open(r, caller, start)
	if err != nil {
		return err
	}

	action := r.PostFormValue(form.ActionName)
	reviewing := action == "review"
	check := s.Requests.Preview
	if reviewing {
		check = s.Requests.Review
	}
	draft, _ := e.current()
	draft.AcceptLeftOut = true // The page asks, since the manifests have become values by the time of the review.
	preview, err := check(r.Context(), caller, draft)
	if err != nil {
		return err
	}
	lost := lostSettings(preview.Problems)
	if len(lost) == 0 && action != "accept-left-out" {
		lost = r.PostForm["lost"]
	}
	if reviewing && !preview.Problems.HasBlocker() && e.saved() && len(lost) == 0 {
		return s.showReview(w, r, http.StatusOK, preview, "")
	}

	page, err := e.page(r.Context(), preview)
	if err != nil {
		return err
	}
	if len(page.Notes) == 0 && action != "dismiss" {
		page.Notes = r.PostForm["note"]
	}
	page.LostSettings = lost
	page.User = caller.ID
	page.Resumes = r.Method == http.MethodGet && r.URL.RequestURI() == view.EditorPath(page.Draft)
	page.Refused = reviewing
	page.Attempted = reviewing || r.PostForm.Has("attempted")
	status := http.StatusUnprocessableEntity
	if !reviewing {
		status = http.StatusOK
		page.Query = r.PostFormValue("q")
	}
	page.Arrange()
	if r.Header.Get(liveHeader) != "" {
		s.render(w, r, status, view.EditorForm(page))
	} else {
		s.render(w, r, status, view.EditorPage(s.shell(r, sectionOf(page.Draft)), page))
	}
	return nil
}
