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
	leaseLength = sendTime + 5*time.Second
	maxBackoff  = 5 * time.Minute
)

// Worker sends each org's news, in order, to each receiver. Every receiver has a lane of its own, so a dead one delays no other.
type Worker struct {
	config *config.Config
	store  *store.Store
	link   func(cluster.Notification) string
	log    *slog.Logger
	made   time.Time
}

// NewWorker returns a Worker. A receiver that is new gets the news from now on.
func NewWorker(cfg *config.Config, db *store.Store, link func(cluster.Notification) string, log *slog.Logger) *Worker {
	return &Worker{config: cfg, store: db, link: link, log: log, made: time.Now()}
}

// Run sends until the context ends.
func (w *Worker) Run(ctx context.Context) {
	var wanted []store.Cursor
	for _, receiver := range w.config.Notifications {
		for _, org := range w.config.Orgs {
			if len(receiver.Orgs) == 0 || slices.Contains(receiver.Orgs, org.Name) {
				wanted = append(wanted, store.Cursor{Receiver: receiver.Name, Org: org.Name})
			}
		}
	}
	w.repeat(ctx, func() (done bool, err error) {
		err = w.store.Write(ctx, func(tx *store.Tx) error { return tx.SetCursors(ctx, wanted, w.made) })
		return err == nil, err
	})
	var lanes sync.WaitGroup
	for _, receiver := range w.config.Notifications {
		lanes.Go(func() { w.repeat(ctx, func() (bool, error) { return false, w.drain(ctx, receiver) }) })
	}
	lanes.Wait()
}

// repeat runs a step whenever there is news, and each second, since nothing rings when a backoff ends.
func (w *Worker) repeat(ctx context.Context, step func() (done bool, err error)) {
	announced, stop := w.store.Listen(store.NotificationAdded)
	defer stop()
	for ctx.Err() == nil {
		done, err := step()
		if err != nil && ctx.Err() == nil {
			w.log.Error("sending notifications", "error", err)
		}
		if done {
			return
		}
		select {
		case <-ctx.Done():
		case <-announced:
		case <-time.After(time.Second):
		}
	}
}

func (w *Worker) drain(ctx context.Context, receiver config.Receiver) error {
	for {
		due, err := w.store.DueCursors(ctx, receiver.Name)
		if err != nil || len(due) == 0 {
			return err
		}
		for _, cursor := range due {
			if err := w.try(ctx, receiver, cursor); err != nil && cluster.CodeOf(err) != cluster.NotFound {
				return err
			}
		}
	}
}

func (w *Worker) try(ctx context.Context, receiver config.Receiver, cursor store.Cursor) error {
	var news cluster.Notification
	if err := w.store.WriteRows(ctx, func(tx *store.Tx) (err error) {
		news, err = tx.LeaseNotifications(ctx, cursor, leaseLength)
		return err
	}); err != nil {
		return err
	}
	var result outcome
	if len(receiver.Events) == 0 || slices.Contains(receiver.Events, news.Event) {
		result = send(ctx, receiver, news, w.link(news))
		if ctx.Err() == nil {
			cursor.Fault = result.fault
		}
	}
	var pause time.Duration
	switch {
	case result.fault == "":
		cursor.Sent, cursor.Attempts = news.Number, 0
	case result.final:
		w.log.Warn("a notification was refused, and is dropped", "receiver", receiver.Name, "cause", result.fault)
		cursor.Sent, cursor.Attempts = news.Number, 0
	case ctx.Err() == nil:
		w.log.Warn("a notification will be retried", "receiver", receiver.Name, "cause", result.fault)
		pause = max(min(time.Second<<min(cursor.Attempts, 10), maxBackoff), result.wait)
		cursor.Attempts++
	}
	ctx = context.WithoutCancel(ctx)
	return w.store.WriteRows(ctx, func(tx *store.Tx) error { return tx.ReleaseCursor(ctx, cursor, pause) })
}
