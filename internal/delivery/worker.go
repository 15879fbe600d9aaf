package delivery

import (
	"context"
	"log/slog"
	"slices"
	"sync"
	"time"

	"slipway.dev/slipway/internal/cluster"
	"slipway.dev/slipway/internal/driver"
	"slipway.dev/slipway/internal/store"
)

const (
	// rolloutTime is how long a change of the config may take to reach every replica.
	rolloutTime = 5 * time.Minute
	// attemptTime leaves room for the first fetch of a large repository.
	attemptTime = 6 * time.Minute
	maxBatch    = 100
)

// Worker delivers the approved requests in the queue. Each Git target has its own goroutine, and so has each org on a hub,
// so that one which is down or slow delays no other.
type Worker struct {
	Store   *store.Store
	Targets map[string]Target
	Drivers driver.Set
	Gate    Gate
	// RequestURL gives the address of a request's page.
	RequestURL func(cluster.Request) string
	Log        *slog.Logger
}

// Run delivers until the context ends.
func (w *Worker) Run(ctx context.Context) {
	queued, stop := w.Store.Listen(store.Queued)
	defer stop()
	var running sync.WaitGroup
	defer running.Wait()
	// After a panic, the wait above must not last for ever.
	ctx, cancel := context.WithCancel(ctx)
	defer cancel()
	for name, target := range w.Targets {
		if target, ok := target.(PullRequestTarget); ok {
			running.Go(func() { w.watchTip(ctx, name, target) })
			running.Go(func() { w.watchClosed(ctx, name, target) })
		}
	}
	var busy sync.Map
	// Nothing signals that a backoff or a dead worker's lease has run out, so the queue is also polled.
	poll := time.NewTicker(time.Second)
	defer poll.Stop()
	for {
		due, err := w.dueQueues(ctx)
		w.report(ctx, "reading the delivery queue", err)
		for _, q := range due {
			if _, started := busy.LoadOrStore(q, true); !started {
				running.Go(func() {
					defer busy.Delete(q)
					w.drain(ctx, q)
				})
			}
		}
		select {
		case <-ctx.Done():
			return
		case <-queued:
		case <-poll.C:
		}
	}
}

// DeliverDue makes one attempt at each delivery that is due, and at those that this makes due.
func (w *Worker) DeliverDue(ctx context.Context) error {
	due, err := w.dueTargets(ctx)
	for _, target := range due {
		w.drain(ctx, queue{target: target})
	}
	return err
}

// queue is deliveries that are made one after the other: those to a Git branch, or one org's to a hub.
type queue struct{ target, org string }

func (w *Worker) dueQueues(ctx context.Context) (queues []queue, err error) {
	targets, err := w.dueTargets(ctx)
	for _, target := range targets {
		if _, isGit := w.Targets[target].(BatchTarget); isGit {
			queues = append(queues, queue{target: target})
			continue
		}
		orgs, err := w.Store.DueOrgs(ctx, target)
		if err != nil {
			return queues, err
		}
		for _, org := range orgs {
			queues = append(queues, queue{target, org})
		}
	}
	return queues, err
}

// dueTargets leaves a target that this replica's config lacks to the others for a while, as theirs may be newer.
func (w *Worker) dueTargets(ctx context.Context) ([]string, error) {
	unknown := func(target string) bool { return w.Targets[target] == nil }
	due, err := w.Store.DueTargets(ctx, w.Store.Now())
	if !w.Store.HasReplicas() || !slices.ContainsFunc(due, unknown) {
		return due, err
	}
	abandoned, err := w.Store.DueTargets(ctx, w.Store.Now().Add(-rolloutTime))
	return slices.DeleteFunc(due, func(target string) bool { return unknown(target) && !slices.Contains(abandoned, target) }), err
}

func (w *Worker) drain(ctx context.Context, q queue) {
	target, limit := q.target, 1
	if _, ok := w.Targets[target].(BatchTarget); ok {
		limit = maxBatch
	}
	for {
		var leases []store.Lease
		asked := time.Now()
		err := w.Store.WriteRows(ctx, func(tx *store.Tx) (err error) {
			leases, err = tx.LeaseDeliveries(ctx, target, q.org, limit, leaseLength)
			return err
		})
		if err == nil && len(leases) > 0 {
			err = w.deliverLeased(ctx, target, leases, asked)
		}
		if err != nil {
			w.report(ctx, "delivering to "+target, err)
			return
		}
		if len(leases) == 0 {
			return
		}
	}
}

