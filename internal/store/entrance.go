package store

import (
	"context"

	"slipway.dev/slipway/internal/cluster"
)

// Entrances returns the ways into a cluster, as they were last seen.
func (q Queries) Entrances(ctx context.Context, clusterID string) ([]cluster.Entrance, error) {
	return one(ctx, q, "cluster", func(e *[]cluster.Entrance) []any { return []any{asJSON{e}} }, `SELECT entrances FROM clusters WHERE id = $1`, clusterID)
}

// SaveEntrances replaces the ways into a cluster.
func (tx *Tx) SaveEntrances(ctx context.Context, clusterID string, entrances []cluster.Entrance) error {
	tx.ring(ClusterTopic(clusterID))
	return tx.exec(ctx, `UPDATE clusters SET entrances = $2 WHERE id = $1`, clusterID, asJSON{&entrances})
}
