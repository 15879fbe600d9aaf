package request

import (
	"context"
	"slices"
	"time"

	"slipway.dev/slipway/internal/cluster"
	"slipway.dev/slipway/internal/identity"
	"slipway.dev/slipway/internal/policy"
	"slipway.dev/slipway/internal/store"
)

// Notifications returns a page of the caller's notifications, newest first. after is the Next of the page before.
func (s *Service) Notifications(
	ctx context.Context, caller identity.Caller, after string, limit int,
) (store.Page[cluster.Notification], error) {
	query := inbox(caller)
	query.After, query.Limit = after, limit
	return s.Store.NotificationsFor(ctx, query)
}

// UnreadNotifications counts the caller's notifications that are not marked as read.
func (s *Service) UnreadNotifications(ctx context.Context, caller identity.Caller) (int, error) {
	return s.Store.CountUnread(ctx, inbox(caller))
}

// MarkNotificationsRead marks the caller's notifications as read, up to the time of the last that they were shown.
func (s *Service) MarkNotificationsRead(ctx context.Context, caller identity.Caller, until time.Time) error {
	return s.Store.Write(ctx, func(tx *store.Tx) error { return tx.MarkRead(ctx, caller.ID, until) })
}

// emailGrace bounds how long someone who has left still gets email. Nothing refreshes the groups of a user with no session or token.
const emailGrace = 14 * 24 * time.Hour

// Audience returns the users with a verified email address who see a notification in the portal.
func (s *Service) Audience(ctx context.Context, n cluster.Notification) (audience []cluster.User, err error) {
	users, err := s.Store.UsersWithEmail(ctx, s.Store.Now().Add(-emailGrace))
	for _, user := range users {
		caller := identity.Caller{Actor: policy.ActorFor(s.Config, user)}
		if realm, _ := user.Identity(); realm != "" && realm != s.Config.OIDC.Realm || !slices.Contains(caller.Orgs(), n.Org) {
			continue
		}
		concerned, err := s.Store.IsNotifiedOf(ctx, inbox(caller), n)
		if err != nil {
			return nil, err
		}
		if concerned {
			audience = append(audience, user)
		}
	}
	return audience, err
}
