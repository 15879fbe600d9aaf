package request

import (
	"context"
	"slices"
	"strings"
	"time"

	"github.com/aymanbagabas/go-udiff"

	"slipway.dev/slipway/internal/cluster"
	"slipway.dev/slipway/internal/cost"
	"slipway.dev/slipway/internal/identity"
	"slipway.dev/slipway/internal/platform"
	"slipway.dev/slipway/internal/policy"
	"slipway.dev/slipway/internal/store"
)

// Detail is a request with all that is needed to decide on it.
type Detail struct {
	cluster.Request
	Cluster cluster.Cluster
	// Previous and PreviousSpec are the revision that the request starts from.
	Previous     cluster.Plan
	PreviousSpec cluster.Spec
	History      []cluster.Entry
	Needs        policy.Requirements
	// Obstacle says why a pending request cannot be approved as it stands.
	Obstacle string
	// Quota is set while the request is pending, and Lapses also once it has failed.
	Quota  policy.QuotaStatuses
	Lapses time.Time
	// Hold is set while the request is pending, if it would not be written at once.
	Hold policy.Hold
	Cost cost.Change
	// Can is what the caller may do now.
	Can struct{ Approve, Reject, RequestChanges, Comment, Edit, Withdraw, Retry, Resubmit, OverrideWindow bool }
}

// Request returns one request.
func (s *Service) Request(ctx context.Context, caller identity.Caller, org, id string) (detail Detail, err error) {
	if _, err := caller.MembershipIn(org); err != nil {
		return detail, err
	}
	db := s.Store
	r, c, err := requestAndCluster(ctx, db.Queries, org, id)
	if err != nil {
		return detail, err
	}
	previous, err := db.Revision(ctx, c.ID, r.Plan.BaseRevision)
	if err != nil {
		return detail, err
	}
	detail = Detail{Request: r, Cluster: c, Previous: previous.Plan, PreviousSpec: previous.Spec}
	detail.Cost = s.CostOf(c.Driver, previous, r)

	pending, failed := r.State == cluster.Pending, r.State == cluster.DeliveryFailed && checkNotSuperseded(r, c) == nil
	member := caller.MayRequest(org) == nil
	renders := r.Plan.Operation == cluster.Create || r.Plan.Operation == cluster.Update
	detail.Can.Reject = caller.MayReject(r) == nil && pending && r.Requester.ID != caller.ID
	detail.Can.RequestChanges = detail.Can.Reject && renders && !r.ChangesRequested
	detail.Can.Comment = mayComment(caller, r)
	detail.Can.Edit = (pending || failed) && renders && member && !r.Attempted && mayEdit(caller, r, c) == nil
	stoppable := r.MayHavePullRequest() || r.State.InDeliveryQueue() && !c.Removing
	detail.Can.Withdraw = (pending || failed || stoppable) && !r.Withdrawing() && mayWithdrawOrRetry(caller, r) == nil
	detail.Can.Retry = failed && mayWithdrawOrRetry(caller, r) == nil
	detail.Can.OverrideWindow = r.HeldAt(s.Store.Now()) && caller.MayApprove(org) == nil
	detail.Can.Resubmit = r.State.Declined() && renders && member

	rules, _ := s.Config.Org(org)
	rule, _ := rules.Rule(r.Rule)
	rule.Name = r.Rule
	detail.Needs = policy.Requirements{{Rule: rule, Approvals: r.ApprovalsNeeded}}
	if pending || failed && !c.Removing {
		detail.Lapses = rules.LapseAfter.After(r.ChangedAt)
	}
	if pending {
		if err := s.addVerdict(ctx, caller, &detail); err != nil {
			return detail, err
		}
	}
	detail.History, err = db.RequestHistory(ctx, r)
	return detail, err
}

