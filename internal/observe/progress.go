package observe

import (
	"cmp"
	"context"
	"time"

	"slipway.dev/slipway/internal/cluster"
	"slipway.dev/slipway/internal/store"
)

// workingPhases are those in which a cluster is expected to move on.
var workingPhases = []cluster.Phase{cluster.Provisioning, cluster.Updating, cluster.Deleting}

// findWorking adds to the batch the clusters that are being provisioned, updated or deleted and need a check although no event has
// arrived.
func (o *Observer) findWorking(ctx context.Context, work *batch, needsCheck func(cluster.Cluster) bool) error {
	clusters, err := o.store.ClustersOnHub(ctx, o.client.Name, workingPhases)
	for _, c := range clusters {
		if needsCheck(c) {
			work.changesOf(c)
		}
	}
	return err
}

func fallsOverdue(c cluster.Cluster) bool {
	return c.OverdueAt(time.Now()) || c.PendingCommit.LateAt(time.Now())
}

// isNewWork is true from a delivery until trackProgress has given the cluster a time estimate.
func isNewWork(c cluster.Cluster) bool { return !c.InProgress() }

// trackProgress gives a newly delivered cluster a time estimate, and marks a cluster as stuck once it is far over that.
func (o *Observer) trackProgress(ctx context.Context, tx *store.Tx, org, id string) error {
	c, err := tx.ClusterByID(ctx, org, id)
	switch {
	case err != nil:
		return err
	case !c.Progress.Since.IsZero() && c.Progress.Limit == 0:
		revision, err := tx.Revision(ctx, c.ID, c.Revision)
		if err != nil {
			return err
		}
		template, err := tx.Template(ctx, revision)
		if err != nil && cluster.CodeOf(err) != cluster.NotFound {
			return err
		}
		runs, err := tx.ProvisioningTimes(ctx, c.Template, c.Progress.Phase)
		if err != nil {
			return err
		}
		return tx.UpdateCluster(ctx, c, c.WithEstimate(cmp.Or(template.ExpectedTime, o.expectedTime), runs))
	case c.OverdueAt(tx.Now) && o.fault() == "":
		if err := tx.UpdateCluster(ctx, c, c.AsOverdue()); err != nil {
			return err
		}
		entry := cluster.Entry{Kind: cluster.StuckEntry, Reason: string(c.Phase), Message: c.Summary, Tone: cluster.Bad}
		return tx.AppendEntries(ctx, c.ID, entry)
	}
	return nil
}
