package observe

import (
	"context"
	"fmt"
	"time"

	"slipway.dev/slipway/internal/cluster"
	"slipway.dev/slipway/internal/drift"
	"slipway.dev/slipway/internal/driver"
	"slipway.dev/slipway/internal/store"
)

// followCommit notes when a cluster's commit first shows on the hub, and calls out one that does not in time.
func (o *Observer) followCommit(ctx context.Context, tx *store.Tx, c cluster.Cluster, arrived bool) (cluster.Cluster, error) {
	transit := c.PendingCommit
	entry := cluster.Entry{Kind: cluster.RequestEntry, Status: string(cluster.Delivered)}
	switch {
	case transit.Commit != "" && arrived:
		c, entry.Type, entry.Tone = c.CommitArrived(), string(cluster.Arrive), cluster.Good
		entry.Message = fmt.Sprintf("Commit %.7s has reached hub %s.", transit.Commit, c.Hub)
	case transit.LateAt(tx.Now) && o.fault() == "":
		took := tx.Now.Sub(transit.Since).Round(time.Second)
		c, entry.Type, entry.Tone = c.CommitLate(), string(cluster.Miss), cluster.Bad
		entry.Message = fmt.Sprintf("After %s, hub %s shows no sign of commit %.7s. %s", took, c.Hub, transit.Commit, checkEngine(c))
	default:
		return c, nil
	}
	request, err := tx.Revision(ctx, c.ID, c.Revision)
	if err != nil {
		return c, err
	}
	entry.RequestID, entry.Reason, entry.Link = request.ID, string(request.Plan.Operation), request.Link(cluster.Action(entry.Type))
	return c, tx.Append(ctx, c.ID, entry)
}

func checkEngine(c cluster.Cluster) string {
	if c.Removing {
		return "Check that Flux or Argo CD is syncing, with pruning on."
	}
	return "Check that Flux or Argo CD is syncing this path, and reports no error."
}

// arrived reports whether a cluster's main object is that of its revision. With no annotation to say so, its fields do.
func arrived(ctx context.Context, tx *store.Tx, c cluster.Cluster, backEnd driver.Driver, main *driver.Object) (bool, error) {
	switch {
	case main == nil:
		return false, nil
	case !c.Unmarked:
		return driver.RevisionOf(main) >= c.Revision, nil
	case c.Revision == 1, c.ReadyRevision == c.Revision:
		return true, nil
	}
	current, err := tx.Revision(ctx, c.ID, c.Revision)
	return err == nil && drift.Reflects(backEnd, main, current.Plan), err
}
