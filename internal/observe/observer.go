// Package observe turns what happens on a hub into timeline entries and phases.
//
// One informer per kind feeds one queue, and one loop works through it in order,
// so that a condition which flips and flips back is recorded both times.
package observe

import (
	"context"
	"log/slog"
	"sync"
	"sync/atomic"
	"time"

	"slipway.dev/slipway/internal/cluster"
	"slipway.dev/slipway/internal/driver"
	"slipway.dev/slipway/internal/hub"
	"slipway.dev/slipway/internal/store"
)

const (
	// discoveryInterval bounds how long a new kind, or the loss of the hub, goes unnoticed.
	discoveryInterval = 5 * time.Second
	maxBatch          = 500
)

// Status says whether what is known of a hub is current.
type Status struct {
	// Settled is true once the hub has been read or has failed to answer.
	Settled bool
	// Fault is empty while the hub answers and every kind can be watched.
	Fault string
	// Since is when the Fault began.
	Since time.Time
}

// Observer watches one hub.
type Observer struct {
	client  *hub.Client
	drivers driver.Set
	store   *store.Store
	log     *slog.Logger

	events   chan event
	snapshot atomic.Pointer[driver.Snapshot]
	status   atomic.Pointer[Status]

	// Only the loop touches the rest.
	api         hub.API
	unreachable bool
	watches     map[driver.GroupKind]*watch
	graph       *graph
	informers   sync.WaitGroup
}

// New returns an Observer that is not running yet.
func New(client *hub.Client, drivers driver.Set, db *store.Store, log *slog.Logger) *Observer {
	o := &Observer{
		client: client, drivers: drivers, store: db, log: log.With("hub", client.Name),
		events: make(chan event, maxBatch), watches: map[driver.GroupKind]*watch{}, graph: newGraph(),
	}
	o.snapshot.Store(&driver.Snapshot{})
	o.status.Store(&Status{})
	return o
}

// Snapshot returns the hub's catalog as it was last seen.
func (o *Observer) Snapshot() driver.Snapshot { return *o.snapshot.Load() }

// Status says whether the Snapshot and the clusters' phases are current.
func (o *Observer) Status() Status { return *o.status.Load() }

// Run observes until the context ends.
func (o *Observer) Run(ctx context.Context) {
	delivered, stop := o.store.Listen(store.Delivered)
	defer stop()
	defer o.informers.Wait()
	discoveries := make(chan discovery)
	// Discovery cannot be cancelled, so shutdown does not wait for it.
	go o.discover(ctx, discoveries)

	for {
		work := &batch{changes: map[string]*change{}}
		select {
		case <-ctx.Done():
			return
		case found := <-discoveries:
			o.follow(ctx, found, work)
		case <-delivered:
			work.sweep = []cluster.Phase{cluster.Provisioning, cluster.Updating, cluster.Deleting}
		case first := <-o.events:
			o.take(ctx, first, work)
			for range min(len(o.events), maxBatch) {
				o.take(ctx, <-o.events, work)
			}
		}
		if work.catalogChanged && o.synced() {
			o.snapshot.Store(o.catalog())
		}
		o.persist(ctx, func() error { return o.write(ctx, work) })
		o.publishStatus()
	}
}

type discovery struct {
	api hub.API
	err error
}

func (o *Observer) discover(ctx context.Context, results chan<- discovery) {
	for {
		api, err := o.client.Discover()
		select {
		case results <- discovery{api, err}:
		case <-ctx.Done():
			return
		}
		select {
		case <-time.After(discoveryInterval):
		case <-ctx.Done():
			return
		}
	}
}

// persist repeats a step until the database takes it. Informers buffer meanwhile, so nothing is lost.
func (o *Observer) persist(ctx context.Context, step func() error) {
	for err := step(); err != nil && ctx.Err() == nil; err = step() {
		o.log.Error("storing observations", "error", err)
		select {
		case <-time.After(time.Second):
		case <-ctx.Done():
		}
	}
}

// synced reports whether every kind has been listed, or has failed to be.
func (o *Observer) synced() bool {
	for _, w := range o.watches {
		if !w.listed && w.fault == nil {
			return false
		}
	}
	return o.api != nil
}

func (o *Observer) publishStatus() {
	old := o.Status()
	status := Status{Settled: old.Settled || o.unreachable || o.synced(), Since: old.Since}
	var blind string
	for kind, w := range o.watches {
		if !w.listed && w.fault != nil && (blind == "" || kind.String() < blind) {
			blind = kind.String()
		}
	}
	switch {
	case o.unreachable:
		status.Fault = "Slipway cannot reach hub " + o.client.Name
	case blind != "":
		status.Fault = "Slipway cannot list " + blind + " on hub " + o.client.Name
	}
	if old.Fault == "" && status.Fault != "" {
		status.Since = time.Now()
	}
	if status != old {
		o.status.Store(&status)
		o.store.Ring(store.Hubs)
	}
}
