package delivery

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"time"

	"slipway.dev/slipway/internal/cluster"
	"slipway.dev/slipway/internal/driver"
	"slipway.dev/slipway/internal/store"
)

// Gate says, just before a write, whether a request may still go on.
type Gate interface {
	// Admit may use anything that was read from Git after notBefore, so that a batch shares one fetch.
	Admit(ctx context.Context, request cluster.Request, notBefore time.Time) (Admission, error)
	// Reopen makes a request that has ended await its reopened pull request again, or refuses with the reason.
	// It returns NotFound if that has been done already.
	Reopen(ctx context.Context, pull Reopened) error
}

// Admission is a Gate's answer. The request may be written if it has no Stop and no Wait.
type Admission struct {
	Stop *cluster.Stop
	// Wait says what cannot be found out. Starting is set if that is only because the hub is being read for the first time.
	Wait     string
	Starting bool
	// Hold says what keeps the request until HeldUntil, such as a maintenance window.
	Hold      string
	HeldUntil time.Time
	// Live is what the hub had of the cluster when the answer was given.
	Live map[cluster.Ref]*driver.Object
}

// heldError puts a delivery off until a maintenance window, and is no fault.
type heldError struct {
	cause string
	until time.Time
}

func (h heldError) Error() string { return h.cause }

// errStarting puts a delivery off for a moment, and is no fault.
var errStarting = errors.New("the hub is being read for the first time")

// checkBeforeWrite finds out whether a job may go to its target. If not, it returns the result of the attempt.
//
// The target is asked first, because what has arrived has to be recorded whatever the gate would say of it today.
func (w *Worker) checkBeforeWrite(ctx context.Context, target Target, c *leasedJob, began time.Time) *Result {
	request := c.request
	if target == nil {
		return &Result{Err: cluster.Refuse(cluster.Invalid, "Target %s is no longer configured.", request.Plan.Target)}
	}
	if !request.Stopping() {
		if err := request.CheckDeliverable(); err != nil {
			return &Result{Err: err}
		}
	}
	// A deletion that has begun cannot be taken back, and only the Git host can close a pull request.
	if c.cluster.Removing || request.Stopping() && request.MayHavePullRequest() {
		return nil
	}
	arrived, err := target.Arrived(ctx, c.job, began)
	switch {
	case err != nil:
		return &Result{Err: err}
	case arrived:
		c.job.Arrived = true
		return nil
	case request.Stopping():
		err := target.Undo(ctx, c.job)
		return &Result{Err: err, Undone: err == nil}
	}

	admission, err := w.Gate.Admit(ctx, request, began)
	switch {
	case err != nil:
		return &Result{Err: fmt.Errorf("checking the request again: %v", err)} //nolint:errorlint // Its cause is no refusal.
	case admission.Stop != nil:
		return &Result{Stop: admission.Stop}
	case admission.Hold != "" && !request.MayHavePullRequest() && !wasInterrupted(request):
		return &Result{Err: heldError{admission.Hold, admission.HeldUntil}}
	case admission.Wait == "", request.State == cluster.AwaitingMerge: // Someone can merge it at any time, so it is still followed.
		c.job.Live = admission.Live
		c.job.Unconfirmed = admission.Wait != "" || admission.Hold != ""
		return nil
	case admission.Starting:
		return &Result{Err: errStarting}
	default:
		return &Result{Err: errors.New(admission.Wait)}
	}
}

// wasInterrupted reports whether Slipway stopped between a request's objects, so that it is better finished than held.
// One whose last attempt failed could go on failing for hours, and so waits.
func wasInterrupted(r cluster.Request) bool {
	return r.Attempted && !r.HeldUp && r.Outcome == "" && !r.Plan.InGit && len(r.Plan.Objects) > 1
}

// markAttempted records, before the first write, that there may have been one. It leaves out requests that were withdrawn meanwhile.
func (w *Worker) markAttempted(ctx context.Context, jobs []leasedJob) (marked, withdrawn []leasedJob, err error) {
	needsMark := func(c leasedJob) bool { return !c.request.MayHaveWritten() }
	if !slices.ContainsFunc(jobs, needsMark) {
		return jobs, nil, nil
	}
	err = w.Store.Write(ctx, func(tx *store.Tx) error {
		for _, c := range jobs {
			request, err := tx.Request(ctx, c.lease.Org, c.lease.RequestID)
			if err != nil {
				return err
			}
			if !request.State.InDeliveryQueue() || request.Stop.To != c.request.Stop.To {
				withdrawn = append(withdrawn, c)
				continue
			}
			marked = append(marked, c)
			if err := tx.MarkAttempted(ctx, c.lease); err != nil {
				return err
			}
		}
		return nil
	})
	return marked, withdrawn, err
}