// addVerdict shows a pending request as the gate would find it now.
func (s *Service) addVerdict(ctx context.Context, caller identity.Caller, detail *Detail) error {
	r := detail.Request
	a, err := s.assessStored(ctx, r, readOptions{notBefore: time.Now().Add(-platform.GlanceAge), timeout: platform.GlanceTimeout})
	if err != nil {
		return err
	}
	verdict, err := s.verdictOn(ctx, s.Store.Queries, r, a)
	if err != nil {
		return err
	}
	detail.Quota, detail.Obstacle = verdict.Quota, verdict.Refusal()
	detail.Hold = verdict.Hold
	detail.Can.Approve = mayApprove(caller, r, verdict) == nil
	if detail.Obstacle != "" {
		return nil
	}
	detail.Needs = verdict.Needs
	detail.Rule, detail.ApprovalsNeeded = verdict.Required(r.Spec.Org)
	if back := verdict.SendBack; back != nil {
		detail.SendBack(*back)
	}
	return nil
}

// Diff returns what a plan changes, as a unified diff of manifests.
func Diff(previous, next cluster.Plan) string {
	if next.Operation == cluster.Adopt && next.InGit {
		return ""
	}
	after := next.Manifests()
	if next.Operation == cluster.Delete {
		after = ""
	}
	return udiff.Unified("current", "requested", previous.Manifests(), after)
}

// FileDiff is a change to a file, as a unified diff.
type FileDiff struct{ Path, Diff string }

// FileDiffs returns an update's changes to those files that are more than its manifests: the adopted and the accepted.
func FileDiffs(previous, next cluster.Plan) (diffs []FileDiff) {
	if next.Operation != cluster.Update {
		return nil
	}
	before, after := slices.Concat(previous.Files, previous.BaseFiles()), slices.Concat(next.Files, next.BaseFiles())
	add := func(path string) {
		if diff := udiff.Unified("current", "requested", cluster.FileAt(before, path).Content, cluster.FileAt(after, path).Content); diff != "" {
			diffs = append(diffs, FileDiff{path, diff})
		}
	}
	for _, file := range after {
		if next.Origin != nil || file.Replaces != "" {
			add(file.Path)
		}
	}
	for _, file := range previous.Files {
		if next.Origin != nil && !next.AcceptsEdits() && cluster.FileAt(after, file.Path).Path == "" {
			add(file.Path)
		}
	}
	return diffs
}

// ValuesDiff returns what a request changes in the values and the options, as a unified diff.
func ValuesDiff(previous, next cluster.Spec) string {
	text := func(spec cluster.Spec) string {
		text := strings.TrimRight(spec.Values, "\r\n") + "\n"
		if spec.Options != "" {
			text += "--- # options\n" + strings.TrimRight(spec.Options, "\r\n") + "\n"
		}
		return strings.TrimPrefix(text, "\n")
	}
	return udiff.Unified("current", "requested", text(previous), text(next))
}

// Query narrows the list of requests.
type Query struct {
	// Org, when empty, means all of the caller's.
	Org   string
	State cluster.State
	// Inbox keeps what waits for the caller's approval, and Mine what they asked for.
	Inbox, Mine bool
	After       string
	Limit       int
}

// List lists requests, newest first.
func (s *Service) List(ctx context.Context, caller identity.Caller, query Query) (store.Page[cluster.Request], error) {
	orgs, err := caller.OrgsToList(query.Org)
	if err != nil {
		return store.Page[cluster.Request]{}, err
	}
	selection := store.RequestQuery{Orgs: orgs}
	if query.Inbox {
		selection = inbox(caller)
		selection.Orgs = orgs
	}
	if query.Mine {
		selection.Requester = caller.ID
	}
	selection.State, selection.After, selection.Limit = query.State, query.After, query.Limit
	return s.Store.Requests(ctx, selection)
}

// InboxSize counts the requests that wait for the caller's approval.
func (s *Service) InboxSize(ctx context.Context, caller identity.Caller) (int, error) {
	return s.Store.CountRequests(ctx, inbox(caller))
}

func inbox(caller identity.Caller) store.RequestQuery {
	query := store.RequestQuery{Orgs: caller.Orgs(), AwaitingApprover: caller.ID, AdminOf: caller.ApprovesIn()}
	for _, rule := range caller.ApproverRules {
		name := rule.Org + "/" + rule.Rule
		if rule.IsApprover {
			query.Granted = append(query.Granted, name)
		} else {
			query.Barred = append(query.Barred, name)
		}
	}
	return query
}
