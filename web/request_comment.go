package web

import (
	"net/http"

	"slipway.dev/slipway/internal/identity"
	"slipway.dev/slipway/web/view"
)

func (s *server) commentOnRequest(w http.ResponseWriter, r *http.Request, caller identity.Caller) error {
	org, id, comment := r.PathValue("org"), r.PathValue("id"), r.PostFormValue("comment")
	err := s.Requests.Comment(r.Context(), caller, org, id, comment)
	if problem, ok := s.shownInPlace(r, err); ok {
		return s.renderRequest(w, r, caller, problem.Status, view.RequestPage{Refusal: problem.Detail, Comment: comment})
	} else if err != nil {
		return err
	}
	return redirect(w, r, view.RequestPath(org, id)+"#thread")
}
