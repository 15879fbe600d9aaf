package delivery

import (
	"context"
	"time"

	"slipway.dev/slipway/internal/cluster"
	"slipway.dev/slipway/internal/store"
)

// Review is what one look at a job's pull request found and did.
type Review struct {
	PullRequest cluster.PullRequest
	// Steps are what has happened since the last look. ClosePull ends the request.
	Steps []Step
	// Commit and CommitURL are set if Slipway has pushed to the branch.
	Commit, CommitURL string
	// Trouble is what keeps Slipway from bringing the branch up to date. People have to mend it.
	Trouble string
	// Every is the time between looks. It is zero if the next is due at once.
	Every time.Duration
}

// Step is a line for the timeline.
type Step struct {
	Action  cluster.Action
	Message string
}

// Limited is a fault that lasts until a time that the host has named.
type Limited struct{ Until time.Time }

func (l Limited) Error() string {
	return "the Git host's rate limit is reached, until " + l.Until.UTC().Format("15:04:05 UTC")
}

// followReview records a look at a pull request. The request stays in the queue until that is merged or closed.
func followReview(ctx context.Context, tx *store.Tx, c claim, result Result) error {
	// It may have been withdrawn during the look.
	request, err := tx.Request(ctx, c.lease.Org, c.lease.RequestID)
	if err != nil {
		return err
	}
	review := *result.Review
	if by := request.PullRequest.WithdrawnBy; by != review.PullRequest.WithdrawnBy {
		review.PullRequest.WithdrawnBy, review.Every = by, 0
	}
	changed := len(review.Steps) > 0 || review.Trouble != request.Outcome || review.PullRequest.Head != request.PullRequest.Head
	request.PullRequest, request.Outcome = review.PullRequest, review.Trouble
	if review.Commit != "" {
		request.Commit, request.CommitURL = review.Commit, review.CommitURL
	}
	for _, step := range review.Steps {
		switch step.Action {
		case cluster.ClosePull:
			return endUnmerged(ctx, tx, c.lease, request, step.Message)
		case cluster.OpenPull:
			if err := request.AwaitMerge(); err != nil {
				return err
			}
		case cluster.Merge, cluster.MergeEdited:
			if request.Withdrawing() {
				step.Message += " The withdrawal by " + request.PullRequest.WithdrawnBy.Name + " came too late."
			}
		}
		request.ChangedAt = tx.Now
		if err := tx.Remark(ctx, request, step.Action, cluster.Person{}, step.Message); err != nil {
			return err
		}
	}
	if result.Err == nil {
		return finish(ctx, tx, c.lease, request, result.Receipt)
	}
	// Looks fall on the same instants, however long each took, so that they are claimed together.
	next := tx.Now.Truncate(review.Every).Add(review.Every)
	if err := tx.Rest(ctx, c.lease, next.Sub(tx.Now)); err != nil || !changed {
		return err
	}
	return tx.SaveState(ctx, request)
}

// endUnmerged frees what the request has reserved, as any rejection or withdrawal does.
func endUnmerged(ctx context.Context, tx *store.Tx, lease store.Lease, request cluster.Request, cause string) error {
	action := cluster.ClosePull
	if request.Withdrawing() {
		action = cluster.Withdraw
	}
	if err := request.EndUnmerged(cause); err != nil {
		return err
	}
	c, err := settle(ctx, tx, lease, request, action)
	if err != nil {
		return err
	}
	return tx.Follow(ctx, c, request)
}
