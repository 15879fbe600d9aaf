package store

import (
	"context"
	"strings"
	"time"

	"slipway.dev/slipway/internal/cluster"
)

const clusterColumns = `c.id, c.org, c.name, c.template, c.driver, c.target, c.hub, c.phase, c.summary, c.version,
	c.revision, c.ready_revision, c.removing, c.last_request_id, c.created_by, c.created_at, c.changed_at,
	c.owner_id, c.lifetime_start, c.lifetime_end, c.deletion_announced, c.progress, c.discovered, c.unmarked, c.transit,
	c.uid, c.partly_written, c.commit_progress, c.commit_followed, c.owner_name, c.drifted`

const selectClusters = `SELECT ` + clusterColumns + ` FROM clusters c`

// nextChange is the SQL for a cluster's next change_number. Write transactions run one at a time, so the numbers commit in order.
const nextChange = `(SELECT COALESCE(MAX(change_number), 0) + 1 FROM clusters)`

// existed is the SQL condition that excludes clusters whose first request was rejected or withdrawn.
const existed = `(c.phase <> 'Deleted' OR c.revision > 0 OR c.discovered)`

func clusterFields(c *cluster.Cluster) []any {
	return []any{
		&c.ID, &c.Org, &c.Name, &c.Template, &c.Driver, &c.Target, &c.Hub, &c.Phase, &c.Summary, &c.Version,
		&c.Revision, &c.ReadyRevision, &c.Removing, &c.LastRequestID, &c.CreatedBy, millis{&c.CreatedAt}, millis{&c.ChangedAt},
		&c.OwnerID, millisOrNull{&c.Expiry.Start}, millisOrNull{&c.Expiry.End}, millisOrNull{&c.Expiry.Announced}, asJSON{&c.Progress},
		&c.Discovered, &c.Unmarked, asJSON{&c.PendingCommit}, &c.UID, &c.PartlyWritten,
		asJSON{&c.CommitProgress}, &c.CommitProgress.Followed, &c.OwnerName, &c.Drifted,
	}
}

// Cluster returns the org's cluster of that name: the live one, or else the last that was deleted.
func (q Queries) Cluster(ctx context.Context, org, name string) (cluster.Cluster, error) {
	return one(ctx, q, "cluster", clusterFields,
		selectClusters+` WHERE c.org = $1 AND c.name = $2 AND `+existed+` ORDER BY c.phase = 'Deleted', c.created_at DESC LIMIT 1`, org, name)
}

// ClusterByID returns one of the org's clusters.
func (q Queries) ClusterByID(ctx context.Context, org, id string) (cluster.Cluster, error) {
	return one(ctx, q, "cluster", clusterFields, selectClusters+` WHERE c.org = $1 AND c.id = $2`, org, id)
}

// Namesakes returns the latest of the org's other clusters that have or had a cluster's name, newest first.
func (q Queries) Namesakes(ctx context.Context, c cluster.Cluster) ([]cluster.Cluster, error) {
	return all(ctx, q, clusterFields, selectClusters+` WHERE c.org = $1 AND c.name = $2 AND c.id <> $3 AND `+existed+`
		ORDER BY c.created_at DESC LIMIT 10`, c.Org, c.Name, c.ID)
}

// ClustersOnHub returns the hub's clusters, of every org, that are in one of the phases.
func (q Queries) ClustersOnHub(ctx context.Context, hub string, phases []cluster.Phase) ([]cluster.Cluster, error) {
	var f filter
	f.and("c.hub = " + f.arg(hub))
	whereIn(&f, "c.phase", phases)
	return all(ctx, q, clusterFields, selectClusters+f.where(), f.args...)
}

// ClustersWithFollowedCommit returns the hub's clusters, of every org, whose last commit is not known to have been applied.
func (q Queries) ClustersWithFollowedCommit(ctx context.Context, hub string) ([]cluster.Cluster, error) {
	return all(ctx, q, clusterFields, selectClusters+` WHERE c.hub = $1 AND c.commit_followed`, hub)
}

// AddCluster stores a new cluster.
func (tx *Tx) AddCluster(ctx context.Context, c cluster.Cluster) error {
	if err := tx.exec(ctx, `INSERT INTO orgs (name) VALUES ($1) ON CONFLICT DO NOTHING`, c.Org); err != nil {
		return err
	}
	return tx.saveCluster(ctx, c)
}

