package portal

import (
	"context"
	"time"

	"slipway.dev/slipway/internal/cluster"
	"slipway.dev/slipway/internal/store"
)

// News returns the latest news that concerns the caller, newest first.
func (p *Portal) News(ctx context.Context, caller Caller, limit int) ([]cluster.News, error) {
	return p.parts.Store.NewsFor(ctx, inbox(caller), limit)
}

// UnreadNews counts how much of it the caller has not marked as read.
func (p *Portal) UnreadNews(ctx context.Context, caller Caller) (int, error) {
	return p.parts.Store.Unread(ctx, inbox(caller))
}

// MarkNewsRead marks the caller's news as read up to the last that they were shown.
func (p *Portal) MarkNewsRead(ctx context.Context, caller Caller, until time.Time) error {
	return p.parts.Store.Write(ctx, func(tx *store.Tx) error { return tx.MarkRead(ctx, caller.ID, until) })
}
