package observe

import (
	"context"
	"time"

	"slipway.dev/slipway/internal/cluster"
	"slipway.dev/slipway/internal/store"
)

// A transaction's size follows the time that the last one took, so that a resync blocks neither other writers nor new events for long.
const (
	transactionTime = 300 * time.Millisecond
	mostClusters    = 100
	// fewestClusters holds while writes succeed. A distant database takes as long for fewer.
	fewestClusters = 25
)

// writeTimed is the epoch's Write, after which it adjusts the size of the next transaction.
func (o *Observer) writeTimed(ctx context.Context, change func(*store.Tx) error) error {
	var began time.Time
	err := o.epoch.Write(ctx, func(tx *store.Tx) error {
		began = time.Now()
		return change(tx)
	})
	switch {
	case began.IsZero():
	case err != nil:
		o.batchSize = max(o.batchSize/2, 1)
	case time.Since(began) > transactionTime:
		o.batchSize = max(o.batchSize*2/3, min(o.batchSize, fewestClusters))
	default:
		o.batchSize = min(o.batchSize+o.batchSize/4+1, mostClusters)
	}
	return err
}

// batch is what one iteration of the observer's loop has to store.
type batch struct {
	changes map[string]*change
	// resync asks for every live cluster to be compared with the hub.
	resync         bool
	catalogChanged bool
	oldest         event
}

// change is the events of one cluster, in order.
type change struct {
	org    string
	events []event
}

func (b *batch) changesOf(c cluster.Cluster) *change {
	if b.changes[c.ID] == nil {
		b.changes[c.ID] = &change{org: c.Org}
	}
	return b.changes[c.ID]
}

func (o *Observer) handleEvent(ctx context.Context, e event, work *batch) {
	w := e.watch
	if o.watches[w.kind] != w {
		return // Left in the queue by an informer that has been stopped.
	}
	switch {
	case e.fault != nil:
		if w.fault == nil {
			o.log.Warn("watching "+w.resource.GroupResource().String(), "error", e.fault)
			work.catalogChanged, work.resync = true, true
		}
		w.fault = e.fault
	case e.item == nil:
		w.listed, w.fault = true, nil
		work.catalogChanged, work.resync = true, true
	case w.kind == eventKind:
		o.handleWarning(ctx, e, work)
	default:
		if w.catalog {
			w.updateCatalog(e)
			work.catalogChanged = true
		}
		if len(w.observers) > 0 {
			o.handleObject(ctx, e, work)
		}
	}
}

// handleObject applies an object's event to the graph, and adds it to the batch under the object's cluster.
func (o *Observer) handleObject(ctx context.Context, e event, work *batch) {
	ref := e.item.ref
	before := o.graph.nodes[ref]
	isEdited := before == nil && e.item.cluster != "" ||
		before != nil && before.cluster != "" && (e.gone || before.settings != e.item.settings)
	o.graph.put(e.item)
	if e.gone {
		defer o.graph.remove(ref)
	}
	if !e.watch.listed {
		o.addCandidate(e.item)
		return // The resync at the end of the first list covers it.
	}
	if owner, found := o.owningCluster(ctx, ref, e.watch.observers); found {
		work.changesOf(owner).events = append(work.changesOf(owner).events, e)
		if isEdited {
			o.edited.Store(owner.ID, owner.Org)
		}
	} else {
		o.addCandidate(e.item)
	}
}

// owningCluster finds the cluster that an object belongs to, by following the parent links of each of the drivers.
func (o *Observer) owningCluster(ctx context.Context, ref cluster.Ref, drivers []string) (cluster.Cluster, bool) {
	for _, name := range drivers {
		for _, ancestor := range o.graph.selfAndAncestors(ref, name) {
			live := o.graph.nodes[ancestor]
			if live != nil && live.cluster == "" && !live.appliedHere && !o.unmarked[ancestor] && live.recogniser != name {
				continue // Neither Slipway's nor discovered, which saves a query.
			}
			owner := o.reservedBy(ctx, ancestor)
			if owner.Driver == name && o.graph.mayBelong(ancestor, owner) {
				return owner, true
			}
		}
	}
	return cluster.Cluster{}, false
}

// reservedBy returns the zero value for an object that no cluster has reserved.
func (o *Observer) reservedBy(ctx context.Context, ref cluster.Ref) cluster.Cluster {
	owner, known := o.owners[ref]
	if !known {
		o.retryWrite(ctx, func() (err error) {
			owner, err = o.store.ReservedBy(ctx, o.client.Name, ref)
			if cluster.CodeOf(err) == cluster.NotFound {
				return nil
			}
			return err
		})
	}
	return owner
}

// write stores a batch, and the next part of a resync. It removes from the batch what it has stored, so that it can be called again
// after an error.
func (o *Observer) write(ctx context.Context, work *batch) error {
	if work.resync && o.synced() {
		clusters, err := o.store.ClustersOnHub(ctx, o.client.Name, livePhases)
		if err != nil {
			return err
		}
		for _, c := range clusters {
			o.resyncQueue[c.ID] = c.Org
		}
		work.resync = false
	}
	for _, id := range firstKeys(o.resyncQueue, o.batchSize) {
		work.changesOf(cluster.Cluster{ID: id, Org: o.resyncQueue[id]})
		delete(o.resyncQueue, id)
	}
	for len(work.changes) > 0 {
		ids := firstKeys(work.changes, o.batchSize)
		err := o.writeTimed(ctx, func(tx *store.Tx) error {
			return store.Each(ctx, tx, ids, func(id string) error { return o.recordOrSkip(ctx, tx, id, work.changes[id]) })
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

// hasBacklog reports whether clusters are still waiting to be resynced or discovered.
func (o *Observer) hasBacklog() bool {
	return len(o.resyncQueue) > 0 || len(o.candidates) > 0 && o.unreachable == nil && o.synced()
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

// expectUnmarked remembers the objects of a cluster that was adopted without Slipway's labels, so that their events are not skipped.
func (o *Observer) expectUnmarked(c cluster.Cluster, reserved []cluster.Ref) {
	if !c.Unmarked {
		return
	}
	for _, ref := range reserved {
		o.unmarked[ref] = true
	}
}

// TakeEdited returns the clusters whose objects have been edited or removed since the last call, as a map from id to org.
func (o *Observer) TakeEdited() map[string]string {
	edited := map[string]string{}
	for id, org := range o.edited.Range {
		o.edited.Delete(id)
		edited[id.(string)] = org.(string)
	}
	return edited
}
