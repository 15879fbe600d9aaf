package delivery

import (
	"context"
	"slices"

	"slipway.dev/slipway/internal/cluster"
	"slipway.dev/slipway/internal/store"
)

// nextStageDue reports whether a deletion has left files in Git that nothing on the hub needs any more.
func nextStageDue(request cluster.Request, left []cluster.Leftover) bool {
	return request.State == cluster.Delivered && len(request.Plan.LaterStages) > 0 &&
		!slices.ContainsFunc(left, func(object cluster.Leftover) bool { return !object.Kept })
}

// queueNextStage queues the next commit of a deletion as a request of its own, which is then delivered
// once, like any other. It needs no approval, since the first one's digest covers it.
func queueNextStage(ctx context.Context, tx *store.Tx, c cluster.Cluster, first cluster.Request) error {
	template, err := tx.Template(ctx, first)
	if err != nil {
		return err
	}
	next := cluster.Request{
		ID: store.NewID(), ClusterID: c.ID, Requester: cluster.Slipway, CreatedAt: tx.Now, Spec: first.Spec,
		Reason: "What request " + first.ID + " removed is gone from hub " + c.Hub + ", so what its teardown needed can go too.",
	}
	if err := next.SetPlan(first.Plan.NextStage(c.Revision), "", 0); err != nil {
		return err
	}
	if err := tx.UpdateCluster(ctx, c, c.WithRequest(next, tx.Now)); err != nil {
		return err
	}
	if err := tx.PutRequest(ctx, next, template); err != nil {
		return err
	}
	return tx.RecordTransition(ctx, &next, cluster.Submit, cluster.Slipway, next.Reason)
}
