package request

import (
	"context"
	"time"

	"slipway.dev/slipway/internal/cluster"
	"slipway.dev/slipway/internal/identity"
	"slipway.dev/slipway/internal/store"
)

// Notifications returns the latest news that concerns the caller, newest first.
func (s *Service) Notifications(ctx context.Context, caller identity.Caller, limit int) ([]cluster.Notification, error) {
	return s.Store.NotificationsFor(ctx, inbox(caller), limit)
}

// UnreadNotifications counts how much of it the caller has not marked as read.
func (s *Service) UnreadNotifications(ctx context.Context, caller identity.Caller) (int, error) {
	return s.Store.Unread(ctx, inbox(caller))
}

// MarkNotificationsRead marks the caller's news as read up to the last that they were shown.
func (s *Service) MarkNotificationsRead(ctx context.Context, caller identity.Caller, until time.Time) error {
	return s.Store.Write(ctx, func(tx *store.Tx) error { return tx.MarkRead(ctx, caller.ID, until) })
}
