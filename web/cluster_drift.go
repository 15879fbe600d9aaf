package web

import (
	"cmp"
	"net/http"

	"slipway.dev/slipway/internal/identity"
	"slipway.dev/slipway/internal/request"
)

func (s *server) reviewDrift(w http.ResponseWriter, r *http.Request, caller identity.Caller) error {
	// The address for changes in Git names no way.
	resolution := cmp.Or(request.DriftResolution(r.PathValue("way")), request.AcceptHandEdits)
	draft, err := s.Requests.DraftOfDrift(r.Context(), caller, r.PathValue("org"), r.PathValue("name"), resolution)
	if err != nil {
		return err
	}
	preview, err := s.Requests.Review(r.Context(), caller, draft)
	if err != nil {
		return err
	}
	return s.showReview(w, r, http.StatusOK, preview, "")
}
