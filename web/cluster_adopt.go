package web

import (
	"net/http"

	"github.com/go-chi/chi/v5"

	"slipway.dev/slipway/internal/identity"
	"slipway.dev/slipway/internal/request"
	"slipway.dev/slipway/web/view"
)

func adoptionOf(r *http.Request) request.Draft {
	return request.DraftOfAdoption(chi.URLParam(r, "org"), chi.URLParam(r, "name"), r.FormValue("template"), r.FormValue("credential"), r.PostFormValue("reason"))
}

func (s *server) reviewAdoption(w http.ResponseWriter, r *http.Request, caller identity.Caller) error {
	return s.renderAdoption(w, r, caller, http.StatusOK, "")
}

func (s *server) requestAdoption(w http.ResponseWriter, r *http.Request, caller identity.Caller) error {
	made, err := s.Requests.Submit(r.Context(), caller, adoptionOf(r), r.PostFormValue("digest"))
	if problem, ok := s.shownInPlace(r, err); ok {
		return s.renderAdoption(w, r, caller, problem.Status, problem.Detail)
	} else if err != nil {
		return err
	}
	return redirect(w, r, view.RequestPath(made.Spec.Org, made.ID))
}

func (s *server) renderAdoption(w http.ResponseWriter, r *http.Request, caller identity.Caller, status int, refusal string) error {
	draft := adoptionOf(r)
	preview, err := s.Requests.Review(r.Context(), caller, draft)
	if err == nil {
		s.render(w, r, status, view.Adopt(s.shell(r, view.FleetSection), draft.Spec.Name, preview, refusal))
	}
	return err
}
