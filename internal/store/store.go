// Package store keeps Slipway's state in SQLite or PostgreSQL, in SQL that both run.
package store

import (
	"context"
	"database/sql"
	"database/sql/driver"
	"errors"
	"fmt"
	"sync/atomic"
	"time"

	"slipway.dev/slipway/internal/cluster"
)

// engine hides the differences between SQLite and PostgreSQL once they are open.
type engine interface {
	// shared reports whether other processes may be using the database.
	shared() bool
	// now is the clock that all users of the database go by.
	now() time.Time
	// begin returns a new transaction's timestamp. If exclusive, it first waits for all other exclusive transactions to end.
	begin(ctx context.Context, q Queries, exclusive bool) (time.Time, error)
	// broadcast notifies the topics in the other replicas when the transaction commits.
	broadcast(ctx context.Context, q Queries, topics []Topic) error
	// withTimeout limits how long a query or transaction may take.
	withTimeout(ctx context.Context) (context.Context, context.CancelFunc)
	// classify turns a full disk or a lost connection into a cluster.Outage, and returns other errors as they are.
	classify(err error) error
	stop()
}

// Store is the database. Its queries read committed state; changes go through Write.
type Store struct {
	Queries
	*Broadcaster
	// OnReady, if set before any Write, is called each time a cluster's becoming Ready has been committed.
	OnReady func(ReadyEvent)

	index atomic.Pointer[fleetIndex]
	// writer has one connection. In SQLite, it is the rowWriters too.
	readers, writer, rowWriters *sql.DB
	// writerStatements is nil in PostgreSQL.
	writerStatements *statementCache
}

// resetIndex drops the fleet index and wakes all listeners. While the connection was down anything may have changed, and a failover
// may have lost the last commits, whose change numbers are then used again.
func (s *Store) resetIndex() {
	s.index.Store(&fleetIndex{})
	s.notifyAll()
}

// Close closes the database.
func (s *Store) Close() error {
	s.engine.stop()
	return errors.Join(s.readers.Close(), s.writer.Close(), s.rowWriters.Close())
}

// Ping reports whether the database answers.
func (s *Store) Ping(ctx context.Context) error { return s.exec(ctx, `SELECT 1`) }

// HasReplicas reports whether other replicas may be using the database.
func (q Queries) HasReplicas() bool { return q.engine.shared() }

// Now returns the time by the database's clock, which leases go by.
func (q Queries) Now() time.Time { return q.engine.now() }

// Tx is a write transaction. It must make no network call.
type Tx struct {
	Queries
	// Now is the one timestamp of everything that the transaction writes.
	Now         time.Time
	conn        *sql.Conn
	topics      []Topic
	readyEvents []ReadyEvent
}

// Write runs change in a transaction, and notifies listeners once it has committed. Only one Write runs at a time across all replicas,
// so what it has read stays true until it commits.
func (s *Store) Write(ctx context.Context, change func(*Tx) error) error {
	return s.transact(ctx, s.writer, true, change)
}

// WriteRows runs change in a transaction that does not wait for other writers, for taking and renewing leases. Only row locks protect
// it, so each statement must check its own preconditions.
func (s *Store) WriteRows(ctx context.Context, change func(*Tx) error) error {
	return s.transact(ctx, s.rowWriters, false, change)
}

func (s *Store) transact(ctx context.Context, db *sql.DB, exclusive bool, change func(*Tx) error) error {
	ctx, cancel := s.engine.withTimeout(ctx)
	defer cancel()
	if s.writerStatements != nil {
		s.writerStatements.keepMissed(ctx)
	}
	for try := 0; ; try++ {
		conn, err := db.Conn(ctx)
		if err != nil {
			return fmt.Errorf("starting a transaction: %w", s.engine.classify(err))
		}
		err = s.transactOn(ctx, conn, exclusive, change)
		// A session can stay read-only after the database no longer is.
		if errors.Is(err, errReadOnly) {
			_ = conn.Raw(func(any) error { return driver.ErrBadConn }) // This drops the connection.
		}
		conn.Close()
		if !errors.Is(err, errNotBegun) || try > 0 {
			return err
		}
	}
}

// errNotBegun marks a connection that had been lost while it was idle, so that another can be tried.
var errNotBegun = errors.New("starting a transaction")

func (s *Store) transactOn(ctx context.Context, conn *sql.Conn, exclusive bool, change func(*Tx) error) error {
	transaction, err := conn.BeginTx(ctx, nil)
	if errors.Is(err, driver.ErrBadConn) {
		return fmt.Errorf("%w: %w", errNotBegun, s.engine.classify(err))
	}
	if err != nil {
		return fmt.Errorf("starting a transaction: %w", s.engine.classify(err))
	}
	defer transaction.Rollback() //nolint:errcheck // It fails only when the transaction is over.

	tx := &Tx{Queries: Queries{db: transaction, engine: s.engine}, conn: conn}
	if s.writerStatements != nil {
		tx.db = cachingTx{transaction, s.writerStatements, map[string]*sql.Stmt{}}
	}
	tx.Now, err = s.engine.begin(ctx, tx.Queries, exclusive)
	if err != nil {
		return fmt.Errorf("starting a transaction: %w", err)
	}
	if err := change(tx); err != nil {
		return err
	}
	if err := s.engine.broadcast(ctx, tx.Queries, tx.topics); err != nil {
		return err
	}
	// A commit whose answer is lost may still have happened.
	defer s.Notify(tx.topics...)
	if err := transaction.Commit(); err != nil {
		return fmt.Errorf("committing: %w", s.engine.classify(err))
	}
	if s.OnReady != nil {
		for _, event := range tx.readyEvents {
			s.OnReady(event)
		}
	}
	return nil
}

// skipLocked returns the clause that makes a SELECT skip the rows that another replica is leasing.
func (tx *Tx) skipLocked() string {
	if tx.HasReplicas() {
		return ` FOR UPDATE SKIP LOCKED`
	}
	return ""
}

func (tx *Tx) notify(topics ...Topic) { tx.topics = append(tx.topics, topics...) }

func diskFull(cause error) error {
	return &cluster.Outage{
		Message: "The disk of Slipway's database is full or cannot be written to, so nothing was saved. " +
			"Try again once an operator has made room.",
		Cause: fmt.Errorf("the database's disk is full or cannot be written to: %w", cause),
	}
}

var errReadOnly = errors.New("the database is read-only")

func readOnly(cause error) error {
	return &cluster.Outage{
		Message: "Slipway's database is read-only just now, so nothing was saved. Try again once an operator has mended that.",
		Cause:   fmt.Errorf("%w, as after a failover or with a disk that is nearly full: %w", errReadOnly, cause),
	}
}

// CheckWritable returns the error that a write would get now. It changes nothing.
func (s *Store) CheckWritable(ctx context.Context) error {
	return s.WriteRows(ctx, func(tx *Tx) error { return tx.exec(ctx, `UPDATE targets SET name = name WHERE FALSE`) })
}

func unreachable(cause error) error {
	return &cluster.Outage{
		Message: "Slipway cannot reach its database. Try again in a moment. If you were making a change, first check whether it was saved.",
		Cause:   fmt.Errorf("the database cannot be reached: %w", cause),
	}
}
