package store

import (
	"context"
	"time"

	"slipway.dev/slipway/internal/cluster"
)

// RequestCount is how many requests, of all orgs, are in a state.
type RequestCount struct {
	State cluster.State
	Count int
}

// RequestCounts leaves out the states that no request is in.
func (q Queries) RequestCounts(ctx context.Context) ([]RequestCount, error) {
	return all(ctx, q, func(c *RequestCount) []any { return []any{&c.State, &c.Count} }, `SELECT state, COUNT(*) FROM requests GROUP BY state`)
}

// ClusterCount is how many clusters, of all orgs, are in a phase on a hub.
type ClusterCount struct {
	Hub   string
	Phase cluster.Phase
	Count int
}

// ClusterCounts leaves out deleted clusters.
func (q Queries) ClusterCounts(ctx context.Context) ([]ClusterCount, error) {
	return all(ctx, q, func(c *ClusterCount) []any { return []any{&c.Hub, &c.Phase, &c.Count} },
		`SELECT hub, phase, COUNT(*) FROM clusters WHERE phase <> $1 GROUP BY hub, phase`, cluster.Deleted)
}

// ReadyEvent is a cluster's becoming Ready.
type ReadyEvent struct {
	Driver string
	// From is the phase in which the work began.
	From cluster.Phase
	Took time.Duration
}
