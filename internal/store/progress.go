package store

import (
	"context"
	"time"

	"slipway.dev/slipway/internal/cluster"
)

// runsKept is how many of a template's latest runs make its usual time.
const runsKept = 10

// addRun leaves out a run with a gap in it, since its end may have been seen late.
func (tx *Tx) addRun(ctx context.Context, c cluster.Cluster, run cluster.Progress) error {
	if c.ReadOnly() {
		return nil // It has no template to be a measure of.
	}
	until, err := tx.WatchedUntil(ctx, c.Hub)
	if err != nil || tx.Now.Sub(until) > WatchLapse {
		return err
	}
	if gaps, err := tx.Gaps(ctx, c.Hub, run.Since, 1); err != nil || len(gaps) > 0 {
		return err
	}
	if c.Phase == cluster.Ready {
		tx.arrivals = append(tx.arrivals, ReadyEvent{c.Driver, run.Phase, tx.Now.Sub(run.Since)})
	}
	if err := tx.exec(ctx, `INSERT INTO durations (template, phase, began_at, ended_at) VALUES ($1, $2, $3, $4)`,
		c.Template, run.Phase, millis{&run.Since}, millis{&tx.Now}); err != nil {
		return err
	}
	return tx.exec(ctx, `DELETE FROM durations WHERE template = $1 AND phase = $2 AND ended_at <
		(SELECT ended_at FROM durations WHERE template = $1 AND phase = $2 ORDER BY ended_at DESC LIMIT 1 OFFSET $3)`, c.Template, run.Phase, runsKept-1)
}

// ProvisioningTimes returns how long the template's clusters have lately taken over the work that begins in a phase.
func (q Queries) ProvisioningTimes(ctx context.Context, template string, phase cluster.Phase) ([]time.Duration, error) {
	return all(ctx, q, single[time.Duration],
		`SELECT (ended_at - began_at) * $3 FROM durations WHERE template = $1 AND phase = $2`, template, phase, time.Millisecond)
}
