package delivery

import (
	"context"
	"errors"
	"strings"
	"time"

	"slipway.dev/slipway/internal/cluster"
	"slipway.dev/slipway/internal/store"
)

// The pause between two steps grows with each attempt.
const (
	stagePause    = 100 * time.Millisecond
	maxStagePause = 3 * time.Second
	maxBackoff    = time.Minute
)

// recordResult records the result of one attempt.
func (w *Worker) recordResult(ctx context.Context, tx *store.Tx, c leasedJob, result Result) error {
	// It may have been withdrawn during the attempt.
	request, err := tx.Request(ctx, c.lease.Org, c.lease.RequestID)
	if err != nil {
		return err
	}
	if !request.State.InDeliveryQueue() {
		return nil
	}
	s := recorder{tx: tx, lease: c.lease, request: request, wasStopping: c.request.Stopping()}
	log := w.Log.With("org", c.lease.Org, "cluster", request.Spec.Name, "request", request.ID, "attempt", c.lease.Attempt)
	waiting, betweenSteps := errors.AsType[WaitingError](result.Err)
	limit, limited := errors.AsType[RateLimitError](result.Err)
	held, isHeld := errors.AsType[heldError](result.Err)
	switch {
	case result.PullRequestStatus != nil:
		return s.recordPullRequest(ctx, result)
	case result.Stop != nil:
		log.Warn("delivery stopped", "cause", result.Stop.Cause)
		return s.stop(ctx, *result.Stop)
	case result.Undone:
		return s.undone(ctx)
	case result.Err == nil:
		log.Info("delivered", "receipt", result.Receipt.Summary)
		return s.finish(ctx, result.Receipt)
	case cluster.CodeOf(result.Err) != "":
		log.Warn("delivery refused", "cause", result.Err)
		return s.refused(ctx, result.Err.Error())
	case isHeld:
		return s.hold(ctx, held)
	case betweenSteps:
		return s.awaitStage(ctx, string(waiting))
	case limited:
		return s.retryAfterFault(ctx, time.Until(limit.Until), limit)
	case errors.Is(result.Err, errStarting):
		return tx.Reschedule(ctx, c.lease, stagePause)
	case errors.Is(result.Err, context.Canceled):
		return tx.ReleaseLease(ctx, c.lease, 0)
	default:
		log.Warn("delivery will be retried", "cause", result.Err)
		return s.retryAfterFault(ctx, backoff(c.lease), result.Err)
	}
}

func backoff(lease store.Lease) time.Duration {
	return min(time.Second<<min(lease.Attempt-1, 10), maxBackoff)
}

// recorder is the transaction that records one attempt.
type recorder struct {
	tx      *store.Tx
	lease   store.Lease
	request cluster.Request
	// wasStopping is set if the attempt already knew of the request's Stop.
	wasStopping bool
}

// finish turns a delivered request into its cluster's next revision.
func (s recorder) finish(ctx context.Context, receipt Receipt) error {
	request := s.request
	if request.Withdrawing() && !request.MayHavePullRequest() {
		receipt.Summary = strings.TrimSuffix(receipt.Summary, ".") + ". The withdrawal came too late."
	}
	request.Commit, request.CommitURL = receipt.Commit, receipt.CommitURL
	if err := request.MarkDelivered(receipt.Summary); err != nil {
		return err
	}
	before, err := s.end(ctx, request, cluster.Deliver)
	if err != nil {
		return err
	}
	if err := s.tx.AddRevision(ctx, request); err != nil {
		return err
	}
	after := before.AfterDelivery(request, cluster.Delivery{UID: receipt.UID, Commit: receipt.Commit, Within: receipt.Within}, s.tx.Now)
	if err := s.tx.Reserve(ctx, after, request.Plan); err != nil {
		return err
	}
	return s.tx.UpdateCluster(ctx, before, after)
}

