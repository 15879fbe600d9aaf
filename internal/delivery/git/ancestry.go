package git

import (
	"context"
	"errors"
	"fmt"
	"io"
	"time"

	"github.com/go-git/go-git/v5/plumbing"
	"github.com/go-git/go-git/v5/plumbing/object"

	"slipway.dev/slipway/internal/delivery/git/repo"
)

// HasCommit reports whether a commit is in the branch's history. Before it says no, it makes sure of a fetch after notBefore.
func (t *Target) HasCommit(ctx context.Context, commit string, notBefore time.Time) (bool, error) {
	if !plumbing.IsHash(commit) {
		return false, nil
	}
	has := func() (bool, error) {
		err := t.branch.history.update(t.branch.Tip)
		return t.branch.Contains(plumbing.NewHash(commit)), err
	}
	found, err := readTip(ctx, t, time.Time{}, has)
	if err != nil {
		return false, err
	}
	if found {
		return true, nil
	}
	return readTip(ctx, t, notBefore, has)
}

// IsAncestor reports whether two commits are on the branch, and the first is the second or comes before it in its history.
func (t *Target) IsAncestor(ctx context.Context, ancestor, descendant string, notBefore time.Time) (bool, error) {
	for _, commit := range []string{ancestor, descendant} {
		found, err := t.HasCommit(ctx, commit, notBefore)
		if !found {
			return false, err
		}
	}
	return readTip(ctx, t, time.Time{}, func() (bool, error) {
		return isAncestor(t.branch.Tip.At(plumbing.NewHash(ancestor)), t.branch.Tip.At(plumbing.NewHash(descendant)))
	})
}

// isAncestor walks back from both commits at once. The usual reason for a no is that they are the other way round, and finding that
// out spares reading the whole history.
func isAncestor(ancestor, descendant repo.Revision) (bool, error) {
	older, err := ancestor.Commit()
	if err != nil {
		return false, err
	}
	newer, err := descendant.Commit()
	if err != nil {
		return false, err
	}
	fromOlder := object.NewCommitIterBSF(older, nil, nil)
	fromNewer := object.NewCommitIterBSF(newer, nil, nil)
	for {
		commit, err := fromNewer.Next()
		switch {
		case errors.Is(err, io.EOF):
			return false, nil
		case err != nil:
			return false, fmt.Errorf("reading the history of commit %s: %w", descendant.Hash, err)
		case commit.Hash == older.Hash:
			return true, nil
		}
		if commit, err := fromOlder.Next(); err == nil && commit.Hash == newer.Hash {
			return false, nil
		}
	}
}
