package store

import (
	"context"
	"maps"
	"net/netip"
	"slices"

	"k8s.io/apimachinery/pkg/util/sets"

	"slipway.dev/slipway/internal/cluster"
)

// reserveUsage replaces the quota and the address ranges that a cluster has reserved.
func (tx *Tx) reserveUsage(ctx context.Context, c cluster.Cluster, held holding, ranges []cluster.AddressRange) error {
	if err := tx.hold(ctx, c, held); err != nil {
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

// holding is what a cluster counts for against quotas and budgets.
type holding struct {
	amount  cluster.QuotaAmount
	profile cluster.Profile
}

func holdingOf(plans []cluster.Plan) holding {
	return holding{cluster.QuotaAmountOf(plans...), cluster.ProfileOf(plans...)}
}

func holdingFields(h *holding) []any { return append(amountFields(&h.amount), asJSON{&h.profile}) }

func (tx *Tx) hold(ctx context.Context, c cluster.Cluster, held holding) error {
	return tx.exec(ctx, `UPDATE clusters SET held_clusters = $1, held_nodes = $2, profile = $3, change_number = `+nextChange+` WHERE id = $4`,
		append(holdingFields(&held), c.ID)...)
}

// Profile returns a cluster's labels and machines.
func (q Queries) Profile(ctx context.Context, clusterID string) (cluster.Profile, error) {
	return one(ctx, q, "cluster", func(p *cluster.Profile) []any { return []any{asJSON{p}} },
		`SELECT profile FROM clusters WHERE id = $1`, clusterID)
}

// CountDiscovered makes a cluster that was found on a hub count against quotas and address pools. It writes only if they have changed.
func (tx *Tx) CountDiscovered(
	ctx context.Context, c cluster.Cluster, amount cluster.QuotaAmount, labels map[string]string, prefixes []netip.Prefix,
) error {
	held, err := one(ctx, tx.Queries, "cluster", holdingFields, `SELECT held_clusters, held_nodes, profile FROM clusters WHERE id = $1`, c.ID)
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
	if held.amount == amount && maps.Equal(held.profile.Labels, labels) && wanted.Equal(sets.New(stored...)) {
		return nil
	}
	return tx.reserveUsage(ctx, c, holding{amount, cluster.Profile{Labels: labels}}, ranges)
}

func amountFields(a *cluster.QuotaAmount) []any { return []any{&a.Clusters, &a.Nodes} }

// DueRecounts returns some of the clusters whose nodes have to be counted again.
func (q Queries) DueRecounts(ctx context.Context, limit int) ([]cluster.Cluster, error) {
	return all(ctx, q, clusterFields, selectClusters+` JOIN recounts r ON r.cluster_id = c.id LIMIT $1`, limit)
}

// Recount stores what a cluster's newly counted plans hold, and takes it off the list of DueRecounts. With none, that stays as it was.
func (tx *Tx) Recount(ctx context.Context, c cluster.Cluster, plans ...cluster.Plan) error {
	if err := tx.exec(ctx, `DELETE FROM recounts WHERE cluster_id = $1`, c.ID); err != nil {
		return err
	}
	if len(plans) == 0 {
		return nil
	}
	return tx.hold(ctx, c, holdingOf(plans))
}

// QuotaUsage sums the quota that an org's clusters use, leaving out one cluster. With an ownerID, it counts only that user's clusters.
func (s *Store) QuotaUsage(ctx context.Context, org, ownerID, exceptClusterID string) (used cluster.QuotaAmount, err error) {
	err = s.readIndex(ctx, func(index *fleetIndex) {
		wanted := holder{org, ownerID}
		used = index.held[wanted]
		if own := index.byID[exceptClusterID]; own != nil && slices.Contains(own.holders(), wanted) {
			used.Clusters -= own.held.Clusters
			used.Nodes -= own.held.Nodes
		}
	})
	return used, err
}
