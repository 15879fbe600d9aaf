package store

import (
	"context"
	"time"

	"slipway.dev/slipway/internal/cluster"
)

// Lease is a worker's claim on a delivery. Once another worker has claimed it, nothing can be done with this one.
type Lease struct {
	RequestID string
	Org       string
	// Attempt counts from 1.
	Attempt int
	token   string
}

func (tx *Tx) enqueue(ctx context.Context, r *cluster.Request) error {
	tx.ring(Queued)
	return tx.exec(ctx, `INSERT INTO deliveries (request_id, target, attempts, lease, due_at) VALUES ($1, $2, 0, '', $3)`,
		r.ID, r.Plan.Target, millis{&tx.Now})
}

// DueTargets returns the targets that have a delivery to claim.
func (q Queries) DueTargets(ctx context.Context, now time.Time) ([]string, error) {
	return all(ctx, q, single[string], `SELECT DISTINCT target FROM deliveries WHERE due_at <= $1`, millis{&now})
}

// Claim leases the target's longest-due delivery, or returns NotFound.
func (tx *Tx) Claim(ctx context.Context, target string, length time.Duration) (Lease, error) {
	return one(ctx, tx.Queries, "delivery", func(l *Lease) []any { return []any{&l.RequestID, &l.Attempt, &l.token, &l.Org} },
		`UPDATE deliveries SET attempts = attempts + 1, lease = $1, due_at = $2
		WHERE due_at <= $4 AND request_id = (SELECT request_id FROM deliveries WHERE target = $3 AND due_at <= $4 ORDER BY due_at LIMIT 1)
		RETURNING request_id, attempts, lease, (SELECT org FROM requests WHERE id = request_id)`,
		NewID(), millis{new(tx.Now.Add(length))}, target, millis{&tx.Now})
}

// Renew extends a lease. Like Release and Dequeue, it returns NotFound if the lease has been lost.
func (tx *Tx) Renew(ctx context.Context, lease Lease, length time.Duration) error {
	return tx.postpone(ctx, lease, lease.token, length)
}

// Release gives a lease up, and has the delivery wait before its next attempt.
func (tx *Tx) Release(ctx context.Context, lease Lease, wait time.Duration) error {
	return tx.postpone(ctx, lease, "", wait)
}

func (tx *Tx) postpone(ctx context.Context, lease Lease, holder string, by time.Duration) error {
	_, err := one(ctx, tx.Queries, "lease", single[string], `UPDATE deliveries SET lease = $3, due_at = $4 WHERE request_id = $1 AND lease = $2 RETURNING lease`,
		lease.RequestID, lease.token, holder, millis{new(tx.Now.Add(by))})
	return err
}

// Recall takes a delivery off the queue. It refuses during an attempt, which may yet succeed.
func (tx *Tx) Recall(ctx context.Context, requestID string) error {
	recalled, err := all(ctx, tx.Queries, single[string], `DELETE FROM deliveries WHERE request_id = $1 AND lease = '' RETURNING request_id`, requestID)
	if err == nil && len(recalled) == 0 {
		return cluster.Refuse(cluster.Conflict, "Slipway is trying to deliver this request right now. If that fails too, withdraw it then.")
	}
	return err
}

// Dequeue ends a delivery.
func (tx *Tx) Dequeue(ctx context.Context, lease Lease) error {
	_, err := one(ctx, tx.Queries, "lease", single[string], `DELETE FROM deliveries WHERE request_id = $1 AND lease = $2 RETURNING lease`,
		lease.RequestID, lease.token)
	return err
}

// NoteDelay says on a request what holds its delivery up.
func (tx *Tx) NoteDelay(ctx context.Context, r cluster.Request, cause string) error {
	tx.ring(ClusterTopic(r.ClusterID))
	return tx.exec(ctx, `UPDATE requests SET outcome = $2 WHERE id = $1`, r.ID, cause)
}
