package web

import (
	"encoding/json"
	"net/http"

	"slipway.dev/slipway/internal/cluster"
	"slipway.dev/slipway/internal/identity"
	"slipway.dev/slipway/internal/request"
	"slipway.dev/slipway/web/view"
)

// draftField is the form field that carries a draft between the editor and the review page. It holds JSON,
// because browsers rewrite the line endings of plain text.
const draftField = "draft"

// showReview shows the exact manifests of a reviewed draft, with the button that submits them.
func (s *server) showReview(w http.ResponseWriter, r *http.Request, status int, preview request.Preview, refusal string) error {
	draft, err := json.Marshal(preview.Draft)
	if err == nil {
		page := view.ReviewPage{Preview: preview, DraftJSON: string(draft), Refusal: refusal}
		s.render(w, r, status, view.Review(s.shell(r, sectionOf(preview.Draft)), page))
	}
	return err
}

func sectionOf(draft request.Draft) view.Section {
	if draft.Operation == cluster.Create {
		return view.CatalogSection
	}
	return view.FleetSection
}

func postedDraft(r *http.Request) (draft request.Draft, err error) {
	if json.Unmarshal([]byte(r.PostFormValue(draftField)), &draft) != nil {
		return draft, cluster.Refuse(cluster.Invalid, "The form could not be read. Go back and review the request again.")
	}
	draft.Spec.Org = r.PathValue("org")
	return draft, nil
}

func (s *server) submitRequest(w http.ResponseWriter, r *http.Request, caller identity.Caller) error {
	draft, err := postedDraft(r)
	if err != nil {
		return err
	}
	made, err := s.Requests.Submit(r.Context(), caller, draft, r.PostFormValue("digest"))
	if problem, ok := s.shownInPlace(r, err); ok {
		preview, err := s.Requests.Review(r.Context(), caller, draft)
		if err != nil {
			return err
		}
		return s.showReview(w, r, problem.Status, preview, problem.Detail)
	} else if err != nil {
		return err
	}
	return redirect(w, r, view.RequestPath(draft.Spec.Org, made.ID))
}
