package store

import (
	"context"
	"net/netip"

	"k8s.io/apimachinery/pkg/util/sets"

	"slipway.dev/slipway/internal/cluster"
)

// reserveUsage replaces the quota and the address ranges that a cluster has reserved.
func (tx *Tx) reserveUsage(ctx context.Context, c cluster.Cluster, amount cluster.QuotaAmount, ranges []cluster.AddressRange) error {
	if err := tx.reserveAmount(ctx, c, amount); err != nil {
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

func (tx *Tx) reserveAmount(ctx context.Context, c cluster.Cluster, amount cluster.QuotaAmount) error {
	return tx.exec(ctx, `UPDATE clusters SET held_clusters = $2, held_nodes = $3, change_number = `+nextChange+` WHERE id = $1`,
		c.ID, amount.Clusters, amount.Nodes)
}

// CountDiscovered makes a cluster that was found on a hub count against quotas and address pools. It writes only if they have changed.
func (tx *Tx) CountDiscovered(ctx context.Context, c cluster.Cluster, amount cluster.QuotaAmount, prefixes []netip.Prefix) error {
	storedAmount, err := one(ctx, tx.Queries, "cluster", amountFields, `SELECT held_clusters, held_nodes FROM clusters WHERE id = $1`, c.ID)
	if err != nil {
		return err
	}
	stored, err := all(ctx, tx.Queries, single[string], `SELECT prefix FROM address_ranges WHERE cluster_id = $1`, c.ID)
	if err != nil {
		return err
	}
	wanted := sets.New[string]()
	var ranges []cluster.AddressRange
	for _, prefix := range prefixes {
		wanted.Insert(prefix.String())
		ranges = append(ranges, cluster.AddressRange{Prefix: prefix})
	}
	if storedAmount == amount && wanted.Equal(sets.New(stored...)) {
		return nil
	}
	return tx.reserveUsage(ctx, c, amount, ranges)
}

func amountFields(a *cluster.QuotaAmount) []any { return []any{&a.Clusters, &a.Nodes} }

// DueRecounts returns some of the clusters whose nodes have to be counted again.
func (q Queries) DueRecounts(ctx context.Context, limit int) ([]cluster.Cluster, error) {
	return all(ctx, q, clusterFields, selectClusters+` JOIN recounts r ON r.cluster_id = c.id LIMIT $1`, limit)
}

// Recount stores a cluster's newly counted quota usage, and takes it off the list of DueRecounts. The zero QuotaAmount leaves its usage as
// it was.
func (tx *Tx) Recount(ctx context.Context, c cluster.Cluster, amount cluster.QuotaAmount) error {
	if err := tx.exec(ctx, `DELETE FROM recounts WHERE cluster_id = $1`, c.ID); err != nil {
		return err
	}
	if amount == (cluster.QuotaAmount{}) {
		return nil
	}
	return tx.reserveAmount(ctx, c, amount)
}

// QuotaUsage sums the quota that an org's clusters use, leaving out one cluster. With an ownerID, it counts only that user's clusters.
func (q Queries) QuotaUsage(ctx context.Context, org, ownerID, exceptClusterID string) (cluster.QuotaAmount, error) {
	var f filter
	f.and("org = " + f.arg(org) + " AND phase <> 'Deleted' AND id <> " + f.arg(exceptClusterID))
	f.equalIfSet("owner_id", ownerID)
	return one(ctx, q, "sum", amountFields,
		`SELECT COALESCE(SUM(held_clusters), 0), COALESCE(SUM(held_nodes), 0) FROM clusters`+f.where(), f.args...)
}
