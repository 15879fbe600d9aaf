package web

import (
	"net/http"

	"github.com/go-chi/chi/v5"

	"slipway.dev/slipway/internal/portal"
)

func (s *server) reviewHandEdits(w http.ResponseWriter, r *http.Request, caller portal.Caller) error {
	draft, err := s.portal.DraftOfHandEdits(r.Context(), caller, chi.URLParam(r, "org"), chi.URLParam(r, "name"))
	if err != nil {
		return err
	}
	preview, err := s.portal.Review(r.Context(), caller, draft)
	if err != nil {
		return err
	}
	return s.showReview(w, r, http.StatusOK, preview, "")
}
