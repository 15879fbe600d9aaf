package store

import (
	"context"

	"slipway.dev/slipway/internal/cluster"
)

// ReserveDiscovered makes its main object all that a discovered cluster holds. Its quota and addresses stay as they are.
func (tx *Tx) ReserveDiscovered(ctx context.Context, c cluster.Cluster, main cluster.Ref) error {
	if err := tx.exec(ctx, `DELETE FROM reservations WHERE cluster_id = $1`, c.ID); err != nil {
		return err
	}
	return tx.exec(ctx, `INSERT INTO reservations (place, api_group, kind, namespace, name, cluster_id, is_main, is_shared)
		VALUES ($1, $2, $3, $4, $5, $6, TRUE, FALSE)`, refArgs(placeOf(c), main, c.ID)...)
}

// NameTaken reports whether one of the org's clusters or requests has a name.
func (q Queries) NameTaken(ctx context.Context, org, name string) (bool, error) {
	ids, err := all(ctx, q, single[string], `SELECT id FROM clusters WHERE org = $1 AND name = $2 AND phase <> 'Deleted'`, org, name)
	return len(ids) > 0, err
}
