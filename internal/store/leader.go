package store

import (
	"context"
	"errors"
	"time"
)

// EpochLength is how long a hub goes unrecorded after its recorder has been killed.
const EpochLength = 8 * time.Second

// Resigned rings when a hub's recorder has stepped down.
const Resigned Topic = "resigned"

// ErrNotLeader refuses a write of a Term that is over.
var ErrNotLeader = errors.New("this replica's term as the hub's recorder is over")

// LeaderEpoch is one replica's sole right to record what happens on a hub. It is for one goroutine.
type LeaderEpoch struct {
	store   *Store
	hub, id string
	writes  int64
}

// Elect begins a term, or returns nil while another is running. The term before, if the caller had one, is no obstacle.
func (s *Store) Elect(ctx context.Context, hub string, before *LeaderEpoch) (*LeaderEpoch, error) {
	term, own := &LeaderEpoch{store: s, hub: hub, id: NewID()}, ""
	if before != nil {
		own = before.id
	}
	var won bool
	err := s.WriteRows(ctx, func(tx *Tx) (err error) {
		won, err = tx.anyRow(ctx, `INSERT INTO recorders (hub, term, writes, lapses_at) VALUES ($1, $2, 0, $3)
			ON CONFLICT (hub) DO UPDATE SET term = $2, writes = 0, lapses_at = $3 WHERE recorders.lapses_at <= $4 OR recorders.term = $5 OR NOT $6 RETURNING hub`,
			hub, term.id, millis{new(tx.Now.Add(EpochLength))}, millis{&tx.Now}, own, s.Shared())
		return err
	})
	if err != nil || !won {
		return nil, err
	}
	return term, nil
}

// Write is Store.Write, for as long as the term lasts. A commit whose answer was lost ends the term too,
// since repeating it would record the same changes twice.
func (t *LeaderEpoch) Write(ctx context.Context, change func(*Tx) error) error {
	err := t.store.Write(ctx, func(tx *Tx) error {
		if err := t.hold(ctx, tx, t.writes+1, EpochLength); err != nil {
			return err
		}
		return change(tx)
	})
	if err == nil {
		t.writes++
	}
	return err
}

// Extend keeps the term from lapsing. One that has lapsed goes on if no other has begun.
func (t *LeaderEpoch) Extend(ctx context.Context) error {
	if !t.store.Shared() {
		return nil
	}
	return t.store.WriteRows(ctx, func(tx *Tx) error { return t.hold(ctx, tx, t.writes, EpochLength) })
}

// Resign lets another replica take over at once.
func (t *LeaderEpoch) Resign(ctx context.Context) error {
	return t.store.WriteRows(ctx, func(tx *Tx) error {
		tx.notify(Resigned)
		return t.hold(ctx, tx, t.writes, 0)
	})
}

// hold locks the term's row, so that no election can come between it and the commit.
func (t *LeaderEpoch) hold(ctx context.Context, tx *Tx, writes int64, length time.Duration) error {
	held, err := tx.anyRow(ctx, `UPDATE recorders SET writes = $4, lapses_at = $5 WHERE hub = $1 AND term = $2 AND writes = $3 RETURNING hub`,
		t.hub, t.id, t.writes, writes, millis{new(tx.Now.Add(length))})
	if err == nil && !held {
		return ErrNotLeader
	}
	return err
}
