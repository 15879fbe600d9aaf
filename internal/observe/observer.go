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
	// OnLag, if set before Run, is called with the time between receiving a change from the hub and storing it.
	OnLag func(time.Duration)

	client  *hub.Client
	drivers driver.Set
	store   *store.Store
	log     *slog.Logger
	// expectedTime is how long provisioning should take, for templates that do not say.
	expectedTime time.Duration

	events   chan event
	snapshot atomic.Pointer[driver.HubSnapshot]
	status   atomic.Pointer[Status]
	// nextOwnership is a new mapping of clusters to orgs that the loop has not applied yet.
	nextOwnership atomic.Pointer[policy.Ownership]
	ownershipSet  chan struct{}
	// publishedGraph is the graph that other goroutines read. While the hub is being listed again, it remains the old, complete one.
	publishedGraph atomic.Pointer[graph]
	recording      atomic.Bool
	edited         sync.Map

	// Only the goroutine of Run uses the fields from here on.
	epoch       *store.LeaderEpoch
	api         hub.API
	unreachable error
	watches     map[driver.GroupKind]*watch
	graph       *graph
	warnings    warnings
	ownership   policy.Ownership
	// candidates are main objects that may be clusters which Slipway does not know yet.
	candidates map[cluster.Ref]bool
	// retryCandidates are candidates whose name an open request may have reserved. They are checked again at each poll of the hub's API.
	retryCandidates map[cluster.Ref]bool
	// unmarked are the reserved objects of clusters that were adopted without Slipway's labels.
	unmarked map[cluster.Ref]bool
	// resyncQueue holds the clusters that a resync has yet to reach, as a map from id to org.
	resyncQueue map[string]string
	// batchSize is how many clusters the next transaction records.
	batchSize int
	// owners has the clusters that have reserved the candidates which are being checked.
	owners map[cluster.Ref]cluster.Cluster
	// gapCause says why the hub was not watched. It is cleared once that gap has been stored.
	gapCause  string
	informers sync.WaitGroup
}

// New returns an Observer that is not running yet.
func New(client *hub.Client, drivers driver.Set, db *store.Store, expectedTime time.Duration, log *slog.Logger) *Observer {
	o := &Observer{
		client: client, drivers: drivers, store: db, log: log.With("hub", client.Name), expectedTime: expectedTime,
		events:       make(chan event, maxBatch),
		ownershipSet: make(chan struct{}, 1),
		watches:      map[driver.GroupKind]*watch{}, graph: newGraph(), warnings: warnings{}, gapCause: NotRunning,
		candidates: map[cluster.Ref]bool{}, retryCandidates: map[cluster.Ref]bool{}, resyncQueue: map[string]string{},
		unmarked: map[cluster.Ref]bool{}, batchSize: fewestClusters,
	}
	o.snapshot.Store(&driver.HubSnapshot{})
	o.status.Store(&Status{})
	o.publishedGraph.Store(o.graph)
	return o
}

// Snapshot returns the API versions and catalog objects (such as classes and releases) that the hub was last seen with.
func (o *Observer) Snapshot() driver.HubSnapshot { return *o.snapshot.Load() }

// Run watches the hub until the context ends.
func (o *Observer) Run(ctx context.Context) {
	delivered, stop := o.store.Listen(store.Delivered)
	defer stop()
	resigned, stopResignations := o.store.Listen(store.Resigned)
	defer stopResignations()
	elections := time.Tick(electionInterval)
	defer o.informers.Wait()
	o.runElection(ctx)
	apiResults := make(chan apiResult)
	// Discovery cannot be cancelled, so shutdown does not wait for it.
	go o.pollAPI(ctx, apiResults)

	for panicked := false; ctx.Err() == nil; {
		// A panic may have lost changes, which a resync makes up for.
		work := &batch{changes: map[string]*change{}, resync: panicked}
		err := o.turn(ctx, wakeUps{elections, resigned, delivered, apiResults}, work)
		panicked = err != nil
		if panicked {
			o.log.Error("watching the hub", "error", err)
			time.Sleep(time.Second)
		}
	}
	o.resign(context.WithoutCancel(ctx))
}

// wakeUps are what the loop waits for, beside the hub's events.
type wakeUps struct {
	elections           <-chan time.Time
	resigned, delivered <-chan struct{}
	apiResults          <-chan apiResult
}

// turn waits for work and stores it. It returns an error only for a panic.
func (o *Observer) turn(ctx context.Context, on wakeUps, work *batch) (err error) {
	defer cluster.RecoverInto(&err)
	var heartbeat bool
	var catchUp <-chan time.Time
	if o.hasBacklog() {
		catchUp = time.After(0)
	}
	select {
	case <-ctx.Done():
		return nil
	case <-on.elections:
		o.runElection(ctx)
	case <-on.resigned:
		o.runElection(ctx)
	case found := <-on.apiResults:
		heartbeat = true
		o.syncInformers(ctx, found, work)
		o.retryWrite(ctx, func() error { return o.findWorking(ctx, work, fallsOverdue) })
		maps.Copy(o.candidates, o.retryCandidates)
		clear(o.retryCandidates)
	case <-catchUp:
	case <-o.ownershipSet:
	case <-on.delivered:
		o.retryWrite(ctx, func() error { return o.findWorking(ctx, work, isNewWork) })
	case first := <-o.events:
		work.oldest = first
		o.handleEvent(ctx, first, work)
		for range min(len(o.events), maxBatch) {
			o.handleEvent(ctx, <-o.events, work)
		}
	}
	o.applyOwnership(work)
	if work.catalogChanged && o.synced() {
		o.snapshot.Store(o.catalog())
		o.publishedGraph.Store(o.graph)
	}
	o.noteFault()
	// A gap in watching is stored first, so that provisioning which ended during the gap is not used to estimate later ones.
	o.retryWrite(ctx, func() error { return o.recordWatched(ctx, heartbeat) })
	o.retryWrite(ctx, func() error { return o.write(ctx, work) })
	o.noteLag(work.oldest)
	o.retryWrite(ctx, func() error { return o.discoverClusters(ctx) })
	if !o.IsLeader() {
		clear(o.resyncQueue)
		clear(o.candidates)
	}
	o.publishStatus()
	return nil
}

type apiResult struct {
	api hub.API
	err error
}

func (o *Observer) pollAPI(ctx context.Context, results chan<- apiResult) {
	wait.UntilWithContext(ctx, func(ctx context.Context) {
		api, err := o.client.Discover()
		select {
		case results <- apiResult{api, err}:
		case <-ctx.Done():
		}
	}, discoveryInterval)
}

// retryWrite repeats a write until the database accepts it, and does nothing unless this replica is the leader. Informers buffer their
// events meanwhile, so none is lost.
func (o *Observer) retryWrite(ctx context.Context, write func() error) {
	for o.IsLeader() {
		err := write()
		if err == nil || ctx.Err() != nil || o.lostLeadership(err) {
			return
		}
		o.log.Error("storing observations", "error", err)
		select {
		case <-time.After(time.Second):
		case <-ctx.Done():
		}
	}
}
