package git

import (
	"context"
	"time"

	"slipway.dev/slipway/internal/cluster"
	"slipway.dev/slipway/internal/delivery"
)

var (
	_ delivery.GitAdoptionSource = (*Target)(nil)
	_ delivery.HandEditReader    = (*Target)(nil)
)

// Snapshot is all the files of a branch at one commit.
type Snapshot struct {
	// Commit is empty if the branch is missing.
	Commit string
	// Files has the content of every ordinary file, by path.
	Files map[string]string
}

// Read returns the branch as it is now. If it is still at last's commit, that is last itself, so polling is cheap.
func (t *Target) Read(ctx context.Context, last Snapshot) (Snapshot, error) {
	if err := t.acquire(ctx); err != nil {
		return Snapshot{}, err
	}
	defer t.release()
	if err := t.branch.Fetch(ctx); err != nil {
		return Snapshot{}, err
	}
	tip := t.branch.Tip
	if tip.Hash.IsZero() {
		return Snapshot{}, nil
	}
	if tip.Hash.String() == last.Commit {
		return last, nil
	}
	tree, err := tip.Tree()
	if err != nil {
		return Snapshot{}, err
	}
	files, err := tree.Files()
	return Snapshot{Commit: tip.Hash.String(), Files: files}, err
}

// Find reads the files of a cluster that is to be adopted from the branch's tip.
func (t *Target) Find(ctx context.Context, query delivery.GitAdoptionQuery) (delivery.FoundCluster, error) {
	return readTip(ctx, t, time.Now(), func() (delivery.FoundCluster, error) {
		tree, err := t.branch.Tip.Tree()
		if err != nil {
			return delivery.FoundCluster{}, err
		}
		return t.branch.layout.Find(tree, query)
	})
}

// Written goes by the branch's history, which outlasts the database.
func (t *Target) Written(ctx context.Context, query delivery.GitAdoptionQuery) (paths map[string]string, err error) {
	err = t.WithBranch(ctx, func(branch *Branch) error {
		if err := branch.Fetch(ctx); err != nil {
			return err
		}
		if err := branch.history.update(branch.Tip); err != nil {
			return err
		}
		names := branch.history.clustersOf(query.Org)
		if len(names) == 0 {
			return nil
		}
		tree, err := branch.Tip.Tree()
		if err != nil {
			return err
		}
		paths, err = branch.layout.Locate(tree, query, names)
		return err
	})
	return paths, err
}

// Inspect returns a delivered plan's files as the branch has them now, so that edits made by hand can be found.
func (t *Target) Inspect(ctx context.Context, plan cluster.Plan, notBefore time.Time) ([]cluster.File, error) {
	return readTip(ctx, t, notBefore, func() ([]cluster.File, error) {
		tree, err := t.branch.Tip.Tree()
		if err != nil {
			return nil, err
		}
		return t.branch.layout.Read(tree, plan)
	})
}

// LastRequest returns the id of the request in Slipway's last commit for a plan's cluster.
// It is empty if there is no such commit, or if that commit deleted the cluster.
func (t *Target) LastRequest(ctx context.Context, plan cluster.Plan, notBefore time.Time) (string, error) {
	return readTip(ctx, t, notBefore, func() (string, error) {
		err := t.branch.history.update(t.branch.Tip)
		return t.branch.history.last[plan.Org+"/"+plan.Cluster].requestID, err
	})
}

// Arrived reports whether the job's commit is on the branch.
func (t *Target) Arrived(ctx context.Context, job delivery.Job, notBefore time.Time) (arrived bool, err error) {
	err = t.WithBranch(ctx, func(branch *Branch) error {
		if err := branch.fetchUnlessSince(ctx, notBefore); err != nil {
			return err
		}
		commit, err := branch.FindCommit(job)
		arrived = !commit.IsZero()
		return err
	})
	return arrived, err
}
