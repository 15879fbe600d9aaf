package cluster

import (
	"slices"
	"time"
)

// Stop is a decision not to deliver an approved request. It takes effect only once the target has
// confirmed that the plan did not arrive, and all that earlier attempts made there is gone.
type Stop struct {
	// To is Withdrawn, DeliveryFailed or Pending. It is empty while the request is not being stopped.
	To    State  `json:"to,omitempty"`
	Cause string `json:"cause,omitempty"`
	// Summary, if set, replaces the plan's for another review.
	Summary *EffectSummary `json:"summary,omitempty"`
	// Void has the IDs of those whose approvals no longer count.
	Void []string `json:"void,omitempty"`
	// Rule and ApprovalsNeeded are what a request that goes back to Pending then waits for.
	Rule            string `json:"rule,omitempty"`
	ApprovalsNeeded int    `json:"approvalsNeeded,omitempty"`
}

// Stopping reports whether the request waits for its Stop to take effect.
func (r *Request) Stopping() bool { return r.State.InDeliveryQueue() && r.Stop.To != "" }

// Withdrawing reports whether the request is withdrawn as soon as its target confirms that nothing arrived.
func (r *Request) Withdrawing() bool { return r.Stopping() && r.Stop.To == Withdrawn }

// MayHaveWritten reports whether the target may hold some of the plan, or have a pull request open for it.
func (r *Request) MayHaveWritten() bool { return r.Attempted || r.MayHavePullRequest() }

// Withdraw ends a request. One that may have written is only marked, since its target has to be asked first.
func (r *Request) Withdraw(by Person) error {
	if r.Withdrawing() {
		return Refuse(Conflict, "This request has already been withdrawn, and Slipway is making sure that nothing of it arrived.")
	}
	var cause string
	if r.State == DeliveryFailed {
		cause = "Its delivery had failed. " + r.Outcome
	}
	if r.MayHavePullRequest() {
		r.PullRequest.WithdrawnBy = by
	}
	return r.withdraw("withdrawn", cause, Pending, Approved, AwaitingMerge, DeliveryFailed)
}

// Lapse withdraws a pending or failed request on nobody's behalf.
func (r *Request) Lapse(cause string) error {
	return r.withdraw("lapsed", cause, Pending, DeliveryFailed)
}

func (r *Request) withdraw(verb, cause string, from ...State) error {
	if err := r.expect(verb, from...); err != nil {
		return err
	}
	if !r.MayHaveWritten() {
		r.Stop = Stop{}
		return r.move(verb, Withdrawn, cause, from...)
	}
	r.Stop = Stop{To: Withdrawn, Cause: cause}
	if !r.State.InDeliveryQueue() {
		r.State, r.Outcome, r.ChangesRequested = Approved, "", false
	}
	return nil
}

// BeginStop marks an approved request as one not to deliver. If it is marked already, as by a withdrawal, the first reason stands.
func (r *Request) BeginStop(stop Stop) {
	if !r.Stopping() {
		r.Stop = stop
	}
}

// EndStop moves a request that was being stopped to its final state, and returns the action for the timeline.
func (r *Request) EndStop() Action {
	stop := r.Stop
	if r.MayHavePullRequest() {
		r.PullRequest.Closed++
	}
	r.Stop = Stop{}
	if stop.To == Pending {
		r.SendBack(stop)
		return SendBack
	}
	r.State, r.Outcome = stop.To, stop.Cause
	if stop.To == Withdrawn {
		return Withdraw
	}
	return Fail
}

// SendBack makes the request wait for approval again.
func (r *Request) SendBack(stop Stop) {
	if stop.Summary != nil {
		r.Plan.EffectSummary = *stop.Summary
		r.Digest = r.Plan.Digest()
	}
	r.DropApprovals(stop.Void)
	r.State, r.Outcome = Pending, stop.Cause
	r.Rule, r.ApprovalsNeeded = stop.Rule, max(stop.ApprovalsNeeded, len(r.Approvals)+1)
	r.forgetGit()
}

// DropApprovals removes the approvals of some people, by their IDs, and those of an earlier digest.
func (r *Request) DropApprovals(void []string) {
	r.Approvals = slices.DeleteFunc(slices.Clone(r.Approvals), func(a Approval) bool {
		return a.Digest != r.Digest || slices.Contains(void, a.ID)
	})
}

// ApprovedAt is when a request that is in the queue, and has no pull request yet, was put there.
func (r *Request) ApprovedAt() time.Time { return r.ChangedAt }
