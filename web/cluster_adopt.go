package web

import (
	"net/http"

	"github.com/go-chi/chi/v5"

	"slipway.dev/slipway/internal/portal"
	"slipway.dev/slipway/web/view"
)

func adoptionOf(r *http.Request) portal.Draft {
	return portal.DraftOfAdoption(chi.URLParam(r, "org"), chi.URLParam(r, "name"), r.FormValue("template"), r.FormValue("credential"), r.PostFormValue("reason"))
}

func (s *server) reviewAdoption(w http.ResponseWriter, r *http.Request, caller portal.Caller) error {
	return s.renderAdoption(w, r, caller, http.StatusOK, "")
}

func (s *server) requestAdoption(w http.ResponseWriter, r *http.Request, caller portal.Caller) error {
	request, err := s.portal.Submit(r.Context(), caller, adoptionOf(r), r.PostFormValue("digest"))
	if problem, ok := s.shownInPlace(r, err); ok {
		return s.renderAdoption(w, r, caller, problem.Status, problem.Detail)
	} else if err != nil {
		return err
	}
	return redirect(w, r, view.RequestPath(request.Spec.Org, request.ID))
}

func (s *server) renderAdoption(w http.ResponseWriter, r *http.Request, caller portal.Caller, status int, refusal string) error {
	draft := adoptionOf(r)
	preview, err := s.portal.Review(r.Context(), caller, draft)
	if err == nil {
		s.render(w, r, status, view.Adopt(s.shell(r, view.FleetSection), draft.Spec.Name, preview, refusal))
	}
	return err
}
