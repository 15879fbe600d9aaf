package web

import (
	"net/http"

	"slipway.dev/slipway/internal/identity"
	"slipway.dev/slipway/web/view"
)

func (s *server) showAdmin(w http.ResponseWriter, r *http.Request, caller identity.Caller) error {
	health, err := s.Health.Report(r.Context(), caller)
	if err == nil {
		s.render(w, r, http.StatusOK, view.Admin(s.shell(r, view.AdminSection), health))
	}
	return err
}
