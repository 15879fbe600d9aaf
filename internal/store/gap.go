package store

import (
	"context"
	"time"

	"slipway.dev/slipway/internal/cluster"
)

// WatchLapse is how long after the last call of NoteWatched a hub counts as not being watched.
const WatchLapse = 30 * time.Second

// NoteWatched records that the hub is being watched now, and that its changes up to now are stored.
func (tx *Tx) NoteWatched(ctx context.Context, hub string) error {
	return tx.exec(ctx, `INSERT INTO watches (hub, watched_until) VALUES ($1, $2)
		ON CONFLICT (hub) DO UPDATE SET watched_until = $2`, hub, millis{&tx.Now})
}

// WatchedUntil returns when the hub was last known to be watched, or the zero time if it never was.
func (q Queries) WatchedUntil(ctx context.Context, hub string) (time.Time, error) {
	return oneOrZero(ctx, q, func(t *time.Time) []any { return []any{millis{t}} }, `SELECT watched_until FROM watches WHERE hub = $1`, hub)
}

// AddGap records a period in which the hub was not watched.
func (tx *Tx) AddGap(ctx context.Context, hub string, gap cluster.WatchGap) error {
	tx.notify(Hubs)
	return tx.exec(ctx, `INSERT INTO gaps (began_at, ended_at, cause, hub) VALUES ($1, $2, $3, $4)`, append(gapFields(&gap), hub)...)
}

// WatchGaps returns the periods in which the hub was not watched that ended after a time, newest first.
func (q Queries) WatchGaps(ctx context.Context, hub string, after time.Time, limit int) ([]cluster.WatchGap, error) {
	return all(ctx, q, gapFields,
		`SELECT began_at, ended_at, cause FROM gaps WHERE hub = $1 AND ended_at > $2 ORDER BY ended_at DESC LIMIT $3`,
		hub, millis{&after}, limit)
}

func gapFields(gap *cluster.WatchGap) []any {
	return []any{millis{&gap.From}, millis{&gap.To}, &gap.Cause}
}
