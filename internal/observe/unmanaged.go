package observe

import (
	"context"
	"reflect"
	"strings"

	"slipway.dev/slipway/internal/cluster"
	"slipway.dev/slipway/internal/policy"
	"slipway.dev/slipway/internal/store"
)

// SetOwnership says whose the hub's clusters are. Call it before Run, and whenever that changes.
func (o *Observer) SetOwnership(territory policy.Ownership) { o.nextTerritory.Store(&territory) }

func (o *Observer) takeTerritory(work *batch) {
	next := o.nextTerritory.Swap(nil)
	if next == nil || reflect.DeepEqual(*next, o.territory) {
		return
	}
	o.territory, work.sweep = *next, true
	for _, it := range o.graph.nodes {
		o.suspect(it)
	}
}

func (o *Observer) ownerOf(it *item) string {
	return o.territory.Owner(it.ref.Namespace, it.object().GetLabels())
}

// suspect notes an object that may stand for a cluster that Slipway does not know of.
func (o *Observer) suspect(it *item) {
	if it.recogniser != "" {
		o.suspects[it.ref] = true
	}
}

// survey adds those of the next suspects that are clusters in their own right to the fleet. It works from the cache alone.
func (o *Observer) survey(ctx context.Context) error {
	if o.unreachable != nil || !o.synced() {
		return nil //nolint:nilerr // The outage is reported elsewhere, and the suspects keep.
	}
	refs := firstKeys(o.suspects, clustersPerTransaction)
	var found []*item
	for _, ref := range refs {
		it := o.graph.nodes[ref]
		if it == nil || !o.standsAlone(ctx, it) {
			continue
		}
		o.contested[ref] = true
		if _, err := o.store.ReservedBy(ctx, o.client.Name, ref); cluster.CodeOf(err) == cluster.NotFound {
			found = append(found, it)
		} else if err != nil {
			return err
		}
	}
	if len(found) > 0 {
		if err := o.term.Write(ctx, func(tx *store.Tx) error { return o.enrol(ctx, tx, found) }); err != nil {
			return err
		}
	}
	for _, ref := range refs {
		delete(o.suspects, ref)
	}
	return nil
}

// standsAlone reports whether an object is an org's cluster that is neither known, nor going, nor part of another.
func (o *Observer) standsAlone(ctx context.Context, it *item) bool {
	readers := o.watches[kindOf(it.ref)].observers
	for _, name := range readers {
		for _, ancestor := range o.graph.lineage(it.ref, name)[1:] {
			if above := o.graph.nodes[ancestor]; above != nil && above.recogniser == name {
				return false
			}
		}
	}
	if holder, held := o.holder(ctx, it.ref, readers); held && (holder.Revision > 0 || holder.Discovered) {
		return false
	}
	return it.recogniser != "" && o.ownerOf(it) != "" && it.object().GetDeletionTimestamp() == nil
}

func (o *Observer) enrol(ctx context.Context, tx *store.Tx, found []*item) error {
	for _, it := range found {
		ref := it.ref
		c := cluster.Cluster{
			ID: store.NewID(), Org: o.ownerOf(it), Name: strings.ReplaceAll(ref.Name, ".", "-"), Driver: it.recogniser,
			Hub: o.client.Name, Phase: cluster.Requested, Discovered: true, CreatedAt: it.object().GetCreationTimestamp().Time,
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
		if err := tx.AddCluster(ctx, c); err != nil {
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

// changedOwner reports whether a discovered cluster's main object now belongs to another org, or to none.
func (o *Observer) changedOwner(c cluster.Cluster, mainRef cluster.Ref) bool {
	main := o.graph.nodes[mainRef]
	return main != nil && o.ownerOf(main) != c.Org
}
