package store

import (
	"cmp"
	"context"
	"fmt"
	"time"

	"slipway.dev/slipway/internal/cluster"
)

// notificationRetention is how long notifications are kept, for the inbox and for a receiver that is down.
const notificationRetention = 30 * 24 * time.Hour

// NotificationAdded is the topic that is notified when a notification has been stored.
const NotificationAdded Topic = "announced"

const notificationColumns = `org, number, happened_at, event, cluster, request_id, headline, detail, rollout_id`

func notificationFields(n *cluster.Notification) []any {
	return []any{&n.Org, &n.Number, millis{&n.Time}, &n.Event, &n.Cluster, &n.RequestID, &n.Headline, &n.Detail, &n.RolloutID}
}

// storedNotification is a notification with what decides who gets it, and when.
type storedNotification struct {
	cluster.Notification
	ownerID, actorID string
	// changes counts the changes of phase in a row that this one is the last of. They all followed afterRequest.
	changes      int
	afterRequest string
	// held keeps the notification from receivers until quietUntil.
	held       bool
	quietUntil time.Time
}

const storedNotificationColumns = notificationColumns + `, owner_id, actor_id, changes, after_request, held, quiet_until`

func storedNotificationFields(n *storedNotification) []any {
	return append(notificationFields(&n.Notification), &n.ownerID, &n.actorID, &n.changes, &n.afterRequest, &n.held, millis{&n.quietUntil})
}

// addNotification stores a notification for a timeline entry that people should hear of, in the same transaction as the entry.
func (tx *Tx) addNotification(ctx context.Context, actor cluster.Person, clusterID string, entry cluster.Entry) error {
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
	r, err := oneOrZero(ctx, tx.Queries, func(r *cluster.Request) []any { return []any{&r.Requester.ID, &r.RolloutID} },
		`SELECT requester_id, rollout_id FROM requests WHERE id = $1`, cmp.Or(entry.RequestID, c.LastRequestID))
	if err != nil {
		return err
	}
	// A rollout tells of its own end, and would otherwise send one for each of its clusters.
	if r.RolloutID != "" && entry.NotificationKind() == cluster.BecameReady {
		return nil
	}
	owner := r.Requester.ID
	// Whoever ran a rollout is not the one to hear of a cluster's later troubles.
	if entry.Kind == cluster.ExpiryEntry || entry.Kind != cluster.RequestEntry && (r.RolloutID != "" || c.OwnerName != "") {
		owner = c.OwnerID
	}
	notification := storedNotification{ownerID: owner, actorID: actor.ID, Notification: cluster.Notification{
		Org: c.Org, Time: tx.Now, Event: entry.NotificationKind(), Cluster: c.Name, RequestID: entry.RequestID,
		Headline: entry.Headline(c.Name), Detail: entry.Message,
	}}
	if entry.Kind == cluster.PhaseEntry {
		if err := tx.foldIfFlapping(ctx, &notification, c); err != nil {
			return err
		}
	}
	return tx.saveNotification(ctx, notification)
}

func (tx *Tx) saveNotification(ctx context.Context, notification storedNotification) (err error) {
	if err := tx.exec(ctx, `DELETE FROM notices WHERE happened_at < $1`, millis{new(tx.Now.Add(-notificationRetention))}); err != nil {
		return err
	}
	notification.Number, err = tx.nextNotificationNumber(ctx, notification.Org)
	if err != nil {
		return err
	}
	tx.notify(NotificationAdded, OrgTopic(notification.Org))
	return tx.exec(ctx, `INSERT INTO notices (`+storedNotificationColumns+`)
		VALUES ($1, $2, $3, $4, $5, $6, $7, $8, $9, $10, $11, $12, $13, $14, $15)`, storedNotificationFields(&notification)...)
}

func (tx *Tx) nextNotificationNumber(ctx context.Context, org string) (int64, error) {
	return one(ctx, tx.Queries, "org", single[int64],
		`UPDATE orgs SET last_notice = last_notice + 1 WHERE name = $1 RETURNING last_notice`, org)
}

