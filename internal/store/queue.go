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
	Attempt       int
	target, token string
}

// enqueue makes a delivery due now, unless a worker is at it.
func (tx *Tx) enqueue(ctx context.Context, r *cluster.Request) error {
	tx.notify(Queued)
	if err := tx.exec(ctx, `INSERT INTO targets (name) VALUES ($1) ON CONFLICT DO NOTHING`, r.Plan.Target); err != nil {
		return err
	}
	return tx.exec(ctx, `INSERT INTO deliveries (request_id, target, attempts, lease, due_at) VALUES ($1, $2, 0, '', $3)
		ON CONFLICT (request_id) DO UPDATE SET due_at = $3 WHERE deliveries.lease = ''`,
		r.ID, r.Plan.Target, millis{&tx.Now})
}

// DueTargets returns the targets that have a delivery to claim.
func (q Queries) DueTargets(ctx context.Context, now time.Time) ([]string, error) {
	return all(ctx, q, single[string], `SELECT DISTINCT target FROM deliveries WHERE due_at <= $1`, millis{&now})
}

// LeaseDeliveries leases up to limit of the target's deliveries, the longest due first.
// It gives none while another worker holds a lease on the target, so that replicas take turns.
func (tx *Tx) LeaseDeliveries(ctx context.Context, target string, limit int, length time.Duration) ([]Lease, error) {
	if free, err := all(ctx, tx.Queries, single[string], `SELECT name FROM targets WHERE name = $1`+tx.skipLocked(), target); err != nil || len(free) == 0 {
		return nil, err
	}
	return all(ctx, tx.Queries, func(l *Lease) []any { return []any{&l.RequestID, &l.Attempt, &l.target, &l.token, &l.Org} },
		// PostgreSQL may run a plain subquery once for each row, and so pick more than the limit.
		`WITH picked AS MATERIALIZED (
			SELECT request_id FROM deliveries WHERE target = $3 AND due_at <= $4 ORDER BY due_at, request_id LIMIT $5`+tx.skipLocked()+`)
		UPDATE deliveries SET attempts = attempts + 1, lease = $1, due_at = $2
		WHERE due_at <= $4 AND request_id IN (SELECT request_id FROM picked)
		AND NOT EXISTS (SELECT 1 FROM deliveries WHERE target = $3 AND due_at > $4 AND lease <> '')
		RETURNING request_id, attempts, target, lease, (SELECT org FROM requests WHERE id = request_id)`,
		NewID(), millis{new(tx.Now.Add(length))}, target, millis{&tx.Now}, limit)
}

// Renew extends a lease and those that were claimed with it. It returns NotFound if all have been lost.
func (tx *Tx) Renew(ctx context.Context, lease Lease, length time.Duration) error {
	// With the target locked, no claim takes the lease for lapsed while it is being renewed.
	if err := tx.exec(ctx, `UPDATE targets SET name = name WHERE name = $1`, lease.target); err != nil {
		return err
	}
	return tx.requireRow(ctx, "lease", `UPDATE deliveries SET due_at = $2 WHERE lease = $1 RETURNING lease`,
		lease.token, millis{new(tx.Now.Add(length))})
}

// Release gives a lease up, and has the delivery wait before its next attempt. Like Dequeue, it returns NotFound if the lease has been lost.
func (tx *Tx) Release(ctx context.Context, lease Lease, wait time.Duration) error {
	return tx.requireRow(ctx, "lease", `UPDATE deliveries SET lease = '', due_at = $3 WHERE request_id = $1 AND lease = $2 RETURNING lease`,
		lease.RequestID, lease.token, millis{new(tx.Now.Add(wait))})
}

// Reschedule is Release after an attempt that went well, so that the backoff of a later fault starts afresh.
func (tx *Tx) Reschedule(ctx context.Context, lease Lease, wait time.Duration) error {
	if err := tx.Release(ctx, lease, wait); err != nil {
		return err
	}
	return tx.exec(ctx, `UPDATE deliveries SET attempts = 0 WHERE request_id = $1`, lease.RequestID)
}

// CancelDelivery takes a delivery off the queue before it has been attempted. A worker that holds it finds out before it writes.
func (tx *Tx) CancelDelivery(ctx context.Context, requestID string) error {
	return tx.exec(ctx, `DELETE FROM deliveries WHERE request_id = $1`, requestID)
}

// MarkAttempted records that a delivery's target may hold some of it from now on. It returns NotFound if the lease has been lost.
func (tx *Tx) MarkAttempted(ctx context.Context, lease Lease) error {
	return tx.requireRow(ctx, "lease", `UPDATE requests SET attempted = TRUE
		WHERE id = (SELECT request_id FROM deliveries WHERE request_id = $1 AND lease = $2) RETURNING id`, lease.RequestID, lease.token)
}

// Dequeue ends a delivery.
func (tx *Tx) Dequeue(ctx context.Context, lease Lease) error {
	return tx.requireRow(ctx, "lease", `DELETE FROM deliveries WHERE request_id = $1 AND lease = $2 RETURNING lease`,
		lease.RequestID, lease.token)
}

// NoteDelay stores why a request's delivery waits: its Outcome, and whether that is a fault.
func (tx *Tx) NoteDelay(ctx context.Context, r cluster.Request) error {
	tx.notify(ClusterTopic(r.ClusterID))
	return tx.exec(ctx, `UPDATE requests SET outcome = $2, held_up = $3 WHERE id = $1`, r.ID, r.Outcome, r.HeldUp)
}
