package pullrequest

import (
	"context"
	"fmt"
	"time"

	"slipway.dev/slipway/internal/cluster"
	"slipway.dev/slipway/internal/delivery/forge"
)

const (
	// hostDelay is about how long a host takes to see a push, and to check it for conflicts.
	hostDelay = 2 * time.Second
	// quietRefusals is how often a host may refuse auto-merge before the request says so. Hosts refuse while they check a push.
	quietRefusals = 3
)

// updateAutoMerge keeps the host's auto-merge on for as long as merging would do exactly what was approved.
// A failure does not fail the attempt, whose other results must still be stored.
func (a *attempt) updateAutoMerge(ctx context.Context, pull forge.PullRequest) {
	switch {
	case !a.mayAutoMerge():
		if err := a.cancelAutoMerge(ctx, pull); err != nil {
			a.Trouble = fmt.Sprintf("Slipway could not turn off auto-merge (%v). %s", err, a.Trouble)
		}
	case !a.upToDate || a.PullRequest.AutoMergeHead == a.PullRequest.Head:
	case pull.Head != a.PullRequest.Head:
		a.lookAgainWithin(hostDelay)
	default:
		a.enableAutoMerge(ctx, pull)
	}
}

func (a *attempt) mayAutoMerge() bool {
	return a.options.AutoMerge != "" && !a.unfit && !a.job.Unconfirmed && len(a.PullRequest.Edited) == 0
}

// enableAutoMerge is called once for each head of the branch, since GitLab turns auto-merge off at a push.
func (a *attempt) enableAutoMerge(ctx context.Context, pull forge.PullRequest) {
	var err error
	if !pull.AutoMergeOn {
		err = a.host.EnableAutoMerge(ctx, pull, a.options.AutoMerge)
	}
	if err != nil {
		a.PullRequest.AutoMergeRefusals = min(a.PullRequest.AutoMergeRefusals+1, quietRefusals+1)
		if a.PullRequest.AutoMergeRefusals > quietRefusals {
			a.Trouble = fmt.Sprintf("The Git host does not turn on auto-merge (%v). Slipway keeps asking, and it can be merged by hand.", err)
		} else {
			a.lookAgainWithin(hostDelay)
		}
		return
	}
	if a.PullRequest.AutoMergeHead == "" {
		a.addEvent(cluster.EnableAutoMerge, "The Git host merges %s once the repository's rules allow.", a.PullRequest)
	}
	a.PullRequest.AutoMergeHead = pull.Head
	a.PullRequest.AutoMergeRefusals = 0
}

// cancelAutoMerge turns auto-merge off, if it was Slipway that turned it on.
func (a *attempt) cancelAutoMerge(ctx context.Context, pull forge.PullRequest) error {
	if a.PullRequest.AutoMergeHead == "" {
		return nil
	}
	if err := a.host.CancelAutoMerge(ctx, pull); err != nil {
		return err
	}
	a.PullRequest.AutoMergeHead = ""
	a.addEvent(cluster.CancelAutoMerge, "The Git host no longer merges %s by itself.", a.PullRequest)
	return nil
}

// forgetAutoMerge is for a closed pull request, which auto-merge could otherwise merge as soon as someone reopens it.
func (a *attempt) forgetAutoMerge(ctx context.Context, pull forge.PullRequest) {
	if a.PullRequest.AutoMergeHead != "" {
		_ = a.host.CancelAutoMerge(ctx, pull) // A host that has turned it off with the closing may refuse.
	}
	a.PullRequest.AutoMergeHead = ""
}

func (a *attempt) lookAgainWithin(wait time.Duration) { a.Every = min(a.Every, wait) }
