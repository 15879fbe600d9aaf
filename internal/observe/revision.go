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

// trackCommit adds a timeline entry when a cluster's Git commit first shows on the hub, or when it is overdue.
func (o *Observer) trackCommit(ctx context.Context, tx *store.Tx, c cluster.Cluster, arrived bool) (cluster.Cluster, error) {
	pending, progress := c.PendingCommit, c.CommitProgress
	entry := cluster.Entry{Kind: cluster.RequestEntry, Status: string(cluster.Delivered)}
	switch {
	case pending.Commit != "" && arrived:
		c = c.AfterCommitApplied()
		entry.Type, entry.Tone = string(cluster.Arrive), cluster.Good
		entry.Message = fmt.Sprintf("Commit %.7s has reached hub %s.", pending.Commit, c.Hub)
	case pending.LateAt(tx.Now) && o.fault() == "":
		took := tx.Now.Sub(pending.Since).Round(time.Second)
		hint := gitOpsHint(c)
		if progress.Held() {
			hint = progress.At.Explanation()
		}
		c = c.AsCommitLate()
		entry.Type, entry.Tone = string(cluster.Miss), cluster.Bad
		entry.Message = fmt.Sprintf("After %s, hub %s shows no sign of commit %.7s. %s", took, c.Hub, pending.Commit, hint)
	default:
		return c, nil
	}
	request, err := tx.Revision(ctx, c.ID, c.Revision)
	if err != nil {
		return c, err
	}
	entry.RequestID = request.ID
	entry.Reason = string(request.Plan.Operation)
	entry.Link = request.Link(cluster.Action(entry.Type))
	return c, tx.AppendEntries(ctx, c.ID, append(c.CommitProgress.EntriesSince(progress, request), entry)...)
}

func gitOpsHint(c cluster.Cluster) string {
	if c.Removing {
		return "Check that Flux or Argo CD is syncing, with pruning on."
	}
	return "Check that Flux or Argo CD is syncing this path, and reports no error."
}

// arrived reports whether the main object on the hub is at the cluster's latest revision. If Slipway's annotation is missing, it
// compares fields.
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
	if err != nil {
		return false, err
	}
	return drift.MatchesPlan(backEnd, main, current.Plan), nil
}
