package store

import (
	"context"
	"database/sql"
	"database/sql/driver"
	"net/netip"

	"slipway.dev/slipway/internal/cluster"
)

// hold makes the plans' quota and address ranges the only ones that the cluster holds.
func (tx *Tx) hold(ctx context.Context, c cluster.Cluster, plans []cluster.Plan) error {
	amount := cluster.AmountOf(plans...)
	if err := tx.exec(ctx, `UPDATE clusters SET held_clusters = $2, held_nodes = $3 WHERE id = $1`, c.ID, amount.Clusters, amount.Nodes); err != nil {
		return err
	}
	if err := tx.exec(ctx, `DELETE FROM address_ranges WHERE cluster_id = $1`, c.ID); err != nil {
		return err
	}
	for _, plan := range plans {
		for _, r := range plan.Ranges {
			if err := tx.exec(ctx, `INSERT INTO address_ranges (cluster_id, prefix, is_exclusive) VALUES ($1, $2, $3)
				ON CONFLICT (cluster_id, prefix) DO UPDATE SET is_exclusive = address_ranges.is_exclusive OR $3`,
				c.ID, asPrefix{&r.Prefix}, r.Exclusive); err != nil {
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

// Claims returns the address ranges of every org's clusters, but for one cluster's.
func (q Queries) Claims(ctx context.Context, exceptClusterID string) ([]cluster.Claim, error) {
	return all(ctx, q, func(c *cluster.Claim) []any { return []any{&c.Org, &c.Cluster, asPrefix{&c.Prefix}, &c.Exclusive} },
		`SELECT c.org, c.name, r.prefix, r.is_exclusive FROM address_ranges r JOIN clusters c ON c.id = r.cluster_id WHERE c.id <> $1`, exceptClusterID)
}

// asPrefix stores an address range as text.
type asPrefix struct{ prefix *netip.Prefix }

func (p asPrefix) Value() (driver.Value, error) { return p.prefix.String(), nil }

func (p asPrefix) Scan(source any) error {
	var text sql.NullString
	if err := text.Scan(source); err != nil {
		return err
	}
	return p.prefix.UnmarshalText([]byte(text.String))
}
