package store

import (
	"context"
	"database/sql"
	"fmt"

	"github.com/jackc/pgx/v5"
	"github.com/jackc/pgx/v5/stdlib"
	"github.com/pressly/goose/v3"

	"slipway.dev/slipway/migrations"
)

func migrate(ctx context.Context, dialect goose.Dialect, db *sql.DB) error {
	provider, err := goose.NewProvider(dialect, db, migrations.FS)
	if err != nil {
		return fmt.Errorf("loading the migrations: %w", err)
	}
	current, newest, err := provider.GetVersions(ctx)
	if err != nil {
		return err
	}
	if current > newest {
		return fmt.Errorf("a newer Slipway wrote it (schema %d; this one knows %d): "+
			"run that version, or restore a backup from before the upgrade", current, newest)
	}
	_, err = provider.Up(ctx)
	return err
}

// prepare brings a PostgreSQL schema up to date, under a lock that ends with its connection.
func prepare(ctx context.Context, config *pgx.ConnConfig) error {
	conn, err := pgx.ConnectConfig(ctx, config)
	if err != nil {
		return err
	}
	defer conn.Close(ctx)
	if encoding := conn.PgConn().ParameterStatus("server_encoding"); encoding != "UTF8" {
		return fmt.Errorf("its encoding is %s: create it with ENCODING 'UTF8'", encoding)
	}
	if _, err := conn.Exec(ctx, `SELECT pg_advisory_lock($1)`, migrationLock); err != nil {
		return fmt.Errorf("waiting for the lock on migrations: %w", err)
	}
	db := stdlib.OpenDB(*config)
	defer db.Close()
	if err := migrate(ctx, goose.DialectPostgres, db); err != nil {
		return err
	}
	return sortBytewise(ctx, conn)
}

// sortBytewise gives new text columns SQLite's order, whatever the server's locale. Migrations cannot say it in SQL that both run.
func sortBytewise(ctx context.Context, conn *pgx.Conn) error {
	var statements string
	err := conn.QueryRow(ctx, `SELECT COALESCE(string_agg(format('ALTER TABLE %I %s', table_name, changes), ';'), '') FROM (
		SELECT table_name, string_agg(format('ALTER %I TYPE TEXT COLLATE "C"', column_name), ',') AS changes
		FROM information_schema.columns JOIN pg_tables ON schemaname = table_schema AND tablename = table_name
		WHERE table_schema = current_schema() AND data_type = 'text' AND collation_name IS NULL GROUP BY table_name) tables`).Scan(&statements)
	if err == nil {
		_, err = conn.Exec(ctx, statements)
	}
	return err
}
