// Package observe turns what happens on a hub into timeline entries and phases.
//
// One informer per kind feeds one queue, and one loop works through it in order,
// so that a condition which flips and flips back is recorded both times.
package observe

import (
	"context"
	"log/slog"
	"maps"
	"sync"
	"sync/atomic"
	"time"

	"k8s.io/apimachinery/pkg/util/wait"

	"slipway.dev/slipway/internal/cluster"
	"slipway.dev/slipway/internal/driver"
	"slipway.dev/slipway/internal/hub"
	"slipway.dev/slipway/internal/policy"
	"slipway.dev/slipway/internal/store"
)

const (
	// discoveryInterval bounds how long a new kind, or the loss of the hub, goes unnoticed.
	discoveryInterval = 5 * time.Second
	maxBatch          = 500
)

// Observer watches one hub.
type Observer struct {
	// OnLag, if set before Run, is told how long after it was heard of a change has been stored.
	OnLag func(time.Duration)

	client  *hub.Client
	drivers driver.Set
	store   *store.Store
	log     *slog.Logger
	// expectedTime is for templates that give none.
	expectedTime time.Duration

	events   chan event
	snapshot atomic.Pointer[driver.Snapshot]
	status   atomic.Pointer[Status]
	// nextTerritory waits for the loop to take it.
	nextTerritory atomic.Pointer[policy.Ownership]
	// shown is the graph, except that it stays whole while a new one is being listed.
	shown     atomic.Pointer[graph]
	recording atomic.Bool

	// Only the loop touches the rest.
	term        *store.LeaderEpoch
	api         hub.API
	unreachable error
	watches     map[driver.GroupKind]*watch
	graph       *graph
	warnings    warnings
	territory   policy.Ownership
	// suspects are main objects that have to be looked at for discovery.
	suspects map[cluster.Ref]bool
	// contested were suspects whose name may be held by a request. They are looked at again on each beat.
	contested map[cluster.Ref]bool
	// unmarked are the names that clusters hold whose objects have none of Slipway's labels.
	unmarked map[cluster.Ref]bool
	// unswept has the org of each cluster that a sweep has yet to reach, by its id.
	unswept map[string]string
	// gapCause is set from when the hub is out of sight until that gap has been stored.
	gapCause  string
	informers sync.WaitGroup
}

// New returns an Observer that is not running yet.
func New(client *hub.Client, drivers driver.Set, db *store.Store, expectedTime time.Duration, log *slog.Logger) *Observer {
	o := &Observer{
		client: client, drivers: drivers, store: db, log: log.With("hub", client.Name), expectedTime: expectedTime,
		events:  make(chan event, maxBatch),
		watches: map[driver.GroupKind]*watch{}, graph: newGraph(), warnings: warnings{}, gapCause: NotRunning,
		suspects: map[cluster.Ref]bool{}, contested: map[cluster.Ref]bool{}, unswept: map[string]string{},
		unmarked: map[cluster.Ref]bool{},
	}
	o.snapshot.Store(&driver.Snapshot{})
	o.status.Store(&Status{})
	o.shown.Store(o.graph)
	return o
}

// Snapshot returns the hub's catalog as it was last seen.
func (o *Observer) Snapshot() driver.Snapshot { return *o.snapshot.Load() }

// Run observes until the context ends.
func (o *Observer) Run(ctx context.Context) {
	delivered, stop := o.store.Listen(store.Delivered)
	defer stop()
	resigned, stopResignations := o.store.Listen(store.Resigned)
	defer stopResignations()
	elections := time.Tick(electionInterval)
	defer o.informers.Wait()
	o.campaign(ctx)
	discoveries := make(chan discovery)
	// Discovery cannot be cancelled, so shutdown does not wait for it.
	go o.discover(ctx, discoveries)

	for {
		work := &batch{changes: map[string]*change{}}
		var beat bool
		var catchUp <-chan time.Time
		if o.behind() {
			catchUp = time.After(0)
		}
		select {
		case <-ctx.Done():
			o.resign(context.WithoutCancel(ctx))
			return
		case <-elections:
			o.campaign(ctx)
		case <-resigned:
			o.campaign(ctx)
		case found := <-discoveries:
			beat = true
			o.follow(ctx, found, work)
			o.persist(ctx, func() error { return o.findWorking(ctx, work, fallsOverdue) })
			maps.Copy(o.suspects, o.contested)
			clear(o.contested)
		case <-catchUp:
		case <-delivered:
			o.persist(ctx, func() error { return o.findWorking(ctx, work, isNewWork) })
		case first := <-o.events:
			work.oldest = first
			o.take(ctx, first, work)
			for range min(len(o.events), maxBatch) {
				o.take(ctx, <-o.events, work)
			}
		}
		o.takeTerritory(work)
		if work.catalogChanged && o.synced() {
			o.snapshot.Store(o.catalog())
			o.shown.Store(o.graph)
		}
		o.noteFault()
		// The gap is stored first, so that work which ended in it is not taken for a measure of its template.
		o.persist(ctx, func() error { return o.keepWatch(ctx, beat) })
		o.persist(ctx, func() error { return o.write(ctx, work) })
		o.noteLag(work.oldest)
		o.persist(ctx, func() error { return o.survey(ctx) })
		if !o.Recording() {
			clear(o.unswept)
			clear(o.suspects)
		}
		o.publishStatus()
	}
}

type discovery struct {
	api hub.API
	err error
}

func (o *Observer) discover(ctx context.Context, results chan<- discovery) {
	wait.UntilWithContext(ctx, func(ctx context.Context) {
		api, err := o.client.Discover()
		select {
		case results <- discovery{api, err}:
		case <-ctx.Done():
		}
	}, discoveryInterval)
}

// persist repeats a step until the database takes it. Informers buffer meanwhile, so nothing is lost.
// Only the hub's recorder takes such steps.
func (o *Observer) persist(ctx context.Context, step func() error) {
	for o.Recording() {
		err := step()
		if err == nil || ctx.Err() != nil || o.deposedBy(err) {
			return
		}
		o.log.Error("storing observations", "error", err)
		select {
		case <-time.After(time.Second):
		case <-ctx.Done():
		}
	}
}
