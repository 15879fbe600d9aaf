package web

import (
	"net/http"

	"slipway.dev/slipway/internal/apitypes"
	"slipway.dev/slipway/internal/cluster"
	"slipway.dev/slipway/internal/identity"
	"slipway.dev/slipway/web/view"
)

// decide returns the handler of a request's button. An approved request leads to its cluster's page, where the progress shows.
func (s *server) decide(verb apitypes.Verb) handler {
	return func(w http.ResponseWriter, r *http.Request, caller identity.Caller) error {
		decision := apitypes.Decision{Digest: r.PostFormValue("digest"), Reason: r.PostFormValue("reason")}
		decided, err := s.Decide(r.Context(), caller, r.PathValue("org"), r.PathValue("id"), verb, decision)
		if problem, ok := s.shownInPlace(r, err); ok {
			return s.renderRequest(w, r, caller, problem.Status, view.RequestPage{Refusal: problem.Detail, RejectReason: decision.Reason})
		} else if err != nil {
			return err
		}
		if decided.State == cluster.Approved {
			return redirect(w, r, view.ClusterPath(decided.Spec.Org, decided.Spec.Name))
		}
		return redirect(w, r, view.RequestPath(decided.Spec.Org, decided.ID))
	}
}
