package store_test

import (
	"errors"
	"strings"
	"testing"

	"slipway.dev/slipway/internal/cluster"
	"slipway.dev/slipway/internal/store"
)

func expectFullAndThenRoom(t *testing.T, db *store.Store, makeRoom func()) {
	t.Helper()
	grow := func(tx *store.Tx) error {
		if _, err := addCluster(t.Context(), tx, "acme", "large"); err != nil {
			return err
		}
		return tx.AppendEntries(t.Context(), "large", cluster.Entry{Message: strings.Repeat("x", 100_000)})
	}
	err := db.Write(t.Context(), grow)
	if outage, ok := errors.AsType[*cluster.Outage](err); !ok || !strings.Contains(outage.Message, "is full") {
		t.Fatalf("got %v", err)
	}
	equal(t, "the fleet while it is full", fleetNames(t, db, ""), "")
	makeRoom()
	write(t, db, grow)
	equal(t, "the fleet", fleetNames(t, db, ""), "large")
}

func TestAFullSQLiteDatabaseSaysSoAndGoesOnOnceThereIsRoom(t *testing.T) {
	db := openSQLite(t, newFile(t))
	must(t, db.LimitPages(t.Context(), 1))
	expectFullAndThenRoom(t, db, func() { must(t, db.LimitPages(t.Context(), 1<<20)) })
}

// A trigger simulates the server's error.
func TestAFullPostgreSQLDatabaseSaysSoAndGoesOnOnceThereIsRoom(t *testing.T) {
	url := server(t).Database(t)
	db, raw := openPostgres(t, url), connect(t, "pgx", url)
	_, err := raw.Exec(`CREATE FUNCTION no_room() RETURNS trigger LANGUAGE plpgsql AS 'BEGIN RAISE disk_full; END';
		CREATE TRIGGER no_room BEFORE INSERT ON timeline EXECUTE FUNCTION no_room()`)
	must(t, err)
	expectFullAndThenRoom(t, db, func() {
		_, err := raw.Exec(`DROP FUNCTION no_room CASCADE`)
		must(t, err)
	})
}
