package pullrequest

import (
	"context"
	"fmt"
	"maps"
	"slices"
	"strings"

	"github.com/go-git/go-git/v5/plumbing"
	"github.com/go-git/go-git/v5/plumbing/filemode"

	"slipway.dev/slipway/internal/cluster"
	"slipway.dev/slipway/internal/delivery"
	"slipway.dev/slipway/internal/delivery/forge"
	"slipway.dev/slipway/internal/delivery/git/repo"
)

func (a *lockedAttempt) fetchBranch(ctx context.Context, branch string) (repo.Revision, error) {
	at, err := a.remote.FetchBranch(ctx, branch)
	if err != nil {
		return at, fmt.Errorf("fetching %s from %s: %w", branch, a.remote, err)
	}
	return at, nil
}

func (a *lockedAttempt) pushTo(ctx context.Context, branch string, old plumbing.Hash, next repo.Revision) error {
	if err := a.remote.PushBranch(ctx, branch, old, next); err != nil {
		return err
	}
	a.PullRequest.Head = next.Hash.String()
	a.recordCommit(next.Hash)
	return nil
}

func (a *lockedAttempt) recordCommit(commit plumbing.Hash) {
	a.Commit = commit.String()
	a.CommitURL = a.base.Receipt(commit).CommitURL
}

// pushBranch starts the job's branch, unless an earlier attempt has, or there is nothing to merge.
func (a *lockedAttempt) pushBranch(ctx context.Context, branch string) error {
	if a.base.Tip.Hash.IsZero() {
		return cluster.Refuse(cluster.Conflict, "The repository has no branch %s for a pull request to lead into. Make it, then retry.",
			a.base.Name)
	}
	arrived, err := a.base.FindCommit(a.job)
	if err != nil {
		return err
	}
	if !arrived.IsZero() {
		a.delivered = new(a.base.Receipt(arrived))
		return nil
	}
	if a.job.Plan.Operation == cluster.Adopt {
		result := a.base.Adopt(a.base.Tip, a.job)
		a.delivered = &result.Receipt
		return result.Err
	}
	next, err := a.base.Commit(a.base.Tip, a.job)
	if err != nil {
		return err
	}
	if files, err := repo.ChangedFiles(a.base.Tip, next); err != nil {
		return err
	} else if len(files) == 0 {
		a.delivered = &delivery.Receipt{Summary: "Branch " + a.base.Name + " is already as planned, so there was nothing to merge"}
		return nil
	}
	existing, err := a.fetchBranch(ctx, branch)
	if err != nil {
		return err
	}
	if existing.Hash.IsZero() {
		if err := a.pushTo(ctx, branch, plumbing.ZeroHash, next); err != nil {
			return err
		}
		a.PullRequest.CheckedOn = a.base.Tip.Hash.String()
	} else {
		a.recordCommit(existing.Hash)
	}
	a.PullRequest.Branch = branch
	a.addEvent(cluster.Push, "Committed %.7s to %s", a.Commit, branch)
	return nil
}

// explainUnknownBranch asks Git whether a branch that the host's API does not know is only too new for it, or is gone.
func (a *lockedAttempt) explainUnknownBranch(ctx context.Context) error {
	at, err := a.fetchBranch(ctx, a.PullRequest.Branch)
	switch {
	case err != nil:
		return err
	case at.Hash.IsZero():
		return cluster.Refuse(cluster.Conflict, "Branch %s was deleted before its pull request could be opened. Try again.",
			a.PullRequest.Branch)
	}
	return fmt.Errorf("opening its pull request: %w", forge.ErrBranchUnknown)
}

// keepMergeable notes people's edits to an open pull request, and rebuilds it if merging it would no longer do what was approved.
func (a *lockedAttempt) keepMergeable(ctx context.Context, pull forge.PullRequest) error {
	arrived, err := a.base.FindCommit(a.job)
	if err != nil {
		return err
	}
	if !arrived.IsZero() {
		a.Trouble = fmt.Sprintf("Its commit is on %s already. "+
			"Unless the Git host shows it as merged, close it there, and it counts as delivered.", a.base.Name)
		return nil
	}
	at := a.base.Tip.At(plumbing.NewHash(pull.Head))
	if pull.Head != a.PullRequest.Head || !at.IsFetched() {
		at, err = a.fetchBranch(ctx, pull.Branch)
		if err != nil {
			return err
		}
	}
	fork, err := a.forkPoint(at)
	switch {
	case err != nil:
		return err
	case fork.Hash.IsZero():
		a.Trouble = fmt.Sprintf("Branch %s is gone, or shares no history with %s.", pull.Branch, a.base.Name)
		return nil
	case fork.Hash == at.Hash:
		return nil // It has been merged since the list was made.
	}
	if at.Hash.String() != a.PullRequest.Head {
		if err := a.recordEdits(fork, at); err != nil {
			return err
		}
	}
	// A conflict may be all that holds an auto-merge back, and rebuilding the branch removes that.
	if !a.mayAutoMerge() {
		if err := a.cancelAutoMerge(ctx, pull); err != nil {
			return nil //nolint:nilerr // updateAutoMerge tries again, and reports it.
		}
	}
	err = a.rebuild(ctx, fork, at)
	if cluster.CodeOf(err) != "" {
		a.Trouble = "Slipway cannot bring it up to date with " + a.base.Name + ". " + err.Error()
		a.unfit = true
		return nil
	}
	return err
}

