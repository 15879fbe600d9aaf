package store_test

import (
	"fmt"
	"log/slog"
	"strings"
	"sync"
	"testing"

	"github.com/pressly/goose/v3"

	"slipway.dev/slipway/internal/store"
	"slipway.dev/slipway/migrations"
)

// emptyDatabase is one that the store has not opened yet.
type emptyDatabase struct {
	dialect        goose.Dialect
	driver, source string
}

var emptyDatabases = map[string]func(*testing.T) emptyDatabase{
	"SQLite": func(t *testing.T) emptyDatabase { return emptyDatabase{goose.DialectSQLite3, "sqlite", newFile(t)} },
	"PostgreSQL": func(t *testing.T) emptyDatabase {
		return emptyDatabase{goose.DialectPostgres, "pgx", server(t).Database(t)}
	},
}

func (e emptyDatabase) open(t *testing.T) (db *store.Store, err error) {
	if e.driver == "sqlite" {
		db, err = store.Open(t.Context(), e.source)
	} else {
		db, err = store.OpenPostgres(t.Context(), e.source, slog.New(slog.DiscardHandler))
	}
	if err == nil {
		t.Cleanup(func() { db.Close() })
	}
	return db, err
}

// atVersion gives the database an earlier schema, and as much of the sample as that has tables and columns for. It returns the queries that read it all.
func (e emptyDatabase) atVersion(t *testing.T, version int64, sampleFile string) (queries []string) {
	t.Helper()
	db, full := connect(t, e.driver, e.source), connect(t, "sqlite", sampleFile)
	defer db.Close()
	provider, err := goose.NewProvider(e.dialect, db, migrations.FS)
	must(t, err)
	_, err = provider.UpTo(t.Context(), version)
	must(t, err)
	for _, table := range tablesOf(t, full) {
		columns, err := func() ([]string, error) {
			rows, err := db.QueryContext(t.Context(), `SELECT * FROM `+table)
			if err != nil {
				return nil, err
			}
			defer rows.Close()
			if err := rows.Err(); err != nil {
				return nil, err
			}
			return rows.Columns()
		}()
		if err != nil {
			continue // A later version adds the table.
		}
		query, marks := `SELECT `+strings.Join(columns, ", ")+` FROM `+table, make([]string, len(columns))
		for i := range marks {
			marks[i] = fmt.Sprint("$", i+1)
		}
		for _, record := range read(t, full, query) {
			_, err := db.ExecContext(t.Context(), `INSERT INTO `+table+` VALUES (`+strings.Join(marks, ", ")+`)`, record...)
			must(t, err)
		}
		queries = append(queries, query)
	}
	return queries
}

func TestADatabaseOfEachEarlierSchemaOpensWhole(t *testing.T) {
	file := sample(t)
	full := connect(t, "sqlite", file)
	provider, err := goose.NewProvider(goose.DialectSQLite3, full, migrations.FS)
	must(t, err)
	for name, empty := range emptyDatabases {
		for _, migration := range provider.ListSources() {
			t.Run(name+"/"+migration.Path, func(t *testing.T) {
				old := empty(t)
				queries := old.atVersion(t, migration.Version, file)
				db, err := old.open(t)
				must(t, err)
				raw := connect(t, old.driver, old.source)
				for _, query := range queries {
					equal(t, query, dump(t, raw, query), dump(t, full, query))
				}
				expectSample(t, db)
			})
		}
	}
}

func TestANewerSchemaIsRefused(t *testing.T) {
	for name, empty := range emptyDatabases {
		t.Run(name, func(t *testing.T) {
			newer := empty(t)
			_, err := newer.open(t)
			must(t, err)
			_, err = connect(t, newer.driver, newer.source).Exec(`INSERT INTO goose_db_version (version_id, is_applied) VALUES (9999, TRUE)`)
			must(t, err)
			_, err = newer.open(t)
			expectError(t, err, "a newer Slipway wrote it (schema 9999")
		})
	}
}

func TestReplicasThatStartTogetherMigrateOnce(t *testing.T) {
	empty := emptyDatabases["PostgreSQL"](t)
	var starting sync.WaitGroup
	for range 4 {
		starting.Go(func() {
			if _, err := empty.open(t); err != nil {
				t.Error(err)
			}
		})
	}
	starting.Wait()
}
