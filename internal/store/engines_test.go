package store_test

import (
	"context"
	"log/slog"
	"path/filepath"
	"sync"
	"sync/atomic"
	"testing"
	"time"

	"slipway.dev/slipway/internal/cluster"
	"slipway.dev/slipway/internal/e2e/rig"
	"slipway.dev/slipway/internal/store"
)

func TestMain(m *testing.M) { rig.Main(m) }

var server = rig.Shared(rig.StartPostgres)

func openSQLite(t *testing.T, path string) *store.Store {
	t.Helper()
	db, err := store.Open(t.Context(), path)
	must(t, err)
	t.Cleanup(func() { db.Close() })
	return db
}

func openPostgres(t *testing.T, url string) *store.Store {
	t.Helper()
	db, err := store.OpenPostgres(t.Context(), url, slog.New(slog.DiscardHandler))
	must(t, err)
	t.Cleanup(func() { db.Close() })
	return db
}

func newFile(t *testing.T) string { return filepath.Join(t.TempDir(), "slipway.db") }

// onBothEngines gives a test two replicas of an empty database. On SQLite, they are the one process that it allows.
func onBothEngines(t *testing.T, test func(t *testing.T, a, b *store.Store)) {
	t.Run("SQLite", func(t *testing.T) {
		db := openSQLite(t, newFile(t))
		test(t, db, db)
	})
	t.Run("PostgreSQL", func(t *testing.T) {
		url := server(t).Database(t)
		test(t, openPostgres(t, url), openPostgres(t, url))
	})
}

const racers = 8

// race runs a step on both replicas at once, and counts the successes. The others must be refusals, not faults.
func race(t *testing.T, a, b *store.Store, step func(db *store.Store, i int) error) int {
	t.Helper()
	var won atomic.Int32
	var running sync.WaitGroup
	for i := range racers {
		running.Go(func() {
			if err := step([]*store.Store{a, b}[i%2], i); err == nil {
				won.Add(1)
			} else if cluster.CodeOf(err) == "" {
				t.Error(err)
			}
		})
	}
	running.Wait()
	return int(won.Load())
}

func must(t *testing.T, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

func equal[T comparable](t *testing.T, what string, got, want T) {
	t.Helper()
	if got != want {
		t.Errorf("%s: got %v, want %v", what, got, want)
	}
}

func write(t *testing.T, db *store.Store, change func(*store.Tx) error) {
	t.Helper()
	must(t, db.Write(t.Context(), change))
}

func awaitNotification(t *testing.T, changed <-chan struct{}) {
	t.Helper()
	select {
	case <-changed:
	case <-time.After(time.Minute):
		t.Fatal("the listener was not notified")
	}
}

// addCluster saves a cluster whose id is its name.
func addCluster(ctx context.Context, tx *store.Tx, org, name string) (cluster.Cluster, error) {
	c := cluster.Cluster{ID: name, Org: org, Name: name, Hub: "hub", Phase: cluster.Requested, CreatedBy: "Émile", CreatedAt: tx.Now}
	return c, tx.AddCluster(ctx, c)
}

func withClusters(t *testing.T, db *store.Store, names ...string) {
	t.Helper()
	for _, name := range names {
		write(t, db, func(tx *store.Tx) error {
			_, err := addCluster(t.Context(), tx, "acme", name)
			return err
		})
	}
}
