package git

import (
	"context"
	"errors"
	"time"

	"slipway.dev/slipway/internal/cluster"
	"slipway.dev/slipway/internal/delivery"
	"slipway.dev/slipway/internal/delivery/git/repo"
)

var _ delivery.FolderBuilder = (*Target)(nil)

// errAdditionsChanged is no refusal: at the next attempt, the gate sends the request back for another review.
var errAdditionsChanged = errors.New("the repository now adds other labels or annotations to the cluster than its review showed")

// BuildFolder implements delivery.FolderBuilder.
func (t *Target) BuildFolder(ctx context.Context, job delivery.Job, notBefore time.Time) (cluster.GitBuild, error) {
	return readTip(ctx, t, notBefore, func() (cluster.GitBuild, error) {
		_, build, err := t.branch.applyAndBuild(t.branch.Tip, job)
		return build, err
	})
}

// ApplyAsReviewed is Apply, and also checks that an engine would build from the result what the job's review showed.
func (b *Branch) ApplyAsReviewed(on repo.Revision, job delivery.Job) (*repo.Change, error) {
	change, build, err := b.applyAndBuild(on, job)
	if err != nil {
		return nil, err
	}
	if !build.SameAdditions(job.Plan.Build) {
		return nil, errAdditionsChanged
	}
	return change, nil
}

func (b *Branch) applyAndBuild(on repo.Revision, job delivery.Job) (*repo.Change, cluster.GitBuild, error) {
	change, err := b.Apply(on, job)
	if err != nil {
		return nil, cluster.GitBuild{}, err
	}
	build, err := b.layout.CheckBuild(change, job)
	return change, build, err
}
