package store

import (
	"context"
	"crypto/sha256"
	"database/sql"
	"encoding/binary"
	"fmt"
	"os"
	"path/filepath"
	"strings"

	"github.com/jackc/pgx/v5"
)

// MoveToPostgres copies a SQLite database that nobody is using into an empty PostgreSQL one, whole or
// not at all, and returns the number of rows. The SQLite database stays as it was.
func MoveToPostgres(ctx context.Context, path, url string) (rows int64, err error) {
	config, err := parseURL(url)
	if err != nil {
		return 0, fmt.Errorf("database.url: %w", err)
	}
	// The exclusive lock keeps Slipway from writing rows that the copy would miss.
	original, err := openExisting(ctx, path, "locking_mode(EXCLUSIVE)")
	if err != nil {
		return 0, err
	}
	defer original.Close()

	// It is a copy that is migrated, so that an older Slipway can still go back to the original.
	dir, err := os.MkdirTemp(filepath.Dir(path), "moving-")
	if err != nil {
		return 0, fmt.Errorf("making a folder for a copy of the database: %w", err)
	}
	defer os.RemoveAll(dir)
	copied := filepath.Join(dir, filepath.Base(path))
	if err := snapshot(ctx, original, copied); err != nil {
		return 0, err
	}
	source, err := Open(ctx, copied)
	if err != nil {
		return 0, err
	}
	defer source.Close()

	config.RuntimeParams["idle_in_transaction_session_timeout"] = "0"
	if err := prepare(ctx, config); err != nil {
		return 0, err
	}
	conn, err := pgx.ConnectConfig(ctx, config)
	if err != nil {
		return 0, err
	}
	defer conn.Close(ctx)
	err = pgx.BeginFunc(ctx, conn, func(tx pgx.Tx) (err error) {
		rows, err = moveTables(ctx, source, tx)
		return err
	})
	return rows, err
}

func moveTables(ctx context.Context, source *Store, tx pgx.Tx) (rows int64, err error) {
	// Tables are copied in the order of their creation, so that the rows which a foreign key refers to come first.
	tables, err := all(ctx, source.Queries, single[string],
		`SELECT name FROM sqlite_schema WHERE type = 'table' AND name NOT LIKE 'sqlite%' AND name <> 'goose_db_version' ORDER BY rowid`)
	if err != nil {
		return 0, err
	}
	if _, err := tx.Exec(ctx, `LOCK TABLE `+strings.Join(tables, ", ")+` IN EXCLUSIVE MODE`); err != nil {
		return 0, fmt.Errorf("locking the PostgreSQL tables: %w", err)
	}
	for _, table := range tables {
		var used bool
		if err := tx.QueryRow(ctx, `SELECT EXISTS (SELECT FROM `+table+`)`).Scan(&used); err != nil {
			return 0, fmt.Errorf("reading table %s: %w", table, err)
		}
		if used {
			return 0, fmt.Errorf("the PostgreSQL database is not empty (%s has rows), so nothing was moved: "+
				"name one that Slipway has not served from", table)
		}
		moved, err := moveTable(ctx, source.readers, tx, table)
		if err != nil {
			return 0, fmt.Errorf("nothing was moved, because of table %s: %w", table, err)
		}
		rows += moved
	}
	_, err = tx.Exec(ctx, `ANALYZE `+strings.Join(tables, ", "))
	return rows, err
}

func moveTable(ctx context.Context, source *sql.DB, tx pgx.Tx, table string) (int64, error) {
	rows, err := source.QueryContext(ctx, `SELECT * FROM `+table)
	if err != nil {
		return 0, err
	}
	defer rows.Close()
	columns, err := rows.ColumnTypes()
	if err != nil {
		return 0, err
	}
	names, cells := make([]string, len(columns)), make([]any, len(columns))
	for i, column := range columns {
		names[i] = column.Name()
		cells[i] = new(any)
		// SQLite keeps a boolean as a number.
		if column.DatabaseTypeName() == "BOOLEAN" {
			cells[i] = new(sql.NullBool)
		}
	}

	var sent, stored checksum
	if _, err := tx.CopyFrom(ctx, pgx.Identifier{table}, names, pgx.CopyFromFunc(func() ([]any, error) {
		if !rows.Next() {
			return nil, rows.Err()
		}
		err := rows.Scan(cells...)
		return sent.add(driverValues(cells)), err
	})); err != nil {
		return 0, err
	}
	back, _ := tx.Query(ctx, `SELECT `+strings.Join(names, ", ")+` FROM `+table) // ForEachRow reports its error.
	if _, err := pgx.ForEachRow(back, cells, func() error { stored.add(driverValues(cells)); return nil }); err != nil {
		return 0, err
	}
	if sent != stored {
		return 0, fmt.Errorf("its %d rows read back differently, as %d", sent.rows, stored.rows)
	}
	return sent.rows, nil
}

// checksum is the same for the same rows in any order.
type checksum struct {
	rows int64
	sum  uint64
}

func (c *checksum) add(row []any) []any {
	hash := sha256.Sum256(fmt.Appendf(nil, "%#v", row))
	c.rows++
	c.sum += binary.BigEndian.Uint64(hash[:])
	return row
}
