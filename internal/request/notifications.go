package request

import (
	"context"
	"time"

	"slipway.dev/slipway/internal/cluster"
	"slipway.dev/slipway/internal/identity"
	"slipway.dev/slipway/internal/store"
)

// Notifications returns the caller's latest notifications, newest first.
func (s *Service) Notifications(ctx context.Context, caller identity.Caller, limit int) ([]cluster.Notification, error) {
	return s.Store.NotificationsFor(ctx, inbox(caller), limit)
}

// UnreadNotifications counts the caller's notifications that are not marked as read.
func (s *Service) UnreadNotifications(ctx context.Context, caller identity.Caller) (int, error) {
	return s.Store.CountUnread(ctx, inbox(caller))
}

// MarkNotificationsRead marks the caller's notifications as read, up to the time of the last that they were shown.
func (s *Service) MarkNotificationsRead(ctx context.Context, caller identity.Caller, until time.Time) error {
	return s.Store.Write(ctx, func(tx *store.Tx) error { return tx.MarkRead(ctx, caller.ID, until) })
}
