// Package store keeps Slipway's state in SQLite or PostgreSQL, in SQL that both run.
package store

import (
	"context"
	"database/sql"
	"errors"
	"fmt"
	"sync/atomic"
	"time"

	"slipway.dev/slipway/internal/cluster"
)

// engine is all in which SQLite and PostgreSQL differ once they are open.
type engine interface {
	// shared reports whether other processes may be using the database.
	shared() bool
	// now is the clock that all users of the database go by.
	now() time.Time
	// begin returns a transaction's time, once it is the only writer if it has to be alone.
	begin(ctx context.Context, q Queries, alone bool) (time.Time, error)
	// broadcast has the commit ring the topics in the other processes.
	broadcast(ctx context.Context, q Queries, topics []Topic) error
	// limit bounds the wait for an answer.
	limit(ctx context.Context) (context.Context, context.CancelFunc)
	// explain marks the faults that are a cluster.Outage.
	explain(err error) error
	stop()
}

// Store is the database. Its queries read committed state; changes go through Write.
type Store struct {
	Queries
	*Broadcaster
	// OnArrival, if set before any Write, is told of each one once it is stored.
	OnReady func(ReadyEvent)

	index atomic.Pointer[fleetIndex]
	// writer has one connection. In SQLite, it is the rowWriters too.
	readers, writer, rowWriters *sql.DB
}

// startAfresh has everything read again. While nobody listened, anything may have changed,
// and a failover may have lost the last commits, whose change numbers are then given out anew.
func (s *Store) startAfresh() {
	s.index.Store(&fleetIndex{})
	s.ringAll()
}

// Close closes the database.
func (s *Store) Close() error {
	s.engine.stop()
	return errors.Join(s.readers.Close(), s.writer.Close(), s.rowWriters.Close())
}

// Ping reports whether the database answers.
func (s *Store) Ping(ctx context.Context) error { return s.exec(ctx, `SELECT 1`) }

// Shared reports whether other replicas may be using the database.
func (q Queries) Shared() bool { return q.engine.shared() }

// Now returns the time by the database's clock, which leases go by.
func (q Queries) Now() time.Time { return q.engine.now() }

// Tx is a write transaction. It must make no network call.
type Tx struct {
	Queries
	// Now is the one timestamp of everything that the transaction writes.
	Now      time.Time
	topics   []Topic
	arrivals []ReadyEvent
}

// Write runs change in a transaction and, once that has committed, wakes those who wait for it.
// Writes take turns across all replicas, so what one has read stays true until it commits.
func (s *Store) Write(ctx context.Context, change func(*Tx) error) error {
	return s.transact(ctx, s.writer, true, change)
}

// WriteRows is Write for claiming work and renewing leases, which must not wait for a turn.
// Only row locks protect it, so each statement has to carry its own conditions.
func (s *Store) WriteRows(ctx context.Context, change func(*Tx) error) error {
	return s.transact(ctx, s.rowWriters, false, change)
}

func (s *Store) transact(ctx context.Context, db *sql.DB, alone bool, change func(*Tx) error) error {
	ctx, cancel := s.engine.limit(ctx)
	defer cancel()
	transaction, err := db.BeginTx(ctx, nil)
	if err != nil {
		return fmt.Errorf("starting a transaction: %w", s.engine.explain(err))
	}
	defer transaction.Rollback() //nolint:errcheck // It fails only when the transaction is over.

	tx := &Tx{Queries: Queries{transaction, s.engine}}
	if !s.Shared() {
		tx.db = preparing{transaction, map[string]*sql.Stmt{}}
	}
	tx.Now, err = s.engine.begin(ctx, tx.Queries, alone)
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
		return fmt.Errorf("committing: %w", s.engine.explain(err))
	}
	if s.OnReady != nil {
		for _, arrival := range tx.arrivals {
			s.OnReady(arrival)
		}
	}
	return nil
}

// skipLocked ends a SELECT that picks work, so that it passes over the rows that another replica is claiming.
func (tx *Tx) skipLocked() string {
	if tx.Shared() {
		return ` FOR UPDATE SKIP LOCKED`
	}
	return ""
}

func (tx *Tx) notify(topics ...Topic) { tx.topics = append(tx.topics, topics...) }

func diskFull(cause error) error {
	return &cluster.Outage{
		Message: "The disk of Slipway's database is full or cannot be written to, so nothing was saved. Try again once an operator has made room.",
		Cause:   fmt.Errorf("the database's disk is full or cannot be written to: %w", cause),
	}
}

func unreachable(cause error) error {
	return &cluster.Outage{
		Message: "Slipway cannot reach its database. Try again in a moment. If you were making a change, first check whether it was saved.",
		Cause:   fmt.Errorf("the database cannot be reached: %w", cause),
	}
}
