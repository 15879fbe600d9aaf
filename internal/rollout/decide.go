package rollout

import (
	"cmp"
	"context"
	"slices"
	"strings"

	"slipway.dev/slipway/internal/cluster"
	"slipway.dev/slipway/internal/identity"
	"slipway.dev/slipway/internal/policy"
	"slipway.dev/slipway/internal/request"
	"slipway.dev/slipway/internal/store"
)

// The actions of the audit log.
const (
	started    = "RolloutStarted"
	approved   = "RolloutApproved"
	rejected   = "RolloutRejected"
	paused     = "RolloutPaused"
	resumed    = "RolloutResumed"
	aborted    = "RolloutAborted"
	completed  = "RolloutCompleted"
	skipped    = "RolloutClusterSkipped"
	retried    = "RolloutRetried"
	overridden = "RolloutWindowsOverridden"
)

// record saves a rollout, with a row in the audit log of each of its orgs.
func record(ctx context.Context, tx *store.Tx, r cluster.Rollout, by cluster.Person, action, detail string) error {
	if err := tx.SaveRollout(ctx, r); err != nil {
		return err
	}
	orgs, err := tx.RolloutOrgs(ctx, r.ID)
	if err != nil {
		return err
	}
	for _, org := range orgs {
		row := store.AuditRow{Actor: by, Action: action, Org: org, Subject: "rollout " + r.ID, Digest: r.Digest, Detail: detail, ResultID: r.ID}
		// The detail of a skip is a cluster's name, which is no business of the other orgs.
		if action == skipped && !strings.HasPrefix(detail, org+"/") {
			continue
		}
		if err := tx.Audit(ctx, row); err != nil {
			return err
		}
		// The first row has spent the call's idempotency key.
		ctx = store.WithoutIdempotencyKey(ctx)
	}
	return nil
}

// A step changes a rollout, whose clusters of all orgs it is given.
type step func(tx *store.Tx, r *cluster.Rollout, members []cluster.Member) error

// decide makes one step in one transaction, so that neither a second decision nor a wave can come between its check and its effect.
func (s *Service) decide(ctx context.Context, caller identity.Caller, id, action, reason string, change step) (Detail, error) {
	reason, problem := cluster.CleanText(reason, cluster.MaxReason)
	if problem != "" {
		return Detail{}, invalid("reason", "%s", problem)
	}
	err := s.Store.Write(ctx, func(tx *store.Tx) error {
		r, members, err := s.visible(ctx, tx.Queries, caller, id)
		if err != nil {
			return err
		}
		if r.State != cluster.RolloutRunning && action != aborted && action != rejected && s.hasLapsed(r, orgsOf(members), tx.Now) {
			return cluster.Refuse(cluster.Conflict, "This rollout has lapsed, as nothing has happened to it for too long. Start another.")
		}
		if err := change(tx, &r, members); err != nil {
			return err
		}
		return record(ctx, tx, r, caller.Person, action, reason)
	})
	if err != nil {
		return Detail{}, err
	}
	return s.Rollout(ctx, caller, id)
}

var (
	openStates      = []cluster.RolloutState{cluster.RolloutPending, cluster.RolloutRunning, cluster.RolloutPaused}
	retriableStates = []cluster.RolloutState{cluster.RolloutRunning, cluster.RolloutPaused, cluster.RolloutCompleted}
)

func expectState(r *cluster.Rollout, verb string, states ...cluster.RolloutState) error {
	if !slices.Contains(states, r.State) {
		return cluster.Refuse(cluster.Conflict, "This rollout is %s, so it cannot be %s.", r.State, verb)
	}
	return nil
}

func expectDigest(r *cluster.Rollout, digest string) error {
	if digest != r.Digest {
		return cluster.Refuse(cluster.Conflict, "That is not this rollout's digest. Review it, and name the digest that it shows.")
	}
	return nil
}

func hasApproved(caller identity.Caller, r cluster.Rollout) bool {
	return slices.ContainsFunc(r.Approvals, func(a cluster.Approval) bool { return a.ID == caller.ID })
}

