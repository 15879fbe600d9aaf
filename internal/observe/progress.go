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

// findWorking adds to the batch the working clusters that need a look for which no event calls.
func (o *Observer) findWorking(ctx context.Context, work *batch, needsLook func(cluster.Cluster) bool) error {
	clusters, err := o.store.ClustersOnHub(ctx, o.client.Name, workingPhases)
	for _, c := range clusters {
		if needsLook(c) {
			work.of(c)
		}
	}
	return err
}

func fallsOverdue(c cluster.Cluster) bool {
	return c.OverdueAt(time.Now()) || c.PendingCommit.LateAt(time.Now())
}

// isNewWork holds from a delivery until pace has seen the cluster.
func isNewWork(c cluster.Cluster) bool { return !c.Working() }

// pace gives new work its usual time, and marks work that is far beyond it.
func (o *Observer) pace(ctx context.Context, tx *store.Tx, org, id string) error {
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
		if err := tx.UpdateCluster(ctx, c, c.Overdue()); err != nil {
			return err
		}
		return tx.Append(ctx, c.ID, cluster.Entry{Kind: cluster.StuckEntry, Reason: string(c.Phase), Message: c.Summary, Tone: cluster.Bad})
	}
	return nil
}
