package git

import (
	"cmp"
	"context"
	"fmt"
	"maps"
	"slices"
	"strings"

	"github.com/go-git/go-git/v5/plumbing"
	"github.com/go-git/go-git/v5/plumbing/filemode"
	"github.com/go-git/go-git/v5/plumbing/object"

	"slipway.dev/slipway/internal/cluster"
	"slipway.dev/slipway/internal/delivery"
	"slipway.dev/slipway/internal/delivery/forge"
)

// onBranch returns another branch of the repository, which shares the objects that are known.
func (h *hosted) onBranch(branch string) *hosted {
	other := *h
	other.branch = plumbing.NewBranchReferenceName(branch)
	return &other
}

func (l *look) fetchBranch(ctx context.Context, branch string) (head, error) {
	at, err := l.hosted.onBranch(branch).fetchMore(ctx)
	if err != nil {
		return at, fmt.Errorf("fetching %s from %s: %w", branch, l.remote, err)
	}
	return at, nil
}

func (l *look) pushTo(ctx context.Context, branch string, old plumbing.Hash, next head) error {
	if err := l.hosted.onBranch(branch).push(ctx, old, next); err != nil {
		return err
	}
	l.PullRequest.Head, l.Commit, l.CommitURL = next.tip.String(), next.tip.String(), l.receipt(next.tip).CommitURL
	return nil
}

// pushBranch starts the job's branch, unless an earlier attempt has, or there is nothing to review.
func (l *look) pushBranch(ctx context.Context, branch string) error {
	if l.head.tip.IsZero() {
		return cluster.Refuse(cluster.Conflict, "The repository has no branch %s for a pull request to lead into. Make it, then retry.", l.branch)
	}
	if arrived := l.history.marked[mark(l.job)]; !arrived.IsZero() {
		l.delivered = new(l.receipt(arrived))
		return nil
	}
	if l.job.Plan.Operation == cluster.Adopt {
		result := l.adopt(l.head, l.job)
		l.delivered = &result.Receipt
		return result.Err
	}
	next, err := l.commit(l.head, l.job)
	if err != nil {
		return err
	}
	if files, err := changedFiles(l.head, next); err != nil {
		return err
	} else if len(files) == 0 {
		l.delivered = &delivery.Receipt{Summary: "Branch " + l.branch + " is already as planned, so there was nothing to merge"}
		return nil
	}
	existing, err := l.fetchBranch(ctx, branch)
	if err != nil {
		return err
	}
	if existing.tip.IsZero() {
		if err := l.pushTo(ctx, branch, plumbing.ZeroHash, next); err != nil {
			return err
		}
	} else {
		l.Commit, l.CommitURL = existing.tip.String(), l.receipt(existing.tip).CommitURL
	}
	l.PullRequest.Branch = branch
	l.note(cluster.Push, "Committed %.7s to %s", l.Commit, branch)
	return nil
}

// keepMergeable notes people's edits to an open pull request, and rebuilds it if merging it would no longer do what was approved.
func (l *look) keepMergeable(ctx context.Context, pull forge.PullRequest) (err error) {
	if !l.history.marked[mark(l.job)].IsZero() {
		l.Trouble = fmt.Sprintf("Its commit is on %s already. Unless the Git host shows it as merged, close it there, and it counts as delivered.", l.branch)
		return nil
	}
	at := l.head.at(plumbing.NewHash(pull.Head))
	if pull.Head != l.PullRequest.Head || at.objects.HasEncodedObject(at.tip) != nil {
		at, err = l.fetchBranch(ctx, pull.Branch)
		if err != nil {
			return err
		}
	}
	fork, err := l.forkPoint(at)
	switch {
	case err != nil:
		return err
	case fork.tip.IsZero():
		l.Trouble = fmt.Sprintf("Branch %s is gone, or shares no history with %s.", pull.Branch, l.branch)
		return nil
	case fork.tip == at.tip:
		return nil // It has been merged since the list was made.
	}
	if at.tip.String() != l.PullRequest.Head {
		if err := l.noteEdits(fork, at); err != nil {
			return err
		}
	}
	err = l.rebuild(ctx, fork, at)
	if cluster.CodeOf(err) != "" {
		l.Trouble, err = "Slipway cannot bring it up to date with "+l.branch+". "+err.Error(), nil
	}
	return err
}