// forkPoint returns the nearest commit below a branch that the target's branch has too, or the zero hash.
func (a *lockedAttempt) forkPoint(at repo.Revision) (repo.Revision, error) {
	visited := map[plumbing.Hash]bool{}
	for queue := []plumbing.Hash{at.Hash}; len(queue) > 0; queue = queue[1:] {
		hash := queue[0]
		if a.base.Contains(hash) {
			return at.At(hash), nil
		} else if visited[hash] {
			continue
		}
		commit, err := at.At(hash).Commit()
		if err != nil {
			return repo.Revision{}, err
		}
		visited[hash] = true
		queue = append(queue, commit.ParentHashes...)
	}
	return repo.Revision{}, nil
}

// recordEdits records the files in which the pull request's branch differs from the job's own commit.
func (a *lockedAttempt) recordEdits(fork, at repo.Revision) error {
	expected := fork
	if own, err := a.applied(fork); err == nil {
		expected = own
	} else if cluster.CodeOf(err) == "" {
		return err
	}
	files, err := repo.ChangedFiles(expected, at)
	if err != nil {
		return err
	}
	a.PullRequest.Head = at.Hash.String()
	a.PullRequest.Edited = slices.Sorted(maps.Keys(files))
	if len(files) > 0 {
		a.addEvent(cluster.EditPull, "At %.7s, it differs from what was approved in %s.", at.Hash, listOf(a.PullRequest.Edited))
	}
	return nil
}

// rebuild makes the job's change again on the tip, with people's edits. The commit has the branch's
// head and the tip as its parents, so it needs no force, and the host finds nothing left to merge.
func (a *lockedAttempt) rebuild(ctx context.Context, fork, at repo.Revision) error {
	ours, err := repo.ChangedFiles(fork, at)
	if err != nil {
		return err
	}
	theirs, err := repo.ChangedFiles(fork, a.base.Tip)
	if err != nil {
		return err
	}
	// What both have changed alike is no longer part of the merge.
	for file, version := range ours {
		if other, ok := theirs[file]; ok && other == version {
			delete(ours, file)
			delete(theirs, file)
		}
	}
	if len(ours) == 0 {
		return nil
	}
	if err := a.checkOnTip(); err != nil {
		return err
	}
	change, err := a.base.Apply(a.base.Tip, a.job)
	if err != nil {
		return err
	}
	if err := a.copyEdits(change, at, theirs); err != nil {
		return err
	}
	unsigned, err := change.Commit(repo.Committer, "")
	if err != nil {
		return err
	}
	wanted, err := repo.ChangedFiles(a.base.Tip, unsigned)
	if err != nil {
		return err
	}
	conflicts := slices.DeleteFunc(slices.Sorted(maps.Keys(ours)), func(file string) bool { _, ok := theirs[file]; return !ok })
	if len(conflicts) > 0 || !maps.Equal(ours, wanted) {
		if err := a.pushRebuilt(ctx, change, at); err != nil {
			return err
		}
	}
	a.upToDate = true
	return nil
}

// checkOnTip builds the org's folder with the job on the base branch's tip. That is costly, so a job passes it once for each tip.
func (a *lockedAttempt) checkOnTip() error {
	tip := a.base.Tip.Hash.String()
	if a.PullRequest.CheckedOn == tip {
		return nil
	}
	if _, err := a.base.ApplyAsReviewed(a.base.Tip, a.job); err != nil {
		return err
	}
	a.PullRequest.CheckedOn = tip
	return nil
}

func (a *lockedAttempt) pushRebuilt(ctx context.Context, change *repo.Change, at repo.Revision) error {
	change.Committer = a.base.Committer
	next, err := change.Commit(change.Committer.Signature(), fmt.Sprintf("Bring the change up to date with %s\n", a.base.Name), at.Hash)
	if err != nil {
		return err
	}
	if err := a.pushTo(ctx, a.PullRequest.Branch, at.Hash, next); err != nil {
		return err
	}
	message := fmt.Sprintf("Made the change again on %.7s, the tip of %s.", a.base.Tip.Hash, a.base.Name)
	if edited := a.PullRequest.Edited; len(edited) > 0 {
		message += " The edits to " + listOf(edited) + " are kept."
	}
	a.addEvent(cluster.Rebuild, "%s", message)
	return nil
}

// copyEdits copies the files that people edited on the pull request into a change. It refuses one that the base branch has changed too.
func (a *lockedAttempt) copyEdits(change *repo.Change, at repo.Revision, theirs map[string]repo.FileVersion) error {
	branch, err := at.Tree()
	if err != nil {
		return err
	}
	for _, file := range a.PullRequest.Edited {
		entry, err := branch.Entry(file)
		if err != nil {
			return err
		}
		if _, both := theirs[file]; both || entry != nil && entry.Mode != filemode.Regular {
			return cluster.Refuse(cluster.Conflict, "That could lose someone's edit to %s. "+
				"If the Git host shows a conflict, resolve it there.", file)
		}
		content, exists, err := branch.Read(file)
		if err != nil {
			return err
		}
		change.Remove(file)
		if exists {
			change.Write(file, content)
		}
	}
	return nil
}

func listOf(files []string) string {
	const most = 5
	if len(files) > most {
		return fmt.Sprintf("%s and %d more", strings.Join(files[:most], ", "), len(files)-most)
	}
	return strings.Join(files, ", ")
}
