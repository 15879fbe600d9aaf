package store

import (
	"context"

	"slipway.dev/slipway/internal/cluster"
)

// Follow brings a cluster in line with its request's new state.
func (tx *Tx) Follow(ctx context.Context, c cluster.Cluster, r cluster.Request) error {
	switch {
	case c.ReadOnly():
		return tx.followAdoption(ctx, c, r)
	case r.State.Open() && c.Revision == 0:
		return tx.SetPhase(ctx, c, cluster.Requested, "")
	case r.State.Open():
		return nil
	}
	current, err := tx.Revision(ctx, c.ID, c.Revision)
	if err != nil {
		return err
	}
	if err := tx.Reserve(ctx, c, current.Plan); err != nil || c.Revision > 0 {
		return err
	}
	// It never existed, so its name is free again and it leaves the fleet.
	c.Phase = cluster.Deleted
	return tx.SaveCluster(ctx, c)
}

// followAdoption lets go of all that an adoption held, once that has come to nothing.
func (tx *Tx) followAdoption(ctx context.Context, c cluster.Cluster, r cluster.Request) error {
	held, err := tx.Holdings(ctx, c.ID)
	if err != nil || r.State.Open() || len(held) == 0 {
		return err
	}
	return tx.ReserveDiscovered(ctx, c, held[0])
}
