package store

import (
	"context"
	"database/sql"
	"errors"
	"fmt"
	"io/fs"
	"os"

	"github.com/jackc/pgx/v5/stdlib"
	"github.com/pressly/goose/v3"

	"slipway.dev/slipway/migrations"
)

// Schema is a database's version, which is 0 for a new one, beside the newest that this build knows.
type Schema struct{ Version, Newest int64 }

// Inspect reads the schema of a SQLite file, and changes nothing.
func Inspect(ctx context.Context, path string) (Schema, error) {
	source := sqliteURI(path) + "?mode=ro"
	// Even a reader would leave a log beside a database that has none.
	if _, err := os.Stat(path + "-wal"); errors.Is(err, fs.ErrNotExist) {
		source += "&immutable=1"
	}
	db, err := sql.Open("sqlite", source)
	if err != nil {
		return Schema{}, err
	}
	defer db.Close()
	return inspect(ctx, goose.DialectSQLite3, db, `SELECT COUNT(*) > 0 FROM sqlite_schema WHERE name = $1`)
}

// InspectPostgres is Inspect for PostgreSQL. It also makes sure that migrations could run.
func InspectPostgres(ctx context.Context, url string) (Schema, error) {
	config, err := parseURL(url)
	if err != nil {
		return Schema{}, err
	}
	db := stdlib.OpenDB(*config)
	defer db.Close()
	var mayCreate bool
	if err := db.QueryRowContext(ctx, `SELECT COALESCE(has_schema_privilege(current_schema(), 'CREATE'), FALSE)`).Scan(&mayCreate); err != nil {
		return Schema{}, err
	} else if !mayCreate {
		return Schema{}, fmt.Errorf("role %s may not create tables", config.User)
	}
	return inspect(ctx, goose.DialectPostgres, db, `SELECT to_regclass($1) IS NOT NULL`)
}

// inspect reads goose's table itself, because goose would create it.
func inspect(ctx context.Context, dialect goose.Dialect, db *sql.DB, hasTable string) (schema Schema, err error) {
	provider, err := goose.NewProvider(dialect, db, migrations.FS)
	if err != nil {
		return schema, err
	}
	for _, source := range provider.ListSources() {
		schema.Newest = max(schema.Newest, source.Version)
	}
	var migrated bool
	if err := db.QueryRowContext(ctx, hasTable, goose.DefaultTablename).Scan(&migrated); err != nil || !migrated {
		return schema, err
	}
	err = db.QueryRowContext(ctx, `SELECT COALESCE(MAX(version_id), 0) FROM `+goose.DefaultTablename).Scan(&schema.Version)
	return schema, err
}
