package store_test

import (
	"context"
	"database/sql"
	"errors"
	"fmt"
	"log/slog"
	"net/netip"
	"strings"
	"sync/atomic"
	"testing"
	"time"

	"slipway.dev/slipway/internal/cluster"
	"slipway.dev/slipway/internal/store"
)

func TestOneReplicaAtATimeClaimsATargetWithoutWaitingForAWriter(t *testing.T) {
	ctx, url := t.Context(), server(t).Database(t)
	a, b := openPostgres(t, url), openPostgres(t, url)
	write(t, a, func(tx *store.Tx) error {
		for i := range racers {
			c, err := addCluster(ctx, tx, "acme", fmt.Sprint("c", i))
			r := cluster.Request{ID: c.ID, ClusterID: c.ID, State: cluster.Approved, Spec: cluster.Spec{Org: "acme"}, Plan: cluster.Plan{Target: "git"}}
			must(t, errors.Join(err, tx.PutRequest(ctx, r, cluster.Template{}), tx.RecordTransition(ctx, &r, cluster.Approve, cluster.Person{}, "")))
		}
		return nil
	})
	var claimed atomic.Int32
	write(t, a, func(*store.Tx) error {
		race(t, a, b, func(db *store.Store, _ int) error {
			return db.WriteRows(ctx, func(tx *store.Tx) error {
				leases, err := tx.LeaseDeliveries(ctx, "git", "", 2, time.Hour)
				claimed.Add(int32(len(leases)))
				time.Sleep(20 * time.Millisecond)
				return err
			})
		})
		return nil
	})
	equal(t, "claimed deliveries", claimed.Load(), 2)
}

func TestAReplicaThatFreezesInItsTurnIsCutOff(t *testing.T) {
	t.Parallel()
	for _, moment := range []string{"between statements", "in an answer"} {
		t.Run(moment, func(t *testing.T) {
			t.Parallel()
			url := server(t).Database(t)
			frozen, other := openPostgres(t, url), openPostgres(t, url)
			// After 30 seconds, the one that only acts frozen would give up by itself.
			ctx, cancel := context.WithTimeout(t.Context(), 28*time.Second)
			defer cancel()
			err := frozen.Write(t.Context(), func(tx *store.Tx) error {
				if moment == "in an answer" {
					answer, err := tx.LeaveUnread(t.Context())
					must(t, err)
					defer answer.Close()
				}
				must(t, other.Write(ctx, func(*store.Tx) error { return nil }))
				return nil
			})
			expectError(t, err, "cannot be reached")
		})
	}
}

func TestOnlyTheLatestTermCanWrite(t *testing.T) {
	onBothEngines(t, func(t *testing.T, a, b *store.Store) {
		ctx, nothing := t.Context(), func(*store.Tx) error { return nil }
		first, err := a.Elect(ctx, "hub", nil)
		must(t, err)
		// The copy is a recorder that never heard that its commit went through.
		unaware := *first
		must(t, first.Write(ctx, nothing))
		equal(t, "a repeated write", unaware.Write(ctx, nothing), store.ErrNotLeader)

		resigned, stop := b.Listen(store.Resigned)
		defer stop()
		must(t, first.Resign(ctx))
		awaitNotification(t, resigned)
		second, err := b.Elect(ctx, "hub", nil)
		must(t, err)
		must(t, second.Write(ctx, nothing))
		equal(t, "a write of the previous epoch", first.Write(ctx, nothing), store.ErrNotLeader)
	})
}

func TestOneReplicaWinsAnElection(t *testing.T) {
	url := server(t).Database(t)
	equal(t, "terms", race(t, openPostgres(t, url), openPostgres(t, url), func(db *store.Store, _ int) error {
		epoch, err := db.Elect(t.Context(), "hub", nil)
		if err == nil && epoch == nil {
			return cluster.Refuse(cluster.Conflict, "lost")
		}
		return err
	}), 1)
}

// awaitListening returns a function that cuts the listening connection, and waits until readers have been woken for that.
func awaitListening(t *testing.T, db *store.Store, raw *sql.DB) (cut func()) {
	changed, stop := db.Listen("probe")
	defer stop()
	// Once a notification has come, the first connection's own wake-up is over.
	for heard := false; !heard; {
		read(t, raw, `SELECT pg_notify('slipway', 'other probe')`)
		select {
		case <-changed:
			heard = true
		case <-time.After(50 * time.Millisecond):
		}
	}
	return func() {
		changed, stop := db.Listen("unchanged")
		defer stop()
		read(t, raw, `SELECT pg_terminate_backend(pid) FROM pg_stat_activity WHERE datname = current_database() AND query = 'LISTEN slipway'`)
		awaitNotification(t, changed)
	}
}

func TestLosingTheListeningConnectionWakesEveryReader(t *testing.T) {
	url := server(t).Database(t)
	awaitListening(t, openPostgres(t, url), connect(t, "pgx", url))()
}

func TestAFailoverThatLosesACommitLeavesNothingOfItInMemory(t *testing.T) {
	ctx, url := t.Context(), server(t).Database(t)
	db, raw := openPostgres(t, url), connect(t, "pgx", url)
	cut := awaitListening(t, db, raw)
	expectOnly := func(name string) {
		write(t, db, func(tx *store.Tx) error {
			c, err := addCluster(ctx, tx, "acme", name)
			return errors.Join(err, tx.Reserve(ctx, c, cluster.Plan{EffectSummary: cluster.EffectSummary{Ranges: []cluster.AddressRange{{Prefix: netip.MustParsePrefix("10.0.0.0/16")}}}}))
		})
		fleet, fleetErr := db.SearchFleet(ctx, store.FleetQuery{Orgs: []string{"acme"}, Limit: 10})
		claims, claimsErr := db.UsedRanges(ctx, "")
		must(t, errors.Join(fleetErr, claimsErr))
		claim, _ := claims.Overlapping(netip.MustParsePrefix("0.0.0.0/0"), false)
		if len(fleet.Items) != 1 || fleet.Items[0].Name != name || claim.Cluster != name {
			t.Errorf("with only %s stored, the fleet is %+v and the claims are %+v", name, fleet.Items, claims)
		}
	}
	expectOnly("lost")
	read(t, raw, `TRUNCATE clusters CASCADE`)
	cut()
	expectOnly("later")
}

func TestNoErrorQuotesThePassword(t *testing.T) {
	address := server(t).Address
	for url, want := range map[string]string{
		"postgres://postgres:hunter2@" + address + "/postgres":                                      "password authentication failed",
		"postgres://postgres:hunter2@" + address + "/postgres?sslmode=maybe":                        "must read postgres://",
		"postgres://postgres:hunter2@" + address + "/?sslmode=verify-full&sslrootcert=/missing.pem": "/missing.pem",
		"postgres://postgres:hunter2%zz@" + address:                                                 "percent-encoded",
		"postgres://127.0.0.1:1/hunter2@" + address:                                                 "percent-encoded",
		"mysql://postgres:hunter2@" + address:                                                       "must read postgres://",
	} {
		_, err := store.OpenPostgres(t.Context(), url, slog.New(slog.DiscardHandler))
		expectError(t, err, want)
		if strings.Contains(err.Error(), "hunter2") {
			t.Errorf("%s gave %v", url, err)
		}
	}
}
