package pullrequest

import (
	"context"
	"fmt"
	"slices"
	"time"

	"slipway.dev/slipway/internal/cluster"
	"slipway.dev/slipway/internal/delivery"
	"slipway.dev/slipway/internal/delivery/forge"
)

// FindReopened implements delivery.PullRequestTarget.
func (t *Target) FindReopened(ctx context.Context, closed []cluster.ClosedPullRequest, since time.Time) ([]delivery.Reopened, error) {
	changed, err := t.host.ListChanged(ctx, since)
	if err != nil {
		return nil, fmt.Errorf("listing the pull requests that have changed: %w", err)
	}
	var reopened []delivery.Reopened
	for _, listed := range changed {
		i := slices.IndexFunc(closed, func(c cluster.ClosedPullRequest) bool { return c.Number == listed.Number && c.Branch == listed.Branch })
		if i < 0 || listed.State == forge.Closed {
			continue
		}
		// A host's list may be older than the closing.
		pull, err := t.host.Get(ctx, listed.Number)
		if err != nil {
			return nil, fmt.Errorf("reading %s: %w", closed[i], err)
		}
		if pull.State != forge.Closed {
			reopened = append(reopened, delivery.Reopened{ClosedPullRequest: closed[i], Merged: pull.State == forge.Merged})
		}
	}
	return reopened, nil
}

// CloseAgain implements delivery.PullRequestTarget. Its comment leaves the reason to the request's page, since other orgs may read it.
func (t *Target) CloseAgain(ctx context.Context, pull cluster.ClosedPullRequest, requestURL string) error {
	if err := t.host.Close(ctx, pull.Number); err != nil {
		return fmt.Errorf("closing %s: %w", pull, err)
	}
	comment := fmt.Sprintf("Slipway has closed this again, because it may no longer be merged. [The request](%s) says why.", requestURL)
	_ = t.host.Comment(ctx, pull.Number, comment) // On Gitea, a comment takes a right that the token need not have.
	return nil
}