func mayApprove(caller identity.Caller, r cluster.Rollout, missing []Missing) error {
	counts := func(m Missing) bool { return policy.Requirements{m.Requirement}.Counts(caller.Actor, m.Org) }
	switch {
	case caller.ID == r.Requester.ID:
		return cluster.Refuse(cluster.Forbidden, "Nobody approves their own rollout. Ask another admin.")
	case r.State != cluster.RolloutPending:
		return expectState(&r, "approved")
	case hasApproved(caller, r):
		return cluster.Refuse(cluster.Conflict, "You have already approved this rollout. It is waiting for another approver.")
	case !slices.ContainsFunc(missing, counts):
		return cluster.Refuse(cluster.Forbidden, "The approvals that this rollout still needs are not yours to give.")
	}
	return nil
}

// Approve consents to every plan that the digest covers, in the orgs where the caller may. The rollout runs once no approval is missing.
func (s *Service) Approve(ctx context.Context, caller identity.Caller, id, digest string) (Detail, error) {
	return s.decide(ctx, caller, id, approved, "", func(tx *store.Tx, r *cluster.Rollout, members []cluster.Member) error {
		missing, err := s.missingToday(ctx, tx.Queries, *r, members)
		if err := cmp.Or(err, mayApprove(caller, *r, missing), expectDigest(r, digest)); err != nil {
			return err
		}
		r.Approvals = append(r.Approvals, cluster.Approval{Person: caller.Person, Digest: digest, At: tx.Now})
		return s.startIfApproved(ctx, tx, r, members)
	})
}

func (s *Service) startIfApproved(ctx context.Context, tx *store.Tx, r *cluster.Rollout, members []cluster.Member) error {
	missing, err := s.missingToday(ctx, tx.Queries, *r, members)
	if err == nil && len(missing) == 0 && r.State == cluster.RolloutPending {
		r.State = cluster.RolloutRunning
	}
	return err
}

func (s *Service) mayReject(caller identity.Caller, members []cluster.Member) error {
	for _, need := range s.missing(members, nil) {
		if caller.MayApprove(need.Org) == nil || (policy.Requirements{need.Requirement}).Counts(caller.Actor, need.Org) {
			return nil
		}
	}
	return cluster.Refuse(cluster.Forbidden, "Only those who could approve a rollout can reject it.")
}

// Reject ends a pending rollout. If a digest is given, it must be the rollout's.
func (s *Service) Reject(ctx context.Context, caller identity.Caller, id, digest, reason string) (Detail, error) {
	return s.decide(ctx, caller, id, rejected, reason, func(tx *store.Tx, r *cluster.Rollout, members []cluster.Member) error {
		err := cmp.Or(expectState(r, "rejected", cluster.RolloutPending), s.mayReject(caller, members), expectDigest(r, cmp.Or(digest, r.Digest)))
		if err != nil {
			return err
		}
		r.State, r.Outcome = cluster.RolloutRejected, byWhom("rejected", caller, reason)
		return tx.NotifyOfRollout(ctx, *r, cluster.RolloutChanged, caller.Name+" rejected a rollout")
	})
}

func byWhom(verb string, caller identity.Caller, reason string) string {
	reason, _ = cluster.CleanText(reason, cluster.MaxReason)
	if reason == "" {
		return caller.Name + " " + verb + " it."
	}
	return caller.Name + " " + verb + " it: " + reason
}

func orgsOf(members []cluster.Member) (orgs []string) {
	for _, member := range members {
		if member.State != cluster.MemberLeftOut && !slices.Contains(orgs, member.Org) {
			orgs = append(orgs, member.Org)
		}
	}
	return orgs
}

func isAdminOfAll(caller identity.Caller, members []cluster.Member) bool {
	return !slices.ContainsFunc(orgsOf(members), func(org string) bool { return caller.MayApprove(org) != nil })
}

