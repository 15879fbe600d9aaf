package portal

import (
	"context"

	"slipway.dev/slipway/internal/cluster"
	"slipway.dev/slipway/internal/store"
)

// Approve consents to the digest that the caller was shown.
func (p *Portal) Approve(ctx context.Context, caller Caller, org, id, digest string) (cluster.Request, error) {
	return p.decide(ctx, caller, org, id, cluster.Approve, func(tx *store.Tx, r *cluster.Request) error {
		if err := caller.MayApprove(org); err != nil {
			return err
		}
		return r.Approve(caller.Person, digest, tx.Now)
	})
}

// Reject ends a pending request. If a digest is given, it must be the current one.
func (p *Portal) Reject(ctx context.Context, caller Caller, org, id, digest, reason string) (cluster.Request, error) {
	return p.decide(ctx, caller, org, id, cluster.Reject, func(_ *store.Tx, r *cluster.Request) error {
		if err := caller.MayApprove(org); err != nil {
			return err
		}
		if err := r.ExpectDigest(digest); digest != "" && err != nil {
			return err
		}
		reason, problem := tidy(reason, MaxReason)
		if problem != "" {
			return &cluster.Error{Code: cluster.Invalid, Message: "The reason " + problem + ".", Problems: cluster.Problems{{In: cluster.InReason, Message: problem}}}
		}
		return r.Reject(reason)
	})
}

// Withdraw ends a request that is pending or has failed.
func (p *Portal) Withdraw(ctx context.Context, caller Caller, org, id string) (cluster.Request, error) {
	return p.decide(ctx, caller, org, id, cluster.Withdraw, func(_ *store.Tx, r *cluster.Request) error {
		if err := mayTend(caller, *r); err != nil {
			return err
		}
		return r.Withdraw()
	})
}

// Retry sends a failed request's approved bytes again.
func (p *Portal) Retry(ctx context.Context, caller Caller, org, id string) (cluster.Request, error) {
	return p.decide(ctx, caller, org, id, cluster.Retry, func(_ *store.Tx, r *cluster.Request) error {
		if err := mayTend(caller, *r); err != nil {
			return err
		}
		return r.Retry()
	})
}

// mayTend allows the requester and, since a failed request cannot be rejected, its admins too.
func mayTend(caller Caller, r cluster.Request) error {
	switch {
	case r.State == cluster.DeliveryFailed && caller.MayApprove(r.Spec.Org) == nil:
		return nil
	case r.Requester.ID == caller.ID:
		return caller.MayRequest(r.Spec.Org)
	default:
		return cluster.Refuse(cluster.Forbidden, "Only %s, who made this request, can do that.", r.Requester.Name)
	}
}

// decide makes one step under the org's lock, so that of two simultaneous decisions the second sees the first.
func (p *Portal) decide(ctx context.Context, caller Caller, org, id string, action cluster.Action, step func(*store.Tx, *cluster.Request) error) (request cluster.Request, err error) {
	if _, err := caller.In(org); err != nil {
		return request, err
	}
	err = p.parts.Store.Write(ctx, func(tx *store.Tx) error {
		if err := tx.LockOrg(ctx, org); err != nil {
			return err
		}
		var c cluster.Cluster
		if request, c, err = requestAndCluster(ctx, tx.Queries, org, id); err != nil {
			return err
		}
		if err := latest(request, c); err != nil {
			return err
		}
		if err := step(tx, &request); err != nil {
			return err
		}
		if err := tx.Record(ctx, &request, action, caller.Person, request.Outcome); err != nil {
			return err
		}
		return followRequest(ctx, tx, c, request)
	})
	return request, err
}

// followRequest brings a cluster in line with its request's new state.
func followRequest(ctx context.Context, tx *store.Tx, c cluster.Cluster, r cluster.Request) error {
	switch {
	case r.State.Open() && c.Revision == 0:
		return tx.SetPhase(ctx, c, cluster.Requested, "")
	case r.State.Open():
		return nil
	}
	current, err := tx.Revision(ctx, c.ID, c.Revision)
	if err != nil {
		return err
	}
	if err := tx.Reserve(ctx, c, current.Plan); err != nil || c.Revision > 0 {
		return err
	}
	// It never existed, so its name is free again and it leaves the fleet.
	c.Phase = cluster.Deleted
	return tx.SaveCluster(ctx, c)
}
