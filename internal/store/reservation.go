package store

import (
	"context"

	"slipway.dev/slipway/internal/cluster"
)

const reservedRef = `r.place = $1 AND r.api_group = $2 AND r.kind = $3 AND r.namespace = $4 AND r.name = $5`

// reservedName is reservedRef in any namespace.
const reservedName = `r.place = $1 AND r.api_group = $2 AND r.kind = $3 AND (r.namespace = $4 OR r.namespace <> '') AND r.name = $5`

func refArgs(place string, ref cluster.Ref, more ...any) []any {
	return append([]any{place, ref.Group, ref.Kind, ref.Namespace, ref.Name}, more...)
}

// placeOf names where a cluster's objects end up. A hub's name cannot hold a slash.
func placeOf(c cluster.Cluster) string {
	if c.Hub == "" {
		return "target/" + c.Target
	}
	return c.Hub
}

// CheckFree returns a Conflict if another cluster holds one of the objects.
// It does not say which, since that cluster may be another org's.
func (q Queries) CheckFree(ctx context.Context, c cluster.Cluster, objects []cluster.Object) error {
	for _, object := range objects {
		clash := reservedRef
		if object.HubWide {
			clash = reservedName
		}
		taken, err := q.anyRow(ctx, `SELECT c.id FROM reservations r JOIN clusters c ON c.id = r.cluster_id
			WHERE `+clash+` AND c.id <> $6 AND NOT (r.is_shared AND $7 AND c.org = $8) LIMIT 1`,
			refArgs(placeOf(c), object.Ref, c.ID, object.Shared, c.Org)...)
		if err != nil {
			return err
		}
		if taken {
			return cluster.Refuse(cluster.Conflict, "The name is taken: %s is already in use. Choose another name.", object.Ref)
		}
	}
	return nil
}

// CheckNamespacesUnshared returns a Conflict if deleting the objects would take another cluster's along with a namespace.
func (q Queries) CheckNamespacesUnshared(ctx context.Context, c cluster.Cluster, objects []cluster.Object) error {
	for _, object := range objects {
		if !object.IsNamespace() {
			continue
		}
		shared, err := q.anyRow(ctx,
			`SELECT cluster_id FROM reservations WHERE place = $1 AND namespace = $2 AND cluster_id <> $3 LIMIT 1`,
			placeOf(c), object.Name, c.ID)
		if err != nil {
			return err
		}
		if shared {
			return cluster.Refuse(cluster.Conflict, "Deleting %s would delete namespace %s, which also holds another cluster.", c.Name, object.Name)
		}
	}
	return nil
}

// Reserve replaces all that a cluster has reserved with the objects, quota and address ranges of the plans.
// With no plan it frees everything. It returns a Conflict if another cluster has reserved one of the objects.
func (tx *Tx) Reserve(ctx context.Context, c cluster.Cluster, plans ...cluster.Plan) error {
	var objects []cluster.Object
	var ranges []cluster.Range
	for _, plan := range plans {
		objects = append(objects, plan.Objects...)
		ranges = append(ranges, plan.Ranges...)
	}
	if err := tx.CheckFree(ctx, c, objects); err != nil {
		return err
	}
	if err := tx.reserveObjects(ctx, c, objects); err != nil {
		return err
	}
	return tx.hold(ctx, c, cluster.AmountOf(plans...), ranges)
}

// ReserveDiscovered reserves only the main object for a cluster that was found on a hub. Its quota and address ranges do not change.
func (tx *Tx) ReserveDiscovered(ctx context.Context, c cluster.Cluster, main cluster.Ref) error {
	return tx.reserveObjects(ctx, c, []cluster.Object{{Ref: main, Main: true}})
}

func (tx *Tx) reserveObjects(ctx context.Context, c cluster.Cluster, objects []cluster.Object) error {
	if err := tx.exec(ctx, `DELETE FROM reservations WHERE cluster_id = $1`, c.ID); err != nil {
		return err
	}
	for _, object := range objects {
		if err := tx.exec(ctx, `INSERT INTO reservations (place, api_group, kind, namespace, name, cluster_id, is_main, is_shared)
			VALUES ($1, $2, $3, $4, $5, $6, $7, $8) ON CONFLICT (place, api_group, kind, namespace, name, cluster_id) DO NOTHING`,
			refArgs(placeOf(c), object.Ref, c.ID, object.Main, object.Shared)...); err != nil {
			return err
		}
	}
	return nil
}

// ReservedBy returns the cluster that alone holds an object of a hub.
func (q Queries) ReservedBy(ctx context.Context, hub string, ref cluster.Ref) (cluster.Cluster, error) {
	return one(ctx, q, "cluster", clusterFields,
		selectClusters+` JOIN reservations r ON r.cluster_id = c.id WHERE `+reservedRef+` AND NOT r.is_shared`, refArgs(hub, ref)...)
}

// ReservedObjects returns the objects that a cluster alone holds, the main one first.
func (q Queries) ReservedObjects(ctx context.Context, clusterID string) ([]cluster.Ref, error) {
	return all(ctx, q, refFields, `SELECT api_group, kind, namespace, name FROM reservations
		WHERE cluster_id = $1 AND NOT is_shared ORDER BY is_main DESC, kind, name`, clusterID)
}

// StillUsed returns the cluster's shared objects that a cluster which is staying also holds.
func (q Queries) StillUsed(ctx context.Context, clusterID string) ([]cluster.Ref, error) {
	return all(ctx, q, refFields, `SELECT DISTINCT api_group, kind, namespace, r.name FROM reservations r
		JOIN reservations other USING (place, api_group, kind, namespace, name) JOIN clusters c ON c.id = other.cluster_id
		WHERE r.cluster_id = $1 AND other.cluster_id <> $1 AND NOT c.removing`, clusterID)
}

func refFields(r *cluster.Ref) []any { return []any{&r.Group, &r.Kind, &r.Namespace, &r.Name} }
