package store

import (
	"context"
	"time"

	"slipway.dev/slipway/internal/cluster"
)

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

// ReadyEvent is a cluster's becoming Ready.
type ReadyEvent struct {
	Driver string
	// From is the phase in which the work began.
	From cluster.Phase
	Took time.Duration
}
