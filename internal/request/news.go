package request

import (
	"context"
	"time"

	"slipway.dev/slipway/internal/cluster"
	"slipway.dev/slipway/internal/identity"
	"slipway.dev/slipway/internal/store"
)

// News returns the latest news that concerns the caller, newest first.
func (s *Service) News(ctx context.Context, caller identity.Caller, limit int) ([]cluster.News, error) {
	return s.Store.NewsFor(ctx, inbox(caller), limit)
}

// UnreadNews counts how much of it the caller has not marked as read.
func (s *Service) UnreadNews(ctx context.Context, caller identity.Caller) (int, error) {
	return s.Store.Unread(ctx, inbox(caller))
}

// MarkNewsRead marks the caller's news as read up to the last that they were shown.
func (s *Service) MarkNewsRead(ctx context.Context, caller identity.Caller, until time.Time) error {
	return s.Store.Write(ctx, func(tx *store.Tx) error { return tx.MarkRead(ctx, caller.ID, until) })
}
