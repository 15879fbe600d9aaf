package web

import (
	"cmp"
	"net/http"
	"net/url"
	"strconv"
	"strings"
	"unicode"

	"slipway.dev/slipway/internal/apitypes"
	"slipway.dev/slipway/internal/cluster"
	"slipway.dev/slipway/internal/identity"
	"slipway.dev/slipway/internal/rollout"
	"slipway.dev/slipway/web/view"
)

func (s *server) listRollouts(w http.ResponseWriter, r *http.Request, caller identity.Caller) error {
	page, err := s.Rollouts.List(r.Context(), caller, rollout.Query{After: r.FormValue("after"), Limit: pageSize})
	if err == nil {
		s.render(w, r, http.StatusOK, view.Rollouts(s.shell(r, view.RolloutsSection), view.Query{Path: r.URL.Path, Values: r.Form}, page))
	}
	return err
}

func words(text string) []string {
	return strings.FieldsFunc(text, func(c rune) bool { return c == ',' || unicode.IsSpace(c) })
}

// orderOf reads the form of a new rollout.
func orderOf(form url.Values) (order rollout.Order, err error) {
	order = rollout.Order{
		Orgs: words(form.Get("org")), Filter: filterOf(form), Clusters: form["cluster"], Waves: words(form.Get("waves")),
		Soak: form.Get("soak"), Deadline: form.Get("deadline"), Reason: form.Get("reason"),
		Change: cluster.RolloutChange{
			Upgrade: strings.TrimSpace(form.Get("upgrade")), Template: strings.TrimSpace(form.Get("toTemplate")),
			RefreshTemplate: form.Has("refreshTemplate"), Reverses: form.Get("reverses"),
			Labels: map[string]*string{}, Choices: map[string]string{},
		},
	}
	for line := range strings.Lines(form.Get("set")) {
		if line := strings.TrimSpace(line); line != "" {
			order.Change.Set = append(order.Change.Set, line)
		}
	}
	for _, edit := range words(form.Get("labels")) {
		key, value, isEdit := cluster.ParseLabelEdit(edit)
		if !isEdit {
			return order, cluster.Refuse(cluster.Invalid, "Write each label as key=value, or as key- to remove it.")
		}
		order.Change.Labels[key] = value
	}
	for _, choice := range words(form.Get("choices")) {
		name, option, _ := strings.Cut(choice, "=")
		order.Change.Choices[name] = option
	}
	order.MaxFailures, err = strconv.Atoi(cmp.Or(strings.TrimSpace(form.Get("maxFailures")), "0"))
	if err != nil {
		return order, cluster.Refuse(cluster.Invalid, "The number of failures must be a whole number.")
	}
	return order, nil
}

// newRollout shows the form, its preview once that is asked for, and starts what has been previewed.
func (s *server) newRollout(w http.ResponseWriter, r *http.Request, caller identity.Caller) error {
	if len(caller.ForRollout().RequestsIn()) == 0 {
		return cluster.Refuse(cluster.Forbidden, "Only the members of an org, and platform admins, can start a rollout.")
	}
	page := view.NewRolloutPage{Form: r.Form}
	if onlyReads(r) {
		s.render(w, r, http.StatusOK, view.NewRollout(s.shell(r, view.RolloutsSection), page))
		return nil
	}
	order, err := orderOf(r.Form)
	if digest := r.PostFormValue("digest"); err == nil && digest != "" {
		var started rollout.Detail
		started, err = s.Rollouts.Start(r.Context(), caller, order, digest)
		if err == nil {
			return redirect(w, r, view.RolloutPath(started.ID))
		}
	} else if err == nil {
		var preview rollout.Preview
		preview, err = s.Rollouts.Preview(r.Context(), caller, order)
		page.Preview = &preview.Detail
	}
	status := http.StatusOK
	if problem, ok := s.shownInPlace(r, err); ok {
		status, page.Refusal, page.Preview = problem.Status, problem.Detail, nil
	} else if err != nil {
		return err
	}
	s.render(w, r, status, view.NewRollout(s.shell(r, view.RolloutsSection), page))
	return nil
}

func (s *server) showRollout(w http.ResponseWriter, r *http.Request, caller identity.Caller) error {
	return s.renderRollout(w, r, caller, http.StatusOK, "")
}

func (s *server) renderRollout(w http.ResponseWriter, r *http.Request, caller identity.Caller, status int, refusal string) (err error) {
	page := view.RolloutPage{Refusal: refusal, Shown: r.URL.Query().Get("cluster")}
	page.Detail, err = s.Rollouts.Rollout(r.Context(), caller, r.PathValue("id"))
	if err == nil && page.Shown != "" {
		page.Difference, err = s.Rollouts.Difference(r.Context(), caller, page.ID, page.Shown)
	}
	if err == nil {
		s.render(w, r, status, view.Rollout(s.shell(r, view.RolloutsSection), page))
	}
	return err
}

func (s *server) decideRollout(verb apitypes.Verb) handler {
	return func(w http.ResponseWriter, r *http.Request, caller identity.Caller) error {
		decision := apitypes.RolloutDecision{Cluster: r.PostFormValue("cluster")}
		decision.Digest, decision.Reason = r.PostFormValue("digest"), r.PostFormValue("reason")
		_, err := s.DecideRollout(r.Context(), caller, r.PathValue("id"), verb, decision)
		if problem, ok := s.shownInPlace(r, err); ok {
			return s.renderRollout(w, r, caller, problem.Status, problem.Detail)
		} else if err != nil {
			return err
		}
		return redirect(w, r, view.RolloutPath(r.PathValue("id")))
	}
}
