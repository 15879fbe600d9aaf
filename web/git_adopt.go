package web

import (
	"net/http"

	"github.com/go-chi/chi/v5"

	"slipway.dev/slipway/internal/cluster"
	"slipway.dev/slipway/internal/identity"
	"slipway.dev/slipway/internal/request"
	"slipway.dev/slipway/web/view"
)

func gitAdoptionOf(r *http.Request) request.Draft {
	return request.DraftOfGitAdoption(cluster.Spec{
		Org: chi.URLParam(r, "org"), Target: r.FormValue("target"), Name: r.FormValue("cluster"),
		Template: r.FormValue("template"), Credential: r.FormValue("credential"),
	}, r.FormValue("path"), r.PostFormValue("reason"))
}

func (s *server) reviewGitAdoption(w http.ResponseWriter, r *http.Request, caller identity.Caller) error {
	return s.renderGitAdoption(w, r, caller, http.StatusOK, "")
}

func (s *server) requestGitAdoption(w http.ResponseWriter, r *http.Request, caller identity.Caller) error {
	made, err := s.Requests.Submit(r.Context(), caller, gitAdoptionOf(r), r.PostFormValue("digest"))
	if problem, ok := s.shownInPlace(r, err); ok {
		return s.renderGitAdoption(w, r, caller, problem.Status, problem.Detail)
	} else if err != nil {
		return err
	}
	return redirect(w, r, view.RequestPath(made.Spec.Org, made.ID))
}

func (s *server) renderGitAdoption(w http.ResponseWriter, r *http.Request, caller identity.Caller, status int, refusal string) (err error) {
	draft := gitAdoptionOf(r)
	page := view.GitAdoptionPage{Asked: draft.Spec, Path: r.FormValue("path"), Refusal: refusal}
	page.Targets, err = s.Requests.GitTargets(caller, draft.Spec.Org)
	if err == nil && page.Path != "" {
		page.Preview, err = s.Requests.Review(r.Context(), caller, draft)
	}
	if err == nil {
		s.render(w, r, status, view.GitAdoption(s.shell(r, view.FleetSection), page))
	}
	return err
}
