package store

import (
	"context"
	"database/sql"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"

	"modernc.org/sqlite"
	sqlite3 "modernc.org/sqlite/lib"
)

// Backup copies a SQLite database, as it was at one moment, to a file that must not exist. Slipway may be serving meanwhile.
func Backup(ctx context.Context, path, to string) error {
	db, err := openExisting(ctx, path, "busy_timeout(10000)")
	if err != nil {
		return err
	}
	defer db.Close()
	return snapshot(ctx, db, to)
}

// openExisting opens a SQLite file without creating or migrating it.
func openExisting(ctx context.Context, path, pragma string) (*sql.DB, error) {
	if _, err := os.Stat(path); err != nil {
		return nil, fmt.Errorf("opening the database: %w", err)
	}
	db, err := sql.Open("sqlite", sqliteSource(path)+"&_pragma="+pragma)
	if err != nil {
		return nil, fmt.Errorf("opening %s: %w", path, err)
	}
	db.SetMaxOpenConns(1)
	_, err = db.ExecContext(ctx, `SELECT 1 FROM goose_db_version, clusters LIMIT 1`)
	if err == nil {
		return db, nil
	}
	db.Close()
	if fault, ok := errors.AsType[*sqlite.Error](err); ok && fault.Code() == sqlite3.SQLITE_BUSY {
		return nil, fmt.Errorf("%s is in use: stop Slipway first", path)
	}
	return nil, fmt.Errorf("%s cannot be read as a database of Slipway's: %w", path, err)
}

func snapshot(ctx context.Context, db *sql.DB, to string) error {
	// SQLite would take a relative name that starts with file: for a URL.
	to, err := filepath.Abs(to)
	if err != nil {
		return err
	}
	file, err := os.OpenFile(to, os.O_CREATE|os.O_EXCL|os.O_WRONLY, 0o600)
	if errors.Is(err, fs.ErrExist) {
		return fmt.Errorf("%s exists, and is never overwritten: choose another name", to)
	} else if err != nil {
		return err
	}
	defer file.Close()
	_, err = db.ExecContext(ctx, `VACUUM INTO $1`, to)
	if err == nil {
		err = file.Sync()
	}
	if err != nil {
		return errors.Join(fmt.Errorf("writing %s: %w", to, err), os.Remove(to))
	}
	return nil
}
