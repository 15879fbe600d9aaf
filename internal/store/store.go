// Package store keeps Slipway's state in SQLite, in SQL that PostgreSQL also runs.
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
	_ "modernc.org/sqlite" // registers the driver

	"slipway.dev/slipway/migrations"
)

// Store is the database. Its queries read committed state; changes go through Write.
type Store struct {
	Queries
	*Bell
	roster          roster
	readers, writer *sql.DB
}

// Open opens the database file, making and migrating it as needed.
func Open(ctx context.Context, path string) (*Store, error) {
	// SQLite would make the file readable by everyone.
	file, err := os.OpenFile(path, os.O_CREATE|os.O_RDWR, 0o600)
	if err != nil {
		return nil, fmt.Errorf("opening the database: %w", err)
	}
	file.Close()

	source := "file:" + (&url.URL{Path: path}).EscapedPath() + "?_pragma=busy_timeout(10000)&_pragma=foreign_keys(1)"
	writer, err := sql.Open("sqlite", source+"&_pragma=journal_mode(WAL)&_txlock=immediate")
	if err != nil {
		return nil, err
	}
	writer.SetMaxOpenConns(1)
	readers, err := sql.Open("sqlite", source+"&_pragma=query_only(1)")
	if err != nil {
		return nil, errors.Join(err, writer.Close())
	}
	readers.SetMaxOpenConns(8)
	readers.SetMaxIdleConns(8)

	s := &Store{Queries: Queries{readers}, Bell: &Bell{}, readers: readers, writer: writer}
	if err := migrate(ctx, writer); err != nil {
		return nil, errors.Join(fmt.Errorf("migrating %s: %w", path, err), s.Close())
	}
	return s, nil
}

func migrate(ctx context.Context, db *sql.DB) error {
	provider, err := goose.NewProvider(goose.DialectSQLite3, db, migrations.FS)
	if err != nil {
		return err
	}
	current, newest, err := provider.GetVersions(ctx)
	if err != nil {
		return err
	}
	if current > newest {
		return fmt.Errorf("a newer Slipway wrote it (schema %d; this one knows %d)", current, newest)
	}
	_, err = provider.Up(ctx)
	return err
}

// Close closes the database.
func (s *Store) Close() error { return errors.Join(s.readers.Close(), s.writer.Close()) }

// Ping reports whether the database answers.
func (s *Store) Ping(ctx context.Context) error { return s.readers.PingContext(ctx) }

// Tx is a write transaction. It must make no network call.
type Tx struct {
	Queries
	// Now is the one timestamp of everything that the transaction writes.
	Now    time.Time
	topics []Topic
}

// Write runs change in a transaction and, once that has committed, wakes those who wait for it.
func (s *Store) Write(ctx context.Context, change func(*Tx) error) error {
	transaction, err := s.writer.BeginTx(ctx, nil)
	if err != nil {
		return fmt.Errorf("starting a transaction: %w", err)
	}
	defer transaction.Rollback() //nolint:errcheck // It fails only after a commit.

	tx := &Tx{Queries: Queries{transaction}, Now: time.Now().Truncate(time.Millisecond).UTC()}
	if err := change(tx); err != nil {
		return err
	}
	if err := transaction.Commit(); err != nil {
		return fmt.Errorf("committing: %w", err)
	}
	s.Ring(tx.topics...)
	return nil
}

// LockOrg makes the transaction the only one that changes the org's requests.
func (tx *Tx) LockOrg(ctx context.Context, org string) error {
	return tx.exec(ctx, `INSERT INTO orgs (name, locked_at) VALUES ($1, $2)
		ON CONFLICT (name) DO UPDATE SET locked_at = excluded.locked_at`, org, millis{&tx.Now})
}

func (tx *Tx) ring(topics ...Topic) { tx.topics = append(tx.topics, topics...) }
