package web

import (
	"encoding/json"
	"net/http"
	"strconv"

	"slipway.dev/slipway/internal/cluster"
	"slipway.dev/slipway/internal/editor"
	"slipway.dev/slipway/internal/identity"
	"slipway.dev/slipway/internal/request"
	"slipway.dev/slipway/web/view"
)

// showReview shows the exact manifests of a reviewed draft, with the button that submits them.
func (s *server) showReview(w http.ResponseWriter, r *http.Request, status int, preview request.Preview, refusal string) error {
	return s.showReviewPage(w, r, status, view.ReviewPage{Preview: preview, Refusal: refusal})
}

func (s *server) showReviewPage(w http.ResponseWriter, r *http.Request, status int, page view.ReviewPage) error {
	draft, err := json.Marshal(page.Draft)
	if err == nil {
		page.DraftJSON = string(draft)
		s.render(w, r, status, view.Review(s.shell(r, sectionOf(page.Draft)), page))
	}
	return err
}

func sectionOf(draft request.Draft) view.Section {
	if draft.Operation == cluster.Create {
		return view.CatalogSection
	}
	return view.FleetSection
}

func (s *server) submitRequest(w http.ResponseWriter, r *http.Request, caller identity.Caller) error {
	draft, err := editor.DecodeDraft(r.PostForm, r.PathValue("org"))
	if err != nil {
		return err
	}
	made, err := s.Requests.Submit(r.Context(), caller, draft, r.PostFormValue("digest"))
	if problem, ok := s.shownInPlace(r, err); ok {
		preview, err := s.Requests.Review(r.Context(), caller, draft)
		if err != nil {
			return err
		}
		page := view.ReviewPage{Preview: preview, Refusal: problem.Detail}
		page.Stored.ID = r.PostFormValue(editor.IDField)
		page.Stored.Version, _ = strconv.Atoi(r.PostFormValue(editor.VersionField))
		return s.showReviewPage(w, r, problem.Status, page)
	} else if err != nil {
		return err
	}
	if err := s.editor().Discard(r.Context(), caller, draft.Spec.Org, r.PostForm); err != nil {
		s.log.Warn("deleting a submitted draft", "error", err)
	}
	return redirect(w, r, view.RequestPath(draft.Spec.Org, made.ID))
}
