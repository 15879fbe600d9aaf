package web

import (
	"net/http"

	"slipway.dev/slipway/internal/identity"
	"slipway.dev/slipway/web/view"
)

func (s *server) showRequest(w http.ResponseWriter, r *http.Request, caller identity.Caller) error {
	return s.renderRequest(w, r, caller, http.StatusOK, view.RequestPage{Seen: r.FormValue("seen")})
}

func (s *server) renderRequest(
	w http.ResponseWriter, r *http.Request, caller identity.Caller, status int, page view.RequestPage,
) (err error) {
	page.Detail, err = s.Requests.Request(r.Context(), caller, r.PathValue("org"), r.PathValue("id"))
	if err != nil {
		return err
	}
	page.Versions, err = s.Requests.Versions(r.Context(), caller, page.Request, r.FormValue("since"))
	if err != nil {
		return err
	}
	page.Edits, err = s.Fleet.HandEditsInTheWay(r.Context(), caller, page.Request)
	if err == nil {
		s.render(w, r, status, view.Request(s.shell(r, view.RequestsSection), page))
	}
	return err
}
