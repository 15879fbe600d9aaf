package store_test

import (
	"bytes"
	"os"
	"path/filepath"
	"testing"

	"slipway.dev/slipway/internal/cluster"
	"slipway.dev/slipway/internal/store"
)

func TestABackupIsOneMomentOfADatabaseInUse(t *testing.T) {
	ctx, path, backup := t.Context(), sample(t), filepath.Join(t.TempDir(), "my backup?.db")
	db := openSQLite(t, path)
	withClusters(t, db, "committed")
	write(t, db, func(tx *store.Tx) error {
		_, err := addCluster(ctx, tx, "acme", "under-way")
		must(t, store.Backup(ctx, path, backup))
		return err
	})
	info, err := os.Stat(backup)
	must(t, err)
	equal(t, "the mode", info.Mode().Perm(), 0o600)
	expectError(t, store.Backup(ctx, path, backup), "never overwritten")
	restored := openSQLite(t, backup)
	equal(t, "the fleet", fleetNames(t, restored, ""), "committed web")
	expectSample(t, restored)
}

func TestOnlySlipwaysDatabaseIsBackedUp(t *testing.T) {
	path, backup := newFile(t), newFile(t)
	expectError(t, store.Backup(t.Context(), path, backup), "no such file")
	for _, content := range []string{"", "url: https://slipway.example.com\n"} {
		must(t, os.WriteFile(path, []byte(content), 0o600))
		expectError(t, store.Backup(t.Context(), path, backup), "cannot be read as a database of Slipway's")
	}
	if _, err := os.Stat(backup); err == nil {
		t.Error("a backup was left")
	}
}

func TestAMoveCopiesEveryRowOrNone(t *testing.T) {
	ctx, path, url := t.Context(), sample(t), server(t).Database(t)
	serving := openSQLite(t, path)
	_, err := store.MoveToPostgres(ctx, path, url)
	expectError(t, err, "is in use: stop Slipway first")
	must(t, serving.Close())

	// The server alters a row of one of the last tables.
	db, raw := openPostgres(t, url), connect(t, "pgx", url)
	_, err = raw.Exec(`CREATE FUNCTION alter_row() RETURNS trigger LANGUAGE plpgsql AS 'BEGIN NEW.machine := ''other''; RETURN NEW; END';
		CREATE TRIGGER alter_row BEFORE INSERT ON logins FOR EACH ROW EXECUTE FUNCTION alter_row()`)
	must(t, err)
	_, err = store.MoveToPostgres(ctx, path, url)
	expectError(t, err, "table logins: its 1 rows read back differently")
	_, err = db.Cluster(ctx, "acme", "web")
	equal(t, "a cluster after a failed move", cluster.CodeOf(err), cluster.NotFound)
	_, err = raw.Exec(`DROP FUNCTION alter_row CASCADE`)
	must(t, err)

	_, err = store.MoveToPostgres(ctx, path, url)
	must(t, err)
	_, err = store.MoveToPostgres(ctx, path, url)
	expectError(t, err, "is not empty")
	original := connect(t, "sqlite", path)
	for _, table := range tablesOf(t, original) {
		equal(t, table, dump(t, raw, `SELECT * FROM `+table), dump(t, original, `SELECT * FROM `+table))
	}
	expectSample(t, db)
}

func TestAMoveLeavesAnOlderDatabaseAsItWas(t *testing.T) {
	old, url := emptyDatabases["SQLite"](t), server(t).Database(t)
	old.atVersion(t, 1, sample(t))
	before, err := os.ReadFile(old.source)
	must(t, err)
	_, err = store.MoveToPostgres(t.Context(), old.source, url)
	must(t, err)
	after, err := os.ReadFile(old.source)
	must(t, err)
	equal(t, "the file is the same", bytes.Equal(before, after), true)
	left, err := os.ReadDir(filepath.Dir(old.source))
	must(t, err)
	equal(t, "files in its folder", len(left), 1)
	expectSample(t, openPostgres(t, url))
}
