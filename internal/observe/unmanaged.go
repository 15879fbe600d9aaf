package observe

import (
	"context"
	"reflect"
	"slices"
	"strings"

	"slipway.dev/slipway/internal/cluster"
	"slipway.dev/slipway/internal/driver"
	"slipway.dev/slipway/internal/policy"
	"slipway.dev/slipway/internal/store"
)

// SetOwnership sets the rules that assign the hub's clusters to orgs. Call it before Run, and whenever they change.
func (o *Observer) SetOwnership(ownership policy.Ownership) {
	o.nextOwnership.Store(&ownership)
	select {
	case o.ownershipSet <- struct{}{}:
	default: // The loop is being woken already.
	}
}

func (o *Observer) applyOwnership(work *batch) {
	next := o.nextOwnership.Swap(nil)
	if next == nil || reflect.DeepEqual(*next, o.ownership) {
		return
	}
	o.ownership = *next
	work.resync = true
	for _, it := range o.graph.nodes {
		o.addCandidate(it)
	}
}

func (o *Observer) ownerOf(it *item) string {
	isAnywhere := func(write driver.WrittenKind) bool { return write.Anywhere && write.GroupKind == kindOf(it.ref) }
	if backEnd := o.drivers[it.recogniser]; backEnd != nil && slices.ContainsFunc(backEnd.Info().Writes, isAnywhere) {
		return o.ownership.OwnerByLabels(it.ref.Namespace, it.object().GetLabels())
	}
	return o.ownership.Owner(it.ref.Namespace, it.object().GetLabels())
}

// addCandidate queues an object for discoverClusters, if a driver recognises it as a cluster's main object.
func (o *Observer) addCandidate(it *item) {
	if it.recogniser != "" {
		o.candidates[it.ref] = true
	}
}

// discoverClusters checks the next candidates, and adds those that are unknown clusters to the fleet as read-only. It reads only the
// cache, not the hub.
func (o *Observer) discoverClusters(ctx context.Context) error {
	if o.unreachable != nil || !o.synced() {
		return nil // The outage is reported elsewhere, and the candidates stay queued.
	}
	refs := firstKeys(o.candidates, o.batchSize)
	if len(refs) == 0 {
		return nil
	}
	owners, err := o.store.ReservedByEach(ctx, o.client.Name, refs)
	if err != nil {
		return err
	}
	o.owners = owners
	defer func() { o.owners = nil }()
	var found []*item
	for _, ref := range refs {
		it := o.graph.nodes[ref]
		if it == nil || !o.isUnknownCluster(ctx, it) {
			continue
		}
		o.retryCandidates[ref] = true
		if owners[ref].ID == "" {
			found = append(found, it)
		}
	}
	if len(found) > 0 {
		if err := o.writeTimed(ctx, func(tx *store.Tx) error { return o.addDiscovered(ctx, tx, found) }); err != nil {
			return err
		}
	}
	for _, ref := range refs {
		delete(o.candidates, ref)
	}
	return nil
}

// isUnknownCluster reports whether an object is a cluster that belongs to an org, is not in the fleet, is not being deleted, and is
// not part of another cluster.
func (o *Observer) isUnknownCluster(ctx context.Context, it *item) bool {
	readers := o.watches[kindOf(it.ref)].observers
	for _, name := range readers {
		for _, ancestor := range o.graph.selfAndAncestors(it.ref, name)[1:] {
			if above := o.graph.nodes[ancestor]; above != nil && above.recogniser == name {
				return false
			}
		}
	}
	if owner, reserved := o.owningCluster(ctx, it.ref, readers); reserved && (owner.Revision > 0 || owner.Discovered) {
		return false
	}
	return it.recogniser != "" && o.ownerOf(it) != "" && it.object().GetDeletionTimestamp() == nil
}

func (o *Observer) addDiscovered(ctx context.Context, tx *store.Tx, found []*item) error {
	// The steps do not see each other's rows.
	named := map[[2]string]bool{}
	return store.Each(ctx, tx, found, func(it *item) error {
		ref := it.ref
		c := cluster.Cluster{
			ID: store.NewID(), Org: o.ownerOf(it), Name: strings.ReplaceAll(ref.Name, ".", "-"), Driver: it.recogniser,
			Hub: o.client.Name, Phase: cluster.Requested, Discovered: true, CreatedAt: it.object().GetCreationTimestamp().Time,
		}
		if err := tx.CheckFree(ctx, c, []cluster.Object{{Ref: ref}}); cluster.CodeOf(err) == cluster.Conflict {
			return nil
		} else if err != nil {
			return err
		}
		// Another namespace, kind or hub can have a cluster of the same name.
		taken, err := tx.NameTaken(ctx, c.Org, c.Name)
		if err != nil {
			return err
		}
		if taken || named[[2]string{c.Org, c.Name}] {
			c.Name += "-" + c.ID[:5]
		}
		named[[2]string{c.Org, c.Name}] = true
		if err := tx.AddCluster(ctx, c); err != nil {
			return err
		}
		if err := tx.ReserveDiscovered(ctx, c, ref); err != nil {
			return err
		}
		return o.recordOrSkip(ctx, tx, c.ID, &change{org: c.Org})
	})
}

// changedOwner reports whether a discovered cluster's main object now belongs to another org, or to none.
func (o *Observer) changedOwner(c cluster.Cluster, mainRef cluster.Ref) bool {
	main := o.graph.nodes[mainRef]
	return main != nil && o.ownerOf(main) != c.Org
}
