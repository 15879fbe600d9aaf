package web

import (
	"net/http"

	"github.com/go-chi/chi/v5"

	"slipway.dev/slipway/internal/cluster"
	"slipway.dev/slipway/internal/identity"
	"slipway.dev/slipway/web/view"
)

func (s *server) approveRequest(w http.ResponseWriter, r *http.Request, caller identity.Caller) error {
	made, err := s.Requests.Approve(r.Context(), caller, chi.URLParam(r, "org"), chi.URLParam(r, "id"), r.PostFormValue("digest"))
	return s.afterDecision(w, r, caller, made, err)
}

func (s *server) rejectRequest(w http.ResponseWriter, r *http.Request, caller identity.Caller) error {
	made, err := s.Requests.Reject(r.Context(), caller, chi.URLParam(r, "org"), chi.URLParam(r, "id"), r.PostFormValue("digest"), r.PostFormValue("reason"))
	return s.afterDecision(w, r, caller, made, err)
}

func (s *server) requestChanges(w http.ResponseWriter, r *http.Request, caller identity.Caller) error {
	made, err := s.Requests.RequestChanges(r.Context(), caller, chi.URLParam(r, "org"), chi.URLParam(r, "id"), r.PostFormValue("digest"), r.PostFormValue("reason"))
	return s.afterDecision(w, r, caller, made, err)
}

func (s *server) withdrawRequest(w http.ResponseWriter, r *http.Request, caller identity.Caller) error {
	made, err := s.Requests.Withdraw(r.Context(), caller, chi.URLParam(r, "org"), chi.URLParam(r, "id"))
	return s.afterDecision(w, r, caller, made, err)
}

func (s *server) retryRequest(w http.ResponseWriter, r *http.Request, caller identity.Caller) error {
	made, err := s.Requests.Retry(r.Context(), caller, chi.URLParam(r, "org"), chi.URLParam(r, "id"))
	return s.afterDecision(w, r, caller, made, err)
}

// afterDecision goes where the next thing happens: to the cluster, once its request is on its way.
func (s *server) afterDecision(w http.ResponseWriter, r *http.Request, caller identity.Caller, made cluster.Request, err error) error {
	if problem, ok := s.shownInPlace(r, err); ok {
		return s.renderRequest(w, r, caller, problem.Status, view.RequestPage{Refusal: problem.Detail, RejectReason: r.PostFormValue("reason")})
	}
	switch {
	case err != nil:
		return err
	case made.State == cluster.Approved:
		return redirect(w, r, view.ClusterPath(made.Spec.Org, made.Spec.Name))
	default:
		return redirect(w, r, view.RequestPath(made.Spec.Org, made.ID))
	}
}
