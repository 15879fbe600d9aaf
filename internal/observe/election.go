package observe

import (
	"cmp"
	"context"
	"errors"

	"slipway.dev/slipway/internal/store"
)

// Every replica watches the hub, for its catalog and its objects. The elected one also records what it sees.

const (
	electionInterval = store.EpochLength / 4
	handingOver      = "Another replica of Slipway was taking over"
)

// Recording reports whether this replica is the one that records the hub.
func (o *Observer) Recording() bool { return o.recording.Load() }

// campaign keeps this replica's term going, or tries for one. Without the hub it makes way for one that can reach it.
func (o *Observer) campaign(ctx context.Context) {
	if o.unreachable != nil {
		// The term would not lapse by itself, as each look at a new or overdue cluster extends it.
		if o.store.Shared() {
			o.resign(ctx)
		}
		return
	}
	var err error
	if o.Recording() {
		err = o.term.Extend(ctx)
	} else {
		err = o.stand(ctx)
	}
	if !o.deposedBy(err) && err != nil && ctx.Err() == nil {
		o.log.Error("electing the hub's recorder", "error", err)
	}
}

func (o *Observer) stand(ctx context.Context) error {
	term, err := o.store.Elect(ctx, o.client.Name, o.term)
	if err != nil {
		return err
	}
	if term == nil {
		o.gapCause = ""
		return nil
	}
	o.log.Info("this replica records the hub")
	o.term, o.gapCause = term, cmp.Or(o.gapCause, handingOver)
	o.recording.Store(true)
	o.relist(ctx)
	return nil
}

// relist starts from the hub's present. The caches may be behind what the last recorder
// stored, and catching up would then record the same changes again.
func (o *Observer) relist(ctx context.Context) {
	for _, w := range o.watches {
		w.stop()
	}
	o.watches, o.graph = o.wanted(), newGraph()
	clear(o.warnings)
	for _, w := range o.watches {
		o.start(ctx, w)
	}
}

// deposedBy reports whether an error means that the term is over, and if so stops recording.
func (o *Observer) deposedBy(err error) bool {
	if !errors.Is(err, store.ErrNotLeader) {
		return false
	}
	o.log.Warn("this replica no longer records the hub")
	o.recording.Store(false)
	return true
}

// resign stores the end of the watch, and lets another replica take over.
func (o *Observer) resign(ctx context.Context) {
	if !o.Recording() {
		return
	}
	if err := errors.Join(o.keepWatch(ctx, true), o.term.Resign(ctx)); !o.deposedBy(err) && err != nil {
		o.log.Error("storing the end of the watch", "error", err)
	}
	o.recording.Store(false)
}
