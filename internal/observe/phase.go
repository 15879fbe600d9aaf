package observe

import (
	"context"
	"fmt"
	"strconv"
	"strings"

	"slipway.dev/slipway/internal/cluster"
	"slipway.dev/slipway/internal/driver"
	"slipway.dev/slipway/internal/store"
)

// updatePhase stores the phase and summary that a cluster's objects show. The main object is nil if the hub does not have it.
func (o *Observer) updatePhase(
	ctx context.Context, tx *store.Tx, c cluster.Cluster, mainRef cluster.Ref, main *driver.Object, parts []*driver.Object,
) error {
	backEnd := o.drivers[c.Driver]
	current, err := arrived(ctx, tx, c, backEnd, main)
	if err != nil {
		return err
	}
	going := main == nil || main.GetDeletionTimestamp() != nil
	before := c
	c, err = o.trackCommit(ctx, tx, c, c.Removing && going || !c.Removing && current)
	if err != nil {
		return err
	}
	if !going && !c.Removing {
		c = c.WithUID(string(main.GetUID()))
	}
	if backEnd != nil && !going && c.ReadOnly() {
		usage := backEnd.Usage(main, parts)
		if err := tx.CountDiscovered(ctx, c, usage.QuotaAmount, main.GetLabels(), usage.Ranges); err != nil {
			return err
		}
	}
	health := assess(c, backEnd, mainRef, main, parts, current)
	if main == nil {
		health, err = explainAbsence(ctx, tx, c, mainRef, health)
		if err != nil {
			return err
		}
	}
	if c.PendingCommit.Late {
		health.Summary = fmt.Sprintf("Commit %.7s has not reached hub %s. %s", c.PendingCommit.Commit, c.Hub, gitOpsHint(c))
	}
	health.Summary = clip(health.Summary)
	if err := tx.UpdateCluster(ctx, before, c.WithHealth(health, tx.Now)); err != nil {
		return err
	}
	return o.trackProgress(ctx, tx, c.Org, c.ID)
}

// assess asks the driver how a cluster is doing, and allows for a main object that is missing or not yet at the delivered revision.
func assess(
	c cluster.Cluster, backEnd driver.Observer, mainRef cluster.Ref, main *driver.Object, parts []*driver.Object, arrived bool,
) cluster.Health {
	switch {
	case main == nil && c.Removing:
		return cluster.Health{Summary: "Waiting for the cluster's last objects to go."}
	case main == nil && c.ReadOnly():
		return cluster.Health{Phase: cluster.Deleting, Summary: mainRef.String() + " is gone, and some of its parts are left."}
	case main == nil && c.ReadyRevision > 0:
		return cluster.Health{Phase: cluster.Degraded, Summary: mainRef.String() + " is no longer on the hub."}
	case main == nil:
		return cluster.Health{Phase: cluster.Provisioning, Summary: "Waiting for " + mainRef.String() + " to appear on the hub."}
	}
	health := backEnd.Assess(main, parts)
	switch {
	case main.GetDeletionTimestamp() != nil:
	case c.Removing:
		health.Summary = mainRef.String() + " is still on the hub."
	case hasLostLabels(c, main):
		health.Summary = strings.TrimSpace(mainRef.String() + " has lost Slipway's labels on the hub. " + health.Summary)
	case !arrived:
		health.Phase = ""
		health.Summary = "Waiting for revision " + strconv.Itoa(c.Revision) + " to reach the hub."
	}
	return health
}

// hasLostLabels reports whether someone has taken from a cluster's main object the labels that Slipway gave it.
func hasLostLabels(c cluster.Cluster, main *driver.Object) bool {
	// An adoption's labels may be yet to come.
	wasLabelled := !c.Unmarked && !c.ReadOnly() && (!c.Discovered || c.ReadyRevision > 0)
	labels := main.GetLabels()
	return wasLabelled && (labels[cluster.OrgLabel] == "" || labels[cluster.ClusterLabel] == "")
}

// explainAbsence corrects the health of a cluster whose main object is missing, using its history: the object may have been deleted by
// hand or by a request.
func explainAbsence(
	ctx context.Context, tx *store.Tx, c cluster.Cluster, mainRef cluster.Ref, health cluster.Health,
) (cluster.Health, error) {
	if health.Phase == cluster.Provisioning {
		// A cluster that has Failed stays so, even after the timeline entry about the deletion has been pruned.
		gone, err := tx.GoneSinceDelivery(ctx, c.ID, mainRef)
		if err != nil {
			return health, err
		}
		if !gone && c.Phase != cluster.Failed {
			return health, nil
		}
		health = cluster.Health{Phase: cluster.Failed, Summary: mainRef.String() + " was deleted on the hub before it was ready."}
	} else if health.Phase != cluster.Degraded {
		return health, nil
	}
	// The hub can act on a delete, or on its merge, before Slipway has recorded the delivery, and that is no fault.
	last, err := tx.LastRequest(ctx, c)
	if last.Plan.Operation == cluster.Delete && (last.State == cluster.Approved || last.State == cluster.AwaitingMerge) {
		health = cluster.Health{Phase: cluster.Deleting, Summary: mainRef.String() + " is no longer on the hub."}
	}
	return health, err
}
