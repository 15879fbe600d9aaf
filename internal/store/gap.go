package store

import (
	"context"
	"time"

	"slipway.dev/slipway/internal/cluster"
)

// WatchLapse is the age from which a hub's last NoteWatched means that nobody has been watching.
const WatchLapse = 30 * time.Second

// NoteWatched records that all that has happened on the hub so far is stored.
func (tx *Tx) NoteWatched(ctx context.Context, hub string) error {
	return tx.exec(ctx, `INSERT INTO watches (hub, watched_until) VALUES ($1, $2)
		ON CONFLICT (hub) DO UPDATE SET watched_until = $2`, hub, millis{&tx.Now})
}

// WatchedUntil returns the time of the hub's last NoteWatched, or the zero time.
func (q Queries) WatchedUntil(ctx context.Context, hub string) (time.Time, error) {
	return oneOrZero(ctx, q, func(t *time.Time) []any { return []any{millis{t}} }, `SELECT watched_until FROM watches WHERE hub = $1`, hub)
}

// AddGap records a time in which the hub was not watched.
func (tx *Tx) AddGap(ctx context.Context, hub string, gap cluster.Gap) error {
	tx.notify(Hubs)
	return tx.exec(ctx, `INSERT INTO gaps (began_at, ended_at, cause, hub) VALUES ($1, $2, $3, $4)`, append(gapFields(&gap), hub)...)
}

// Gaps returns the hub's gaps that ended after a time, newest first.
func (q Queries) Gaps(ctx context.Context, hub string, after time.Time, limit int) ([]cluster.Gap, error) {
	return all(ctx, q, gapFields, `SELECT began_at, ended_at, cause FROM gaps WHERE hub = $1 AND ended_at > $2 ORDER BY ended_at DESC LIMIT $3`,
		hub, millis{&after}, limit)
}

func gapFields(gap *cluster.Gap) []any { return []any{millis{&gap.From}, millis{&gap.To}, &gap.Cause} }
