package store

import (
	"context"
	"errors"
	"iter"

	"github.com/jackc/pgx/v5"
	"github.com/jackc/pgx/v5/stdlib"
)

// Each runs a step for each item, within the transaction.
//
// On PostgreSQL a step pauses at each read, and the statements of all steps then share one round trip, so that the time depends on how
// many reads one step makes and not on the number of items. Steps never run at the same time, but they interleave, so none may depend
// on what another writes.
func Each[T any](ctx context.Context, tx *Tx, items []T, step func(T) error) error {
	if !tx.HasReplicas() {
		for _, item := range items {
			if err := step(item); err != nil {
				return err
			}
		}
		return nil
	}
	batch := &statementBatch{}
	tx.batch = batch
	defer func() { tx.batch = nil }()
	var paused []func() (struct{}, bool)
	var failure error
	for _, item := range items {
		resume, stop := iter.Pull(func(pause func(struct{}) bool) {
			batch.pause = pause
			if err := step(item); failure == nil {
				failure = err
			}
		})
		defer stop()
		paused = append(paused, resume)
	}
	for len(paused) > 0 {
		var next []func() (struct{}, bool)
		for _, resume := range paused {
			if _, waits := resume(); waits {
				next = append(next, resume)
			}
			if failure != nil {
				return failure
			}
		}
		if err := tx.send(ctx, batch); err != nil {
			return err
		}
		paused = next
	}
	return nil
}

// Pipelined runs a step whose writes do not wait for their answers, but travel with its next read.
func (tx *Tx) Pipelined(ctx context.Context, step func() error) error {
	return Each(ctx, tx, []func() error{step}, func(step func() error) error { return step() })
}

// statementBatch collects the statements of the steps of Each.
type statementBatch struct {
	queued pgx.Batch
	// pause is that of the step which is running.
	pause func(struct{}) bool
}

var errBatchFailed = errors.New("another statement of the batch has failed")

// read queues a query, and returns once scan has been called for each of its rows.
func (b *statementBatch) read(query string, args []any, scan func(rowScanner) error) error {
	b.queued.Queue(query, args...).Query(func(rows pgx.Rows) error {
		for rows.Next() {
			if err := scan(rows); err != nil {
				return err
			}
		}
		return rows.Err()
	})
	pause := b.pause
	if !pause(struct{}{}) {
		return errBatchFailed
	}
	b.pause = pause
	return nil
}

func (tx *Tx) send(ctx context.Context, batch *statementBatch) error {
	queued := batch.queued
	batch.queued = pgx.Batch{}
	if queued.Len() == 0 {
		return nil
	}
	ctx, cancel := tx.engine.withTimeout(ctx)
	defer cancel()
	return tx.engine.classify(tx.conn.Raw(func(conn any) error {
		return conn.(*stdlib.Conn).Conn().SendBatch(ctx, &queued).Close()
	}))
}
