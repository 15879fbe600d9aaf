package delivery

import (
	"context"
	"errors"
	"log/slog"
	"sync"
	"time"

	"slipway.dev/slipway/internal/cluster"
	"slipway.dev/slipway/internal/store"
)

const (
	// leaseLength is how long a delivery waits after its worker has been killed.
	leaseLength = 9 * time.Second
	// attemptTime leaves room for the first fetch of a large repository.
	attemptTime = 6 * time.Minute
	maxBackoff  = time.Minute
	// The pause between two steps grows with each attempt.
	stepPause    = 100 * time.Millisecond
	maxStepPause = 3 * time.Second
)

// Worker empties the queue. Each target has a lane of its own, so a dead one delays no other.
type Worker struct {
	Store   *store.Store
	Targets map[string]Target
	// RequestURL gives the address of a request's page.
	RequestURL func(cluster.Request) string
	Log        *slog.Logger
}

// Run delivers until the context ends.
func (w *Worker) Run(ctx context.Context) {
	queued, stop := w.Store.Listen(store.Queued)
	defer stop()
	var lanes sync.WaitGroup
	defer lanes.Wait()
	var busy sync.Map
	// Nothing rings when a backoff or a dead worker's lease runs out.
	poll := time.NewTicker(time.Second)
	defer poll.Stop()
	for {
		due, err := w.Store.DueTargets(ctx, time.Now())
		w.report(ctx, "reading the delivery queue", err)
		for _, target := range due {
			if _, running := busy.LoadOrStore(target, true); !running {
				lanes.Go(func() {
					defer busy.Delete(target)
					w.drain(ctx, target)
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

func (w *Worker) drain(ctx context.Context, target string) {
	for {
		var lease store.Lease
		err := w.Store.Write(ctx, func(tx *store.Tx) (err error) {
			lease, err = tx.Claim(ctx, target, leaseLength)
			return err
		})
		if err == nil {
			err = w.attempt(ctx, lease)
		}
		if err != nil {
			if cluster.CodeOf(err) != cluster.NotFound {
				w.report(ctx, "delivering to "+target, err)
			}
			return
		}
	}
}

func (w *Worker) attempt(ctx context.Context, lease store.Lease) error {
	request, job, err := w.load(ctx, lease)
	if err != nil {
		return err
	}
	receipt, err := w.deliver(ctx, lease, request, job)
	log := w.Log.With("org", lease.Org, "cluster", request.Spec.Name, "request", request.ID, "attempt", lease.Attempt)

	// What did happen is worth recording even while shutting down.
	ctx = context.WithoutCancel(ctx)
	return w.Store.Write(ctx, func(tx *store.Tx) error {
		waiting, betweenSteps := errors.AsType[Waiting](err)
		switch {
		case err == nil:
			log.Info("delivered", "receipt", receipt.Summary)
			return finish(ctx, tx, lease, request, receipt)
		case cluster.CodeOf(err) != "":
			log.Warn("delivery refused", "cause", err)
			return fail(ctx, tx, lease, request, err.Error())
		case betweenSteps:
			if err := beginRemoval(ctx, tx, request, string(waiting)); err != nil {
				return err
			}
			return postpone(ctx, tx, lease, request, min(time.Duration(lease.Attempt)*stepPause, maxStepPause), string(waiting))
		case errors.Is(err, context.Canceled):
			return tx.Release(ctx, lease, 0)
		default:
			log.Warn("delivery will be retried", "cause", err)
			backoff := min(time.Second<<min(lease.Attempt-1, 10), maxBackoff)
			return postpone(ctx, tx, lease, request, backoff, cluster.HeldUpBy+err.Error())
		}
	})
}

func (w *Worker) load(ctx context.Context, lease store.Lease) (cluster.Request, Job, error) {
	request, err := w.Store.Request(ctx, lease.Org, lease.RequestID)
	if err != nil {
		return request, Job{}, err
	}
	previous, err := w.Store.Revision(ctx, request.ClusterID, request.Plan.BaseRevision)
	if err != nil {
		return request, Job{}, err
	}
	job := Job{
		RequestID: request.ID, Plan: request.Plan, Previous: previous.Plan, Tried: request.Unchecked == "",
		Requester: request.Requester, Reason: request.Reason, URL: w.RequestURL(request),
	}
	for _, approval := range request.Approvals {
		job.Approvers = append(job.Approvers, approval.Person)
	}
	job.StillUsed, err = w.Store.StillUsed(ctx, request.ClusterID)
	return request, job, err
}

// deliver calls the target, and holds the lease for as long as that takes.
func (w *Worker) deliver(ctx context.Context, lease store.Lease, request cluster.Request, job Job) (Receipt, error) {
	if err := request.Deliverable(); err != nil {
		return Receipt{}, err
	}
	target, ok := w.Targets[job.Plan.Target]
	if !ok {
		return Receipt{}, cluster.Refuse(cluster.Invalid, "Target %s is no longer configured.", job.Plan.Target)
	}
	var renewer sync.WaitGroup
	defer renewer.Wait()
	ctx, cancel := context.WithTimeout(ctx, attemptTime)
	defer cancel()
	renewer.Go(func() {
		for {
			select {
			case <-ctx.Done():
				return
			case <-time.After(leaseLength / 3):
			}
			if w.Store.Write(ctx, func(tx *store.Tx) error { return tx.Renew(ctx, lease, leaseLength) }) != nil {
				cancel()
			}
		}
	})
	return target.Deliver(ctx, job)
}

func (w *Worker) report(ctx context.Context, activity string, err error) {
	if err != nil && ctx.Err() == nil {
		w.Log.Error(activity, "error", err)
	}
}
