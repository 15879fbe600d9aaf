package store

import (
	"context"
	"maps"
	"net/netip"

	"slipway.dev/slipway/internal/cluster"
)

// hold makes an amount and address ranges the only ones that the cluster holds.
func (tx *Tx) hold(ctx context.Context, c cluster.Cluster, amount cluster.Amount, ranges []cluster.Range) error {
	if err := tx.holdAmount(ctx, c, amount); err != nil {
		return err
	}
	if err := tx.exec(ctx, `DELETE FROM address_ranges WHERE cluster_id = $1`, c.ID); err != nil {
		return err
	}
	for _, r := range ranges {
		if err := tx.exec(ctx, `INSERT INTO address_ranges (cluster_id, prefix, is_exclusive) VALUES ($1, $2, $3)
			ON CONFLICT (cluster_id, prefix) DO UPDATE SET is_exclusive = address_ranges.is_exclusive OR $3`,
			c.ID, r.Prefix.String(), r.Exclusive); err != nil {
			return err
		}
	}
	return nil
}

func (tx *Tx) holdAmount(ctx context.Context, c cluster.Cluster, amount cluster.Amount) error {
	return tx.exec(ctx, `UPDATE clusters SET held_clusters = $2, held_nodes = $3, change_number = `+nextChange+` WHERE id = $1`,
		c.ID, amount.Clusters, amount.Nodes)
}

// CountDiscovered has a cluster that Slipway only observes count against quotas and address pools. It writes only a change.
func (tx *Tx) CountDiscovered(ctx context.Context, c cluster.Cluster, amount cluster.Amount, prefixes []netip.Prefix) error {
	type row struct {
		amount cluster.Amount
		prefix string
	}
	rows, err := all(ctx, tx.Queries, func(r *row) []any { return []any{&r.amount.Clusters, &r.amount.Nodes, &r.prefix} },
		`SELECT held_clusters, held_nodes, COALESCE(prefix, '') FROM clusters LEFT JOIN address_ranges ON cluster_id = id WHERE id = $1`, c.ID)
	if err != nil {
		return err
	}
	held, wanted := map[row]bool{}, map[row]bool{}
	for _, r := range rows {
		held[r] = true
	}
	var ranges []cluster.Range
	for _, prefix := range prefixes {
		wanted[row{amount, prefix.String()}] = true
		ranges = append(ranges, cluster.Range{Prefix: prefix})
	}
	if len(prefixes) == 0 {
		wanted[row{amount: amount}] = true
	}
	if maps.Equal(held, wanted) {
		return nil
	}
	return tx.hold(ctx, c, amount, ranges)
}

// DueRecounts returns some of the clusters whose nodes have to be counted again.
func (q Queries) DueRecounts(ctx context.Context, limit int) ([]cluster.Cluster, error) {
	return all(ctx, q, clusterFields, selectClusters+` JOIN recounts r ON r.cluster_id = c.id LIMIT $1`, limit)
}

// Recount ends a cluster's wait for one. With the zero Amount, it holds what it did.
func (tx *Tx) Recount(ctx context.Context, c cluster.Cluster, amount cluster.Amount) error {
	if err := tx.exec(ctx, `DELETE FROM recounts WHERE cluster_id = $1`, c.ID); err != nil {
		return err
	}
	if amount == (cluster.Amount{}) {
		return nil
	}
	return tx.holdAmount(ctx, c, amount)
}

// Usage sums what an org's clusters hold, but for one of them. With an owner, only that user's count.
func (q Queries) Usage(ctx context.Context, org, ownerID, exceptClusterID string) (cluster.Amount, error) {
	var f filter
	f.and("org = " + f.arg(org) + " AND phase <> 'Deleted' AND id <> " + f.arg(exceptClusterID))
	f.equalIfSet("owner_id", ownerID)
	return one(ctx, q, "sum", func(a *cluster.Amount) []any { return []any{&a.Clusters, &a.Nodes} },
		`SELECT COALESCE(SUM(held_clusters), 0), COALESCE(SUM(held_nodes), 0) FROM clusters`+f.where(), f.args...)
}
