package store

import (
	"context"
	"time"

	"slipway.dev/slipway/internal/cluster"
)

// PrunePoint marks how far a cluster's timeline has been pruned. Up to this entry, only request events and each condition's last state
// are left.
type PrunePoint struct {
	ID   int64
	Time time.Time
}

func prunePointFields(h *PrunePoint) []any { return []any{&h.ID, millis{&h.Time}} }

// PrunePoint returns how far a cluster's timeline has been pruned.
func (q Queries) PrunePoint(ctx context.Context, clusterID string) (PrunePoint, error) {
	return one(ctx, q, "cluster", prunePointFields, `SELECT pruned_entry, pruned_entry_at FROM clusters WHERE id = $1`, clusterID)
}

// PruneTimelines removes timeline entries and watch gaps from before a time, and all but each cluster's newest maxEntries entries.
func (s *Store) PruneTimelines(ctx context.Context, before time.Time, maxEntries int) error {
	due, err := all(ctx, s.Queries, single[string],
		`SELECT id FROM clusters c WHERE pruned_entry + 1 < last_entry AND (pruned_entry < last_entry - $2
		OR (SELECT happened_at FROM timeline oldest WHERE oldest.cluster_id = c.id AND oldest.id = c.pruned_entry + 1) < $1)`,
		millis{&before}, maxEntries)
	if err != nil {
		return err
	}
	for _, id := range due {
		if err := s.Write(ctx, func(tx *Tx) error { return tx.prune(ctx, id, before, maxEntries) }); err != nil {
			return err
		}
	}
	return s.Write(ctx, func(tx *Tx) error { return tx.exec(ctx, `DELETE FROM gaps WHERE ended_at < $1`, millis{&before}) })
}

// prune prunes one cluster's timeline. It keeps request events, which the request pages show; the last pruned state of the phase and
// of each condition of an object that still exists; and the newest entry, so that a stream can resume from it.
func (tx *Tx) prune(ctx context.Context, clusterID string, before time.Time, maxEntries int) error {
	point, err := one(ctx, tx.Queries, "entry", prunePointFields,
		`SELECT t.id, t.happened_at FROM timeline t JOIN clusters c ON c.id = t.cluster_id
		WHERE c.id = $1 AND t.id > c.pruned_entry AND t.id < c.last_entry AND (t.happened_at < $2 OR t.id <= c.last_entry - $3)
		ORDER BY t.id DESC LIMIT 1`,
		clusterID, millis{&before}, maxEntries)
	if cluster.CodeOf(err) == cluster.NotFound {
		return nil // Another replica has got there first.
	} else if err != nil {
		return err
	}
	if err := tx.exec(ctx, `UPDATE clusters SET pruned_entry = $1, pruned_entry_at = $2 WHERE id = $3`,
		append(prunePointFields(&point), clusterID)...); err != nil {
		return err
	}
	return tx.exec(ctx, `DELETE FROM timeline WHERE cluster_id = $1 AND id <= $2 AND kind <> $3 AND id NOT IN (
		SELECT series.id FROM (SELECT MAX(id) AS id, object FROM timeline WHERE cluster_id = $1 AND id <= $2 AND kind IN ($4, $5)
		GROUP BY kind, object, type) series
		WHERE NOT EXISTS (SELECT 1 FROM timeline gone
			WHERE gone.cluster_id = $1 AND gone.kind = $6 AND gone.object = series.object AND gone.type = '' AND gone.id > series.id
			AND gone.id <= $2))`,
		clusterID, point.ID, cluster.RequestEntry, cluster.ConditionEntry, cluster.PhaseEntry, cluster.ObjectEntry)
}
