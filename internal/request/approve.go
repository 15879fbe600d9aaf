package request

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"time"

	"slipway.dev/slipway/internal/cluster"
	"slipway.dev/slipway/internal/identity"
	"slipway.dev/slipway/internal/policy"
	"slipway.dev/slipway/internal/store"
)

// Approve consents to the digest that the caller was shown. The request is put to the gate again first.
func (s *Service) Approve(ctx context.Context, caller identity.Caller, org, id, digest string) (cluster.Request, error) {
	seen, a, err := s.assessInState(ctx, caller, org, id, cluster.Pending)
	if err != nil {
		return seen, err
	}
	var outdated *cluster.Stop
	r, err := s.decide(ctx, caller, org, id, cluster.Approve, func(tx *store.Tx, r *cluster.Request, c cluster.Cluster) (string, error) {
		if err := mayApproveAsSeen(caller, r, seen); err != nil {
			return "", err
		}
		a.cluster = c
		verdict, err := s.verdictOn(ctx, tx.Queries, *r, a)
		if err != nil {
			return "", err
		}
		if err := mayApprove(caller, *r, verdict); err != nil {
			return "", err
		}
		if back := verdict.SendBack; back != nil && back.Summary != nil {
			// The request's page shows the Effect as it is now, with another digest.
			r.SendBack(*back)
			if digest != r.Digest || digest == seen.Digest {
				outdated = back
				return "", cluster.Refuse(cluster.Conflict, "%s Review it again.", back.Cause)
			}
			if err := tx.SavePlan(ctx, *r); err != nil {
				return "", err
			}
		}
		if err := r.ExpectDigest(digest); err != nil {
			return "", err
		}
		return approve(caller, r, verdict, tx.Now)
	})
	if outdated != nil {
		// The call is refused, so its idempotency key stays unspent.
		return r, cmp.Or(s.sendBack(store.WithoutIdempotencyKey(ctx), seen, *outdated), err)
	}
	return r, err
}

// mayApproveAsSeen refuses a request that is no longer the pending one that was assessed.
func mayApproveAsSeen(caller identity.Caller, r *cluster.Request, seen cluster.Request) error {
	if r.State == cluster.Pending && seen.State == cluster.Pending {
		return r.ExpectDigest(seen.Digest)
	}
	return cmp.Or(caller.MayReject(*r), r.CanApprove(caller.Person), r.ExpectDigest(""))
}

// mayApprove returns nil if the caller can approve a pending request as the gate finds it.
func mayApprove(caller identity.Caller, r cluster.Request, verdict policy.Verdict) error {
	if refusal := verdict.Refusal(); refusal != "" {
		return cmp.Or(caller.MayReject(r), r.CanApprove(caller.Person), cluster.Refuse(cluster.Conflict, "%s", refusal))
	}
	if verdict.Needs.AtLeastOne().Counts(caller.Actor, r.Spec.Org) {
		if back := verdict.SendBack; back != nil {
			r.DropApprovals(back.Void)
		}
		if err := r.CanApprove(caller.Person); err != nil {
			return err
		}
	}
	return verdict.MayApprove(caller.Actor, r.Spec.Org)
}

// approve adds the caller's approval to those that still count, and says which do not.
func approve(caller identity.Caller, r *cluster.Request, verdict policy.Verdict, now time.Time) (note string, err error) {
	if back := verdict.SendBack; back != nil {
		r.DropApprovals(back.Void)
		note = back.Cause
	}
	if err := r.Approve(caller.Person, r.Digest, now); err != nil {
		return "", err
	}
	verdict.Approvers = append(verdict.Approvers, caller.Actor)
	r.SetRequiredApprovals(verdict.Required(r.Spec.Org))
	return note, nil
}

// assessInState reads a request and, if it is in the state that a step starts from, its cluster's hub and Git target.
// That cannot be part of the step's transaction.
func (s *Service) assessInState(
	ctx context.Context, caller identity.Caller, org, id string, from cluster.State,
) (cluster.Request, assessment, error) {
	if _, err := caller.MembershipIn(org); err != nil {
		return cluster.Request{}, assessment{}, err
	}
	r, c, err := requestAndCluster(ctx, s.Store.Queries, org, id)
	if err != nil {
		return r, assessment{}, err
	}
	if r.State != from || c.Removing {
		return r, assessment{}, nil
	}
	if err := checkNotSuperseded(r, c); err != nil {
		return r, assessment{}, err
	}
	how := readNow()
	// The hub may hold this very request, which only the worker can tell.
	how.skip = r.Attempted
	a, err := s.assessStored(ctx, r, how)
	return r, a, err
}

