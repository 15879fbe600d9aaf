package access

import (
	"cmp"
	"context"
	"slices"

	"slipway.dev/slipway/internal/cluster"
	"slipway.dev/slipway/internal/identity"
	"slipway.dev/slipway/internal/policy"
	"slipway.dev/slipway/internal/store"
)

// Request is a request for access, as today's rules and roles see it.
type Request struct {
	cluster.AccessRequest
	// Missing are the approvals that it still needs, and Obstacle is why it cannot get them.
	Missing            policy.Requirements
	Obstacle           string
	CanApprove, CanEnd bool

	needs     policy.Requirements
	approvers []policy.Actor
}

func (s *Service) judge(
	ctx context.Context, q store.Queries, caller identity.Caller, sub subject, r cluster.AccessRequest,
) (Request, error) {
	judged := Request{AccessRequest: r, CanEnd: r.Requester.ID == caller.ID || caller.MayApprove(r.Org) == nil}
	if r.State != cluster.Pending {
		return judged, nil
	}
	requester, err := s.Requests.ActorToday(ctx, q, r.Requester)
	if err != nil {
		return judged, err
	}
	if !policy.AllowsRequest(sub.rulesFor(requester), r) {
		judged.Obstacle = "The org does not let " + r.Requester.Name + " request " + r.String() + "."
		return judged, nil
	}
	if sub.labelsUnknown {
		judged.Obstacle = "Its hub cannot be read just now, so it is not known which rules apply."
		return judged, nil
	}
	facts := policy.AccessFacts{Request: r, Requester: requester.User, LabelSets: sub.labelSets, Now: q.Now()}
	facts.Spec, facts.Cluster, err = s.Requests.PolicyFactsOf(ctx, sub.Cluster)
	if err != nil {
		return judged, err
	}
	judged.needs, err = policy.AccessRequirements(sub.org, facts)
	if err != nil {
		judged.Obstacle = "The " + err.Error()
		return judged, nil //nolint:nilerr // A rule's refusal is shown with the request.
	}
	for _, person := range r.Approvers {
		approver, err := s.Requests.ActorToday(ctx, q, person)
		if err != nil {
			return judged, err
		}
		judged.approvers = append(judged.approvers, approver)
	}
	judged.Missing = judged.needs.Unmet(judged.approvers, r.Org)
	isCaller := func(p cluster.Person) bool { return p.ID == caller.ID }
	// If the rules have been eased since the last approval, it takes one more to start the time.
	counts := judged.Missing.Counts(caller.Actor, r.Org) || len(judged.Missing) == 0 && judged.needs.Counts(caller.Actor, r.Org)
	judged.CanApprove = counts && !isCaller(r.Requester) && !slices.ContainsFunc(r.Approvers, isCaller)
	judged.CanEnd = judged.CanEnd || judged.CanApprove
	return judged, nil
}

// Order is what someone types to ask for more access.
type Order struct{ ClusterRole, Duration, Reason string }

// Request asks for a ClusterRole on a cluster, for a time that starts with its approval.
func (s *Service) Request(ctx context.Context, caller identity.Caller, org, name string, order Order) (judged Request, err error) {
	err = s.Store.Write(ctx, func(tx *store.Tx) error {
		sub, err := s.subjectNamed(ctx, tx.Queries, caller, org, name)
		if err != nil {
			return err
		}
		r := cluster.AccessRequest{
			ID: store.NewID(), Org: org, ClusterID: sub.ID, Cluster: sub.Name, Requester: caller.Person, ClusterRole: order.ClusterRole,
			State: cluster.Pending, CreatedAt: tx.Now, EndsAt: sub.org.LapseAfter.After(tx.Now),
		}
		r.Duration, err = cluster.ParseDuration(order.Duration)
		if err != nil {
			return cluster.Refuse(cluster.Invalid, "The duration %v.", err)
		}
		var problem string
		r.Reason, problem = cluster.CleanText(order.Reason, cluster.MaxReason)
		if problem != "" || r.Reason == "" {
			return cluster.Refuse(cluster.Invalid, "The reason %s.", cmp.Or(problem, "is required"))
		}
		if slices.ContainsFunc(sub.requests, func(other cluster.AccessRequest) bool {
			return other.State == cluster.Pending && other.Requester.ID == caller.ID && other.ClusterRole == r.ClusterRole
		}) {
			return cluster.Refuse(cluster.Conflict, "Your earlier request for %s is still pending.", r.ClusterRole)
		}
		judged, err = s.judge(ctx, tx.Queries, caller, sub, r)
		if err != nil {
			return err
		}
		if judged.Obstacle != "" {
			return cluster.Refuse(cluster.Forbidden, "%s", judged.Obstacle)
		}
		if err := tx.SaveAccessRequest(ctx, r, caller.Name+" asks for "+r.String()); err != nil {
			return err
		}
		return tx.Audit(ctx, store.AuditRow{
			Actor: caller.Person, Action: "AccessRequested", Org: org, Subject: sub.Name, Cluster: sub.Name,
			Detail: r.String() + ": " + r.Reason, ResultID: r.ID,
		})
	})
	return judged, err
}

