package request

import (
	"context"

	"slipway.dev/slipway/internal/cluster"
	"slipway.dev/slipway/internal/identity"
	"slipway.dev/slipway/internal/store"
)

// Approve consents to the digest that the caller was shown. Everyone's rights and the quotas are checked again.
func (s *Service) Approve(ctx context.Context, caller identity.Caller, org, id, digest string) (cluster.Request, error) {
	if err := s.recheckProtection(ctx, caller, org, id); err != nil {
		return cluster.Request{}, err
	}
	return s.decide(ctx, caller, org, id, cluster.Approve, func(tx *store.Tx, r *cluster.Request) (note string, err error) {
		if err := caller.MayConsent(*r); err != nil {
			return "", err
		}
		if note, err = s.dropLostApprovals(ctx, tx, r); err != nil {
			return "", err
		}
		if err := r.Approve(caller.Person, digest, tx.Now); err != nil {
			return "", err
		}
		return note, s.recheck(ctx, tx, *r)
	})
}

// Reject ends a pending request. If a digest is given, it must be the current one.
func (s *Service) Reject(ctx context.Context, caller identity.Caller, org, id, digest, reason string) (cluster.Request, error) {
	return s.turnDown(ctx, caller, org, id, digest, reason, cluster.Reject, (*cluster.Request).Reject)
}

// RequestChanges hands a pending request back to its requester. If a digest is given, it must be the current one.
func (s *Service) RequestChanges(ctx context.Context, caller identity.Caller, org, id, digest, reason string) (cluster.Request, error) {
	return s.turnDown(ctx, caller, org, id, digest, reason, cluster.RequestChanges, (*cluster.Request).RequestChanges)
}

func (s *Service) turnDown(ctx context.Context, caller identity.Caller, org, id, digest, reason string, action cluster.Action, move func(*cluster.Request, string) error) (cluster.Request, error) {
	return s.decide(ctx, caller, org, id, action, func(_ *store.Tx, r *cluster.Request) (string, error) {
		if err := caller.MayTurnDown(*r); err != nil {
			return "", err
		}
		if err := r.ExpectDigest(digest); digest != "" && err != nil {
			return "", err
		}
		reason, err := remark(cluster.InReason, reason, action == cluster.RequestChanges)
		if err != nil {
			return "", err
		}
		return reason, move(r, reason)
	})
}

// Withdraw ends a request that is pending, is held up by a fault, or has failed.
// One with a pull request ends once the worker has closed that.
func (s *Service) Withdraw(ctx context.Context, caller identity.Caller, org, id string) (cluster.Request, error) {
	return s.decide(ctx, caller, org, id, cluster.Withdraw, func(tx *store.Tx, r *cluster.Request) (string, error) {
		if err := mayTend(caller, *r); err != nil {
			return "", err
		}
		if r.Proposed() {
			return "Slipway closes its pull request, unless that has been merged.", r.AskToClose(caller.Person)
		}
		if r.HeldUp() {
			if err := recall(ctx, tx, *r); err != nil {
				return "", err
			}
		}
		return "", r.Withdraw()
	})
}

func recall(ctx context.Context, tx *store.Tx, r cluster.Request) error {
	c, err := tx.ClusterByID(ctx, r.Spec.Org, r.ClusterID)
	if err != nil {
		return err
	}
	if c.Removing {
		return cluster.Refuse(cluster.Conflict, "The deletion of %s has begun, and cannot be taken back.", c.Name)
	}
	return tx.Recall(ctx, r.ID)
}

// Retry sends a failed request's approved bytes again, if the org could still ask for them.
func (s *Service) Retry(ctx context.Context, caller identity.Caller, org, id string) (cluster.Request, error) {
	if err := s.recheckProtection(ctx, caller, org, id); err != nil {
		return cluster.Request{}, err
	}
	return s.decide(ctx, caller, org, id, cluster.Retry, func(tx *store.Tx, r *cluster.Request) (string, error) {
		if err := mayTend(caller, *r); err != nil {
			return "", err
		}
		if err := r.Retry(); err != nil {
			return "", err
		}
		return "", s.recheck(ctx, tx, *r)
	})
}

// mayTend allows the requester and, since an approved request cannot be rejected, its admins too.
func mayTend(caller identity.Caller, r cluster.Request) error {
	switch {
	case (r.State == cluster.DeliveryFailed || r.HeldUp() || r.Proposed()) && caller.MayApprove(r.Spec.Org) == nil:
		return nil
	case r.Requester.ID == caller.ID:
		return caller.MayRequest(r.Spec.Org)
	default:
		return cluster.Refuse(cluster.Forbidden, "Only %s, who made this request, can do that.", r.Requester.Name)
	}
}

// A step changes a request, and returns what the timeline should say of it.
type step func(*store.Tx, *cluster.Request) (message string, err error)

// decide makes one step in one transaction, so that of two simultaneous decisions the second sees the first.
func (s *Service) decide(ctx context.Context, caller identity.Caller, org, id string, action cluster.Action, step step) (request cluster.Request, err error) {
	if _, err := caller.In(org); err != nil {
		return request, err
	}
	err = s.Store.Write(ctx, func(tx *store.Tx) error {
		var c cluster.Cluster
		if request, c, err = requestAndCluster(ctx, tx.Queries, org, id); err != nil {
			return err
		}
		if err := latest(request, c); err != nil {
			return err
		}
		message, err := step(tx, &request)
		if err != nil {
			return err
		}
		if request.Withdrawing() {
			action = cluster.AskToClose
		}
		if err := tx.Record(ctx, &request, action, caller.Person, message); err != nil {
			return err
		}
		return tx.Follow(ctx, c, request)
	})
	return request, err
}
