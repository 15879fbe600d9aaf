package store

import (
	"context"

	"slipway.dev/slipway/internal/cluster"
)

// hold makes the plans' quota and address ranges the only ones that the cluster holds.
func (tx *Tx) hold(ctx context.Context, c cluster.Cluster, plans []cluster.Plan) error {
	amount := cluster.AmountOf(plans...)
	if err := tx.exec(ctx, `UPDATE clusters SET held_clusters = $2, held_nodes = $3, change_number = `+nextChange+` WHERE id = $1`,
		c.ID, amount.Clusters, amount.Nodes); err != nil {
		return err
	}
	if err := tx.exec(ctx, `DELETE FROM address_ranges WHERE cluster_id = $1`, c.ID); err != nil {
		return err
	}
	for _, plan := range plans {
		for _, r := range plan.Ranges {
			if err := tx.exec(ctx, `INSERT INTO address_ranges (cluster_id, prefix, is_exclusive) VALUES ($1, $2, $3)
				ON CONFLICT (cluster_id, prefix) DO UPDATE SET is_exclusive = address_ranges.is_exclusive OR $3`,
				c.ID, r.Prefix.String(), r.Exclusive); err != nil {
				return err
			}
		}
	}
	return nil
}

// Usage sums what an org's clusters hold, but for one of them. With an owner, only that user's count.
func (q Queries) Usage(ctx context.Context, org, ownerID, exceptClusterID string) (cluster.Amount, error) {
	var f filter
	f.and("org = " + f.arg(org) + " AND phase <> 'Deleted' AND id <> " + f.arg(exceptClusterID))
	f.equalIfSet("owner_id", ownerID)
	return one(ctx, q, "sum", func(a *cluster.Amount) []any { return []any{&a.Clusters, &a.Nodes} },
		`SELECT COALESCE(SUM(held_clusters), 0), COALESCE(SUM(held_nodes), 0) FROM clusters`+f.where(), f.args...)
}
