package store

import (
	"context"
	"fmt"
	"time"

	"slipway.dev/slipway/internal/cluster"
)

const (
	// flapPause is the longest pause between two changes of phase that still count as one run.
	// Receivers hear of a flapping cluster at most once in that time.
	flapPause = 10 * time.Minute
	// flapChanges is the length from which a run counts as flapping.
	flapChanges = 4
)

// foldIfFlapping makes a notification of a change of phase stand for the run of changes before it, if the cluster is flapping.
func (tx *Tx) foldIfFlapping(ctx context.Context, n *storedNotification, c cluster.Cluster) error {
	previous, err := oneOrZero(ctx, tx.Queries, storedNotificationFields, `SELECT `+storedNotificationColumns+` FROM notices
		WHERE org = $1 AND cluster = $2 AND changes > 0 ORDER BY number DESC LIMIT 1`, c.Org, c.Name)
	if err != nil {
		return err
	}
	n.changes, n.afterRequest = 1, c.LastRequestID
	if previous.afterRequest == c.LastRequestID && tx.Now.Sub(previous.Time) <= flapPause {
		n.changes += previous.changes
	}
	if n.changes < flapChanges {
		// A held notification would otherwise follow this newer one.
		return tx.exec(ctx, `UPDATE notices SET held = FALSE WHERE org = $1 AND number = $2 AND held`, c.Org, previous.Number)
	}
	n.Headline += fmt.Sprintf(", and flapping: %d changes in a row", n.changes)
	n.held, n.quietUntil = true, previous.quietUntil
	if !previous.quietUntil.After(tx.Now) {
		n.held, n.quietUntil = false, tx.Now.Add(flapPause)
	}
	if previous.held {
		return tx.exec(ctx, `DELETE FROM notices WHERE org = $1 AND number = $2`, c.Org, previous.Number)
	}
	return tx.exec(ctx, `UPDATE notices SET folded = TRUE WHERE org = $1 AND number IN (
		SELECT number FROM notices WHERE org = $1 AND cluster = $2 AND changes > 0 ORDER BY number DESC LIMIT $3)`,
		c.Org, c.Name, min(previous.changes, flapChanges-1))
}

// ReleaseHeldNotifications hands to the receivers the last state of each flapping cluster whose pause has ended.
func (s *Store) ReleaseHeldNotifications(ctx context.Context) error {
	const due = ` FROM notices WHERE held AND quiet_until <= $1`
	anyDue, err := s.anyRow(ctx, `SELECT org`+due+` LIMIT 1`, millis{new(s.Now())})
	if err != nil {
		return err
	}
	if !anyDue {
		return nil
	}
	return s.Write(ctx, func(tx *Tx) error {
		held, err := all(ctx, tx.Queries, notificationFields, `SELECT `+notificationColumns+due, millis{&tx.Now})
		if err != nil {
			return err
		}
		for _, n := range held {
			// The receivers' cursors may have passed its number.
			number, err := tx.nextNotificationNumber(ctx, n.Org)
			if err != nil {
				return err
			}
			if err := tx.exec(ctx, `UPDATE notices SET number = $3, held = FALSE, quiet_until = $4 WHERE org = $1 AND number = $2`,
				n.Org, n.Number, number, millis{new(tx.Now.Add(flapPause))}); err != nil {
				return err
			}
		}
		tx.notify(NotificationAdded)
		return nil
	})
}
