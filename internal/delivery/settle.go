package delivery

import (
	"context"
	"time"

	"slipway.dev/slipway/internal/cluster"
	"slipway.dev/slipway/internal/store"
)

// finish turns a delivered request into its cluster's next revision.
func finish(ctx context.Context, tx *store.Tx, lease store.Lease, request cluster.Request, receipt Receipt) error {
	request.Commit, request.CommitURL = receipt.Commit, receipt.CommitURL
	if err := request.Finish(receipt.Summary); err != nil {
		return err
	}
	c, err := settle(ctx, tx, lease, request, cluster.Deliver)
	if err != nil {
		return err
	}
	if err := tx.AddRevision(ctx, &c, request); err != nil {
		return err
	}
	if err := tx.Reserve(ctx, c, request.Plan); err != nil {
		return err
	}
	c.Template = request.Spec.Template
	if request.Plan.Operation == cluster.Adopt && c.Discovered {
		// Nothing has changed, so the status stands. Work that Slipway did not start is no measure of the template.
		if c.Target, c.Progress = request.Spec.Target, (cluster.Progress{}); c.Phase.Built() {
			c.ReadyRevision = c.Revision
		}
		return tx.SaveCluster(ctx, c)
	}
	// After a deletion's first commit, the main object can no longer show whether one has arrived.
	if c.Transit = (cluster.Transit{}); c.Hub != "" && receipt.Commit != "" && !c.Removing {
		c.Transit = cluster.Transit{Commit: receipt.Commit, Since: tx.Now, Limit: receipt.Within}
	}
	c.Removing, c.Expiry = request.Plan.Operation == cluster.Delete, c.Expiry.With(request.Plan.Lifetime, tx.Now)
	phase, summary := c.PhaseFor(""), "Waiting for hub "+c.Hub+" to report."
	if c.Hub == "" {
		summary = "It is in Git. Slipway watches no hub behind this target, so it has no status to show."
		if c.Removing {
			phase = cluster.Deleted
		}
	}
	return tx.SetPhase(ctx, c, phase, summary)
}

// fail keeps the request's reservations, so that it can be retried or edited.
func fail(ctx context.Context, tx *store.Tx, lease store.Lease, request cluster.Request, cause string) error {
	if err := request.Fail(cause); err != nil {
		return err
	}
	c, err := settle(ctx, tx, lease, request, cluster.Fail)
	if err != nil || c.Revision > 0 || c.Discovered {
		return err
	}
	return tx.SetPhase(ctx, c, cluster.Failed, cause)
}

func settle(ctx context.Context, tx *store.Tx, lease store.Lease, request cluster.Request, action cluster.Action) (cluster.Cluster, error) {
	if err := tx.Dequeue(ctx, lease); err != nil {
		return cluster.Cluster{}, err
	}
	if err := tx.Record(ctx, &request, action, cluster.Person{}, request.Outcome); err != nil {
		return cluster.Cluster{}, err
	}
	return tx.ClusterByID(ctx, lease.Org, request.ClusterID)
}

func postpone(ctx context.Context, tx *store.Tx, lease store.Lease, request cluster.Request, by time.Duration, cause string) error {
	if err := tx.Release(ctx, lease, by); err != nil || cause == request.Outcome {
		return err
	}
	return tx.NoteDelay(ctx, request, cause)
}

// beginRemoval notes that a delete which goes in steps has taken its first, so that missing objects are no fault.
func beginRemoval(ctx context.Context, tx *store.Tx, request cluster.Request, summary string) error {
	c, err := tx.ClusterByID(ctx, request.Spec.Org, request.ClusterID)
	if err != nil || c.Removing || request.Plan.Operation != cluster.Delete {
		return err
	}
	c.Removing = true
	return tx.SetPhase(ctx, c, cluster.Deleting, summary)
}
