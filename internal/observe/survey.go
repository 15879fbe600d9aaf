package observe

import (
	"context"
	"maps"
	"reflect"
	"slices"
	"strings"

	"slipway.dev/slipway/internal/cluster"
	"slipway.dev/slipway/internal/driver"
	"slipway.dev/slipway/internal/policy"
	"slipway.dev/slipway/internal/store"
)

// SetTerritory says whose the hub's clusters are. Call it before Run, and whenever that changes.
func (o *Observer) SetTerritory(territory policy.Territory) { o.nextTerritory.Store(&territory) }

func (o *Observer) takeTerritory(work *batch) {
	next := o.nextTerritory.Swap(nil)
	if next == nil || reflect.DeepEqual(*next, o.territory) {
		return
	}
	o.territory, work.sweep = *next, livePhases
	for _, n := range o.graph.nodes {
		o.suspect(n.object)
	}
}

// recogniser returns the driver that takes an object for the main one of a cluster, or "".
func (o *Observer) recogniser(object *driver.Object) (best string) {
	surest := driver.NoCluster
	for _, name := range o.watches[driver.KindOf(object)].observers {
		finder, finds := o.drivers[name].(driver.Finder)
		if !finds {
			continue
		}
		if degree := finder.Recognise(object); degree > surest {
			best, surest = name, degree
		}
	}
	return best
}

func (o *Observer) ownerOf(object *driver.Object) string {
	return o.territory.Owner(object.GetNamespace(), object.GetLabels())
}

// suspect notes an object that may stand for a cluster of an org that Slipway does not know of.
func (o *Observer) suspect(object *driver.Object) {
	if o.recogniser(object) != "" && o.ownerOf(object) != "" {
		o.suspects[driver.RefOf(object)] = true
	}
}

// survey adds the suspects that are clusters in their own right to the fleet. It works from the cache alone.
func (o *Observer) survey(ctx context.Context) error {
	if o.unreachable != nil || !o.synced() {
		return nil
	}
	for refs := range slices.Chunk(slices.Collect(maps.Keys(o.suspects)), clustersPerTransaction) {
		var found []*driver.Object
		for _, ref := range refs {
			object := o.graph.nodes[ref].object
			if object == nil || !o.standsAlone(ctx, object) {
				delete(o.suspects, ref)
				continue
			}
			// A request may hold the name. The object stays a suspect until that is withdrawn.
			if _, err := o.store.Holder(ctx, o.client.Name, ref); cluster.CodeOf(err) == cluster.NotFound {
				found = append(found, object)
			} else if err != nil {
				return err
			}
		}
		if len(found) == 0 {
			continue
		}
		if err := o.store.Write(ctx, func(tx *store.Tx) error { return o.enrol(ctx, tx, found) }); err != nil {
			return err
		}
	}
	return nil
}

// standsAlone reports whether an object is a cluster that is neither known, nor going, nor part of another.
func (o *Observer) standsAlone(ctx context.Context, object *driver.Object) bool {
	ref := driver.RefOf(object)
	if object.GetDeletionTimestamp() != nil || o.recogniser(object) == "" || o.ownerOf(object) == "" {
		return false
	}
	readers := o.watches[kindOf(ref)].observers
	for _, name := range readers {
		for _, ancestor := range o.graph.lineage(ref, name)[1:] {
			if above := o.graph.nodes[ancestor].object; above != nil && o.recogniser(above) == name {
				return false
			}
		}
	}
	holder, held := o.holder(ctx, ref, readers)
	return !held || holder.Revision == 0 && !holder.Discovered
}

func (o *Observer) enrol(ctx context.Context, tx *store.Tx, found []*driver.Object) error {
	for _, object := range found {
		ref := driver.RefOf(object)
		c := cluster.Cluster{
			ID: store.NewID(), Org: o.ownerOf(object), Name: strings.ReplaceAll(ref.Name, ".", "-"), Driver: o.recogniser(object),
			Hub: o.client.Name, Phase: cluster.Requested, Discovered: true, CreatedAt: object.GetCreationTimestamp().Time,
		}
		if err := tx.LockOrg(ctx, c.Org); err != nil {
			return err
		}
		if err := tx.CheckFree(ctx, c, []cluster.Object{{Ref: ref}}); cluster.CodeOf(err) == cluster.Conflict {
			continue
		} else if err != nil {
			return err
		}
		// Another namespace, kind or hub can have a cluster of the same name.
		if taken, err := tx.NameTaken(ctx, c.Org, c.Name); err != nil {
			return err
		} else if taken {
			c.Name += "-" + c.ID[:5]
		}
		if err := tx.SaveCluster(ctx, c); err != nil {
			return err
		}
		if err := tx.ReserveDiscovered(ctx, c, ref); err != nil {
			return err
		}
		if err := o.record(ctx, tx, c.ID, &change{org: c.Org}); err != nil {
			return err
		}
	}
	return nil
}

// release ends a read-only cluster that has become another org's, or nobody's, before any more of it is recorded.
func (o *Observer) release(ctx context.Context, tx *store.Tx, c cluster.Cluster) (released bool, err error) {
	if !c.ReadOnly() {
		return false, nil
	}
	held, err := tx.Holdings(ctx, c.ID)
	if err != nil || len(held) == 0 {
		return false, err
	}
	main := o.graph.nodes[held[0]].object
	if main == nil || o.ownerOf(main) == c.Org {
		return false, nil
	}
	o.suspect(main)
	return true, tx.SetPhase(ctx, c, cluster.Deleted, held[0].String()+" no longer belongs to this org. Slipway has not touched it.")
}
