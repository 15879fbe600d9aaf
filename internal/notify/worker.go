package notify

import (
	"context"
	"log/slog"
	"slices"
	"sync"
	"time"

	"slipway.dev/slipway/internal/cluster"
	"slipway.dev/slipway/internal/config"
	"slipway.dev/slipway/internal/store"
)

const (
	leaseLength = sendTimeout + 5*time.Second
	maxBackoff  = 5 * time.Minute
)

// Worker sends each org's notifications, in order, to each receiver. Each receiver has its own goroutine, so one that is down delays
// no other.
type Worker struct {
	// Audience must be set if a receiver sends email.
	Audience Audience

	config *config.Config
	store  *store.Store
	link   func(cluster.Notification) string
	log    *slog.Logger
	made   time.Time
}

// NewWorker returns a Worker. A newly configured receiver gets only the notifications from now on.
func NewWorker(cfg *config.Config, db *store.Store, link func(cluster.Notification) string, log *slog.Logger) *Worker {
	return &Worker{config: cfg, store: db, link: link, log: log, made: time.Now()}
}

// Run sends notifications until the context ends.
func (w *Worker) Run(ctx context.Context) {
	var wanted []store.NotificationCursor
	for _, receiver := range w.config.Notifications {
		for _, org := range w.config.Orgs {
			if len(receiver.Orgs) == 0 || slices.Contains(receiver.Orgs, org.Name) {
				wanted = append(wanted, store.NotificationCursor{Receiver: receiver.Name, Org: org.Name})
			}
		}
	}
	w.repeat(ctx, func() (done bool, err error) {
		err = w.store.Write(ctx, func(tx *store.Tx) error { return tx.SetCursors(ctx, wanted, w.made) })
		return err == nil, err
	})
	var senders sync.WaitGroup
	for _, receiver := range w.config.Notifications {
		senders.Go(func() { w.repeat(ctx, func() (bool, error) { return false, w.drain(ctx, receiver) }) })
	}
	senders.Go(func() { w.repeat(ctx, func() (bool, error) { return false, w.store.ReleaseHeldNotifications(ctx) }) })
	senders.Wait()
}

// repeat calls work whenever a notification is added, and every second to pick up retries, until work reports that it is done.
func (w *Worker) repeat(ctx context.Context, work func() (done bool, err error)) {
	added, stop := w.store.Listen(store.NotificationAdded)
	defer stop()
	for ctx.Err() == nil {
		done, err := withoutPanic(work)
		if err != nil && ctx.Err() == nil {
			w.log.Error("sending notifications", "error", err)
		}
		if done {
			return
		}
		select {
		case <-ctx.Done():
		case <-added:
		case <-time.After(time.Second):
		}
	}
}

func withoutPanic(work func() (bool, error)) (done bool, err error) {
	defer cluster.RecoverInto(&err)
	return work()
}

func (w *Worker) drain(ctx context.Context, receiver config.NotificationReceiver) error {
	for {
		due, err := w.store.DueCursors(ctx, receiver.Name)
		if err != nil {
			return err
		}
		if len(due) == 0 {
			return nil
		}
		for _, cursor := range due {
			if err := w.try(ctx, receiver, cursor); err != nil && cluster.CodeOf(err) != cluster.NotFound {
				return err
			}
		}
	}
}

func (w *Worker) try(ctx context.Context, receiver config.NotificationReceiver, cursor store.NotificationCursor) error {
	var n cluster.Notification
	if err := w.store.WriteRows(ctx, func(tx *store.Tx) (err error) {
		n, err = tx.LeaseNotifications(ctx, cursor, leaseLength)
		return err
	}); err != nil {
		return err
	}
	var result outcome
	if len(receiver.Events) == 0 || slices.Contains(receiver.Events, n.Event) {
		result = w.send(ctx, receiver, n, cursor.Attempts)
		if ctx.Err() == nil {
			cursor.Fault = result.fault
		}
	}
	var pause time.Duration
	switch {
	case result.fault == "":
		cursor.Sent, cursor.Attempts = n.Number, 0
	case result.final:
		w.log.Warn("a notification was refused, and is dropped", "receiver", receiver.Name, "cause", result.fault)
		cursor.Sent, cursor.Attempts = n.Number, 0
	case ctx.Err() == nil:
		w.log.Warn("a notification will be retried", "receiver", receiver.Name, "cause", result.fault)
		pause = max(min(time.Second<<min(cursor.Attempts, 10), maxBackoff), result.wait)
		cursor.Attempts++
	}
	ctx = context.WithoutCancel(ctx)
	return w.store.WriteRows(ctx, func(tx *store.Tx) error { return tx.ReleaseCursor(ctx, cursor, pause) })
}
