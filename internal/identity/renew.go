package identity

import (
	"context"
	"errors"
	"log/slog"
	"slices"
	"time"

	"golang.org/x/sync/errgroup"
	"k8s.io/apimachinery/pkg/util/wait"

	"slipway.dev/slipway/internal/auth"
	"slipway.dev/slipway/internal/cluster"
	"slipway.dev/slipway/internal/store"
)

const (
	renewalRetry   = 30 * time.Second
	renewalsAtOnce = 8
	// renewalLease outlasts the calls to the provider that one renewal makes.
	renewalLease = time.Minute
)

// RenewMemberships keeps asking the identity provider about everyone who has a session or an API token,
// until the context ends. No request waits for it.
func (s *Service) RenewMemberships(ctx context.Context, log *slog.Logger) {
	wait.NonSlidingUntilWithContext(ctx, func(ctx context.Context) {
		now := s.Store.Now()
		due, err := s.Store.DueRenewals(ctx, now.Add(-s.Config.OIDC.RefreshEvery.Duration), now.Add(-renewalRetry))
		var renewals errgroup.Group
		renewals.SetLimit(renewalsAtOnce)
		for _, renewal := range due {
			if ctx.Err() == nil {
				renewals.Go(func() error { return s.renew(ctx, log, renewal) })
			}
		}
		if err := errors.Join(err, renewals.Wait()); err != nil && ctx.Err() == nil {
			log.Error("renewing memberships", "error", err)
		}
	}, time.Second)
}

func (s *Service) renew(running context.Context, log *slog.Logger, old store.Renewal) error {
	// Giving up half-way could lose a token that the provider has already rotated.
	ctx := context.WithoutCancel(running)
	var claimed bool
	err := s.Store.Write(ctx, func(tx *store.Tx) error {
		idle, err := tx.DropIdleRenewal(ctx, old.ID)
		if err == nil && !idle {
			claimed, err = tx.LeaseRenewal(ctx, old, renewalLease)
		}
		return err
	})
	if err != nil || !claimed {
		return err
	}
	user, next, failure := s.Provider.Renew(ctx, old.ID, auth.Sealed(old.Sealed))
	var fault string
	if failure != nil {
		fault = failure.Error()
		log.Warn("a membership was not renewed", "user", old.ID, "cause", fault)
	}
	keep := func(tx *store.Tx) error {
		if err := tx.Rotate(ctx, old, string(next), fault); err != nil {
			return err
		}
		switch {
		case errors.Is(failure, auth.ErrRefused):
			return errors.Join(tx.RevokeUser(ctx, old.ID), tx.Audit(ctx, store.AuditRow{Action: "AccessEnded", Subject: old.Name}))
		case failure != nil:
			return nil //nolint:nilerr // The fault has been stored, and must commit.
		case !slices.Equal(user.Groups, old.Groups):
			if err := tx.Audit(ctx, store.AuditRow{Action: "GroupsChanged", Subject: old.Name}); err != nil {
				return err
			}
		}
		// A renewal's claims can be thinner than a sign-in's.
		user.Name = old.Name
		return tx.Confirm(ctx, user)
	}
	// The next token exists only here, so an outage of the database is waited out.
	for {
		err := s.Store.Write(ctx, keep)
		if cluster.CodeOf(err) == cluster.NotFound {
			return nil
		}
		if _, outage := errors.AsType[*cluster.Outage](err); !outage || running.Err() != nil {
			return err
		}
		time.Sleep(time.Second)
	}
}
