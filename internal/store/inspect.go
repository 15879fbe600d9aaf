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

// SchemaVersion holds a database's migration version, which is 0 for a new one, and the newest version that this build knows.
type SchemaVersion struct{ Version, Newest int64 }

// InspectSQLite reads the schema of a SQLite file, and changes nothing.
func InspectSQLite(ctx context.Context, path string) (SchemaVersion, error) {
	source := sqliteURI(path) + "?mode=ro"
	// Without immutable=1, even a read-only connection would create a write-ahead log beside the database.
	if _, err := os.Stat(path + "-wal"); errors.Is(err, fs.ErrNotExist) {
		source += "&immutable=1"
	}
	db, err := sql.Open("sqlite", source)
	if err != nil {
		return SchemaVersion{}, fmt.Errorf("opening %s: %w", path, err)
	}
	defer db.Close()
	return inspect(ctx, goose.DialectSQLite3, db, `SELECT COUNT(*) > 0 FROM sqlite_schema WHERE name = $1`)
}

// InspectPostgres reads the schema version of a PostgreSQL database, and checks that the role may create tables. It changes nothing.
func InspectPostgres(ctx context.Context, url string) (SchemaVersion, error) {
	config, err := parseURL(url)
	if err != nil {
		return SchemaVersion{}, err
	}
	db := stdlib.OpenDB(*config)
	defer db.Close()
	var mayCreate bool
	err = db.QueryRowContext(ctx, `SELECT COALESCE(has_schema_privilege(current_schema(), 'CREATE'), FALSE)`).Scan(&mayCreate)
	if err != nil {
		return SchemaVersion{}, err
	}
	if !mayCreate {
		return SchemaVersion{}, fmt.Errorf("role %s may not create tables", config.User)
	}
	return inspect(ctx, goose.DialectPostgres, db, `SELECT to_regclass($1) IS NOT NULL`)
}

// inspect reads goose's table itself, because goose would create it.
func inspect(ctx context.Context, dialect goose.Dialect, db *sql.DB, hasTable string) (schema SchemaVersion, err error) {
	provider, err := goose.NewProvider(dialect, db, migrations.FS)
	if err != nil {
		return schema, fmt.Errorf("loading the migrations: %w", err)
	}
	for _, source := range provider.ListSources() {
		schema.Newest = max(schema.Newest, source.Version)
	}
	var migrated bool
	if err := db.QueryRowContext(ctx, hasTable, goose.DefaultTablename).Scan(&migrated); err != nil {
		return schema, fmt.Errorf("reading the schema's version: %w", err)
	}
	if !migrated {
		return schema, nil
	}
	err = db.QueryRowContext(ctx, `SELECT COALESCE(MAX(version_id), 0) FROM `+goose.DefaultTablename).Scan(&schema.Version)
	return schema, err
}
