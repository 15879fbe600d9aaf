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
	list := s.Requests.ClusterActions
	if r.PathValue("action") == request.RevertAction {
		list = s.Requests.CheckedActions
	}
	available, err := list(r.Context(), caller, page.Org, page.Cluster)
	if err != nil {
		return page, err
	}
	page.Revision = available.Revision
	page.Action, err = available.Action(r.PathValue("action"))
	return page, err
}

func (s *server) askAction(w http.ResponseWriter, r *http.Request, caller identity.Caller) error {
	page, err := s.actionPage(r, caller)
	if choice := r.FormValue(plan.ChoiceName); choice != "" {
		page.Answers = plan.Answers{plan.ChoiceName: choice}
	}
	if err == nil {
		s.render(w, r, http.StatusOK, view.Action(s.shell(r, view.FleetSection), page))
	}
	return err
}

// reviewAction turns a quick action's answers into a draft, and shows its review page. That page also shows a draft
// with problems, so that the user can go on to fix them in the editor.
func (s *server) reviewAction(w http.ResponseWriter, r *http.Request, caller identity.Caller) error {
	page, err := s.actionPage(r, caller)
	if err != nil {
		return err
	}
	input := request.ActionInput{
		Org:     page.Org,
		Cluster: page.Cluster,
		Action:  page.Action.Name,
		Answers: plan.Answers{},
		Reason:  r.PostFormValue("reason"),
	}
	input.Revision, _ = strconv.Atoi(r.PostFormValue("revision"))
	for _, question := range page.Action.Questions {
		if control := view.AnswerName(question); r.PostForm.Has(control) {
			input.Answers[question.Name] = r.PostFormValue(control)
		}
	}
	draft, err := s.Requests.DraftOfAction(r.Context(), caller, input)
	if problem, ok := s.shownInPlace(r, err); ok {
		page.Reason = input.Reason
		page.Refusal = problem.Detail
		if refusal, _ := errors.AsType[*cluster.Error](err); refusal.Code == cluster.Invalid {
			page.Answers = input.Answers
			page.Problems = refusal.Problems
			page.Refusal = ""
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
	if preview.Problems.HasBlocker() {
		return s.showReview(w, r, http.StatusUnprocessableEntity, preview, "")
	}
	return s.showReview(w, r, http.StatusOK, preview, "")
}
