package store

import (
	"context"

	"slipway.dev/slipway/internal/cluster"
)

// WarningCounts returns how many occurrences of each Warning Event are in a cluster's timeline, by the Event's UID.
func (q Queries) WarningCounts(ctx context.Context, clusterID string) (map[string]int64, error) {
	type row struct {
		uid   string
		count int64
	}
	rows, err := all(ctx, q, func(t *row) []any { return []any{&t.uid, &t.count} },
		`SELECT uid, occurrences FROM warnings WHERE cluster_id = $1`, clusterID)
	counts := map[string]int64{}
	for _, t := range rows {
		counts[t.uid] = t.count
	}
	return counts, err
}

// SaveWarningCount stores how many occurrences of a Kubernetes Warning Event are in a cluster's timeline.
func (tx *Tx) SaveWarningCount(ctx context.Context, clusterID, uid string, count int64) error {
	return tx.exec(ctx, `INSERT INTO warnings (cluster_id, uid, occurrences) VALUES ($1, $2, $3)
		ON CONFLICT (cluster_id, uid) DO UPDATE SET occurrences = $3`, clusterID, uid, count)
}

// ForgetWarning removes the count of an Event that has expired, or whose object is gone.
func (tx *Tx) ForgetWarning(ctx context.Context, clusterID, uid string) error {
	return tx.exec(ctx, `DELETE FROM warnings WHERE cluster_id = $1 AND uid = $2`, clusterID, uid)
}

// ObjectStatuses returns a cluster's objects as they were last seen.
func (q Queries) ObjectStatuses(ctx context.Context, clusterID string) ([]cluster.ObjectStatus, error) {
	return all(ctx, q, objectStatusFields,
		`SELECT api_group, kind, namespace, name, uid, conditions FROM objects WHERE cluster_id = $1 ORDER BY kind, name`, clusterID)
}

// SaveObjectStatus stores the conditions that one of a cluster's objects was last seen with.
func (tx *Tx) SaveObjectStatus(ctx context.Context, clusterID string, s cluster.ObjectStatus) error {
	return tx.exec(ctx,
		`INSERT INTO objects (api_group, kind, namespace, name, uid, conditions, cluster_id) VALUES ($1, $2, $3, $4, $5, $6, $7)
		ON CONFLICT (cluster_id, uid) DO UPDATE SET conditions = $6`, append(objectStatusFields(&s), clusterID)...)
}

// DeleteObjectStatus deletes the stored conditions of an object that is no longer on the hub.
func (tx *Tx) DeleteObjectStatus(ctx context.Context, clusterID, uid string) error {
	return tx.exec(ctx, `DELETE FROM objects WHERE cluster_id = $1 AND uid = $2`, clusterID, uid)
}

func objectStatusFields(s *cluster.ObjectStatus) []any {
	return append(refFields(&s.Ref), &s.UID, asJSON{&s.Conditions})
}

// Endpoints returns a cluster's API server and console URLs, as the hub last showed them.
func (q Queries) Endpoints(ctx context.Context, clusterID string) ([]cluster.Endpoint, error) {
	return one(ctx, q, "cluster", func(e *[]cluster.Endpoint) []any { return []any{asJSON{e}} },
		`SELECT entrances FROM clusters WHERE id = $1`, clusterID)
}

// SaveEndpoints replaces a cluster's stored API server and console URLs.
func (tx *Tx) SaveEndpoints(ctx context.Context, clusterID string, endpoints []cluster.Endpoint) error {
	tx.notify(ClusterTopic(clusterID))
	return tx.exec(ctx, `UPDATE clusters SET entrances = $2 WHERE id = $1`, clusterID, asJSON{&endpoints})
}
