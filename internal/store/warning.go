package store

import "context"

// WarningCounts returns how many occurrences of each Warning Event are in a cluster's timeline, by the Event's UID.
func (q Queries) WarningCounts(ctx context.Context, clusterID string) (map[string]int64, error) {
	type tally struct {
		uid   string
		count int64
	}
	tallies, err := all(ctx, q, func(t *tally) []any { return []any{&t.uid, &t.count} }, `SELECT uid, occurrences FROM warnings WHERE cluster_id = $1`, clusterID)
	counts := map[string]int64{}
	for _, t := range tallies {
		counts[t.uid] = t.count
	}
	return counts, err
}

// SaveWarningCount remembers how far a Warning Event has been counted.
func (tx *Tx) SaveWarningCount(ctx context.Context, clusterID, uid string, count int64) error {
	return tx.exec(ctx, `INSERT INTO warnings (cluster_id, uid, occurrences) VALUES ($1, $2, $3)
		ON CONFLICT (cluster_id, uid) DO UPDATE SET occurrences = $3`, clusterID, uid, count)
}

// ForgetWarning removes the count of an Event that has expired, or whose object is gone.
func (tx *Tx) ForgetWarning(ctx context.Context, clusterID, uid string) error {
	return tx.exec(ctx, `DELETE FROM warnings WHERE cluster_id = $1 AND uid = $2`, clusterID, uid)
}
