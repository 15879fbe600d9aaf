package store

import (
	"context"
	"math"

	"slipway.dev/slipway/internal/cluster"
)

const entryColumns = `id, happened_at, kind, object, type, status, reason, message, tone, actor, request_id, occurrences, link`

func entryFields(e *cluster.Entry) []any {
	return []any{
		&e.ID, millis{&e.Time}, &e.Kind, &e.Object, &e.Type, &e.Status, &e.Reason, &e.Message, &e.Tone,
		&e.Actor, &e.RequestID, &e.Count, &e.Link,
	}
}

// AppendEntries adds entries to a cluster's timeline. The time of each is now unless one is given,
// and is never before the entry ahead of it, whatever a hub's clock says.
func (tx *Tx) AppendEntries(ctx context.Context, clusterID string, entries ...cluster.Entry) error {
	return tx.appendEntriesBy(ctx, cluster.Person{}, clusterID, entries...)
}

func (tx *Tx) appendEntriesBy(ctx context.Context, actor cluster.Person, clusterID string, entries ...cluster.Entry) error {
	if len(entries) == 0 {
		return nil
	}
	last, err := one(ctx, tx.Queries, "cluster", func(e *cluster.Entry) []any { return []any{&e.ID, millis{&e.Time}} },
		`SELECT last_entry, last_entry_at FROM clusters WHERE id = $1`, clusterID)
	if err != nil {
		return err
	}
	for _, entry := range entries {
		if entry.Time.IsZero() || entry.Time.After(tx.Now) {
			entry.Time = tx.Now
		}
		entry.ID = last.ID + 1
		if entry.Time.Before(last.Time) {
			entry.Time = last.Time
		}
		if err := tx.addNotification(ctx, actor, clusterID, entry); err != nil {
			return err
		}
		if err := tx.exec(ctx,
			`INSERT INTO timeline (`+entryColumns+`, cluster_id) VALUES ($1, $2, $3, $4, $5, $6, $7, $8, $9, $10, $11, $12, $13, $14)`,
			append(entryFields(&entry), clusterID)...); err != nil {
			return err
		}
		last = entry
	}
	tx.notify(ClusterTopic(clusterID))
	return tx.exec(ctx, `UPDATE clusters SET last_entry = $2, last_entry_at = $3 WHERE id = $1`, clusterID, last.ID, millis{&last.Time})
}

// EntriesAfter returns a cluster's timeline entries after an id, oldest first.
func (q Queries) EntriesAfter(ctx context.Context, clusterID string, after int64, limit int) ([]cluster.Entry, error) {
	return all(ctx, q, entryFields, `SELECT `+entryColumns+` FROM timeline WHERE cluster_id = $1 AND id > $2 ORDER BY id LIMIT $3`,
		clusterID, after, limit)
}

// EntriesBefore returns a cluster's timeline entries before an id, newest first. An id of 0 starts at the end.
func (q Queries) EntriesBefore(ctx context.Context, clusterID string, before int64, limit int) ([]cluster.Entry, error) {
	if before == 0 {
		before = math.MaxInt64
	}
	return all(ctx, q, entryFields, `SELECT `+entryColumns+` FROM timeline WHERE cluster_id = $1 AND id < $2 ORDER BY id DESC LIMIT $3`,
		clusterID, before, limit)
}

// StatesBefore returns the state at the start of the timeline entries with ids first to last: the latest earlier entry for the phase,
// and for each condition that changes in that range.
func (q Queries) StatesBefore(ctx context.Context, clusterID string, first, last int64) ([]cluster.Entry, error) {
	return all(ctx, q, entryFields, `SELECT `+entryColumns+` FROM timeline WHERE cluster_id = $1 AND id IN (
		SELECT (SELECT MAX(t.id) FROM timeline t WHERE t.cluster_id = $1 AND t.kind = series.kind AND t.object = series.object
		AND t.type = series.type AND t.id < $2)
		FROM (SELECT kind, object, type FROM timeline WHERE cluster_id = $1 AND id BETWEEN $2 AND $3 AND status <> ''
			UNION SELECT 'phase', '', 'Phase') series) ORDER BY id`, clusterID, first, last)
}

// RequestHistory returns the timeline entries of one request, oldest first.
func (q Queries) RequestHistory(ctx context.Context, r cluster.Request) ([]cluster.Entry, error) {
	return all(ctx, q, entryFields, `SELECT `+entryColumns+` FROM timeline WHERE cluster_id = $1 AND request_id = $2 ORDER BY id`,
		r.ClusterID, r.ID)
}

// GoneSinceDelivery reports whether an object has left the hub since the cluster's last delivery.
func (q Queries) GoneSinceDelivery(ctx context.Context, clusterID string, ref cluster.Ref) (bool, error) {
	kinds, err := all(ctx, q, single[string], `SELECT kind FROM timeline WHERE cluster_id = $1
		AND (kind = $2 AND object = $3 AND reason = 'Gone' OR kind = $4 AND type = $5) ORDER BY id DESC LIMIT 1`,
		clusterID, cluster.ObjectEntry, ref.String(), cluster.RequestEntry, cluster.Deliver)
	return len(kinds) > 0 && kinds[0] == string(cluster.ObjectEntry), err
}