// maySteer is for what makes a rollout go on or end, which concerns all of its orgs.
func maySteer(caller identity.Caller, r cluster.Rollout, members []cluster.Member) error {
	requester := caller.ForRollout()
	hasLostRight := slices.ContainsFunc(orgsOf(members), func(org string) bool { return requester.MayRequest(org) != nil })
	if caller.ID == r.Requester.ID && !hasLostRight || isAdminOfAll(caller, members) {
		return nil
	}
	return cluster.Refuse(cluster.Forbidden, "Only the rollout's requester, or an admin of all of its orgs, can do that.")
}

// mayPause lets the admin of any of its orgs stop a rollout.
func mayPause(caller identity.Caller, r cluster.Rollout, members []cluster.Member) error {
	if slices.ContainsFunc(orgsOf(members), func(org string) bool { return caller.MayApprove(org) == nil }) {
		return nil
	}
	return maySteer(caller, r, members)
}

// Pause keeps a rollout from opening more requests. Those that it has opened go on.
func (s *Service) Pause(ctx context.Context, caller identity.Caller, id, reason string) (Detail, error) {
	return s.decide(ctx, caller, id, paused, reason, func(tx *store.Tx, r *cluster.Rollout, members []cluster.Member) error {
		if err := cmp.Or(mayPause(caller, *r, members), expectState(r, "paused", cluster.RolloutRunning)); err != nil {
			return err
		}
		r.State, r.Outcome = cluster.RolloutPaused, byWhom("paused", caller, reason)
		return tx.NotifyOfRollout(ctx, *r, cluster.RolloutChanged, caller.Name+" paused a rollout")
	})
}

// Resume goes on with a paused rollout. It accepts the failures so far, and starts the deadlines again.
func (s *Service) Resume(ctx context.Context, caller identity.Caller, id, reason string) (Detail, error) {
	return s.decide(ctx, caller, id, resumed, reason, func(tx *store.Tx, r *cluster.Rollout, members []cluster.Member) error {
		if err := cmp.Or(maySteer(caller, *r, members), expectState(r, "resumed", cluster.RolloutPaused)); err != nil {
			return err
		}
		status, err := tx.WaveStatus(ctx, *r)
		r.State, r.Outcome, r.AcceptedFailures = cluster.RolloutRunning, "", status.Failed
		return err
	})
}

// Abort ends a rollout, and withdraws those of its requests that nothing has been written for. The others go on.
func (s *Service) Abort(ctx context.Context, caller identity.Caller, id, reason string) (Detail, error) {
	return s.decide(ctx, caller, id, aborted, reason, func(tx *store.Tx, r *cluster.Rollout, members []cluster.Member) error {
		if err := cmp.Or(maySteer(caller, *r, members), expectState(r, "aborted", openStates...)); err != nil {
			return err
		}
		r.State, r.Outcome = cluster.RolloutAborted, byWhom("aborted", caller, reason)
		for _, member := range members {
			if member.State == cluster.MemberChanging {
				if err := withdraw(ctx, tx, caller, member); err != nil {
					return err
				}
			}
		}
		return nil
	})
}

// withdraw takes a cluster's request back, if it is still open. Its delivery finds out whether that has come too late.
func withdraw(ctx context.Context, tx *store.Tx, caller identity.Caller, member cluster.Member) error {
	r, err := tx.Request(ctx, member.Org, member.RequestID)
	if err != nil {
		return err
	}
	if !r.State.Open() || r.Withdrawing() || r.Digest != member.Digest {
		return nil
	}
	return request.WithdrawIn(store.WithoutIdempotencyKey(ctx), tx, r, caller.Person)
}

