package observe

import (
	"context"
	"maps"
	"slices"

	"slipway.dev/slipway/internal/cluster"
	"slipway.dev/slipway/internal/store"
)

// clustersPerTransaction keeps a sweep of a large fleet from holding the one writer, or the hub's news, up for long.
const clustersPerTransaction = 100

// batch is what one turn of the loop has to store.
type batch struct {
	changes map[string]*change
	// sweep asks for every live cluster to be compared with the hub.
	sweep          bool
	catalogChanged bool
	oldest         event
}

// change is the events of one cluster, in order.
type change struct {
	org    string
	events []event
}

func (b *batch) of(c cluster.Cluster) *change {
	if b.changes[c.ID] == nil {
		b.changes[c.ID] = &change{org: c.Org}
	}
	return b.changes[c.ID]
}

func (o *Observer) take(ctx context.Context, e event, work *batch) {
	w := e.watch
	if o.watches[w.kind] != w {
		return // Left in the queue by an informer that has been stopped.
	}
	switch {
	case e.fault != nil:
		if w.fault == nil {
			o.log.Warn("watching "+w.resource.GroupResource().String(), "error", e.fault)
			work.catalogChanged, work.sweep = true, true
		}
		w.fault = e.fault
	case e.item == nil:
		w.listed, w.fault = true, nil
		work.catalogChanged, work.sweep = true, true
	case w.kind == eventKind:
		o.placeWarning(ctx, e, work)
	default:
		if w.catalog {
			w.shelve(e)
			work.catalogChanged = true
		}
		if len(w.observers) > 0 {
			o.place(ctx, e, work)
		}
	}
}

// place puts an object's event into the graph, and among the changes of its cluster.
func (o *Observer) place(ctx context.Context, e event, work *batch) {
	ref := e.item.ref
	o.graph.put(e.item)
	if e.gone {
		defer o.graph.remove(ref)
	}
	if !e.watch.listed {
		o.suspect(e.item)
		return // The sweep at the end of the first list covers it.
	}
	if holder, found := o.holder(ctx, ref, e.watch.observers); found {
		work.of(holder).events = append(work.of(holder).events, e)
	} else {
		o.suspect(e.item)
	}
}

// holder finds the cluster that an object belongs to, in the eyes of one of the drivers.
func (o *Observer) holder(ctx context.Context, ref cluster.Ref, drivers []string) (cluster.Cluster, bool) {
	for _, name := range drivers {
		for _, ancestor := range o.graph.lineage(ref, name) {
			if live := o.graph.nodes[ancestor]; live != nil && live.cluster == "" && !o.unmarked[ancestor] && live.recogniser != name {
				continue // Neither Slipway's nor discovered, which saves a query.
			}
			var holder cluster.Cluster
			o.persist(ctx, func() (err error) {
				holder, err = o.store.ReservedBy(ctx, o.client.Name, ancestor)
				if cluster.CodeOf(err) == cluster.NotFound {
					return nil
				}
				return err
			})
			if holder.Driver == name && o.graph.mayBelong(ancestor, holder) {
				return holder, true
			}
		}
	}
	return cluster.Cluster{}, false
}

// write stores a batch, with the next part of a sweep. What it has stored
// leaves the batch, so that it can be repeated after a fault.
func (o *Observer) write(ctx context.Context, work *batch) error {
	if work.sweep && o.synced() {
		clusters, err := o.store.ClustersOnHub(ctx, o.client.Name, livePhases)
		if err != nil {
			return err
		}
		for _, c := range clusters {
			o.unswept[c.ID] = c.Org
		}
		work.sweep = false
	}
	for _, id := range firstKeys(o.unswept, clustersPerTransaction) {
		work.of(cluster.Cluster{ID: id, Org: o.unswept[id]})
		delete(o.unswept, id)
	}
	for ids := range slices.Chunk(slices.Collect(maps.Keys(work.changes)), clustersPerTransaction) {
		err := o.term.Write(ctx, func(tx *store.Tx) error {
			for _, id := range ids {
				if err := o.record(ctx, tx, id, work.changes[id]); err != nil {
					return err
				}
			}
			return nil
		})
		if err != nil {
			return err
		}
		for _, id := range ids {
			delete(work.changes, id)
		}
	}
	return nil
}

// behind reports whether a sweep or a survey has clusters left for the next turns.
func (o *Observer) behind() bool {
	return len(o.unswept) > 0 || len(o.suspects) > 0 && o.unreachable == nil && o.synced()
}

func firstKeys[K comparable, V any](m map[K]V, n int) (keys []K) {
	for key := range m {
		keys = append(keys, key)
		if len(keys) == n {
			break
		}
	}
	return keys
}

// expectUnmarked notes the names under which an object with no label of Slipway's is worth looking up.
func (o *Observer) expectUnmarked(c cluster.Cluster, held []cluster.Ref) {
	if !c.Unmarked {
		return
	}
	for _, ref := range held {
		o.unmarked[ref] = true
	}
}
