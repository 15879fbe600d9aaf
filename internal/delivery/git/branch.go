package git

import (
	"context"
	"fmt"
	"strings"
	"time"

	"github.com/go-git/go-git/v5/plumbing"

	"slipway.dev/slipway/internal/delivery"
	"slipway.dev/slipway/internal/delivery/git/layout"
	"slipway.dev/slipway/internal/delivery/git/repo"
)

// Branch is a Target's branch as it was last fetched. It may be used only inside Target.WithBranch.
type Branch struct {
	Name string
	// Tip is the newest commit as of the last fetch.
	Tip repo.Revision
	// Committer makes and signs the commits that are pushed.
	Committer repo.Identity

	remote    repo.Remote
	layout    layout.Layout
	commitURL string
	within    time.Duration
	// fetched is when the last fetch began.
	fetched time.Time
	history history
}

// Fetch brings Tip up to date with the repository.
func (b *Branch) Fetch(ctx context.Context) error {
	started := time.Now()
	tip, err := b.remote.Fetch(ctx)
	if err != nil {
		return fmt.Errorf("fetching %s from %s: %w", b.Name, b.remote, err)
	}
	b.Tip = tip
	b.fetched = started
	return nil
}

// fetchUnlessSince skips the fetch if one began after notBefore, so that callers who queued together share one.
func (b *Branch) fetchUnlessSince(ctx context.Context, notBefore time.Time) error {
	if b.fetched.After(notBefore) {
		return nil
	}
	return b.Fetch(ctx)
}

// FindCommit returns the commit on the branch that delivered a job, or the zero hash.
func (b *Branch) FindCommit(job delivery.Job) (plumbing.Hash, error) {
	err := b.history.update(b.Tip)
	return b.history.byTrailers[CommitTrailers(job)], err
}

// Contains reports whether a commit is in the branch's history, as of the last FindCommit. The zero hash always is.
func (b *Branch) Contains(commit plumbing.Hash) bool { return b.history.seen[commit] }

// Apply makes a job's file edits on top of a commit, or refuses them if they conflict with what is there.
func (b *Branch) Apply(on repo.Revision, job delivery.Job) (*repo.Change, error) {
	change, err := repo.NewChange(on)
	if err != nil {
		return nil, err
	}
	return change, b.layout.Apply(change, job)
}

// Commit makes a job's commit on top of another. It does not push.
func (b *Branch) Commit(on repo.Revision, job delivery.Job) (repo.Revision, error) {
	change, err := b.ApplyAsReviewed(on, job)
	if err != nil {
		return repo.Revision{}, err
	}
	change.Committer = b.Committer
	return change.Commit(CommitAuthor(job.Requester), message(job))
}

// Adopt delivers an adoption. That makes no commit: it only checks that the cluster's files are still as they were reviewed.
func (b *Branch) Adopt(on repo.Revision, job delivery.Job) delivery.Result {
	if _, err := b.ApplyAsReviewed(on, job); err != nil {
		return delivery.Result{Err: err}
	}
	summary := fmt.Sprintf("Adopted as it is on %s at %.7s, with no commit", b.Name, b.Tip.Hash)
	return delivery.Result{Receipt: delivery.Receipt{Summary: summary}}
}

// Receipt describes a delivered commit for the request's timeline.
func (b *Branch) Receipt(commit plumbing.Hash) delivery.Receipt {
	return delivery.Receipt{
		Summary: fmt.Sprintf("Committed %.7s to %s", commit, b.Name), Commit: commit.String(),
		CommitURL: strings.ReplaceAll(b.commitURL, "{commit}", commit.String()), Within: b.within,
	}
}

// check passes a job that is on the branch already, whose edits would otherwise conflict with its own commit.
func (b *Branch) check(job delivery.Job) error {
	if job.RequestID != "" {
		delivered, err := b.FindCommit(job)
		if err != nil {
			return err
		}
		if !delivered.IsZero() {
			return nil
		}
	}
	_, _, err := b.applyAndBuild(b.Tip, job)
	return err
}
