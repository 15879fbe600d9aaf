package store

import (
	"context"

	"slipway.dev/slipway/internal/cluster"
)

// SyncCluster brings a cluster, and what it holds, in line with a step of its last request that is no delivery.
// A failed request keeps what it has reserved, so that it can be retried or edited.
func (tx *Tx) SyncCluster(ctx context.Context, c cluster.Cluster, r cluster.Request) error {
	if !r.State.Open() && r.State != cluster.DeliveryFailed {
		if err := tx.release(ctx, c); err != nil {
			return err
		}
	}
	return tx.UpdateCluster(ctx, c, c.AfterRequestChanged(r, tx.Now))
}

// release lets go of what a request that has come to nothing held.
func (tx *Tx) release(ctx context.Context, c cluster.Cluster) error {
	if c.ReadOnly() {
		held, err := tx.ReservedObjects(ctx, c.ID)
		if err != nil || len(held) == 0 {
			return err
		}
		return tx.ReserveDiscovered(ctx, c, held[0])
	}
	if c.Revision == 0 {
		return tx.Reserve(ctx, c)
	}
	current, err := tx.Revision(ctx, c.ID, c.Revision)
	if err != nil {
		return err
	}
	// The revision may have been counted by older rules.
	if err := tx.exec(ctx, `INSERT INTO recounts (cluster_id) VALUES ($1) ON CONFLICT DO NOTHING`, c.ID); err != nil {
		return err
	}
	return tx.Reserve(ctx, c, current.Plan)
}
