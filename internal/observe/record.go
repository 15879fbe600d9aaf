package observe

import (
	"context"
	"runtime/debug"
	"slices"

	"slipway.dev/slipway/internal/cluster"
	"slipway.dev/slipway/internal/driver"
	"slipway.dev/slipway/internal/store"
)

// recordOrSkip is record, except that one cluster whose objects make a driver panic does not keep the others from being recorded.
func (o *Observer) recordOrSkip(ctx context.Context, tx *store.Tx, id string, changes *change) error {
	defer func() {
		if cause := recover(); cause != nil {
			o.log.Error("recording a cluster", "cluster", id, "panic", cause, "stack", string(debug.Stack()))
		}
	}()
	return o.record(ctx, tx, id, changes)
}

// record stores a cluster's events, and then compares the stored state with the hub's, to catch what changed while nobody watched.
func (o *Observer) record(ctx context.Context, tx *store.Tx, id string, changes *change) error {
	c, err := tx.ClusterByID(ctx, changes.org, id)
	if err != nil {
		return err
	}
	backEnd, known := o.drivers[c.Driver]
	if !known || c.Phase == cluster.Deleted {
		return nil
	}
	reserved, err := tx.ReservedObjects(ctx, id)
	if err != nil {
		return err
	}
	if c.ReadOnly() && len(reserved) > 0 && o.changedOwner(c, reserved[0]) {
		o.addCandidate(o.graph.nodes[reserved[0]])
		return tx.UpdateCluster(ctx, c, c.AsDeleted(reserved[0].String()+" no longer belongs to this org. Slipway has not touched it.", tx.Now))
	}
	timeline := timelineWriter{tx: tx, clusterID: id, driver: backEnd}
	timeline.seen, err = tx.ObjectStatuses(ctx, id)
	if err != nil {
		return err
	}
	for _, e := range changes.events {
		object := e.item.object()
		if err := timeline.recordObject(ctx, object); err != nil {
			return err
		}
		if e.gone {
			if err := timeline.recordGone(ctx, string(object.GetUID())); err != nil {
				return err
			}
		}
	}
	if o.unreachable != nil || !o.synced() || len(reserved) == 0 {
		return nil //nolint:nilerr // The hub's fault is shown as its status.
	}

	o.expectUnmarked(c, reserved)
	members := o.graph.members(c, reserved)
	for _, old := range slices.Clone(timeline.seen) {
		present := slices.ContainsFunc(members, func(object *driver.Object) bool { return string(object.GetUID()) == old.UID })
		if !present && !o.cannotList(old.Ref) {
			if err := timeline.recordGone(ctx, old.UID); err != nil {
				return err
			}
		}
	}
	for _, object := range members {
		if err := timeline.recordObject(ctx, object); err != nil {
			return err
		}
	}
	if events := o.watches[eventKind]; events != nil && events.listed {
		if err := timeline.recordWarnings(ctx, o.warnings.about(members)); err != nil {
			return err
		}
	}
	main, parts := splitMain(members, reserved[0])
	isPartial := slices.ContainsFunc(timeline.seen, func(s cluster.ObjectStatus) bool { return o.cannotList(s.Ref) })
	if err := recordEndpoints(ctx, tx, id, backEnd, main, parts, isPartial); err != nil {
		return err
	}
	if c.Revision == 0 && !c.Discovered || o.cannotList(reserved[0]) {
		return nil
	}
	if c.ReadOnly() && len(timeline.seen) == 0 {
		return tx.UpdateCluster(ctx, c, c.AsDeleted("The cluster has been deleted on the hub.", tx.Now))
	}
	return o.updatePhase(ctx, tx, c, reserved[0], main, parts)
}

// cannotList reports whether an object's kind has not been listed, in which case its absence from the cache does not mean that it is
// gone.
func (o *Observer) cannotList(ref cluster.Ref) bool {
	w := o.watches[kindOf(ref)]
	return w != nil && !w.listed
}

// splitMain separates a cluster's main object, which is nil if the hub does not have it, from its other objects.
func splitMain(members []*driver.Object, mainRef cluster.Ref) (main *driver.Object, parts []*driver.Object) {
	at := slices.IndexFunc(members, func(object *driver.Object) bool { return driver.RefOf(object) == mainRef })
	if at < 0 {
		return nil, members
	}
	return members[at], slices.Concat(members[:at], members[at+1:])
}
