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

// placeOf returns the scope in which a cluster's object names must be unique: its hub, or else its target. The two cannot clash, as a
// hub's name has no slash.
func placeOf(c cluster.Cluster) string {
	if c.Hub == "" {
		return "target/" + c.Target
	}
	return c.Hub
}

// CheckFree returns a Conflict if another cluster has reserved one of the objects' names. The error does not name that cluster, which
// may be another org's.
func (q Queries) CheckFree(ctx context.Context, c cluster.Cluster, objects []cluster.Object) error {
	for _, object := range objects {
		condition := reservedRef
		if object.HubWide {
			condition = reservedName
		}
		taken, err := q.anyRow(ctx, `SELECT c.id FROM reservations r JOIN clusters c ON c.id = r.cluster_id
			WHERE `+condition+` AND c.id <> $6 AND NOT (r.is_shared AND $7 AND c.org = $8) LIMIT 1`,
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

// CheckNamespacesUnshared returns a Conflict if one of the objects to delete is a namespace that also contains another cluster's
// objects.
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
	var ranges []cluster.AddressRange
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
	return tx.reserveUsage(ctx, c, holdingOf(plans), ranges)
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

// ReservedBy returns the cluster that has reserved an object on a hub, or NotFound. Objects that clusters share are not considered.
func (q Queries) ReservedBy(ctx context.Context, hub string, ref cluster.Ref) (cluster.Cluster, error) {
	return one(ctx, q, "cluster", clusterFields,
		selectClusters+` JOIN reservations r ON r.cluster_id = c.id WHERE `+reservedRef+` AND NOT r.is_shared`, refArgs(hub, ref)...)
}

// ReservedObjects returns the objects that a cluster has reserved and does not share, with its main object first.
func (q Queries) ReservedObjects(ctx context.Context, clusterID string) ([]cluster.Ref, error) {
	return all(ctx, q, refFields, `SELECT api_group, kind, namespace, name FROM reservations
		WHERE cluster_id = $1 AND NOT is_shared ORDER BY is_main DESC, kind, name`, clusterID)
}

// SharedObjectsInUse returns those of a cluster's shared objects that another cluster uses, or is being given just now.
// A cluster that has only been asked for does not count: it writes the objects again if it is approved.
func (q Queries) SharedObjectsInUse(ctx context.Context, clusterID string) ([]cluster.Ref, error) {
	return all(ctx, q, refFields, `SELECT DISTINCT api_group, kind, namespace, r.name FROM reservations r
		JOIN reservations other USING (place, api_group, kind, namespace, name) JOIN clusters c ON c.id = other.cluster_id
		WHERE r.cluster_id = $1 AND other.cluster_id <> $1 AND NOT c.removing
		AND (c.revision > 0 OR EXISTS (SELECT 1 FROM requests q WHERE q.cluster_id = c.id AND q.state IN ($2, $3)))`,
		clusterID, cluster.Approved, cluster.AwaitingMerge)
}

func refFields(r *cluster.Ref) []any { return []any{&r.Group, &r.Kind, &r.Namespace, &r.Name} }

// ReservedByEach is ReservedBy for many objects. An object that no cluster has reserved maps to the zero value.
func (s *Store) ReservedByEach(ctx context.Context, hub string, refs []cluster.Ref) (map[cluster.Ref]cluster.Cluster, error) {
	owners := map[cluster.Ref]cluster.Cluster{}
	return owners, s.WriteRows(ctx, func(tx *Tx) error {
		return Each(ctx, tx, refs, func(ref cluster.Ref) (err error) {
			owners[ref], err = tx.ReservedBy(ctx, hub, ref)
			if cluster.CodeOf(err) == cluster.NotFound {
				return nil
			}
			return err
		})
	})
}
