package delivery

import (
	"errors"
	"path/filepath"
	"testing"
	"testing/synctest"
	"time"

	"slipway.dev/slipway/internal/cluster"
	"slipway.dev/slipway/internal/store"
)

func TestAnAttemptLastsWhileItsLeaseIsRenewedAndEndsBeforeThatLapses(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		ctx := t.Context()
		db, err := store.Open(ctx, filepath.Join(t.TempDir(), "slipway.db"))
		if err != nil {
			t.Fatal(err)
		}
		defer db.Close()
		var leases []store.Lease
		if err := db.Write(ctx, func(tx *store.Tx) (err error) {
			r := cluster.Request{ID: "r", ClusterID: "c", State: cluster.Approved, Spec: cluster.Spec{Org: "acme"}, Plan: cluster.Plan{Target: "hub"}}
			queued := errors.Join(tx.AddCluster(ctx, cluster.Cluster{ID: "c", Org: "acme"}),
				tx.PutRequest(ctx, r, cluster.Template{}), tx.RecordTransition(ctx, &r, cluster.Approve, cluster.Person{}, ""))
			leases, err = tx.LeaseDeliveries(ctx, "hub", "", 1, leaseLength)
			return errors.Join(queued, err)
		}); err != nil {
			t.Fatal(err)
		}
		held, kept := (&Worker{Store: db}).keepLease(ctx, leases[0], time.Now())
		defer kept.stop()
		time.Sleep(3 * leaseLength)
		synctest.Wait()
		if held.Err() != nil || kept.check() != nil {
			t.Fatal("the attempt was ended while its lease was being renewed")
		}

		// SQLite has one writing connection, so the next renewal gets no answer.
		if err := db.Write(ctx, func(*store.Tx) error {
			time.Sleep(leaseLength - time.Millisecond)
			return held.Err()
		}); err == nil {
			t.Error("the attempt outlasts its lease")
		}
	})
}

func TestAWorkerThatWasFrozenWritesNothingBeforeItsTimersFire(t *testing.T) {
	var kept keptLease
	kept.asked.Store(new(time.Now().Add(-leaseLength)))
	if err := kept.check(); !errors.Is(err, errLeaseLapsed) {
		t.Errorf("got %v", err)
	}
}
