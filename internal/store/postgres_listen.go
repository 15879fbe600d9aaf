package store

import (
	"context"
	"log/slog"
	"slices"
	"strings"
	"time"

	"github.com/jackc/pgx/v5"
	"github.com/jackc/pgx/v5/pgconn"
	"k8s.io/apimachinery/pkg/util/wait"
)

const (
	// pingInterval is how long the listening connection may be silent before it is tried.
	pingInterval   = 5 * time.Second
	reconnectDelay = 250 * time.Millisecond
)

func (p *postgres) broadcast(ctx context.Context, q Queries, topics []Topic) error {
	if len(topics) == 0 {
		return nil
	}
	var lines []string
	for _, topic := range slices.Compact(slices.Sorted(slices.Values(topics))) {
		lines = append(lines, p.replica+" "+string(topic))
	}
	return q.exec(ctx, `SELECT pg_notify('slipway', line) FROM unnest(string_to_array($1, E'\n')) line`, strings.Join(lines, "\n"))
}

// startRelay passes the other replicas' notifications on to this process's listeners, until stopRelay is called.
func (p *postgres) startRelay(ctx context.Context, s *Store, log *slog.Logger) {
	ctx, p.stopRelay = context.WithCancel(ctx)
	connectAndRelay := func(ctx context.Context) {
		conn, err := pgx.ConnectConfig(ctx, p.config)
		if err != nil {
			return // The loss of the connection has been logged already, and so is each query that fails.
		}
		if err := p.relay(ctx, conn, s); ctx.Err() == nil {
			log.Warn("the connection to the database was lost", "error", err)
		}
	}
	p.relaying.Go(func() { wait.UntilWithContext(ctx, connectAndRelay, reconnectDelay) })
}

func (p *postgres) relay(ctx context.Context, conn *pgx.Conn, s *Store) error {
	defer conn.Close(ctx)
	// Repeating LISTEN is harmless, so it also serves to check that the server is still there.
	listen := func() error {
		ctx, cancel := context.WithTimeout(ctx, queryTimeout)
		defer cancel()
		_, err := conn.Exec(ctx, `LISTEN slipway`)
		return err
	}
	if err := listen(); err != nil {
		return err
	}
	s.resetIndex()
	for {
		quiet, cancel := context.WithTimeout(ctx, pingInterval)
		heard, err := conn.WaitForNotification(quiet)
		cancel()
		if pgconn.Timeout(err) {
			err = listen()
		} else if err == nil {
			if replica, topic, _ := strings.Cut(heard.Payload, " "); replica != p.replica {
				s.Notify(Topic(topic))
			}
		}
		if err != nil {
			return err
		}
	}
}
