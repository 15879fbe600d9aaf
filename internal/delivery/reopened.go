package delivery

import (
	"context"
	"errors"
	"fmt"
	"time"

	"slipway.dev/slipway/internal/cluster"
	"slipway.dev/slipway/internal/store"
)

// clockSkew is how far a Git host's clock may be behind Slipway's.
const clockSkew = 10 * time.Minute

const maxReopenedBackoff = 15 * time.Minute

// Reopened is a pull request that someone has reopened after its request had ended, and may have merged since.
type Reopened struct {
	cluster.ClosedPullRequest
	Merged bool
}

// watchClosed looks for a target's reopened pull requests, until the context ends.
func (w *Worker) watchClosed(ctx context.Context, name string, target PullRequestTarget) {
	var since time.Time
	wait := target.PollEvery()
	for {
		began := time.Now()
		err := w.FollowReopened(ctx, name, since)
		w.report(ctx, "looking for reopened pull requests of "+name, err)
		if err == nil {
			since, wait = began, target.PollEvery()
		} else {
			// After a fault all is read again, which a host's rate limit does not allow for long.
			wait = min(2*wait, maxReopenedBackoff)
		}
		if !sleep(ctx, wait) {
			return
		}
	}
}

// FollowReopened deals with each of a target's pull requests that has been reopened since a time. The target must take pull requests.
func (w *Worker) FollowReopened(ctx context.Context, name string, since time.Time) error {
	target := w.Targets[name].(PullRequestTarget)
	closed, err := w.Store.ClosedPullRequests(ctx, name)
	if err != nil {
		return err
	}
	if len(closed) == 0 {
		return nil
	}
	if oldest := closed[0].ClosedAt; since.Before(oldest) {
		since = oldest
	}
	reopened, err := target.FindReopened(ctx, closed, since.Add(-clockSkew))
	errs := []error{err}
	for _, pull := range reopened {
		errs = append(errs, w.followReopened(ctx, target, pull))
	}
	return errors.Join(errs...)
}

// followReopened takes up a pull request's request again. If the gate refuses that, it closes the pull request, unless that is too late.
func (w *Worker) followReopened(ctx context.Context, target PullRequestTarget, pull Reopened) error {
	refusal := w.Gate.Reopen(ctx, pull)
	switch cluster.CodeOf(refusal) {
	case "":
		return refusal
	case cluster.NotFound:
		return nil // Another replica has dealt with it.
	}
	if pull.Merged {
		return w.Store.Write(ctx, func(tx *store.Tx) error {
			if err := tx.ForgetClosedPullRequest(ctx, pull.ClosedPullRequest); err != nil {
				return err
			}
			return recordAbout(ctx, tx, pull, cluster.MergeUnfollowed,
				fmt.Sprintf("Its %s was reopened and merged, and counts as an edit by hand. %v", pull, refusal))
		})
	}
	request, err := w.Store.Request(ctx, pull.Org, pull.RequestID)
	if err != nil {
		return err
	}
	if err := target.CloseAgain(ctx, pull.ClosedPullRequest, w.RequestURL(request)); err != nil {
		return err
	}
	return w.Store.Write(ctx, func(tx *store.Tx) error {
		return recordAbout(ctx, tx, pull, cluster.ClosePullAgain, fmt.Sprintf("Its %s was reopened, and Slipway closed it. %v", pull, refusal))
	})
}

// recordAbout adds an event to a request that links to one of its pull requests, which need not be its latest.
func recordAbout(ctx context.Context, tx *store.Tx, pull Reopened, action cluster.Action, message string) error {
	request, err := tx.Request(ctx, pull.Org, pull.RequestID)
	if err != nil {
		return err
	}
	request.PullRequest.URL = pull.URL
	return tx.RecordEvent(ctx, request, action, cluster.Person{}, message)
}
