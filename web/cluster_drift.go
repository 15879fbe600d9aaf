package web

import (
	"net/http"

	"github.com/go-chi/chi/v5"

	"slipway.dev/slipway/internal/identity"
)

func (s *server) reviewDrift(w http.ResponseWriter, r *http.Request, caller identity.Caller) error {
	draft, err := s.Requests.DraftOfDrift(r.Context(), caller, chi.URLParam(r, "org"), chi.URLParam(r, "name"), chi.URLParam(r, "way"))
	if err != nil {
		return err
	}
	preview, err := s.Requests.Review(r.Context(), caller, draft)
	if err != nil {
		return err
	}
	return s.showReview(w, r, http.StatusOK, preview, "")
}
