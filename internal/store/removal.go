package store

import (
	"context"

	"slipway.dev/slipway/internal/cluster"
)

func removalFields(r *cluster.Removal) []any {
	return []any{asJSON{&r.Left}, &r.FinishedBy, &r.Trouble}
}

// Removal returns what is known of a cluster's deletion, which at first is nothing.
func (q Queries) Removal(ctx context.Context, clusterID string) (cluster.Removal, error) {
	return oneOrZero(ctx, q, removalFields, `SELECT leftovers, finished_by, trouble FROM removals WHERE cluster_id = $1`, clusterID)
}

// SaveRemoval replaces what is known of a cluster's deletion, and counts that as a change of the cluster.
func (tx *Tx) SaveRemoval(ctx context.Context, c cluster.Cluster, r cluster.Removal) error {
	if err := tx.exec(ctx, `INSERT INTO removals (leftovers, finished_by, trouble, cluster_id) VALUES ($1, $2, $3, $4)
		ON CONFLICT (cluster_id) DO UPDATE SET leftovers = $1, finished_by = $2, trouble = $3`, append(removalFields(&r), c.ID)...); err != nil {
		return err
	}
	return tx.saveCluster(ctx, c)
}