// Skip takes a cluster, which is written ORG/NAME, out of a rollout. Its own org's admins may do that too.
func (s *Service) Skip(ctx context.Context, caller identity.Caller, id, key string) (Detail, error) {
	return s.decide(ctx, caller, id, skipped, key, func(tx *store.Tx, r *cluster.Rollout, members []cluster.Member) error {
		member, err := findMember(caller, members, key)
		if err != nil {
			return err
		}
		if err := maySteer(caller, *r, members); err != nil && caller.MayApprove(member.Org) != nil {
			return err
		}
		if !r.State.Open() || !MaySkip(member) {
			return cluster.Refuse(cluster.Conflict, "%s can no longer be skipped: it is %s, and the rollout is %s.", key, member.State, r.State)
		}
		// A wave must not end sooner than its soak allows, unless an admin decides that.
		if member.State.Active() && caller.MayApprove(member.Org) != nil {
			return cluster.Refuse(cluster.Forbidden, "Only an admin can skip a cluster that is taking the change.")
		}
		if member.State == cluster.MemberChanging {
			if err := withdraw(ctx, tx, caller, member); err != nil {
				return err
			}
		}
		member.State, member.Note, member.Since = cluster.MemberSkipped, byWhom("skipped", caller, ""), tx.Now
		if err := tx.SaveMember(ctx, id, member); err != nil {
			return err
		}
		members = slices.DeleteFunc(members, func(m cluster.Member) bool { return m.ClusterID == member.ClusterID })
		return s.startIfApproved(ctx, tx, r, members)
	})
}

// MaySkip reports whether a cluster is still to be changed, or holds up its wave.
func MaySkip(member cluster.Member) bool {
	return member.State == cluster.MemberWaiting || member.State.Active()
}

// Retry gives the clusters that have failed, or were set aside, another try, and goes on. It changes no other cluster again.
func (s *Service) Retry(ctx context.Context, caller identity.Caller, id string) (Detail, error) {
	return s.decide(ctx, caller, id, retried, "", func(tx *store.Tx, r *cluster.Rollout, members []cluster.Member) error {
		if err := cmp.Or(maySteer(caller, *r, members), expectState(r, "retried", retriableStates...)); err != nil {
			return err
		}
		members = slices.DeleteFunc(members, func(m cluster.Member) bool { return !mayRetry(m) })
		if len(members) == 0 {
			return cluster.Refuse(cluster.Conflict, "No cluster has failed or been set aside.")
		}
		var anyRetried bool
		for _, member := range members {
			// What an admin may have turned down takes an admin's word again, and the requester's own does not count.
			mayOverrule := caller.MayApprove(member.Org) == nil && caller.ID != r.Requester.ID
			isRetried, err := retry(ctx, tx, id, member, mayOverrule)
			if err != nil {
				return err
			}
			anyRetried = anyRetried || isRetried
		}
		if !anyRetried {
			return cluster.Refuse(cluster.Forbidden, "Their requests were rejected or withdrawn, so only another admin can try them again.")
		}
		r.State, r.Outcome, r.AcceptedFailures = cluster.RolloutRunning, "", 0
		return nil
	})
}

func mayRetry(member cluster.Member) bool {
	return member.State == cluster.MemberFailed || member.State == cluster.MemberSetAside
}

func retry(ctx context.Context, tx *store.Tx, id string, member cluster.Member, mayOverrule bool) (isRetried bool, err error) {
	member.State, member.Note, member.Since = cluster.MemberChanging, "", tx.Now
	r, err := tx.Request(ctx, member.Org, member.RequestID)
	if err != nil && member.RequestID != "" {
		return false, err
	}
	if r.State.Declined() && !mayOverrule {
		return false, nil
	}
	if r.State != cluster.Delivered && !r.State.Open() {
		member.State, member.RequestID = cluster.MemberWaiting, ""
	}
	return true, tx.SaveMember(ctx, id, member)
}

// OverrideWindows lets the requests that a rollout opens from now on go ahead outside maintenance windows, and in freezes.
func (s *Service) OverrideWindows(ctx context.Context, caller identity.Caller, id, reason string) (Detail, error) {
	return s.decide(ctx, caller, id, overridden, reason, func(_ *store.Tx, r *cluster.Rollout, members []cluster.Member) error {
		if !isAdminOfAll(caller, members) {
			return cluster.Refuse(cluster.Forbidden, "Only an admin of all of the rollout's orgs can do that.")
		}
		r.WindowOverride, _ = cluster.CleanText(reason, cluster.MaxReason)
		if r.WindowOverride == "" {
			return invalid("reason", "is required")
		}
		return expectState(r, "changed", openStates...)
	})
}