// notificationFilter selects the notifications for the user in inbox.AwaitingApprover: those about their own requests and clusters,
// those about requests that still wait for their approval, and other people's comments on a request that they have acted on.
func notificationFilter(inbox RequestQuery) *filter {
	f := inbox.filter()
	waiting := `SELECT id FROM requests` + f.where()
	user, needed, commented := f.arg(inbox.AwaitingApprover), f.arg(cluster.ApprovalNeeded), f.arg(cluster.Commented)
	f.conditions = nil
	whereIn(f, unindexed("org"), inbox.Orgs)
	toApprove := `request_id IN (` + waiting + `) AND event IN (` + needed + `, ` + commented + `)`
	own := `owner_id = ` + user + ` AND event <> ` + needed
	followed := `event = ` + commented + ` AND EXISTS (
		SELECT 1 FROM audit a WHERE a.request_id = notices.request_id AND a.actor_id = ` + user + ` AND a.happened_at <= notices.happened_at)`
	// A rollout has one for each of its orgs, and a user is shown one of those.
	ofRollout := `rollout_id > '' AND (` + anyOf(f, unindexed("org"), inbox.AdminOf) + ` OR owner_id = ` + user + `) AND NOT EXISTS (
		SELECT 1 FROM notices other WHERE other.happened_at = notices.happened_at AND other.rollout_id = notices.rollout_id
		AND other.org < notices.org AND (` + anyOf(f, "other.org", inbox.AdminOf) + ` OR other.owner_id = ` + user + `))`
	ofAccess := `event = ` + f.arg(cluster.AccessChanged) + ` AND owner_id = '' AND ` + anyOf(f, unindexed("org"), inbox.AdminOf)
	f.and(`(` + toApprove + ` OR ` + own + ` AND rollout_id = '' OR ` + followed + ` OR ` + ofRollout + ` OR ` + ofAccess + `)`)
	f.and(`NOT folded AND (event <> ` + commented + ` OR actor_id <> ` + user + `)`)
	return f
}

// NotificationsFor returns a page of the notifications for the user in inbox.AwaitingApprover, newest first.
func (q Queries) NotificationsFor(ctx context.Context, inbox RequestQuery) (Page[cluster.Notification], error) {
	f := notificationFilter(inbox)
	var at, number int64
	var org string
	if _, err := fmt.Sscanf(inbox.After, "%d.%d.%s", &at, &number, &org); err == nil {
		f.and(`(happened_at, number, org) < (` + f.arg(at) + `, ` + f.arg(number) + `, ` + f.arg(org) + `)`)
	}
	statement := `SELECT ` + notificationColumns + `, ` + isUnread(f, inbox) + ` FROM notices` + f.where() + `
		ORDER BY happened_at DESC, number DESC, org DESC LIMIT ` + f.arg(inbox.Limit+1)
	fields := func(n *cluster.Notification) []any { return append(notificationFields(n), &n.Unread) }
	notifications, err := all(ctx, q, fields, statement, f.args...)
	cursor := func(n cluster.Notification) string {
		return fmt.Sprintf("%d.%d.%s", n.Time.UnixMilli(), n.Number, n.Org)
	}
	return pageOf(notifications, inbox.Limit, cursor), err
}

// IsNotifiedOf reports whether a notification is among those for the user in inbox.AwaitingApprover.
func (q Queries) IsNotifiedOf(ctx context.Context, inbox RequestQuery, n cluster.Notification) (bool, error) {
	f := notificationFilter(inbox)
	f.and(`org = ` + f.arg(n.Org) + ` AND number = ` + f.arg(n.Number))
	return q.anyRow(ctx, `SELECT org FROM notices`+f.where(), f.args...)
}

func isUnread(f *filter, inbox RequestQuery) string {
	return `happened_at > COALESCE((SELECT notices_read_at FROM users WHERE id = ` + f.arg(inbox.AwaitingApprover) + `), 0)`
}

// CountUnread counts the notifications that the user in inbox.AwaitingApprover has not marked as read.
func (q Queries) CountUnread(ctx context.Context, inbox RequestQuery) (int, error) {
	f := notificationFilter(inbox)
	// The sum keeps the planner from the index by time, which has everybody's notifications.
	f.and(`0 + ` + isUnread(f, inbox))
	return one(ctx, q, "count", single[int], `SELECT COUNT(*) FROM notices`+f.where(), f.args...)
}

// MarkRead marks a user's notifications as read up to a time. A time in the future is ignored.
func (tx *Tx) MarkRead(ctx context.Context, userID string, until time.Time) error {
	return tx.exec(ctx, `UPDATE users SET notices_read_at = $2 WHERE id = $1 AND notices_read_at < $2 AND $2 <= $3`,
		userID, millis{&until}, millis{&tx.Now})
}
