package delivery

import (
	"cmp"
	"context"
	"reflect"
	"strings"
	"time"

	"slipway.dev/slipway/internal/cluster"
)

// PullRequestTarget is a Target whose jobs wait for a merge on a Git host.
type PullRequestTarget interface {
	// PollEvery is the time between two looks at the host's API.
	PollEvery() time.Duration
	// PeekTip names the newest commit of the branch that pull requests lead into. It makes no call to the API.
	PeekTip(ctx context.Context) (string, error)
	// FindReopened returns those of some closed pull requests that have been reopened. It may miss one that last changed before since.
	FindReopened(ctx context.Context, closed []cluster.ClosedPullRequest, since time.Time) ([]Reopened, error)
	// CloseAgain closes a reopened pull request, and points its readers to its request's page.
	CloseAgain(ctx context.Context, pull cluster.ClosedPullRequest, requestURL string) error
}

// PullRequestStatus is the result of polling a job's pull request once.
type PullRequestStatus struct {
	PullRequest cluster.PullRequest
	// Events are what has happened since the last poll. ClosePull ends the request.
	Events []PullRequestEvent
	// Commit and CommitURL are set if Slipway has pushed to the branch.
	Commit, CommitURL string
	// Trouble says what keeps Slipway from bringing the branch up to date, for a person to fix.
	Trouble string
	// ShownAsMerged is set with ClosePull if the host shows a merge that the branch lacks. Such a pull request cannot be reopened.
	ShownAsMerged bool
	// Every is the time between polls. It is zero if the next is due at once.
	Every time.Duration
}

// PullRequestEvent is a line for the timeline.
type PullRequestEvent struct {
	Action  cluster.Action
	Message string
}

// RateLimitError means that the Git host refuses calls until a time that it has named.
type RateLimitError struct{ Until time.Time }

func (l RateLimitError) Error() string {
	return "the Git host's rate limit is reached, until " + l.Until.UTC().Format("15:04:05 UTC")
}

// recordPullRequest records a look at a pull request. The request stays in the queue until that is merged or closed.
func (s recorder) recordPullRequest(ctx context.Context, result Result) error {
	request, status := &s.request, *result.PullRequestStatus
	status.PullRequest.WithdrawnBy = request.PullRequest.WithdrawnBy
	if request.Stopping() && !s.wasStopping {
		status.Every = 0
	}
	changed := len(status.Events) > 0 || status.Trouble != request.Outcome || !reflect.DeepEqual(status.PullRequest, request.PullRequest)
	request.PullRequest, request.Outcome = status.PullRequest, status.Trouble
	if status.Commit != "" {
		request.Commit, request.CommitURL = status.Commit, status.CommitURL
	}
	for _, step := range status.Events {
		switch step.Action {
		case cluster.ClosePull:
			if request.PullRequest.Number > 0 && !status.ShownAsMerged {
				if err := s.tx.AddClosedPullRequest(ctx, *request); err != nil {
					return err
				}
			}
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
	// Polls fall on the same instants, however long each took, so that they are batched together.
	next := s.tx.Now.Truncate(status.Every).Add(status.Every)
	if err := s.tx.Reschedule(ctx, s.lease, next.Sub(s.tx.Now)); err != nil {
		return err
	}
	if !changed {
		return nil
	}
	return s.tx.SaveState(ctx, *request)
}

// endUnmerged ends a request whose pull request has been closed: by Slipway, or else by someone who rejects it.
func (s recorder) endUnmerged(ctx context.Context, message string) error {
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
