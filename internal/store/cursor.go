package store

import (
	"context"
	"slices"
	"time"

	"slipway.dev/slipway/internal/cluster"
)

// NotificationCursor records how many of an org's notifications have been sent to one receiver (a Slack channel or a webhook).
type NotificationCursor struct {
	Receiver string
	Org      string
	// Sent is the number of the last notification that was sent, skipped or dropped.
	Sent int64
	// Attempts counts the failed attempts to send the next notification.
	Attempts int
	// Fault is why the last try failed.
	Fault string
	// Waiting counts the notifications that are still to be sent.
	Waiting int
}

func cursorFields(c *NotificationCursor) []any {
	return []any{&c.Receiver, &c.Org, &c.Sent, &c.Attempts, &c.Fault, &c.Waiting}
}

const selectCursors = `SELECT receiver, org, sent, attempts, fault,
	(SELECT COUNT(*) FROM notices n WHERE n.org = c.org AND n.number > c.sent AND NOT n.held) AS waiting FROM notice_cursors c`

// NotificationCursors returns the notification cursors of all receivers and orgs.
func (q Queries) NotificationCursors(ctx context.Context) ([]NotificationCursor, error) {
	return all(ctx, q, cursorFields, selectCursors+` ORDER BY receiver, org`)
}

// DueCursors returns a receiver's cursors that have a notification to send now.
func (q Queries) DueCursors(ctx context.Context, receiver string) ([]NotificationCursor, error) {
	return all(ctx, q, cursorFields, `SELECT * FROM (`+selectCursors+` WHERE receiver = $1 AND due_at <= $2) due WHERE waiting > 0`,
		receiver, millis{new(q.Now())})
}

// SetCursors adds the wanted cursors and deletes all others. A new cursor skips the notifications from before since, so that a new
// receiver is not flooded with old ones.
func (tx *Tx) SetCursors(ctx context.Context, wanted []NotificationCursor, since time.Time) error {
	old, err := tx.NotificationCursors(ctx)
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
		if !slices.ContainsFunc(wanted, func(w NotificationCursor) bool { return w.Receiver == c.Receiver && w.Org == c.Org }) {
			if err := tx.exec(ctx, `DELETE FROM notice_cursors WHERE receiver = $1 AND org = $2`, c.Receiver, c.Org); err != nil {
				return err
			}
		}
	}
	return nil
}

// LeaseNotifications locks a cursor for the given time and returns its next notification. It returns NotFound if another worker has
// the cursor.
func (tx *Tx) LeaseNotifications(ctx context.Context, c NotificationCursor, length time.Duration) (cluster.Notification, error) {
	_, err := one(ctx, tx.Queries, "cursor", single[string], `UPDATE notice_cursors SET due_at = $4
		WHERE receiver = $1 AND org = $2 AND sent = $3 AND due_at <= $5 RETURNING org`,
		c.Receiver, c.Org, c.Sent, millis{new(tx.Now.Add(length))}, millis{&tx.Now})
	if err != nil {
		return cluster.Notification{}, err
	}
	return one(ctx, tx.Queries, "notice", notificationFields,
		`SELECT `+notificationColumns+` FROM notices WHERE org = $1 AND number > $2 AND NOT held ORDER BY number LIMIT 1`, c.Org, c.Sent)
}

// ReleaseCursor saves the result of an attempt to send, and makes the next attempt wait for pause. It never moves a cursor backwards.
func (tx *Tx) ReleaseCursor(ctx context.Context, c NotificationCursor, pause time.Duration) error {
	return tx.exec(ctx,
		`UPDATE notice_cursors SET sent = $3, attempts = $4, fault = $5, due_at = $6 WHERE receiver = $1 AND org = $2 AND sent <= $3`,
		c.Receiver, c.Org, c.Sent, c.Attempts, c.Fault, millis{new(tx.Now.Add(pause))})
}
