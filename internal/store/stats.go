package store

import (
	"context"
	"time"

	"slipway.dev/slipway/internal/cluster"
)

// QueueBacklog sums up the work that is waiting in one queue.
type QueueBacklog struct {
	Name    string
	Waiting int
	// Since is when the oldest item began to wait.
	Since time.Time
	// Cause is the error that delays one of the items, or empty if none has failed.
	Cause string
}

func backlogFields(b *QueueBacklog) []any {
	return []any{&b.Name, &b.Waiting, millis{&b.Since}, &b.Cause}
}

// DeliveryBacklogs returns a QueueBacklog for each target that has deliveries queued. Pull requests that only wait to be merged are not
// counted.
func (q Queries) DeliveryBacklogs(ctx context.Context) ([]QueueBacklog, error) {
	return all(ctx, q, backlogFields, `SELECT d.target, COUNT(*), MIN(r.changed_at), MAX(CASE WHEN r.held_up THEN r.outcome ELSE '' END)
		FROM deliveries d JOIN requests r ON r.id = d.request_id WHERE r.state = 'approved' OR r.held_up
		GROUP BY d.target ORDER BY d.target`)
}

// RenewalBacklog returns how many users have a refresh token, and a QueueBacklog of those whose last refresh failed.
func (q Queries) RenewalBacklog(ctx context.Context) (renewed int, backlog QueueBacklog, err error) {
	renewed, err = one(ctx, q, "count", single[int], `SELECT COUNT(*) FROM renewals WHERE sealed_token <> ''`)
	if err != nil {
		return 0, backlog, err
	}
	backlog, err = one(ctx, q, "backlog", backlogFields,
		`SELECT '', COUNT(*), MIN(confirmed_at), COALESCE(MAX(fault), '') FROM renewals WHERE fault <> ''`)
	return renewed, backlog, err
}

// Count is how many requests are in one state, or how many clusters are in one phase on a hub.
type Count struct {
	Hub, State string
	Number     int
}

func countFields(c *Count) []any { return []any{&c.Hub, &c.State, &c.Number} }

// RequestCounts counts the requests of all orgs by state. States that no request is in are left out.
func (q Queries) RequestCounts(ctx context.Context) ([]Count, error) {
	return all(ctx, q, countFields, `SELECT '', state, COUNT(*) FROM requests GROUP BY state`)
}

// ClusterCounts counts the clusters of all orgs by hub and phase. Deleted clusters are left out.
func (q Queries) ClusterCounts(ctx context.Context) ([]Count, error) {
	return all(ctx, q, countFields, `SELECT hub, phase, COUNT(*) FROM clusters WHERE phase <> $1 GROUP BY hub, phase`, cluster.Deleted)
}

// ReadyEvent reports that a cluster has become Ready, and how long that took.
type ReadyEvent struct {
	Driver string
	// From is the phase in which the timing began, such as Provisioning or Updating.
	From cluster.Phase
	Took time.Duration
}