// refused fails a request. If it was being stopped already, the target will do no more for it.
func (s recorder) refused(ctx context.Context, cause string) error {
	if !s.wasStopping {
		return s.stop(ctx, cluster.Stop{To: cluster.DeliveryFailed, Cause: cause})
	}
	c, err := s.tx.ClusterByID(ctx, s.lease.Org, s.request.ClusterID)
	if err != nil {
		return err
	}
	if c.Removing || s.request.MayHavePullRequest() {
		s.request.Attempted = false // There is nothing that a later withdrawal could find out or undo.
	}
	if s.request.Stop.Cause == "" {
		s.request.Stop.Cause = cause
	}
	return s.endStop(ctx)
}

// stop keeps a request from being delivered. If the target may hold some of it, the next attempt finds out and removes that.
func (s recorder) stop(ctx context.Context, stop cluster.Stop) error {
	s.request.BeginStop(stop)
	if !s.request.MayHaveWritten() {
		return s.endStop(ctx)
	}
	if err := s.tx.Reschedule(ctx, s.lease, 0); err != nil {
		return err
	}
	return s.tx.SaveState(ctx, s.request)
}

// undone ends a Stop once the target has confirmed that the plan did not arrive.
func (s recorder) undone(ctx context.Context) error {
	before, err := s.tx.ClusterByID(ctx, s.lease.Org, s.request.ClusterID)
	if err != nil {
		return err
	}
	if err := s.tx.UpdateCluster(ctx, before, before.AfterUndo(s.request.Plan)); err != nil {
		return err
	}
	s.request.Attempted = false
	return s.endStop(ctx)
}

func (s recorder) endStop(ctx context.Context) error {
	request := s.request
	action := request.EndStop()
	if err := s.tx.SavePlan(ctx, request); err != nil {
		return err
	}
	c, err := s.end(ctx, request, action)
	if err != nil {
		return err
	}
	return s.tx.SyncCluster(ctx, c, request)
}

// end takes a request off the queue with its last step there, and returns its cluster.
func (s recorder) end(ctx context.Context, request cluster.Request, action cluster.Action) (cluster.Cluster, error) {
	if err := s.tx.Dequeue(ctx, s.lease); err != nil {
		return cluster.Cluster{}, err
	}
	if err := s.tx.RecordTransition(ctx, &request, action, cluster.Person{}, request.Outcome); err != nil {
		return cluster.Cluster{}, err
	}
	return s.tx.ClusterByID(ctx, s.lease.Org, request.ClusterID)
}

// awaitStage is for a delivery that goes in steps. With its first, a deletion has begun.
func (s recorder) awaitStage(ctx context.Context, summary string) error {
	before, err := s.tx.ClusterByID(ctx, s.lease.Org, s.request.ClusterID)
	if err != nil {
		return err
	}
	if s.request.Plan.Operation == cluster.Delete && !before.Removing {
		if err := s.tx.UpdateCluster(ctx, before, before.AfterDeletionBegan(summary, s.tx.Now)); err != nil {
			return err
		}
	}
	return s.postpone(ctx, min(time.Duration(s.lease.Attempt)*stagePause, maxStagePause), summary, false)
}

// hold looks again every minute, since the config or the cluster's labels may change.
func (s recorder) hold(ctx context.Context, held heldError) error {
	if s.request.WindowOverride != "" {
		return s.tx.Reschedule(ctx, s.lease, 0)
	}
	if err := s.tx.Reschedule(ctx, s.lease, min(held.until.Sub(s.tx.Now), maxBackoff)); err != nil {
		return err
	}
	s.request.Outcome, s.request.HeldUp, s.request.HeldUntil = held.cause, false, held.until
	if err := s.tx.SaveHold(ctx, s.request); err != nil {
		return err
	}
	return s.tx.NoteDelay(ctx, s.request)
}

func (s recorder) retryAfterFault(ctx context.Context, wait time.Duration, fault error) error {
	return s.postpone(ctx, wait, "Not delivered yet, and Slipway keeps trying: "+fault.Error(), true)
}

func (s recorder) postpone(ctx context.Context, by time.Duration, cause string, isFault bool) error {
	if err := s.tx.ReleaseLease(ctx, s.lease, by); err != nil {
		return err
	}
	if cause == s.request.Outcome {
		return nil
	}
	s.request.Outcome, s.request.HeldUp = cause, isFault
	return s.tx.NoteDelay(ctx, s.request)
}
