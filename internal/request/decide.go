package request

import (
	"context"

	"slipway.dev/slipway/internal/cluster"
	"slipway.dev/slipway/internal/identity"
	"slipway.dev/slipway/internal/store"
)

// Reject ends a pending request. If a digest is given, it must be the current one. If a reason is given, it must not be blank.
func (s *Service) Reject(ctx context.Context, caller identity.Caller, org, id, digest, reason string) (cluster.Request, error) {
	return s.decline(ctx, caller, org, id, digest, reason, cluster.Reject, (*cluster.Request).Reject)
}

// RequestChanges hands a pending request back to its requester. If a digest is given, it must be the current one.
func (s *Service) RequestChanges(ctx context.Context, caller identity.Caller, org, id, digest, reason string) (cluster.Request, error) {
	return s.decline(ctx, caller, org, id, digest, reason, cluster.RequestChanges, (*cluster.Request).RequestChanges)
}

func (s *Service) decline(
	ctx context.Context, caller identity.Caller, org, id, digest, reason string,
	action cluster.Action, move func(*cluster.Request, string) error,
) (cluster.Request, error) {
	return s.decide(ctx, caller, org, id, action, func(_ *store.Tx, r *cluster.Request, _ cluster.Cluster) (string, error) {
		if err := caller.MayReject(*r); err != nil {
			return "", err
		}
		if err := r.ExpectDigest(digest); digest != "" && err != nil {
			return "", err
		}
		reason, err := cleanText(cluster.InReason, reason, action == cluster.RequestChanges || reason != "")
		if err != nil {
			return "", err
		}
		return reason, move(r, reason)
	})
}

// Withdraw ends a request that has not been delivered. If its target may hold some of it,
// or has a pull request for it, it ends once the worker has found out and cleared that away.
func (s *Service) Withdraw(ctx context.Context, caller identity.Caller, org, id string) (cluster.Request, error) {
	return s.decide(ctx, caller, org, id, cluster.Withdraw, func(tx *store.Tx, r *cluster.Request, c cluster.Cluster) (string, error) {
		if err := mayWithdrawOrRetry(caller, *r); err != nil {
			return "", err
		}
		if c.Removing && r.State.InDeliveryQueue() && !r.MayHavePullRequest() {
			return "", cluster.Refuse(cluster.Conflict, "The deletion of %s has begun, and cannot be taken back.", c.Name)
		}
		return withdraw(ctx, tx, r, caller.Person)
	})
}

// WithdrawIn withdraws a cluster's last request in another's transaction. The caller has checked the right to do so.
func WithdrawIn(ctx context.Context, tx *store.Tx, r cluster.Request, by cluster.Person) error {
	c, err := tx.ClusterByID(ctx, r.Spec.Org, r.ClusterID)
	if err != nil {
		return err
	}
	message, err := withdraw(ctx, tx, &r, by)
	if err != nil {
		return err
	}
	return recordStep(ctx, tx, &r, c, cluster.Withdraw, by, message)
}

func withdraw(ctx context.Context, tx *store.Tx, r *cluster.Request, by cluster.Person) (message string, err error) {
	if err := r.Withdraw(by); err != nil {
		return "", err
	}
	switch {
	case r.MayHavePullRequest():
		return "Slipway closes its pull request, unless that has been merged.", nil
	case r.Withdrawing():
		return "Slipway first finds out whether it has arrived in target " + r.Plan.Target + ".", nil
	}
	return "", tx.CancelDelivery(ctx, r.ID)
}

// OverrideWindow lets an approved request go ahead outside its maintenance window, or in a freeze.
func (s *Service) OverrideWindow(ctx context.Context, caller identity.Caller, org, id, reason string) (cluster.Request, error) {
	return s.decide(ctx, caller, org, id, cluster.OverrideWindow, func(tx *store.Tx, r *cluster.Request, _ cluster.Cluster) (string, error) {
		if err := caller.MayApprove(org); err != nil {
			return "", err
		}
		reason, err := cleanText(cluster.InReason, reason, true)
		if err != nil {
			return "", err
		}
		if !r.HeldAt(tx.Now) {
			return "", cluster.Refuse(cluster.Conflict, "No maintenance window or freeze holds this request.")
		}
		r.WindowOverride, r.Outcome = reason, ""
		return reason, tx.SaveHold(ctx, *r)
	})
}

// mayWithdrawOrRetry allows the requester and, since an approved request cannot be rejected, its admins too.
func mayWithdrawOrRetry(caller identity.Caller, r cluster.Request) error {
	switch {
	case (r.State == cluster.DeliveryFailed || r.State.InDeliveryQueue()) && caller.MayApprove(r.Spec.Org) == nil:
		return nil
	case r.Requester.ID == caller.ID:
		return caller.MayRequest(r.Spec.Org)
	default:
		return cluster.Refuse(cluster.Forbidden, "Only %s, who made this request, can do that.", r.Requester.Name)
	}
}

// A step changes a request, and returns what the timeline should say of it.
type transition func(*store.Tx, *cluster.Request, cluster.Cluster) (message string, err error)

// decide makes one step in one transaction, so that of two simultaneous decisions the second sees the first.
func (s *Service) decide(
	ctx context.Context, caller identity.Caller, org, id string, action cluster.Action, step transition,
) (request cluster.Request, err error) {
	if _, err := caller.MembershipIn(org); err != nil {
		return request, err
	}
	err = s.Store.Write(ctx, func(tx *store.Tx) error {
		var c cluster.Cluster
		request, c, err = requestAndCluster(ctx, tx.Queries, org, id)
		if err != nil {
			return err
		}
		if err := checkNotSuperseded(request, c); err != nil {
			return err
		}
		message, err := step(tx, &request, c)
		if err != nil {
			return err
		}
		return recordStep(ctx, tx, &request, c, action, caller.Person, message)
	})
	return request, err
}

func recordStep(
	ctx context.Context, tx *store.Tx, r *cluster.Request, c cluster.Cluster, action cluster.Action, by cluster.Person, message string,
) error {
	if r.Withdrawing() {
		action = cluster.AskToClose
	}
	if err := tx.RecordTransition(ctx, r, action, by, message); err != nil {
		return err
	}
	return tx.SyncCluster(ctx, c, *r)
}
