package cluster

import (
	"slices"
	"time"
)

// State is where a request stands.
type State string

// The states. A failed request can still be edited, retried or withdrawn.
const (
	Pending        State = "pending"
	Approved       State = "approved"
	AwaitingMerge  State = "awaiting-merge"
	Delivered      State = "delivered"
	DeliveryFailed State = "failed"
	Rejected       State = "rejected"
	Withdrawn      State = "withdrawn"
)

// Open reports whether a request in this state keeps others off its cluster.
func (s State) Open() bool { return s == Pending || s.InDeliveryQueue() }

// Declined reports whether a request in this state has ended without being delivered, and can be submitted anew.
func (s State) Declined() bool { return s == Rejected || s == Withdrawn }

// InDeliveryQueue reports whether a request in this state is in the delivery queue.
func (s State) InDeliveryQueue() bool { return s == Approved || s == AwaitingMerge }

// Tone returns what the state means.
func (s State) Tone() Tone {
	switch s {
	case Pending, Approved, AwaitingMerge:
		return Busy
	case Delivered:
		return Good
	case DeliveryFailed, Rejected:
		return Bad
	default:
		return Neutral
	}
}

// Approval is one person's consent to one digest.
type Approval struct {
	Person
	Digest string    `json:"digest"`
	At     time.Time `json:"at"`
}

// Request is one create, update or delete.
type Request struct {
	ID        string
	ClusterID string
	State     State
	Requester Person
	Reason    string
	// Resubmits names the rejected or withdrawn request that this one takes up again, if any.
	Resubmits string
	// RolloutID names the rollout that opened the request, if any.
	RolloutID string

	Spec   Spec
	Plan   Plan
	Digest string
	// Findings are the warnings that the requester saw, kept for the approvers.
	Findings Problems
	// Unchecked says why there was no full dry run. It is empty if there was one.
	Unchecked string

	// Rule names the approval rule that the request waits for or was approved under, if any. Like
	// ApprovalsNeeded, it is as Admit last found it.
	Rule            string
	ApprovalsNeeded int
	Approvals       []Approval
	// ChangesRequested is set while a pending request waits for its requester rather than for approvers.
	ChangesRequested bool
	// Outcome explains the state: a rejection's reason, a delivery's receipt, or what holds it up.
	Outcome string
	// HeldUp is set while a fault keeps an approved request from its target. Outcome names the fault.
	HeldUp bool
	// HeldUntil is the last time until which a maintenance window or a freeze has held the request.
	HeldUntil time.Time
	// WindowOverride, if set, is why an admin has let it go ahead regardless.
	WindowOverride string
	// Commit is the one that delivered it or, until then, the last that Slipway made for its pull request.
	Commit      string
	CommitURL   string
	PullRequest PullRequest
	// Attempted is set from just before the first write until the target has confirmed that it holds nothing of the plan.
	Attempted bool
	Stop      Stop

	CreatedAt time.Time
	ChangedAt time.Time
}

// SetPlan gives the request a plan and makes it pending. Any earlier approvals are void.
func (r *Request) SetPlan(plan Plan, rule string, approvalsNeeded int) error {
	if err := r.expect("edited", "", Pending, DeliveryFailed); err != nil {
		return err
	}
	r.Plan, r.Digest = plan, plan.Digest()
	r.State, r.Approvals, r.ChangesRequested, r.Outcome = Pending, nil, false, ""
	r.RolloutID, r.WindowOverride, r.HeldUntil = "", "", time.Time{}
	r.forgetGit()
	r.SetRequiredApprovals(rule, approvalsNeeded)
	return nil
}

// HeldAt reports whether an approved request waits for a maintenance window, or for the end of a freeze.
func (r *Request) HeldAt(now time.Time) bool {
	return r.State == Approved && r.WindowOverride == "" && r.HeldUntil.After(now)
}

// CanApprove says why a person may not approve the request as it stands, if there is a reason.
func (r *Request) CanApprove(by Person) error {
	if by.ID == r.Requester.ID {
		return Refuse(Forbidden, "Nobody approves their own request. Ask another admin.")
	}
	if err := r.expect("approved", Pending); err != nil {
		return err
	}
	if r.ChangesRequested {
		return Refuse(Conflict, "Changes have been asked for. The request can be approved once %s has resubmitted it.", r.Requester.Name)
	}
	if slices.ContainsFunc(r.Approvals, func(a Approval) bool { return a.ID == by.ID }) {
		return Refuse(Conflict, "You have already approved this request. It is waiting for another approver.")
	}
	return nil
}

