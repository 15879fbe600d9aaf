package store

import (
	"context"
	"time"

	"slipway.dev/slipway/internal/cluster"
)

// durationsKept is how many of a template's latest timings are kept to estimate the next one.
const durationsKept = 10

// recordDuration stores how long a cluster took to be provisioned, updated or deleted. It stores nothing if the hub went unwatched
// meanwhile, because the end may have been seen late.
func (tx *Tx) recordDuration(ctx context.Context, c cluster.Cluster, run cluster.Progress) error {
	if c.ReadOnly() {
		return nil // A discovered cluster has no template to store a timing for.
	}
	until, err := tx.WatchedUntil(ctx, c.Hub)
	if err != nil {
		return err
	}
	if tx.Now.Sub(until) > WatchLapse {
		return nil
	}
	gaps, err := tx.WatchGaps(ctx, c.Hub, run.Since, 1)
	if err != nil {
		return err
	}
	if len(gaps) > 0 {
		return nil
	}
	if c.Phase == cluster.Ready {
		tx.readyEvents = append(tx.readyEvents, ReadyEvent{c.Driver, run.Phase, tx.Now.Sub(run.Since)})
	}
	if err := tx.exec(ctx, `INSERT INTO durations (template, phase, began_at, ended_at) VALUES ($1, $2, $3, $4)`,
		c.Template, run.Phase, millis{&run.Since}, millis{&tx.Now}); err != nil {
		return err
	}
	return tx.exec(ctx, `DELETE FROM durations WHERE template = $1 AND phase = $2 AND ended_at <
		(SELECT ended_at FROM durations WHERE template = $1 AND phase = $2 ORDER BY ended_at DESC LIMIT 1 OFFSET $3)`,
		c.Template, run.Phase, durationsKept-1)
}

// ProvisioningTimes returns how long the template's latest clusters took to finish a phase: Provisioning, Updating or Deleting.
func (q Queries) ProvisioningTimes(ctx context.Context, template string, phase cluster.Phase) ([]time.Duration, error) {
	return all(ctx, q, single[time.Duration],
		`SELECT (ended_at - began_at) * $3 FROM durations WHERE template = $1 AND phase = $2`, template, phase, time.Millisecond)
}
