package pullrequest

import (
	"cmp"
	"context"
	"fmt"

	"github.com/go-git/go-git/v5/plumbing"
	"github.com/go-git/go-git/v5/plumbing/object"

	"slipway.dev/slipway/internal/cluster"
	"slipway.dev/slipway/internal/delivery/forge"
	"slipway.dev/slipway/internal/delivery/git/repo"
)

// findMerge returns the tip of the base branch as it was right after a pull request's merge, or the zero hash.
//
// The host mostly names that commit. But when GitLab rebases at the moment of merging, it names the head from before the rebase.
func (a *lockedAttempt) findMerge(ctx context.Context, pull forge.PullRequest) (plumbing.Hash, error) {
	own, err := a.refetch(ctx)
	if err != nil {
		return plumbing.ZeroHash, err
	}
	if named := plumbing.NewHash(pull.Commit); !named.IsZero() && a.base.Contains(named) {
		return named, nil
	}
	head, err := a.fetchMergedHead(ctx, pull)
	if err != nil {
		return plumbing.ZeroHash, err
	}
	if head.Hash.IsZero() {
		return own, nil
	}
	rebased, err := a.findRebased(head)
	return cmp.Or(rebased, own), err
}

// fetchMergedHead returns the last commit of a pull request whose branch may be gone, or the zero hash.
func (a *lockedAttempt) fetchMergedHead(ctx context.Context, pull forge.PullRequest) (repo.Revision, error) {
	if head := a.base.Tip.At(plumbing.NewHash(pull.Head)); head.IsFetched() {
		return head, nil
	}
	head, err := a.remote.FetchRef(ctx, pull.HeadRef)
	if err != nil {
		return head, fmt.Errorf("fetching %s from %s: %w", pull.HeadRef, a.remote, err)
	}
	return head, nil
}

// findRebased looks on the base branch, above the commit that head forked from, for a copy of head or a squash of the job.
func (a *lockedAttempt) findRebased(head repo.Revision) (plumbing.Hash, error) {
	fork, err := a.forkPoint(head)
	if err != nil {
		return plumbing.ZeroHash, err
	}
	last, err := lastOrdinaryCommit(head)
	if err != nil {
		return plumbing.ZeroHash, err
	}
	at := a.base.Tip
	for range maxCommits {
		if at.Hash == fork.Hash {
			break
		}
		commit, err := at.Commit()
		if err != nil {
			return plumbing.ZeroHash, err
		}
		if commit.NumParents() == 0 {
			return plumbing.ZeroHash, nil
		}
		// A rebase keeps the message, the author and the author's time.
		if commit.Message == last.Message && commit.Author.Email == last.Author.Email && commit.Author.When.Equal(last.Author.When) {
			return at.Hash, nil
		}
		parent := at.At(commit.ParentHashes[0])
		squashed, err := a.isJobAppliedTo(parent, at)
		if err != nil {
			return plumbing.ZeroHash, err
		}
		if squashed {
			return at.Hash, nil
		}
		at = parent
	}
	return plumbing.ZeroHash, nil
}

// lastOrdinaryCommit skips the merge commits at the head of a branch, as a rebase does.
func lastOrdinaryCommit(head repo.Revision) (*object.Commit, error) {
	commit, err := head.Commit()
	for err == nil && commit.NumParents() > 1 {
		commit, err = head.At(commit.ParentHashes[0]).Commit()
	}
	return commit, err
}

// isJobAppliedTo reports whether the job's edits turn one commit's files into exactly another's.
func (a *lockedAttempt) isJobAppliedTo(before, after repo.Revision) (bool, error) {
	expected, err := a.applied(before)
	if cluster.CodeOf(err) != "" {
		return false, nil
	} else if err != nil {
		return false, err
	}
	files, err := repo.ChangedFiles(expected, after)
	return len(files) == 0, err
}

// isMissingFromBase reports whether the job's edits are certainly not on the base branch: they still fit it, and would change it.
func (a *lockedAttempt) isMissingFromBase() (bool, error) {
	expected, err := a.applied(a.base.Tip)
	if cluster.CodeOf(err) != "" {
		return false, nil
	} else if err != nil {
		return false, err
	}
	files, err := repo.ChangedFiles(a.base.Tip, expected)
	return len(files) > 0, err
}

// applied makes the job's edits on top of a commit. The result is only for comparing, and is neither checked nor signed.
func (a *lockedAttempt) applied(on repo.Revision) (repo.Revision, error) {
	change, err := a.base.Apply(on, a.job)
	if err != nil {
		return repo.Revision{}, err
	}
	return change.Commit(repo.Committer, "")
}
