package store

import (
	"context"
	"errors"
	"time"
)

// EpochLength is how long a hub's leader lease lasts without renewal, and so how long a takeover takes after the leader is killed.
const EpochLength = 8 * time.Second

// Resigned is the topic that is notified when a hub's leader has stepped down.
const Resigned Topic = "resigned"

// ErrNotLeader is returned for a write by a replica that is no longer the hub's leader.
var ErrNotLeader = errors.New("this replica is no longer the hub's leader")

// LeaderEpoch is one replica's period as a hub's leader: the only replica that may store what happens on that hub. It is not safe for
// concurrent use.
type LeaderEpoch struct {
	store   *Store
	hub, id string
	writes  int64
}

// Elect makes this replica the hub's leader, or returns nil while another replica is. The caller's previous epoch, if it passes one,
// is replaced even if it has not expired.
func (s *Store) Elect(ctx context.Context, hub string, before *LeaderEpoch) (*LeaderEpoch, error) {
	epoch := &LeaderEpoch{store: s, hub: hub, id: NewID()}
	var own string
	if before != nil {
		own = before.id
	}
	var won bool
	err := s.WriteRows(ctx, func(tx *Tx) (err error) {
		won, err = tx.anyRow(ctx, `INSERT INTO recorders (hub, term, writes, lapses_at) VALUES ($1, $2, 0, $3)
			ON CONFLICT (hub) DO UPDATE SET term = $2, writes = 0, lapses_at = $3
			WHERE recorders.lapses_at <= $4 OR recorders.term = $5 OR NOT $6
			RETURNING hub`,
			hub, epoch.id, millis{new(tx.Now.Add(EpochLength))}, millis{&tx.Now}, own, s.HasReplicas())
		return err
	})
	if err != nil {
		return nil, err
	}
	if !won {
		return nil, nil
	}
	return epoch, nil
}

// Write runs change in a write transaction, or returns ErrNotLeader if the epoch is over. A commit whose reply was lost also ends the
// epoch, because repeating it would store the same changes twice.
func (t *LeaderEpoch) Write(ctx context.Context, change func(*Tx) error) error {
	err := t.store.Write(ctx, func(tx *Tx) error {
		if err := t.renew(ctx, tx, t.writes+1, EpochLength); err != nil {
			return err
		}
		return change(tx)
	})
	if err == nil {
		t.writes++
	}
	return err
}

// Extend renews the leader's lease. It also revives an expired one, unless another replica has been elected.
func (t *LeaderEpoch) Extend(ctx context.Context) error {
	if !t.store.HasReplicas() {
		return nil
	}
	return t.store.WriteRows(ctx, func(tx *Tx) error { return t.renew(ctx, tx, t.writes, EpochLength) })
}

// Resign gives up the leadership of the hub, so that another replica can take over at once.
func (t *LeaderEpoch) Resign(ctx context.Context) error {
	return t.store.WriteRows(ctx, func(tx *Tx) error {
		tx.notify(Resigned)
		return t.renew(ctx, tx, t.writes, 0)
	})
}

// renew extends the epoch and locks its row, so that no other replica can be elected before the transaction commits.
func (t *LeaderEpoch) renew(ctx context.Context, tx *Tx, writes int64, length time.Duration) error {
	reserved, err := tx.anyRow(ctx,
		`UPDATE recorders SET writes = $4, lapses_at = $5 WHERE hub = $1 AND term = $2 AND writes = $3 RETURNING hub`,
		t.hub, t.id, t.writes, writes, millis{new(tx.Now.Add(length))})
	if err == nil && !reserved {
		return ErrNotLeader
	}
	return err
}
