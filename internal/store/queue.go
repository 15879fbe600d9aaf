package store

import (
	"context"
	"strings"
	"time"

	"slipway.dev/slipway/internal/cluster"
)

// Lease is a worker's exclusive, time-limited right to carry out one delivery. It stops working once another worker has leased the
// delivery.
type Lease struct {
	RequestID string
	Org       string
	// Attempt counts from 1.
	Attempt       int
	target, token string
}

// enqueue queues a request for delivery now, unless a worker is already delivering it.
func (tx *Tx) enqueue(ctx context.Context, r *cluster.Request) error {
	tx.notify(Queued)
	if err := tx.exec(ctx, `INSERT INTO targets (name) VALUES ($1) ON CONFLICT DO NOTHING`, r.Plan.Target); err != nil {
		return err
	}
	return tx.exec(ctx, `INSERT INTO deliveries (request_id, target, attempts, lease, due_at) VALUES ($1, $2, 0, '', $3)
		ON CONFLICT (request_id) DO UPDATE SET due_at = $3 WHERE deliveries.lease = ''`,
		r.ID, r.Plan.Target, millis{&tx.Now})
}

// DueTargets returns the targets that have a delivery due.
func (q Queries) DueTargets(ctx context.Context, now time.Time) ([]string, error) {
	return all(ctx, q, single[string], `SELECT DISTINCT target FROM deliveries WHERE due_at <= $1`, millis{&now})
}

// DueOrgs returns the orgs that have a delivery due to a target.
func (q Queries) DueOrgs(ctx context.Context, target string) ([]string, error) {
	return all(ctx, q, single[string], `SELECT DISTINCT r.org FROM deliveries d JOIN requests r ON r.id = d.request_id
		WHERE d.target = $1 AND d.due_at <= $2`, target, millis{new(q.Now())})
}

// LeaseDeliveries leases up to limit of an org's deliveries to a target, the longest due first. An empty org stands for all.
// It gives none while another worker holds a lease on one of them, so that replicas take turns.
func (tx *Tx) LeaseDeliveries(ctx context.Context, target, org string, limit int, length time.Duration) ([]Lease, error) {
	const ofOrg = `$6 IN ('', (SELECT org FROM requests WHERE id = request_id))`
	lock := tx.skipLocked()
	if org != "" {
		// Whoever has the row may be leasing another org's, which is no reason to give up.
		lock = strings.TrimSuffix(lock, " SKIP LOCKED")
	}
	free, err := tx.anyRow(ctx, `SELECT name FROM targets WHERE name = $1`+lock, target)
	if err != nil {
		return nil, err
	}
	if !free {
		return nil, nil
	}
	return all(ctx, tx.Queries, func(l *Lease) []any { return []any{&l.RequestID, &l.Attempt, &l.target, &l.token, &l.Org} },
		// PostgreSQL may run a plain subquery once for each row, and so pick more than the limit.
		`WITH picked AS MATERIALIZED (
			SELECT request_id FROM deliveries WHERE target = $3 AND due_at <= $4 AND `+ofOrg+`
			ORDER BY due_at, request_id LIMIT $5`+tx.skipLocked()+`)
		UPDATE deliveries SET attempts = attempts + 1, lease = $1, due_at = $2
		WHERE due_at <= $4 AND request_id IN (SELECT request_id FROM picked)
		AND NOT EXISTS (SELECT 1 FROM deliveries WHERE target = $3 AND due_at > $4 AND lease <> '' AND `+ofOrg+`)
		RETURNING request_id, attempts, target, lease, (SELECT org FROM requests WHERE id = request_id)`,
		NewID(), millis{new(tx.Now.Add(length))}, target, millis{&tx.Now}, limit, org)
}

// RenewLease extends a delivery's lease, and the others from the same call of LeaseDeliveries. It returns NotFound if all have been lost.
func (tx *Tx) RenewLease(ctx context.Context, lease Lease, length time.Duration) error {
	// Locking the target's row keeps another worker from taking the lease as expired while it is being renewed.
	if err := tx.exec(ctx, `UPDATE targets SET name = name WHERE name = $1`, lease.target); err != nil {
		return err
	}
	return tx.requireRow(ctx, "lease", `UPDATE deliveries SET due_at = $2 WHERE lease = $1 RETURNING lease`,
		lease.token, millis{new(tx.Now.Add(length))})
}

// ReleaseLease gives up a delivery's lease, and delays its next attempt by wait. It returns NotFound if the lease has been lost.
func (tx *Tx) ReleaseLease(ctx context.Context, lease Lease, wait time.Duration) error {
	return tx.requireRow(ctx, "lease", `UPDATE deliveries SET lease = '', due_at = $3 WHERE request_id = $1 AND lease = $2 RETURNING lease`,
		lease.RequestID, lease.token, millis{new(tx.Now.Add(wait))})
}

// Reschedule gives up a delivery's lease, delays its next attempt by wait, and resets its count of attempts so that backoff starts
// over. It is for an attempt that did not fail.
func (tx *Tx) Reschedule(ctx context.Context, lease Lease, wait time.Duration) error {
	if err := tx.ReleaseLease(ctx, lease, wait); err != nil {
		return err
	}
	return tx.exec(ctx, `UPDATE deliveries SET attempts = 0 WHERE request_id = $1`, lease.RequestID)
}

// CancelDelivery takes a delivery off the queue before it has been attempted. A worker that holds it finds out before it writes.
func (tx *Tx) CancelDelivery(ctx context.Context, requestID string) error {
	return tx.exec(ctx, `DELETE FROM deliveries WHERE request_id = $1`, requestID)
}

// MarkAttempted records that a delivery is about to write, so that the hub or Git repository may hold part of the request from now on.
// It returns NotFound if the lease has been lost.
func (tx *Tx) MarkAttempted(ctx context.Context, lease Lease) error {
	return tx.requireRow(ctx, "lease", `UPDATE requests SET attempted = TRUE
		WHERE id = (SELECT request_id FROM deliveries WHERE request_id = $1 AND lease = $2) RETURNING id`, lease.RequestID, lease.token)
}

// Dequeue removes a finished delivery from the queue. It returns NotFound if the lease has been lost.
func (tx *Tx) Dequeue(ctx context.Context, lease Lease) error {
	return tx.requireRow(ctx, "lease", `DELETE FROM deliveries WHERE request_id = $1 AND lease = $2 RETURNING lease`,
		lease.RequestID, lease.token)
}

// NoteDelay stores why a request has not been delivered yet (its Outcome), and whether an error is the cause (HeldUp).
func (tx *Tx) NoteDelay(ctx context.Context, r cluster.Request) error {
	tx.notify(ClusterTopic(r.ClusterID))
	return tx.exec(ctx, `UPDATE requests SET outcome = $2, held_up = $3 WHERE id = $1`, r.ID, r.Outcome, r.HeldUp)
}

// SaveHold stores until when a window or a freeze holds a request, or why it no longer does.
func (tx *Tx) SaveHold(ctx context.Context, r cluster.Request) error {
	return tx.exec(ctx, `UPDATE requests SET held_until = $2, window_override = $3 WHERE id = $1`,
		r.ID, millisOrNull{&r.HeldUntil}, r.WindowOverride)
}
