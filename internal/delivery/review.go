package delivery

import (
	"cmp"
	"context"
	"strings"
	"time"

	"slipway.dev/slipway/internal/cluster"
)

// PullRequestStatus is what one look at a job's pull request found and did.
type PullRequestStatus struct {
	PullRequest cluster.PullRequest
	// Events are what has happened since the last look. ClosePull ends the request.
	Events []PullRequestEvent
	// Commit and CommitURL are set if Slipway has pushed to the branch.
	Commit, CommitURL string
	// Trouble is what keeps Slipway from bringing the branch up to date. People have to mend it.
	Trouble string
	// Every is the time between looks. It is zero if the next is due at once.
	Every time.Duration
}

// PullRequestEvent is a line for the timeline.
type PullRequestEvent struct {
	Action  cluster.Action
	Message string
}

// RateLimitError is a fault that lasts until a time that the host has named.
type RateLimitError struct{ Until time.Time }

func (l RateLimitError) Error() string {
	return "the Git host's rate limit is reached, until " + l.Until.UTC().Format("15:04:05 UTC")
}

// followReview records a look at a pull request. The request stays in the queue until that is merged or closed.
func (s settlement) followReview(ctx context.Context, result Result) error {
	request, review := &s.request, *result.PullRequestStatus
	review.PullRequest.WithdrawnBy = request.PullRequest.WithdrawnBy
	if request.Stopping() && !s.wasStopping {
		review.Every = 0
	}
	changed := len(review.Events) > 0 || review.Trouble != request.Outcome || review.PullRequest.Head != request.PullRequest.Head
	request.PullRequest, request.Outcome = review.PullRequest, review.Trouble
	if review.Commit != "" {
		request.Commit, request.CommitURL = review.Commit, review.CommitURL
	}
	for _, step := range review.Events {
		switch step.Action {
		case cluster.ClosePull:
			return s.endUnmerged(ctx, step.Message)
		case cluster.OpenPull:
			if err := request.AwaitMerge(); err != nil {
				return err
			}
		case cluster.Merge, cluster.MergeEdited:
			if request.Withdrawing() {
				step.Message += " The withdrawal by " + cmp.Or(request.PullRequest.WithdrawnBy.Name, "its requester") + " came too late."
			}
		}
		request.ChangedAt = s.tx.Now
		if err := s.tx.RecordEvent(ctx, *request, step.Action, cluster.Person{}, step.Message); err != nil {
			return err
		}
	}
	if result.Err == nil {
		return s.finish(ctx, result.Receipt)
	}
	// Looks fall on the same instants, however long each took, so that they are claimed together.
	next := s.tx.Now.Truncate(review.Every).Add(review.Every)
	if err := s.tx.Reschedule(ctx, s.lease, next.Sub(s.tx.Now)); err != nil || !changed {
		return err
	}
	return s.tx.SaveState(ctx, *request)
}

// endUnmerged ends a request whose pull request has been closed: by Slipway, or else by someone who rejects it.
func (s settlement) endUnmerged(ctx context.Context, message string) error {
	s.request.Attempted = false
	if s.request.Stopping() {
		s.request.Stop.Cause = strings.TrimSpace(s.request.Stop.Cause + " " + message)
		return s.endStop(ctx)
	}
	if err := s.request.EndUnmerged(message); err != nil {
		return err
	}
	c, err := s.end(ctx, s.request, cluster.ClosePull)
	if err != nil {
		return err
	}
	return s.tx.SyncCluster(ctx, c, s.request)
}
