package observe

import (
	"cmp"
	"context"
	"errors"

	"slipway.dev/slipway/internal/store"
)

// Every replica watches the hub, to serve its catalog and its objects. Only the elected leader writes what it sees to the database.

const (
	electionInterval = store.EpochLength / 4
	handingOver      = "Another replica of Slipway was taking over"
)

// IsLeader reports whether this replica is the hub's leader, which writes the hub's changes to the database.
func (o *Observer) IsLeader() bool { return o.recording.Load() }

// runElection renews this replica's leadership, or tries to win it. A replica that cannot reach the hub resigns, so that one which can
// takes over.
func (o *Observer) runElection(ctx context.Context) {
	if o.unreachable != nil {
		// The lease would not expire by itself, because each write about a new or overdue cluster renews it.
		if o.store.HasReplicas() {
			o.resign(ctx)
		}
		return
	}
	var err error
	if o.IsLeader() {
		err = o.epoch.Extend(ctx)
	} else {
		err = o.tryToLead(ctx)
	}
	if !o.lostLeadership(err) && err != nil && ctx.Err() == nil {
		o.log.Error("electing the hub's recorder", "error", err)
	}
}

func (o *Observer) tryToLead(ctx context.Context) error {
	epoch, err := o.store.Elect(ctx, o.client.Name, o.epoch)
	if err != nil {
		return err
	}
	if epoch == nil {
		o.gapCause = ""
		return nil
	}
	o.log.Info("this replica records the hub")
	o.epoch = epoch
	o.gapCause = cmp.Or(o.gapCause, handingOver)
	o.recording.Store(true)
	o.relist(ctx)
	return nil
}

// relist restarts all informers. Their caches may be older than what the previous leader stored, and catching up would then store the
// same changes again.
func (o *Observer) relist(ctx context.Context) {
	for _, w := range o.watches {
		w.stop()
	}
	o.watches = o.wantedWatches()
	o.graph = newGraph()
	clear(o.warnings)
	for _, w := range o.watches {
		o.startInformer(ctx, w)
	}
}

// lostLeadership reports whether an error means that this replica is no longer the leader, and if so stops it from writing.
func (o *Observer) lostLeadership(err error) bool {
	if !errors.Is(err, store.ErrNotLeader) {
		return false
	}
	o.log.Warn("this replica no longer records the hub")
	o.recording.Store(false)
	return true
}

// resign stores until when the hub was watched, and lets another replica become the leader.
func (o *Observer) resign(ctx context.Context) {
	if !o.IsLeader() {
		return
	}
	if err := errors.Join(o.recordWatched(ctx, true), o.epoch.Resign(ctx)); !o.lostLeadership(err) && err != nil {
		o.log.Error("storing the end of the watch", "error", err)
	}
	o.recording.Store(false)
}