// sendBack voids the approvals of a pending request, unless it has changed since it was seen.
func (s *Service) sendBack(ctx context.Context, seen cluster.Request, back cluster.Stop) error {
	return s.Store.Write(ctx, func(tx *store.Tx) error {
		r, err := tx.Request(ctx, seen.Spec.Org, seen.ID)
		if err != nil {
			return err
		}
		if r.State != cluster.Pending || r.Digest != seen.Digest {
			return nil
		}
		r.SendBack(back)
		if err := tx.SavePlan(ctx, r); err != nil {
			return err
		}
		return tx.RecordTransition(ctx, &r, cluster.SendBack, cluster.Person{}, back.Cause)
	})
}

// Retry sends a failed request's approved bytes again. If its approvals no longer count, it waits for others instead.
func (s *Service) Retry(ctx context.Context, caller identity.Caller, org, id string) (cluster.Request, error) {
	seen, a, err := s.assessInState(ctx, caller, org, id, cluster.DeliveryFailed)
	if err != nil {
		return seen, err
	}
	return s.decide(ctx, caller, org, id, cluster.Retry, func(tx *store.Tx, r *cluster.Request, c cluster.Cluster) (string, error) {
		failed := *r
		if err := cmp.Or(mayWithdrawOrRetry(caller, failed), r.Retry()); err != nil {
			return "", err
		}
		// A deletion that has begun has to be seen to its end.
		if c.Removing {
			return "", nil
		}
		if seen.State != cluster.DeliveryFailed || seen.Digest != r.Digest {
			return "", cluster.Refuse(cluster.Conflict, "The request has changed just now. Look at it again.")
		}
		a.cluster = c
		verdict, err := s.verdictOn(ctx, tx.Queries, failed, a)
		switch {
		case err != nil:
			return "", err
		case verdict.Refusal() != "":
			return "", cluster.Refuse(cluster.Conflict, "%s", verdict.Refusal())
		case verdict.SendBack != nil:
			r.SendBack(*verdict.SendBack)
			return r.Outcome, tx.SavePlan(ctx, *r)
		}
		r.SetRequiredApprovals(verdict.Required(org))
		return "", nil
	})
}

// ReapplyRules judges each pending request again, so that the approvers' inboxes match a config that has changed.
func (s *Service) ReapplyRules(ctx context.Context) error {
	var errs []error
	how := readNow()
	for _, org := range s.Config.Orgs {
		ids, err := s.Store.PendingRequests(ctx, org.Name)
		errs = append(errs, err)
		for _, id := range ids {
			errs = append(errs, s.reapplyRules(ctx, org.Name, id, how))
		}
	}
	return errors.Join(errs...)
}

func (s *Service) reapplyRules(ctx context.Context, org, id string, how readOptions) error {
	seen, err := s.Store.Request(ctx, org, id)
	if err != nil {
		return err
	}
	a, err := s.assessStored(ctx, seen, how)
	if err != nil {
		return fmt.Errorf("request %s: %w", id, err)
	}
	verdict, err := s.verdictOn(ctx, s.Store.Queries, seen, a)
	if err != nil {
		return err
	}
	if verdict.Refusal() != "" || seen.ChangesRequested || a.effect.Unknown != "" {
		return nil
	}
	if verdict.SendBack != nil {
		return s.sendBack(ctx, seen, *verdict.SendBack)
	}
	rule, needed := verdict.Required(org)
	if rule == seen.Rule && needed == seen.ApprovalsNeeded {
		return nil
	}
	return s.Store.Write(ctx, func(tx *store.Tx) error {
		r, err := tx.Request(ctx, org, id)
		if err != nil {
			return err
		}
		if !r.ChangedAt.Equal(seen.ChangedAt) || r.State != cluster.Pending {
			return nil
		}
		r.SetRequiredApprovals(rule, needed)
		if r.State == cluster.Pending {
			return tx.SaveState(ctx, r)
		}
		return tx.RecordTransition(ctx, &r, cluster.Approve, cluster.Person{}, "It has all the approvals that the org's rules now ask for.")
	})
}
