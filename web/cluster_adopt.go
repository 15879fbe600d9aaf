package web

import (
	"cmp"
	"net/http"
	"strings"

	"slipway.dev/slipway/internal/cluster"
	"slipway.dev/slipway/internal/identity"
	"slipway.dev/slipway/internal/request"
	"slipway.dev/slipway/web/view"
)

// adoptionOf reads the draft of both adoption pages. Only that of a discovered cluster has a name in its address.
func adoptionOf(r *http.Request) request.Draft {
	spec := cluster.Spec{
		Org: r.PathValue("org"), Name: r.PathValue("name"), Template: r.FormValue("template"), Credential: r.FormValue("credential"),
	}
	var path string
	if spec.Name == "" {
		spec.Name = r.FormValue("cluster")
		spec.Target = r.FormValue("target")
		path = cmp.Or(strings.TrimSpace(r.FormValue("path")), ".")
	}
	return request.DraftOfAdoption(spec, path, r.PostFormValue("reason"))
}

func (s *server) reviewAdoption(w http.ResponseWriter, r *http.Request, caller identity.Caller) error {
	return s.renderAdoption(w, r, caller, http.StatusOK, "")
}

func (s *server) requestAdoption(w http.ResponseWriter, r *http.Request, caller identity.Caller) error {
	made, err := s.Requests.Submit(r.Context(), caller, adoptionOf(r), r.PostFormValue("digest"))
	if problem, ok := s.shownInPlace(r, err); ok {
		return s.renderAdoption(w, r, caller, problem.Status, problem.Detail)
	}
	if err != nil {
		return err
	}
	return redirect(w, r, view.RequestPath(made.Spec.Org, made.ID))
}

func (s *server) renderAdoption(w http.ResponseWriter, r *http.Request, caller identity.Caller, status int, refusal string) (err error) {
	draft := adoptionOf(r)
	fromGit := r.PathValue("name") == ""
	page := view.GitAdoptionPage{Asked: draft.Spec, Path: r.FormValue("path"), Refusal: refusal}
	page.Targets, err = s.Requests.GitTargets(caller, draft.Spec.Org)
	if err != nil {
		return err
	}
	if !fromGit || page.Path != "" {
		page.Preview, err = s.Requests.Review(r.Context(), caller, draft)
		if err != nil {
			return err
		}
	}
	shell := s.shell(r, view.FleetSection)
	if fromGit {
		s.render(w, r, status, view.GitAdoption(shell, page))
	} else {
		s.render(w, r, status, view.Adopt(shell, draft.Spec.Name, page.Preview, refusal))
	}
	return nil
}
