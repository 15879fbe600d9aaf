package web

import (
	"net/http"
	"strconv"
	"strings"

	"slipway.dev/slipway/internal/cluster"
	"slipway.dev/slipway/internal/identity"
	"slipway.dev/slipway/internal/request"
	"slipway.dev/slipway/web/view"
)

func (s *server) confirmDelete(w http.ResponseWriter, r *http.Request, caller identity.Caller) error {
	draft, err := s.Requests.DraftOfCluster(r.Context(), caller, r.PathValue("org"), r.PathValue("name"), cluster.Delete)
	if err != nil {
		return err
	}
	return s.renderDelete(w, r, caller, draft, http.StatusOK, "")
}

func (s *server) requestDelete(w http.ResponseWriter, r *http.Request, caller identity.Caller) error {
	draft, err := s.Requests.DraftOfCluster(r.Context(), caller, r.PathValue("org"), r.PathValue("name"), cluster.Delete)
	if err != nil {
		return err
	}
	draft.Reason = r.PostFormValue("reason")
	if strings.TrimSpace(r.PostFormValue("confirm")) != draft.Spec.Name {
		return s.renderDelete(w, r, caller, draft, http.StatusUnprocessableEntity, "Type the cluster's name, "+draft.Spec.Name+", to confirm.")
	}
	seen := draft
	seen.BaseRevision, _ = strconv.Atoi(r.PostFormValue("revision"))
	made, err := s.Requests.Submit(r.Context(), caller, seen, "")
	if problem, ok := s.shownInPlace(r, err); ok {
		return s.renderDelete(w, r, caller, draft, problem.Status, problem.Detail)
	} else if err != nil {
		return err
	}
	return redirect(w, r, view.RequestPath(draft.Spec.Org, made.ID))
}

func (s *server) renderDelete(
	w http.ResponseWriter, r *http.Request, caller identity.Caller, draft request.Draft, status int, refusal string,
) error {
	preview, err := s.Requests.Review(r.Context(), caller, draft)
	if err == nil {
		s.render(w, r, status, view.Delete(s.shell(r, view.FleetSection), preview, refusal))
	}
	return err
}

func (s *server) finishDeletion(w http.ResponseWriter, r *http.Request, caller identity.Caller) error {
	org, name := r.PathValue("org"), r.PathValue("name")
	if err := s.Fleet.FinishDeletion(r.Context(), caller, org, name); err != nil {
		return err
	}
	return redirect(w, r, view.ClusterPath(org, name))
}
