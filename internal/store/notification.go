package store

import (
	"cmp"
	"context"
	"time"

	"slipway.dev/slipway/internal/cluster"
)

// notificationRetention is how long notifications are kept, for the inbox and for a receiver that is down.
const notificationRetention = 30 * 24 * time.Hour

// NotificationAdded is the topic that is notified when a notification has been stored.
const NotificationAdded Topic = "announced"

const notificationColumns = `org, number, happened_at, event, cluster, request_id, headline, detail`

func notificationFields(n *cluster.Notification) []any {
	return []any{&n.Org, &n.Number, millis{&n.Time}, &n.Event, &n.Cluster, &n.RequestID, &n.Headline, &n.Detail}
}

// addNotification stores a notification for a timeline entry that people should hear of, in the same transaction as the entry.
func (tx *Tx) addNotification(ctx context.Context, clusterID string, entry cluster.Entry) error {
	if entry.NotificationKind() == "" {
		return nil
	}
	c, err := one(ctx, tx.Queries, "cluster", clusterFields, selectClusters+` WHERE c.id = $1`, clusterID)
	if err != nil {
		return err
	}
	// Nobody asked Slipway for a discovered cluster, and thousands of them may be found at once.
	if c.ReadOnly() && entry.Kind != cluster.RequestEntry {
		return nil
	}
	requester, err := one(ctx, tx.Queries, "request", single[string], `SELECT COALESCE(MAX(requester_id), '') FROM requests WHERE id = $1`,
		cmp.Or(entry.RequestID, c.LastRequestID))
	if err != nil {
		return err
	}
	owner := requester
	if entry.Kind == cluster.ExpiryEntry {
		owner = c.OwnerID
	}
	notification := cluster.Notification{
		Org: c.Org, Time: tx.Now, Event: entry.NotificationKind(), Cluster: c.Name, RequestID: entry.RequestID,
		Headline: entry.Headline(c.Name), Detail: entry.Message,
	}
	notification.Number, err = one(ctx, tx.Queries, "org", single[int64],
		`UPDATE orgs SET last_notice = last_notice + 1 WHERE name = $1 RETURNING last_notice`, c.Org)
	if err != nil {
		return err
	}
	if err := tx.exec(ctx, `DELETE FROM notices WHERE happened_at < $1`, millis{new(tx.Now.Add(-notificationRetention))}); err != nil {
		return err
	}
	tx.notify(NotificationAdded, OrgTopic(c.Org))
	return tx.exec(ctx, `INSERT INTO notices (`+notificationColumns+`, owner_id) VALUES ($1, $2, $3, $4, $5, $6, $7, $8, $9)`,
		append(notificationFields(&notification), owner)...)
}

// notificationFilter selects the notifications for the user in inbox.AwaitingApprover: those about their own requests and clusters,
// and those about requests that still wait for their approval.
func notificationFilter(inbox RequestQuery) *filter {
	f := inbox.filter()
	waiting := `SELECT id FROM requests` + f.where()
	needed := f.arg(cluster.ApprovalNeeded)
	f.conditions = nil
	whereIn(f, unindexed("org"), inbox.Orgs)
	toApprove := `request_id IN (` + waiting + `) AND event = ` + needed
	own := `owner_id = ` + f.arg(inbox.AwaitingApprover) + ` AND event <> ` + needed
	f.and(`(` + toApprove + ` OR ` + own + `)`)
	return f
}

// NotificationsFor returns the latest notifications for the user in inbox.AwaitingApprover, newest first.
func (q Queries) NotificationsFor(ctx context.Context, inbox RequestQuery, limit int) ([]cluster.Notification, error) {
	f := notificationFilter(inbox)
	statement := `SELECT ` + notificationColumns + ` FROM notices` + f.where() + `
		ORDER BY happened_at DESC, number DESC LIMIT ` + f.arg(limit)
	return all(ctx, q, notificationFields, statement, f.args...)
}

// CountUnread counts the notifications that the user in inbox.AwaitingApprover has not marked as read.
func (q Queries) CountUnread(ctx context.Context, inbox RequestQuery) (int, error) {
	f := notificationFilter(inbox)
	f.and(`happened_at > (SELECT notices_read_at FROM users WHERE id = ` + f.arg(inbox.AwaitingApprover) + `)`)
	return one(ctx, q, "count", single[int], `SELECT COUNT(*) FROM notices`+f.where(), f.args...)
}

// MarkRead marks a user's notifications as read up to a time. A time in the future is ignored.
func (tx *Tx) MarkRead(ctx context.Context, userID string, until time.Time) error {
	return tx.exec(ctx, `UPDATE users SET notices_read_at = $2 WHERE id = $1 AND notices_read_at < $2 AND $2 <= $3`,
		userID, millis{&until}, millis{&tx.Now})
}