// forkPoint returns the nearest commit below a branch that the target's branch has too, or the zero hash.
func (l *look) forkPoint(at head) (head, error) {
	visited := map[plumbing.Hash]bool{}
	for queue := []plumbing.Hash{at.tip}; len(queue) > 0; queue = queue[1:] {
		hash := queue[0]
		if l.history.seen[hash] {
			return at.at(hash), nil
		} else if visited[hash] {
			continue
		}
		commit, err := at.at(hash).commit()
		if err != nil {
			return head{}, err
		}
		visited[hash], queue = true, append(queue, commit.ParentHashes...)
	}
	return head{}, nil
}

// noteEdits finds where a branch differs from what the job alone would make of its fork point.
func (l *look) noteEdits(fork, at head) error {
	expected := fork
	if own, err := l.commit(fork, l.job); err == nil {
		expected = own
	} else if cluster.CodeOf(err) == "" {
		return err
	}
	files, err := changedFiles(expected, at)
	if err != nil {
		return err
	}
	l.PullRequest.Head, l.PullRequest.Edited = at.tip.String(), slices.Sorted(maps.Keys(files))
	if len(files) > 0 {
		l.note(cluster.EditPull, "At %.7s, it differs from what was approved in %s.", at.tip, listOf(l.PullRequest.Edited))
	}
	return nil
}

// rebuild makes the job's change again on the tip, with people's edits. The commit has the branch's
// head and the tip as its parents, so it needs no force, and the host finds nothing left to merge.
func (l *look) rebuild(ctx context.Context, fork, at head) error {
	ours, err := changedFiles(fork, at)
	if err != nil {
		return err
	}
	theirs, err := changedFiles(fork, l.head)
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
	d, err := l.change(l.head, l.job)
	if err != nil {
		return err
	}
	if err := l.carryEdits(d, at, theirs); err != nil {
		return err
	}
	next, err := d.commit(slipway, fmt.Sprintf("Bring the change up to date with %s\n", l.branch), at.tip)
	if err != nil {
		return err
	}
	wanted, err := changedFiles(l.head, next)
	if err != nil {
		return err
	}
	clashes := slices.DeleteFunc(slices.Sorted(maps.Keys(ours)), func(file string) bool { _, ok := theirs[file]; return !ok })
	if len(clashes) == 0 && maps.Equal(ours, wanted) {
		return nil
	}
	if err := l.pushTo(ctx, l.PullRequest.Branch, at.tip, next); err != nil {
		return err
	}
	message := fmt.Sprintf("Made the change again on %.7s, the tip of %s.", l.head.tip, l.branch)
	if edited := l.PullRequest.Edited; len(edited) > 0 {
		message += " The edits to " + listOf(edited) + " are kept."
	}
	l.note(cluster.Rebuild, "%s", message)
	return nil
}

// carryEdits copies whole files. Where that would lose someone's work, it refuses.
func (l *look) carryEdits(d *draft, at head, theirs map[string]version) error {
	branch, err := newDraft(at)
	if err != nil {
		return err
	}
	for _, file := range l.PullRequest.Edited {
		entry, err := branch.entry(file)
		if err != nil {
			return err
		}
		if _, both := theirs[file]; both || entry != nil && entry.Mode != filemode.Regular {
			return cluster.Refuse(cluster.Conflict, "That could lose someone's edit to %s. If the Git host shows a conflict, resolve it there.", file)
		}
		content, exists, err := branch.read(file)
		if err != nil {
			return err
		}
		d.remove(file)
		if exists {
			d.write(file, content)
		}
	}
	return nil
}

// version is a file's content and mode. It is the zero value for a file that was removed.
type version struct {
	hash plumbing.Hash
	mode filemode.FileMode
}

// changedFiles returns the new version of each file that differs.
func changedFiles(from, to head) (map[string]version, error) {
	before, err := from.tree()
	if err != nil {
		return nil, err
	}
	after, err := to.tree()
	if err != nil {
		return nil, err
	}
	changes, err := object.DiffTree(before, after)
	if err != nil {
		return nil, fmt.Errorf("comparing %.7s with %.7s: %w", from.tip, to.tip, err)
	}
	files := map[string]version{}
	for _, change := range changes {
		files[cmp.Or(change.To.Name, change.From.Name)] = version{change.To.TreeEntry.Hash, change.To.TreeEntry.Mode}
	}
	return files, nil
}

func listOf(files []string) string {
	const most = 5
	if len(files) > most {
		return fmt.Sprintf("%s and %d more", strings.Join(files[:most], ", "), len(files)-most)
	}
	return strings.Join(files, ", ")
}
