package policy

import (
	"cmp"
	"fmt"
	"strings"
	"time"

	"slipway.dev/slipway/internal/cluster"
)

// maxDelay is how long after its approval a destructive request may still start. After that, Slipway was down or its database was
// restored, so people may have changed their minds with no way to say so.
const maxDelay = 10 * time.Minute

// checkApprovals finds out which approvals still count, and whether they are enough.
func (a admission) checkApprovals() {
	request, v := a.Request, a.verdict
	if request.State == cluster.Pending {
		v.Needs = v.Needs.AtLeastOne()
	}
	if cause := a.needsAnotherReview(); cause != "" {
		summary := a.Effect.Summary()
		v.SendBack = &cluster.Stop{To: cluster.Pending, Cause: cause, Summary: &summary}
		for _, approval := range request.Approvals {
			v.SendBack.Void = append(v.SendBack.Void, approval.ID)
		}
		return
	}

	var void, names []string
	for i, approver := range a.Approvers {
		if v.Needs.AtLeastOne().Counts(approver, a.org.Name) {
			v.Approvers = append(v.Approvers, approver)
			continue
		}
		void, names = append(void, request.Approvals[i].ID), append(names, request.Approvals[i].Name)
	}
	// Without the hub's labels, another rule may seem to apply. Nothing is written until they are known.
	if a.Effect.Unknown != "" {
		return
	}
	var lost string
	if len(names) > 0 {
		lost = fmt.Sprintf("The approval of %s no longer counts, as they have lost the right to give it.", strings.Join(names, " and "))
	}
	short := request.State != "" && request.State != cluster.Pending && v.Needs.Missing(v.Approvers, a.org.Name) > 0
	if short || lost != "" && request.State == cluster.Pending {
		cause := cmp.Or(lost, "The org's rules now ask for "+v.Needs.String()+".")
		v.SendBack = &cluster.Stop{To: cluster.Pending, Cause: cause, Void: void}
	}
}

// needsAnotherReview says why no approval so far can stand for the request, if there is a reason.
func (a admission) needsAnotherReview() string {
	request := a.Request
	if a.verdict.Wait != "" || request.State == "" {
		return ""
	}
	if unseen := a.Effect.UnreviewedChanges(a.plan.EffectSummary); len(unseen) > 0 {
		return "It would now do more than its review showed, and needs another: " + unseen[0] + "."
	}
	// Whoever merges a pull request confirms it.
	if request.State != cluster.Approved || request.MayHavePullRequest() || !a.Effect.Destructive() {
		return ""
	}
	approved := request.ApprovedAt()
	// A request can be withdrawn while it is held up, and a database that was restored since would not know.
	heldUpAcrossRestart := request.HeldUp && approved.Before(a.Started)
	// Waiting for a window is no outage.
	isLate := a.Now.Sub(approved) > maxDelay && a.Now.Sub(request.HeldUntil) > maxDelay && a.verdict.Hold.Cause == ""
	if heldUpAcrossRestart || isLate {
		return "It is destructive, and has waited through an outage since " + cluster.FormatTime(approved) +
			". Approve it again if it is still wanted."
	}
	return ""
}

// MayApprove returns nil if an actor's approval would count towards what the request still needs.
func (v Verdict) MayApprove(actor Actor, org string) error {
	needs := v.Needs.AtLeastOne()
	if unmet := needs.Unmet(v.Approvers, org); len(unmet) > 0 {
		needs = unmet
	}
	if needs.Counts(actor, org) {
		return nil
	}
	if err := actor.MayApprove(org); err != nil && len(needs[0].Rule.Approvers) == 0 {
		return err
	}
	return cluster.Refuse(cluster.Forbidden, "Only the approvers that rule %s names can approve this request.", needs.RuleName())
}

// Required returns the rule that a request waits for, and how many approvals it needs in all.
func (v Verdict) Required(org string) (rule string, approvals int) {
	unmet := v.Needs.Unmet(v.Approvers, org)
	if len(unmet) == 0 {
		return v.Needs.RuleName(), v.Needs.Approvals()
	}
	return unmet.RuleName(), len(v.Approvers) + v.Needs.Missing(v.Approvers, org)
}
