package request

import (
	"cmp"
	"context"
	"fmt"
	"slices"
	"strconv"
	"strings"

	"slipway.dev/slipway/internal/cluster"
	"slipway.dev/slipway/internal/driver"
	"slipway.dev/slipway/internal/identity"
	"slipway.dev/slipway/internal/plan"
)

const (
	// RevertAction is the name of the action that goes back to an earlier revision.
	RevertAction = "revert"
	// maxReverts is how many earlier revisions are offered.
	maxReverts = 20
)

// ClusterActions is a cluster's pools and the quick actions that it offers now. It is empty before the first delivery and after a
// delete.
type ClusterActions struct {
	Revision int
	Pools    []driver.Pool
	Actions  []plan.Action
	// Protection says why the cluster may not be deleted.
	Protection string

	current plan.Revision
	// earlier holds the Specs that can be gone back to, by their revision.
	earlier map[string]cluster.Spec
}

// ClusterActions returns a cluster's pools and quick actions.
func (s *Service) ClusterActions(ctx context.Context, caller identity.Caller, org, name string) (ClusterActions, error) {
	if _, err := caller.MembershipIn(org); err != nil {
		return ClusterActions{}, err
	}
	c, err := s.Store.Cluster(ctx, org, name)
	if err != nil {
		return ClusterActions{}, err
	}
	if c.CheckChangeable() != nil {
		return ClusterActions{}, nil //nolint:nilerr // A cluster that cannot be changed has no actions.
	}
	revisions, err := s.Store.Revisions(ctx, c.ID, c.Revision, maxReverts+1)
	if err != nil {
		return ClusterActions{}, err
	}
	r, err := s.RunningCluster(ctx, c, revisions[0])
	if err != nil {
		return ClusterActions{}, err
	}
	actions := ClusterActions{
		Revision: c.Revision, Pools: r.Driver.Outline(r.Input).Pools, Actions: plan.Actions(r.Driver, r.RunningCluster),
		Protection: r.Driver.Protection(r.RunningCluster), current: r.Current,
	}
	actions.offerReverts(revisions[1:])
	return actions, nil
}

// offerReverts takes the revisions before the current one, the newest first.
func (u *ClusterActions) offerReverts(earlier []cluster.Request) {
	if len(earlier) == 0 {
		return
	}
	u.earlier = map[string]cluster.Spec{}
	question := plan.Question{Name: plan.ChoiceName, Label: "Revision", Default: strconv.Itoa(earlier[0].Plan.Revision())}
	for _, r := range earlier {
		number := strconv.Itoa(r.Plan.Revision())
		label := fmt.Sprintf("%s, by %s on %s", number, r.Requester.Name, r.ChangedAt.UTC().Format("2 Jan 2006"))
		if changes := r.Plan.Changes; r.Plan.Operation == cluster.Create {
			label += " (as it was created)"
		} else if len(changes) > 0 {
			label += " (" + changes[0].Text + ")"
		}
		// How long the cluster lives is no part of what it was like.
		r.Spec.Lifetime = u.current.Spec.Lifetime
		u.earlier[number], question.Options = r.Spec, append(question.Options, plan.Option{Value: number, Label: label})
	}
	u.Actions = append(u.Actions, plan.Action{
		Name: RevertAction, Title: "Go back", Questions: []plan.Question{question},
		Help: "Ask for the values of an earlier revision again. That undoes no upgrade, and brings back no data.",
	})
}

// CheckedActions is ClusterActions with a reason beside each earlier revision that cannot be gone back to. That takes a preview of each.
func (s *Service) CheckedActions(ctx context.Context, caller identity.Caller, org, name string) (ClusterActions, error) {
	actions, err := s.ClusterActions(ctx, caller, org, name)
	if err != nil {
		return actions, err
	}
	at := slices.IndexFunc(actions.Actions, func(action plan.Action) bool { return action.Name == RevertAction })
	mayPreview := caller.MayRequest(org) == nil
	if at < 0 || !mayPreview {
		return actions, nil
	}
	revert := &actions.Actions[at]
	question := &revert.Questions[0]
	question.Default = ""
	for i, option := range question.Options {
		draft := Draft{Operation: cluster.Update, BaseRevision: actions.Revision, Spec: actions.earlier[option.Value]}
		preview, err := s.Preview(ctx, caller, draft)
		if err != nil {
			return actions, err
		}
		switch blockers := preview.Problems.Where(cluster.Problem.Blocks); {
		case len(blockers) > 0:
			question.Options[i].Unavailable = "would be refused: " + strings.TrimSuffix(blockers[0].String(), ".")
		case preview.Unchanged():
			question.Options[i].Unavailable = "has the same settings as the cluster has now"
		default:
			question.Default = cmp.Or(question.Default, option.Value)
		}
	}
	return actions, nil
}

// Action returns the action of that name.
func (u ClusterActions) Action(name string) (plan.Action, error) {
	if i := slices.IndexFunc(u.Actions, func(action plan.Action) bool { return action.Name == name }); i >= 0 {
		return u.Actions[i], nil
	}
	return plan.Action{}, cluster.Refuse(cluster.NotFound, "This cluster has no such action now.")
}

// ActionInput names a quick action on a cluster, with the user's answers to its questions.
type ActionInput struct {
	Org, Cluster, Action string
	Answers              plan.Answers
	// Revision is the one that the questions were asked about. Zero means the current one.
	Revision int
	Reason   string
}

// DraftOfAction turns a quick action into an update. The problems of an Invalid error are at the names of questions.
func (s *Service) DraftOfAction(ctx context.Context, caller identity.Caller, input ActionInput) (Draft, error) {
	if _, err := s.DraftOfCluster(ctx, caller, input.Org, input.Cluster, cluster.Update); err != nil {
		return Draft{}, err
	}
	actions, err := s.ClusterActions(ctx, caller, input.Org, input.Cluster)
	if err != nil {
		return Draft{}, err
	}
	return actions.draft(input)
}

func (u ClusterActions) draft(input ActionInput) (Draft, error) {
	draft := Draft{Operation: cluster.Update, BaseRevision: u.Revision, Reason: input.Reason}
	action, err := u.Action(input.Action)
	switch {
	case err != nil:
		return draft, err
	case input.Revision != 0 && input.Revision != u.Revision:
		return draft, cluster.Refuse(cluster.Conflict, "%s has changed since revision %d, and is now at revision %d. Look at it again.",
			input.Cluster, input.Revision, u.Revision)
	case action.Unavailable != "":
		return draft, cluster.Refuse(cluster.Conflict, "%s", action.Unavailable)
	}
	answers, problems := action.Check(input.Answers)
	if action.Name == RevertAction {
		draft.Spec = u.earlier[answers[plan.ChoiceName]]
	} else {
		draft.Spec, problems, err = u.current.ApplyAction(action, input.Answers)
	}
	if problems.HasBlocker() {
		return draft, &cluster.Error{Code: cluster.Invalid, Message: "The answers have problems.", Problems: problems}
	}
	return draft, err
}