// deliverLeased takes each leased delivery to its end, or back to the queue. After an error, the remaining leases are left to lapse.
func (w *Worker) deliverLeased(ctx context.Context, target string, leases []store.Lease, asked time.Time) (err error) {
	defer cluster.RecoverInto(&err)
	held, kept := w.keepLease(ctx, leases[0], asked)
	defer kept.stop()
	// What did happen is worth recording even while shutting down.
	lasting := context.WithoutCancel(ctx)
	release := func(lease store.Lease, wait time.Duration) error {
		err := w.Store.Write(lasting, func(tx *store.Tx) error { return tx.ReleaseLease(lasting, lease, wait) })
		if cluster.CodeOf(err) == cluster.NotFound {
			return nil // It was withdrawn, or another worker has it.
		}
		return err
	}
	// A result that cannot be recorded goes back to the queue, or its lease would keep the target from everyone.
	record := func(c leasedJob, result Result) error {
		// An attempt that a shutdown or a reload cuts short is no outage, in whatever words its error says so.
		isFault := result.Err != nil && cluster.CodeOf(result.Err) == "" && result.PullRequestStatus == nil
		if isFault && ctx.Err() != nil {
			result.Err = context.Canceled
		}
		err := w.Store.Write(lasting, func(tx *store.Tx) error { return w.recordResult(lasting, tx, c, result) })
		w.report(ctx, "recording the delivery of request "+c.request.ID, err)
		if err != nil {
			return release(c.lease, backoff(c.lease))
		}
		return nil
	}
	held, cancel := context.WithTimeout(held, attemptTime)
	defer cancel()
	began := time.Now()
	var batch []leasedJob
	for _, lease := range leases {
		c, err := w.load(held, lease)
		if err != nil {
			w.report(ctx, "reading request "+lease.RequestID, err)
			if err := release(lease, backoff(lease)); err != nil {
				return err
			}
			continue
		}
		c.job.Lease = kept.check
		result := w.checkBeforeWrite(held, w.Targets[target], &c, began)
		if result == nil {
			batch = append(batch, c)
		} else if err := record(c, *result); err != nil {
			return err
		}
	}
	batch, later := splitBatch(batch)
	batch, withdrawn, err := w.markAttempted(held, batch)
	if err != nil {
		return err
	}
	for i, result := range w.deliver(held, target, batch) {
		if err := record(batch[i], result); err != nil {
			return err
		}
	}
	for _, c := range slices.Concat(later, withdrawn) {
		if err := release(c.lease, 0); err != nil {
			return err
		}
	}
	return nil
}

func (w *Worker) load(ctx context.Context, lease store.Lease) (leasedJob, error) {
	request, err := w.Store.Request(ctx, lease.Org, lease.RequestID)
	if err != nil {
		return leasedJob{}, err
	}
	previous, err := w.Store.Revision(ctx, request.ClusterID, request.Plan.BaseRevision)
	if err != nil {
		return leasedJob{}, err
	}
	c, err := w.Store.ClusterByID(ctx, lease.Org, request.ClusterID)
	if err != nil {
		return leasedJob{}, err
	}
	job := Job{
		Driver: w.Drivers[c.Driver], UID: c.UIDFor(request.Plan), Attempted: request.Attempted, Stopping: request.Stopping(),
		RequestID: request.ID, Plan: request.Plan, Previous: previous.Plan, DryRunPassed: request.Unchecked == "",
		Requester: request.Requester, Reason: request.Reason, URL: w.RequestURL(request), PullRequest: request.PullRequest,
		Template: sync.OnceValues(func() (cluster.Template, error) { return w.Store.Template(ctx, request) }),
	}
	for _, approval := range request.Approvals {
		job.Approvers = append(job.Approvers, approval.Person)
	}
	job.StillUsed, err = w.Store.SharedObjectsInUse(ctx, request.ClusterID)
	return leasedJob{lease: lease, request: request, cluster: c, job: job}, err
}

func (w *Worker) deliver(ctx context.Context, target string, batch []leasedJob) []Result {
	if len(batch) == 0 {
		return nil
	}
	jobs := make([]Job, len(batch))
	for i, c := range batch {
		jobs[i] = c.job
	}
	switch to := w.Targets[target].(type) {
	case BatchTarget:
		return to.DeliverAll(ctx, jobs)
	default:
		receipt, err := to.Deliver(ctx, jobs[0])
		return []Result{{Receipt: receipt, Err: err}}
	}
}

func (w *Worker) report(ctx context.Context, activity string, err error) {
	if err != nil && ctx.Err() == nil {
		w.Log.Error(activity, "error", err)
	}
}
