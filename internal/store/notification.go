package store

import (
	"cmp"
	"context"
	"time"

	"slipway.dev/slipway/internal/cluster"
)

// newsLife is how long news is kept, for people and for a receiver that is down.
const newsLife = 30 * 24 * time.Hour

// NotificationAdded rings when there is news.
const NotificationAdded Topic = "announced"

const newsColumns = `org, number, happened_at, event, cluster, request_id, headline, detail`

func newsFields(n *cluster.Notification) []any {
	return []any{&n.Org, &n.Number, millis{&n.Time}, &n.Event, &n.Cluster, &n.RequestID, &n.Headline, &n.Detail}
}

// announce queues an entry that is news, in the transaction that makes it true.
func (tx *Tx) announce(ctx context.Context, clusterID string, entry cluster.Entry) error {
	if entry.Event() == "" {
		return nil
	}
	c, err := one(ctx, tx.Queries, "cluster", clusterFields, selectClusters+` WHERE c.id = $1`, clusterID)
	// Nobody here asked for a discovered cluster, and a whole fleet may arrive at once.
	if err != nil || c.ReadOnly() && entry.Kind != cluster.RequestEntry {
		return err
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
	news := cluster.Notification{
		Org: c.Org, Time: tx.Now, Event: entry.Event(), Cluster: c.Name, RequestID: entry.RequestID,
		Headline: entry.Headline(c.Name), Detail: entry.Message,
	}
	news.Number, err = one(ctx, tx.Queries, "org", single[int64], `UPDATE orgs SET last_notice = last_notice + 1 WHERE name = $1 RETURNING last_notice`, c.Org)
	if err != nil {
		return err
	}
	if err := tx.exec(ctx, `DELETE FROM notices WHERE happened_at < $1`, millis{new(tx.Now.Add(-newsLife))}); err != nil {
		return err
	}
	tx.notify(NotificationAdded, OrgTopic(c.Org))
	return tx.exec(ctx, `INSERT INTO notices (`+newsColumns+`, owner_id) VALUES ($1, $2, $3, $4, $5, $6, $7, $8, $9)`, append(newsFields(&news), owner)...)
}

// newsFilter keeps what concerns the owner of an inbox: news of their own
// requests and clusters, and calls for approval for as long as those wait for them.
func newsFilter(inbox RequestQuery) *filter {
	f := inbox.filter()
	waiting, needed := `SELECT id FROM requests`+f.where(), f.arg(cluster.ApprovalNeeded)
	f.terms = nil
	among(f, unindexed("org"), inbox.Orgs)
	f.and(`(request_id IN (` + waiting + `) AND event = ` + needed + ` OR owner_id = ` + f.arg(inbox.AwaitingApprover) + ` AND event <> ` + needed + `)`)
	return f
}

// NotificationsFor returns the latest news for the owner of an inbox, newest first.
func (q Queries) NotificationsFor(ctx context.Context, inbox RequestQuery, limit int) ([]cluster.Notification, error) {
	f := newsFilter(inbox)
	statement := `SELECT ` + newsColumns + ` FROM notices` + f.where() + ` ORDER BY happened_at DESC, number DESC LIMIT ` + f.arg(limit)
	return all(ctx, q, newsFields, statement, f.args...)
}

// Unread counts their news since they last marked it read.
func (q Queries) Unread(ctx context.Context, inbox RequestQuery) (int, error) {
	f := newsFilter(inbox)
	f.and(`happened_at > (SELECT notices_read_at FROM users WHERE id = ` + f.arg(inbox.AwaitingApprover) + `)`)
	return one(ctx, q, "count", single[int], `SELECT COUNT(*) FROM notices`+f.where(), f.args...)
}

// MarkRead marks a user's news as read up to a time, which is not in the future.
func (tx *Tx) MarkRead(ctx context.Context, userID string, until time.Time) error {
	return tx.exec(ctx, `UPDATE users SET notices_read_at = $2 WHERE id = $1 AND notices_read_at < $2 AND $2 <= $3`, userID, millis{&until}, millis{&tx.Now})
}
