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

// RenewMemberships regularly refreshes the groups of everyone who has a session or an API token from the identity provider, until the
// context ends.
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

func (s *Service) renew(running context.Context, log *slog.Logger, old store.MembershipRenewal) (err error) {
	defer cluster.RecoverInto(&err)
	// A refresh is not cancelled at shutdown, as that could lose a refresh token that the provider has already replaced.
	ctx := context.WithoutCancel(running)
	var leased bool
	err = s.Store.Write(ctx, func(tx *store.Tx) error {
		idle, err := tx.DropIdleRenewal(ctx, old.ID)
		if err == nil && !idle {
			leased, err = tx.LeaseRenewal(ctx, old, renewalLease)
		}
		return err
	})
	if err != nil {
		return err
	}
	if !leased {
		return nil
	}
	user, next, failure := s.Provider.Renew(ctx, old.ID, auth.EncryptedToken(old.Sealed))
	var fault string
	if failure != nil {
		fault = failure.Error()
		log.Warn("a membership was not renewed", "user", old.ID, "cause", fault)
	}
	save := func(tx *store.Tx) error {
		if err := tx.RotateRefreshToken(ctx, old, string(next), fault); err != nil {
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
		// The reply to a refresh can have fewer claims than a sign-in's, so the name from the sign-in is kept.
		user.Name = old.Name
		return tx.ConfirmUser(ctx, user)
	}
	// The new refresh token exists only in memory, so the write is retried until the database is back.
	for {
		err := s.Store.Write(ctx, save)
		if cluster.CodeOf(err) == cluster.NotFound {
			return nil
		}
		if _, outage := errors.AsType[*cluster.Outage](err); !outage || running.Err() != nil {
			return err
		}
		time.Sleep(time.Second)
	}
}