// UpdateCluster saves a changed cluster, and adds a timeline entry if its phase has changed. A cluster that is now Deleted loses its
// reservations.
func (tx *Tx) UpdateCluster(ctx context.Context, before, after cluster.Cluster) error {
	if after == before {
		return nil
	}
	if err := tx.saveCluster(ctx, after); err != nil {
		return err
	}
	if after.Phase == before.Phase {
		return nil
	}
	finished := after.Phase == cluster.Ready || after.Phase == cluster.Deleted
	if finished && before.Progress.Limit > 0 && after.Revision == before.Revision {
		if err := tx.recordDuration(ctx, after, before.Progress); err != nil {
			return err
		}
	}
	if after.Phase == cluster.Deleted {
		if err := tx.Reserve(ctx, after); err != nil {
			return err
		}
	}
	if !after.Existed() {
		return nil
	}
	return tx.AppendEntries(ctx, after.ID, cluster.Entry{
		Kind: cluster.PhaseEntry, Type: "Phase", Reason: string(after.Phase), Message: after.Summary, Tone: after.Phase.Tone(),
	})
}

func (tx *Tx) saveCluster(ctx context.Context, c cluster.Cluster) error {
	c.ChangedAt = tx.Now
	tx.notify(OrgTopic(c.Org), ClusterTopic(c.ID))
	return tx.exec(ctx, `INSERT INTO clusters (`+strings.ReplaceAll(clusterColumns, "c.", "")+`, change_number)
		VALUES ($1, $2, $3, $4, $5, $6, $7, $8, $9, $10, $11, $12, $13, $14, $15, $16, $17, $18, $19, $20, $21, $22, $23, $24, $25,
			$26, $27, $28, $29, $30, $31, `+nextChange+`)
		ON CONFLICT (id) DO UPDATE SET change_number = excluded.change_number,
			name = $3, template = $4, driver = $5, target = $6, hub = $7, phase = $8, summary = $9,
			version = $10, revision = $11, ready_revision = $12, removing = $13, last_request_id = $14, changed_at = $17,
			lifetime_start = $19, lifetime_end = $20, deletion_announced = $21, progress = $22, unmarked = $24, transit = $25,
			uid = $26, partly_written = $27, commit_progress = $28, commit_followed = $29, owner_id = $18, owner_name = $30`,
		clusterFields(&c)...)
}

// SetDrifted stores whether a cluster has drifted, unless it has had another delivery since it was read.
// The detail, which is empty for no drift, goes into a notification to its owner.
func (tx *Tx) SetDrifted(ctx context.Context, c cluster.Cluster, detail string) error {
	changed, err := tx.anyRow(ctx, `UPDATE clusters SET drifted = $2, change_number = `+nextChange+`
		WHERE id = $1 AND drifted <> $2 AND revision = $3 RETURNING id`, c.ID, detail != "", c.Revision)
	if err != nil {
		return err
	}
	tx.notify(OrgTopic(c.Org), ClusterTopic(c.ID))
	if !changed || detail == "" {
		return nil
	}
	return tx.saveNotification(ctx, storedNotification{ownerID: c.OwnerID, Notification: cluster.Notification{
		Org: c.Org, Time: tx.Now, Event: cluster.HasDrifted, Cluster: c.Name, Headline: c.Name + " was changed on its hub", Detail: detail,
	}})
}

// ExpiringClusters returns the ids of an org's clusters whose lifetimes end by a time.
func (q Queries) ExpiringClusters(ctx context.Context, org string, by time.Time) ([]string, error) {
	return all(ctx, q, single[string],
		`SELECT id FROM clusters WHERE org = $1 AND lifetime_end <= $2 AND NOT removing AND phase <> 'Deleted'`, org, millis{&by})
}

// NameTaken reports whether the org has a cluster of that name, counting those that are only requested.
func (q Queries) NameTaken(ctx context.Context, org, name string) (bool, error) {
	return q.anyRow(ctx, `SELECT id FROM clusters WHERE org = $1 AND name = $2 AND phase <> 'Deleted'`, org, name)
}

func removalFields(r *cluster.DeletionProgress) []any {
	return []any{asJSON{&r.Left}, &r.FinishedBy, &r.Trouble}
}

// DeletionProgress returns the progress of a cluster's deletion, such as the objects that are left, or the zero value if none is stored.
func (q Queries) DeletionProgress(ctx context.Context, clusterID string) (cluster.DeletionProgress, error) {
	return oneOrZero(ctx, q, removalFields, `SELECT leftovers, finished_by, trouble FROM removals WHERE cluster_id = $1`, clusterID)
}

// SaveDeletionProgress stores the progress of a cluster's deletion, and notifies the cluster's listeners.
func (tx *Tx) SaveDeletionProgress(ctx context.Context, c cluster.Cluster, r cluster.DeletionProgress) error {
	if err := tx.exec(ctx, `INSERT INTO removals (leftovers, finished_by, trouble, cluster_id) VALUES ($1, $2, $3, $4)
		ON CONFLICT (cluster_id) DO UPDATE SET leftovers = $1, finished_by = $2, trouble = $3`, append(removalFields(&r), c.ID)...); err != nil {
		return err
	}
	return tx.saveCluster(ctx, c)
}
