package store

import (
	"context"

	"slipway.dev/slipway/internal/cluster"
)

// Endpoints returns the ways into a cluster, as they were last seen.
func (q Queries) Endpoints(ctx context.Context, clusterID string) ([]cluster.Endpoint, error) {
	return one(ctx, q, "cluster", func(e *[]cluster.Endpoint) []any { return []any{asJSON{e}} }, `SELECT entrances FROM clusters WHERE id = $1`, clusterID)
}

// SaveEndpoints replaces the ways into a cluster.
func (tx *Tx) SaveEndpoints(ctx context.Context, clusterID string, entrances []cluster.Endpoint) error {
	tx.notify(ClusterTopic(clusterID))
	return tx.exec(ctx, `UPDATE clusters SET entrances = $2 WHERE id = $1`, clusterID, asJSON{&entrances})
}