// Approve adds the caller's approval. A request for access cannot be edited, so its id stands for all that it asks.
func (s *Service) Approve(ctx context.Context, caller identity.Caller, org, name, id string) error {
	return s.decide(ctx, caller, org, name, id, func(tx *store.Tx, r *Request) (action string, err error) {
		switch {
		case r.State != cluster.Pending:
			return "", cluster.Refuse(cluster.Conflict, "It has been approved already.")
		case r.Obstacle != "":
			return "", cluster.Refuse(cluster.Conflict, "%s", r.Obstacle)
		case !r.CanApprove:
			return "", cluster.Refuse(cluster.Forbidden, "It needs %s. The requester's does not count, nor does a second of yours.", r.needs)
		}
		r.Approvers = append(r.Approvers, caller.Person)
		if r.needs.Missing(append(r.approvers, caller.Actor), org) == 0 {
			r.State, r.EndsAt = cluster.Approved, r.Duration.After(tx.Now)
		}
		return "AccessApproved", nil
	})
}

// End rejects or withdraws a request, or ends early the access that it has given.
func (s *Service) End(ctx context.Context, caller identity.Caller, org, name, id string) error {
	return s.decide(ctx, caller, org, name, id, func(tx *store.Tx, r *Request) (action string, err error) {
		if !r.CanEnd {
			return "", cluster.Refuse(cluster.Forbidden, "Only its requester or an approver can end this request.")
		}
		r.State, r.EndsAt = cluster.Rejected, tx.Now
		if r.Requester.ID == caller.ID {
			r.State = cluster.Withdrawn
		}
		return "AccessRequestEnded", nil
	})
}

func (s *Service) decide(
	ctx context.Context, caller identity.Caller, org, name, id string, step func(*store.Tx, *Request) (action string, err error),
) error {
	return s.Store.Write(ctx, func(tx *store.Tx) error {
		sub, err := s.subjectNamed(ctx, tx.Queries, caller, org, name)
		if err != nil {
			return err
		}
		at := slices.IndexFunc(sub.requests, func(r cluster.AccessRequest) bool { return r.ID == id })
		if at < 0 {
			return cluster.Refuse(cluster.NotFound, "There is no such request for access, or it has ended.")
		}
		r, err := s.judge(ctx, tx.Queries, caller, sub, sub.requests[at])
		if err != nil {
			return err
		}
		action, err := step(tx, &r)
		if err != nil {
			return err
		}
		var headline string
		if r.State == cluster.Approved || r.State == cluster.Rejected {
			headline = caller.Name + " " + string(r.State) + " " + r.Requester.Name + "'s request for " + r.String()
		}
		if err := tx.SaveAccessRequest(ctx, r.AccessRequest, headline); err != nil {
			return err
		}
		return sub.audit(ctx, tx, caller.Person, action, r.String()+", for "+r.Requester.Name)
	})
}

// Awaiting returns the requests for access that wait for the caller's approval.
func (s *Service) Awaiting(ctx context.Context, caller identity.Caller) (awaiting []cluster.AccessRequest, err error) {
	q := s.Store.Queries
	requests, err := q.AccessRequests(ctx, caller.Orgs(), "")
	for _, r := range requests {
		if r.State != cluster.Pending {
			continue
		}
		sub, err := s.subjectByID(ctx, q, r.Org, r.ClusterID)
		if cluster.CodeOf(err) == cluster.NotFound {
			continue
		} else if err != nil {
			return nil, err
		}
		judged, err := s.judge(ctx, q, caller, sub, r)
		if err != nil {
			return nil, err
		}
		if judged.CanApprove {
			awaiting = append(awaiting, r)
		}
	}
	return awaiting, err
}
