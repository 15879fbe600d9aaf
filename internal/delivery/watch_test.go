package delivery

import (
	"context"
	"errors"
	"path/filepath"
	"testing"
	"time"

	"slipway.dev/slipway/internal/cluster"
	"slipway.dev/slipway/internal/store"
)

type movingBranch struct {
	PullRequestTarget
	tip   string
	peeks int
}

func (b *movingBranch) PeekTip(context.Context) (string, error) {
	b.peeks++
	return b.tip, nil
}

func TestAMoveOfTheBranchBringsPollsForwardButNotRetries(t *testing.T) {
	ctx := t.Context()
	must := func(err error) {
		t.Helper()
		if err != nil {
			t.Fatal(err)
		}
	}
	db, err := store.Open(ctx, filepath.Join(t.TempDir(), "slipway.db"))
	must(err)
	defer db.Close()
	branch := &movingBranch{tip: "first"}
	watch := tipWatch{store: db, name: "git", target: branch}
	must(watch.look(ctx))
	if branch.peeks > 0 {
		t.Error("the host was asked while no pull request was open")
	}

	var leases []store.Lease
	look := func(when string, want int) {
		t.Helper()
		must(watch.look(ctx))
		must(db.Write(ctx, func(tx *store.Tx) (err error) {
			leases, err = tx.LeaseDeliveries(ctx, "git", "", maxBatch, time.Hour)
			return err
		}))
		if len(leases) != want {
			t.Fatalf("%s: %d are due, want %d", when, len(leases), want)
		}
	}
	finish := func(lease store.Lease) {
		must(db.Write(ctx, func(tx *store.Tx) error { return tx.Reschedule(ctx, lease, time.Hour) }))
	}
	must(db.Write(ctx, func(tx *store.Tx) error {
		r := cluster.Request{ID: "r", ClusterID: "c", State: cluster.AwaitingMerge, Spec: cluster.Spec{Org: "acme"}, Plan: cluster.Plan{Target: "git"}}
		return errors.Join(tx.AddCluster(ctx, cluster.Cluster{ID: "c", Org: "acme"}),
			tx.PutRequest(ctx, r, cluster.Template{}), tx.RecordTransition(ctx, &r, cluster.OpenPull, cluster.Person{}, ""))
	}))
	look("at first", 1)
	running := leases[0]
	branch.tip = "second"
	for range pollsPerMove {
		look("while a poll of the old tip runs", 0)
	}
	finish(running)
	for range pollsPerMove {
		look("after that poll", 1)
		finish(leases[0])
	}
	look("while the branch stays", 0)

	branch.tip = "third"
	look("after another move", 1)
	must(db.Write(ctx, func(tx *store.Tx) error { return tx.ReleaseLease(ctx, leases[0], time.Hour) }))
	look("after a fault", 0)
}
