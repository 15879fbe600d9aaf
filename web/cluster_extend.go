package web

import (
	"net/http"

	"slipway.dev/slipway/internal/cluster"
	"slipway.dev/slipway/internal/identity"
)

// reviewExtension starts an update that changes only the lifetime, so that the org's rules apply to it.
func (s *server) reviewExtension(w http.ResponseWriter, r *http.Request, caller identity.Caller) error {
	draft, err := s.Requests.DraftOfCluster(r.Context(), caller, r.PathValue("org"), r.PathValue("name"), cluster.Update)
	if err != nil {
		return err
	}
	draft.Spec.Lifetime = r.PostFormValue("lifetime")
	preview, err := s.Requests.Review(r.Context(), caller, draft)
	if err != nil {
		return err
	}
	return s.showReview(w, r, http.StatusOK, preview, "")
}
