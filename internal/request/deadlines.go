package request

import (
	"context"
	"errors"
	"fmt"
	"log/slog"
	"time"

	"slipway.dev/slipway/internal/cluster"
	"slipway.dev/slipway/internal/config"
	"slipway.dev/slipway/internal/identity"
	"slipway.dev/slipway/internal/plan"
	"slipway.dev/slipway/internal/platform"
	"slipway.dev/slipway/internal/policy"
	"slipway.dev/slipway/internal/store"
)

const deadlineInterval = 30 * time.Second

// WatchDeadlines applies this config's rules to pending requests, and then enforces deadlines until the context ends.
func (s *Service) WatchDeadlines(ctx context.Context, log *slog.Logger) {
	report := func(activity string, err error) {
		if err != nil && ctx.Err() == nil {
			log.Error(activity, "error", err)
		}
	}
	report("applying the rules to pending requests", s.ReapplyRules(ctx))
	tick := time.Tick(deadlineInterval)
	for {
		report("counting nodes again", s.RecountQuotaUsage(ctx))
		select {
		case <-ctx.Done():
			return
		case now := <-tick:
			report("lapsing requests and expiring clusters", s.EnforceDeadlines(ctx, now))
		}
	}
}

// EnforceDeadlines does what is due at a time: it lapses idle requests, warns of expiries and deletes expired clusters. A failure
// with one does not hold up the others.
func (s *Service) EnforceDeadlines(ctx context.Context, now time.Time) error {
	var errs []error
	for _, org := range s.Config.Orgs {
		idleSince := (-org.LapseAfter).After(now)
		requests, requestsErr := s.Store.IdleRequests(ctx, org.Name, idleSince)
		for _, id := range requests {
			errs = append(errs, s.lapse(ctx, org.Name, id, idleSince, "It lapsed, as nothing happened to it for "+org.LapseAfter.String()+"."))
		}
		clusters, clustersErr := s.Store.ExpiringClusters(ctx, org.Name, org.Lifetime.Warning.After(now))
		for _, id := range clusters {
			if err := s.enforceExpiry(ctx, org, id, now); err != nil {
				errs = append(errs, fmt.Errorf("cluster %s of %s: %w", id, org.Name, err))
			}
		}
		errs = append(errs, requestsErr, clustersErr)
	}
	return errors.Join(errs...)
}

// lapse ends a request, unless someone has acted on it after idleSince.
func (s *Service) lapse(ctx context.Context, org, id string, idleSince time.Time, cause string) error {
	err := s.Store.Write(ctx, func(tx *store.Tx) error {
		r, c, err := requestAndCluster(ctx, tx.Queries, org, id)
		if err != nil {
			return err
		}
		if r.ChangedAt.After(idleSince) {
			return nil
		}
		superseded := c.LastRequestID != r.ID
		if superseded {
			r.Attempted = false // The cluster's objects are the newer request's business.
		}
		if err := r.Lapse(cause); err != nil {
			return err
		}
		if err := tx.RecordTransition(ctx, &r, cluster.Lapse, cluster.Slipway, cause); err != nil {
			return err
		}
		if superseded {
			return nil
		}
		return tx.SyncCluster(ctx, c, r)
	})
	if cluster.CodeOf(err) == cluster.Conflict {
		return nil
	}
	return err
}

func (s *Service) enforceExpiry(ctx context.Context, org config.Org, id string, now time.Time) error {
	db := s.Store
	c, err := db.ClusterByID(ctx, org.Name, id)
	if err != nil {
		return err
	}
	last, lastErr := db.Request(ctx, org.Name, c.LastRequestID)
	current, currentErr := db.Revision(ctx, c.ID, c.Revision)
	adopted, adoptedErr := s.WasAdopted(ctx, c)
	if err := errors.Join(lastErr, currentErr, adoptedErr); err != nil {
		return err
	}
	if last.State.InDeliveryQueue() {
		return nil
	}
	deletion := current
	deletion.Plan = plan.DeletionPlan(current.Plan, c.Revision, adopted)
	a, err := s.assessStored(ctx, deletion, readOptions{notBefore: time.Now().Add(-platform.GlanceAge)})
	switch {
	case err != nil:
		return err
	case a.effect.Unknown != "":
		return nil
	case a.effect.Protection != "", !a.effect.Ahead.IsZero():
		// Where the hub or Git is ahead, the lifetime may have been extended, or be another cluster's.
		return s.warnOfExpiry(ctx, c, time.Time{})
	}
	switch step, at := policy.NextExpiryStep(org.Lifetime, c.Expiry, last.State, now); step {
	case policy.Warn:
		return s.warnOfExpiry(ctx, c, at)
	case policy.Expire:
		return s.expire(ctx, c, current, last)
	default:
		return nil
	}
}

// expire asks for the deletion as a user would. If its delivery fails, the cluster gets a new warning and another try.
func (s *Service) expire(ctx context.Context, c cluster.Cluster, current, last cluster.Request) error {
	if last.State == cluster.Pending {
		if err := s.lapse(ctx, c.Org, last.ID, last.ChangedAt, "It lapsed, as the cluster's lifetime ended."); err != nil {
			return err
		}
	}
	reason := "Its lifetime of " + c.Expiry.Lifetime().String() + " has ended."
	draft := Draft{Operation: cluster.Delete, Spec: current.Spec, BaseRevision: c.Revision, Reason: reason}
	if _, err := s.Submit(ctx, identity.Caller{Actor: policy.SystemActor(c.Org)}, draft, ""); err != nil {
		return err
	}
	return s.warnOfExpiry(ctx, c, time.Time{})
}

// warnOfExpiry warns that a cluster will be deleted at a time or, with the zero time, takes the warning back.
// It does nothing if the expiry is no longer as it was seen.
func (s *Service) warnOfExpiry(ctx context.Context, seen cluster.Cluster, at time.Time) error {
	if at.Equal(seen.Expiry.Announced) {
		return nil
	}
	return s.Store.Write(ctx, func(tx *store.Tx) error {
		c, err := tx.ClusterByID(ctx, seen.Org, seen.ID)
		if err != nil {
			return err
		}
		if c.Expiry != seen.Expiry {
			return nil
		}
		if err := tx.UpdateCluster(ctx, c, c.WithExpiryWarning(at)); err != nil {
			return err
		}
		if at.IsZero() {
			return nil
		}
		row := store.AuditRow{Actor: cluster.Slipway, Action: cluster.Expiring, Org: c.Org, Subject: c.Name, Cluster: c.Name}
		if err := tx.Audit(ctx, row); err != nil {
			return err
		}
		return tx.AppendEntries(ctx, c.ID, cluster.Entry{
			Kind: cluster.ExpiryEntry, Type: cluster.Expiring, Tone: cluster.Bad,
			Message: "Slipway will delete " + c.Name + " on " + cluster.FormatTime(at) + ", unless its lifetime is extended.",
		})
	})
}
