package web

import (
	"errors"
	"net/http"
	"strconv"

	"slipway.dev/slipway/internal/cluster"
	"slipway.dev/slipway/internal/identity"
	"slipway.dev/slipway/internal/plan"
	"slipway.dev/slipway/internal/request"
	"slipway.dev/slipway/web/view"
)

func (s *server) actionPage(r *http.Request, caller identity.Caller) (page view.ActionPage, err error) {
	page.Org, page.Cluster = r.PathValue("org"), r.PathValue("name")
	if _, err := s.Requests.DraftOfCluster(r.Context(), caller, page.Org, page.Cluster, cluster.Update); err != nil {
		return page, err
	}
	upkeep, err := s.Requests.ClusterActions(r.Context(), caller, page.Org, page.Cluster)
	if err != nil {
		return page, err
	}
	page.Revision = upkeep.Revision
	page.Action, err = upkeep.Action(r.PathValue("action"))
	return page, err
}

func (s *server) askAction(w http.ResponseWriter, r *http.Request, caller identity.Caller) error {
	page, err := s.actionPage(r, caller)
	if err == nil {
		s.render(w, r, http.StatusOK, view.Action(s.shell(r, view.FleetSection), page))
	}
	return err
}

// reviewAction ends on the review page, from where even a draft with problems can be taken to the form.
func (s *server) reviewAction(w http.ResponseWriter, r *http.Request, caller identity.Caller) error {
	page, err := s.actionPage(r, caller)
	if err != nil {
		return err
	}
	deed := request.ActionInput{Org: page.Org, Cluster: page.Cluster, Action: page.Action.Name, Answers: plan.Answers{}, Reason: r.PostFormValue("reason")}
	deed.Revision, _ = strconv.Atoi(r.PostFormValue("revision"))
	for _, question := range page.Action.Questions {
		if control := view.AnswerName(question); r.PostForm.Has(control) {
			deed.Answers[question.Name] = r.PostFormValue(control)
		}
	}
	draft, err := s.Requests.DraftOfAction(r.Context(), caller, deed)
	if problem, ok := s.shownInPlace(r, err); ok {
		page.Reason, page.Refusal = deed.Reason, problem.Detail
		if refusal, _ := errors.AsType[*cluster.Error](err); refusal.Code == cluster.Invalid {
			page.Answers, page.Problems, page.Refusal = deed.Answers, refusal.Problems, ""
		}
		s.render(w, r, problem.Status, view.Action(s.shell(r, view.FleetSection), page))
		return nil
	} else if err != nil {
		return err
	}
	preview, err := s.Requests.Review(r.Context(), caller, draft)
	if err != nil {
		return err
	}
	if preview.Problems.Block() {
		return s.showReview(w, r, http.StatusUnprocessableEntity, preview, "")
	}
	return s.showReview(w, r, http.StatusOK, preview, "")
}
