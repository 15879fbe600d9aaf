package store

import (
	"context"
	"slices"
	"time"

	"slipway.dev/slipway/internal/cluster"
)

// Cursor is how far a receiver has got through an org's news.
type Cursor struct {
	Receiver string
	Org      string
	// Sent is the number of the last news that was dealt with.
	Sent int64
	// Attempts counts the tries at the next.
	Attempts int
	// Fault is why the last try failed.
	Fault string
	// Waiting counts the news after Sent.
	Waiting int
}

func cursorFields(c *Cursor) []any {
	return []any{&c.Receiver, &c.Org, &c.Sent, &c.Attempts, &c.Fault, &c.Waiting}
}

const selectCursors = `SELECT receiver, org, sent, attempts, fault,
	(SELECT COUNT(*) FROM notices n WHERE n.org = c.org AND n.number > c.sent) AS waiting FROM notice_cursors c`

// Cursors returns every receiver's place.
func (q Queries) Cursors(ctx context.Context) ([]Cursor, error) {
	return all(ctx, q, cursorFields, selectCursors+` ORDER BY receiver, org`)
}

// DueCursors returns a receiver's cursors that have news to send now.
func (q Queries) DueCursors(ctx context.Context, receiver string) ([]Cursor, error) {
	return all(ctx, q, cursorFields, `SELECT * FROM (`+selectCursors+` WHERE receiver = $1 AND due_at <= $2) due WHERE waiting > 0`,
		receiver, millis{new(q.Now())})
}

// SetCursors keeps the wanted cursors and no others. A new one starts at a time, so that a new receiver gets no old news.
func (tx *Tx) SetCursors(ctx context.Context, wanted []Cursor, since time.Time) error {
	old, err := tx.Cursors(ctx)
	if err != nil {
		return err
	}
	for _, c := range wanted {
		if err := tx.exec(ctx, `INSERT INTO notice_cursors (receiver, org, sent, attempts, due_at, fault)
			VALUES ($1, $2, (SELECT COALESCE(MAX(number), 0) FROM notices WHERE org = $2 AND happened_at < $3), 0, 0, '')
			ON CONFLICT DO NOTHING`, c.Receiver, c.Org, millis{&since}); err != nil {
			return err
		}
	}
	for _, c := range old {
		if !slices.ContainsFunc(wanted, func(w Cursor) bool { return w.Receiver == c.Receiver && w.Org == c.Org }) {
			if err := tx.exec(ctx, `DELETE FROM notice_cursors WHERE receiver = $1 AND org = $2`, c.Receiver, c.Org); err != nil {
				return err
			}
		}
	}
	return nil
}

// LeaseNotifications leases a cursor and returns its next news, or NotFound if another worker has it.
func (tx *Tx) LeaseNotifications(ctx context.Context, c Cursor, length time.Duration) (cluster.Notification, error) {
	_, err := one(ctx, tx.Queries, "cursor", single[string], `UPDATE notice_cursors SET due_at = $4
		WHERE receiver = $1 AND org = $2 AND sent = $3 AND due_at <= $5 RETURNING org`, c.Receiver, c.Org, c.Sent, millis{new(tx.Now.Add(length))}, millis{&tx.Now})
	if err != nil {
		return cluster.Notification{}, err
	}
	return one(ctx, tx.Queries, "notice", newsFields, `SELECT `+newsColumns+` FROM notices WHERE org = $1 AND number > $2 ORDER BY number LIMIT 1`, c.Org, c.Sent)
}

// ReleaseCursor stores how a try ended, and keeps everyone off the cursor for a pause. It never moves back.
func (tx *Tx) ReleaseCursor(ctx context.Context, c Cursor, pause time.Duration) error {
	return tx.exec(ctx, `UPDATE notice_cursors SET sent = $3, attempts = $4, fault = $5, due_at = $6 WHERE receiver = $1 AND org = $2 AND sent <= $3`,
		c.Receiver, c.Org, c.Sent, c.Attempts, c.Fault, millis{new(tx.Now.Add(pause))})
}
