package request

import (
	"context"
	"time"

	"slipway.dev/slipway/internal/cluster"
	"slipway.dev/slipway/internal/identity"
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
