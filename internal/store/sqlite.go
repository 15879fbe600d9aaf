package store

import (
	"context"
	"database/sql"
	"errors"
	"fmt"
	"net/url"
	"os"
	"time"

	"github.com/pressly/goose/v3"
	"modernc.org/sqlite"
	sqlite3 "modernc.org/sqlite/lib"
)

// Open opens a SQLite file, making and migrating it as needed.
func Open(ctx context.Context, path string) (*Store, error) {
	// SQLite would make the file readable by everyone.
	file, err := os.OpenFile(path, os.O_CREATE|os.O_RDWR, 0o600)
	if err != nil {
		return nil, fmt.Errorf("opening the database: %w", err)
	}
	file.Close()

	source := sqliteSource(path) + "&_pragma=busy_timeout(10000)&_pragma=foreign_keys(1)"
	writer, err := sql.Open("sqlite", source+"&_pragma=journal_mode(WAL)&_txlock=immediate")
	if err != nil {
		return nil, fmt.Errorf("opening %s: %w", path, err)
	}
	writer.SetMaxOpenConns(1)
	readers, err := sql.Open("sqlite", source+"&_pragma=query_only(1)")
	if err != nil {
		return nil, errors.Join(err, writer.Close())
	}
	readers.SetMaxOpenConns(8)
	readers.SetMaxIdleConns(8)

	s := &Store{Broadcaster: &Broadcaster{}, readers: readers, writer: writer, rowWriters: writer}
	s.Queries = Queries{db: &statementCache{db: readers}, engine: sqliteEngine{}}
	s.writerStatements = &statementCache{db: writer}
	s.resetIndex()
	if err := migrate(ctx, goose.DialectSQLite3, writer); err != nil {
		return nil, errors.Join(fmt.Errorf("migrating %s: %w", path, s.engine.classify(err)), s.Close())
	}
	return s, nil
}

func sqliteURI(path string) string { return "file:" + (&url.URL{Path: path}).EscapedPath() }

func sqliteSource(path string) string { return sqliteURI(path) + "?mode=rw" }

// sqliteEngine is the engine for one process. It has one writing connection, so write transactions run one at a time.
type sqliteEngine struct{}

func (sqliteEngine) shared() bool   { return false }
func (sqliteEngine) now() time.Time { return time.Now() }
func (sqliteEngine) stop()          {}

func (sqliteEngine) begin(context.Context, Queries, bool) (time.Time, error) {
	return time.Now().Truncate(time.Millisecond).UTC(), nil
}

func (sqliteEngine) broadcast(context.Context, Queries, []Topic) error { return nil }

func (sqliteEngine) withTimeout(ctx context.Context) (context.Context, context.CancelFunc) {
	return ctx, func() {}
}

func (sqliteEngine) classify(err error) error {
	fault, ok := errors.AsType[*sqlite.Error](err)
	if !ok {
		return err
	}
	switch fault.Code() {
	// A quota that has run out shows as a failed write.
	case sqlite3.SQLITE_FULL, sqlite3.SQLITE_IOERR_WRITE, sqlite3.SQLITE_IOERR_SHMSIZE:
		return diskFull(err)
	}
	return err
}