// Approve records consent to the digest that the approver was shown. SetRequiredApprovals must follow.
func (r *Request) Approve(by Person, digest string, at time.Time) error {
	if err := r.CanApprove(by); err != nil {
		return err
	}
	if err := r.ExpectDigest(digest); err != nil {
		return err
	}
	r.Approvals = append(r.Approvals, Approval{Person: by, Digest: digest, At: at})
	return nil
}

// SetRequiredApprovals sets the rule and the number of approvals that a pending request needs today, and marks it
// approved if it has that many.
func (r *Request) SetRequiredApprovals(rule string, approvalsNeeded int) {
	r.Rule, r.ApprovalsNeeded = rule, approvalsNeeded
	if r.State == Pending && !r.ChangesRequested && len(r.Approvals) >= approvalsNeeded {
		r.State, r.Outcome = Approved, ""
	}
}

// ExpectDigest refuses a decision that was made on other manifests than today's.
func (r *Request) ExpectDigest(digest string) error {
	if digest != r.Digest {
		return Refuse(Conflict, "That digest is stale: the request has changed since you saw it. Review it again.")
	}
	return nil
}

// Reject ends a pending request.
func (r *Request) Reject(reason string) error {
	if r.State == Pending && r.Attempted {
		return Refuse(Conflict, "Some of this request may be on the hub. Have it withdrawn, so that Slipway removes that.")
	}
	return r.move("rejected", Rejected, reason, Pending)
}

// RequestChanges hands a pending request back to its requester. It keeps what it has reserved, and loses its approvals.
func (r *Request) RequestChanges(reason string) error {
	if r.Plan.Operation == Delete {
		return Refuse(Conflict, "A deletion has nothing to change. Comment on it, or reject it.")
	}
	if err := r.move("sent back", Pending, reason, Pending); err != nil {
		return err
	}
	r.Approvals, r.ChangesRequested = nil, true
	return nil
}

// Retry sends the same approved bytes again.
func (r *Request) Retry() error {
	if err := r.move("retried", Approved, "", DeliveryFailed); err != nil {
		return err
	}
	r.forgetGit()
	return nil
}

// forgetGit clears the request's commit and pull request, so that its next delivery asks the Git host afresh.
func (r *Request) forgetGit() {
	r.Commit, r.CommitURL = "", ""
	r.PullRequest = PullRequest{Closed: r.PullRequest.Closed}
}

// MarkDelivered records a delivery.
func (r *Request) MarkDelivered(receipt string) error {
	r.Stop = Stop{}
	return r.move("delivered", Delivered, receipt, Approved, AwaitingMerge)
}

// CheckDeliverable checks, just before writing, that the stored plan is the one that was approved.
func (r *Request) CheckDeliverable() error {
	digest := r.Plan.Digest()
	stale := slices.ContainsFunc(r.Approvals, func(a Approval) bool { return a.Digest != digest })
	if digest != r.Digest || stale || len(r.Approvals) < r.ApprovalsNeeded {
		return Refuse(Conflict, "The stored manifests are not the ones that were approved. Edit and resubmit the request.")
	}
	return nil
}

func (r *Request) move(verb string, to State, outcome string, from ...State) error {
	if err := r.expect(verb, from...); err != nil {
		return err
	}
	r.State, r.Outcome, r.ChangesRequested = to, outcome, false
	return nil
}

func (r *Request) expect(verb string, states ...State) error {
	switch {
	case slices.Contains(states, r.State):
		return nil
	case r.State == Pending:
		return Refuse(Conflict, "This request is still pending, so it cannot be %s.", verb)
	case r.State == AwaitingMerge:
		return Refuse(Conflict, "This request awaits the merge of %s, so it cannot be %s.", r.PullRequest, verb)
	case r.State == DeliveryFailed:
		return Refuse(Conflict, "This request's delivery failed, so it cannot be %s.", verb)
	default:
		return Refuse(Conflict, "This request has already been %s.", r.State)
	}
}
