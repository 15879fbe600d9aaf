package observe

import (
	"context"
	"fmt"
	"slices"
	"strconv"

	"slipway.dev/slipway/internal/cluster"
	"slipway.dev/slipway/internal/driver"
	"slipway.dev/slipway/internal/store"
)

// record replays a cluster's events, and then squares what is stored with
// what is on the hub, which finds whatever happened while nobody watched.
func (o *Observer) record(ctx context.Context, tx *store.Tx, id string, changes *change) error {
	c, err := tx.ClusterByID(ctx, changes.org, id)
	backEnd, known := o.drivers[c.Driver]
	if err != nil || !known || c.Phase == cluster.Deleted {
		return err
	}
	held, err := tx.ReservedObjects(ctx, id)
	if err != nil {
		return err
	}
	if c.ReadOnly() && len(held) > 0 && o.changedOwner(c, held[0]) {
		o.suspect(o.graph.nodes[held[0]])
		return tx.UpdateCluster(ctx, c, c.Gone(held[0].String()+" no longer belongs to this org. Slipway has not touched it.", tx.Now))
	}
	book := ledger{tx: tx, clusterID: id, driver: backEnd}
	book.seen, err = tx.ObjectStatuses(ctx, id)
	if err != nil {
		return err
	}
	for _, e := range changes.events {
		object := e.item.object()
		if err := book.see(ctx, object); err != nil {
			return err
		}
		if e.gone {
			if err := book.lose(ctx, string(object.GetUID())); err != nil {
				return err
			}
		}
	}
	if o.unreachable != nil || !o.synced() || len(held) == 0 {
		return nil //nolint:nilerr // The hub's fault is shown as its status.
	}

	o.expectUnmarked(c, held)
	members := o.graph.members(c, held)
	for _, old := range slices.Clone(book.seen) {
		present := slices.ContainsFunc(members, func(object *driver.Object) bool { return string(object.GetUID()) == old.UID })
		if !present && !o.blindTo(old.Ref) {
			if err := book.lose(ctx, old.UID); err != nil {
				return err
			}
		}
	}
	for _, object := range members {
		if err := book.see(ctx, object); err != nil {
			return err
		}
	}
	if events := o.watches[eventKind]; events != nil && events.listed {
		if err := book.warn(ctx, o.warnings.about(members)); err != nil {
			return err
		}
	}
	main, parts := splitMain(members, held[0])
	if err := noteEntrances(ctx, tx, id, backEnd, main, parts); err != nil {
		return err
	}
	if c.Revision == 0 && !c.Discovered || o.blindTo(held[0]) {
		return nil
	}
	if c.ReadOnly() && len(book.seen) == 0 {
		return tx.UpdateCluster(ctx, c, c.Gone("The cluster has been deleted on the hub.", tx.Now))
	}
	current, err := arrived(ctx, tx, c, backEnd, main)
	if err != nil {
		return err
	}
	going := main == nil || main.GetDeletionTimestamp() != nil
	before := c
	c, err = o.followCommit(ctx, tx, c, c.Removing && going || !c.Removing && current)
	if err != nil {
		return err
	}
	if !going && !c.Removing {
		c = c.Identified(string(main.GetUID()))
	}
	if finder, finds := backEnd.(driver.Recogniser); finds && !going && c.ReadOnly() {
		usage := finder.Usage(main, parts)
		if err := tx.CountDiscovered(ctx, c, usage.Amount, usage.Ranges); err != nil {
			return err
		}
	}
	health := assess(c, backEnd, held[0], main, parts, current)
	if main == nil {
		health, err = explainAbsence(ctx, tx, c, held[0], health)
		if err != nil {
			return err
		}
	}
	if c.PendingCommit.Late {
		health.Summary = fmt.Sprintf("Commit %.7s has not reached hub %s. %s", c.PendingCommit.Commit, c.Hub, checkEngine(c))
	}
	health.Summary = clip(health.Summary)
	if err := tx.UpdateCluster(ctx, before, c.Observed(health, tx.Now)); err != nil {
		return err
	}
	return o.pace(ctx, tx, c.Org, c.ID)
}

// blindTo reports whether an object's absence proves nothing, because its kind cannot be listed.
func (o *Observer) blindTo(ref cluster.Ref) bool {
	w := o.watches[kindOf(ref)]
	return w != nil && !w.listed
}

func assess(c cluster.Cluster, backEnd driver.Observer, mainRef cluster.Ref, main *driver.Object, parts []*driver.Object, arrived bool) cluster.Health {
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
	case !arrived:
		health.Phase, health.Summary = "", "Waiting for revision "+strconv.Itoa(c.Revision)+" to reach the hub."
	}
	return health
}

// explainAbsence amends the verdict on a cluster without its main object by what has gone before.
func explainAbsence(ctx context.Context, tx *store.Tx, c cluster.Cluster, mainRef cluster.Ref, health cluster.Health) (cluster.Health, error) {
	if health.Phase == cluster.Provisioning {
		// The phase outlasts the entry, which is pruned in time.
		if gone, err := tx.GoneSinceDelivery(ctx, c.ID, mainRef); err != nil || !gone && c.Phase != cluster.Failed {
			return health, err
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

// splitMain separates a cluster's main object, which is nil if the hub does not have it, from its other objects.
func splitMain(members []*driver.Object, mainRef cluster.Ref) (main *driver.Object, parts []*driver.Object) {
	at := slices.IndexFunc(members, func(object *driver.Object) bool { return driver.RefOf(object) == mainRef })
	if at < 0 {
		return nil, members
	}
	return members[at], slices.Concat(members[:at], members[at+1:])
}
