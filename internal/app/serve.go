package app

import (
	"context"
	"errors"
	"fmt"
	"log/slog"
	"net"
	"net/http"
	"sync"
	"time"

	"slipway.dev/slipway/internal/cluster"
	"slipway.dev/slipway/web/limit"
)

// drainTime is how long requests that are under way get to finish.
const drainTime = 10 * time.Second

// Serve runs the workers and answers on the listener until the context ends, and then shuts down gracefully.
func (a *App) Serve(ctx context.Context, listener net.Listener) error {
	failed := make(chan error, 2)
	if address := a.Config().Metrics.Listen; address != "" {
		scrapes, err := net.Listen("tcp", address)
		if err != nil {
			return fmt.Errorf("metrics.listen: %w", err)
		}
		a.log.Info("serving metrics", "listen", scrapes.Addr().String())
		server := limit.Server(a.traffic.Metrics.Handler(a.log), a.log)
		defer server.Close()
		go func() { failed <- server.Serve(scrapes) }()
	}
	defer start(ctx, a.log, a.run)()

	server := limit.Server(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) { a.Handler().ServeHTTP(w, r) }), a.log)
	go func() { failed <- server.Serve(listener) }()
	select {
	case err := <-failed:
		return err
	case <-ctx.Done():
	}

	a.endStreams()
	drain, cancel := context.WithTimeout(context.WithoutCancel(ctx), drainTime)
	defer cancel()
	if err := server.Shutdown(drain); errors.Is(err, context.DeadlineExceeded) {
		return server.Close()
	} else if err != nil {
		return err
	}
	return nil
}

// start runs workers until the context ends or stop is called. Stop waits for them.
func start(ctx context.Context, log *slog.Logger, workers ...func(context.Context)) (stop func()) {
	ctx, cancel := context.WithCancel(ctx)
	var running sync.WaitGroup
	for _, work := range workers {
		running.Go(func() { keepRunning(ctx, log, work) })
	}
	return func() {
		cancel()
		running.Wait()
	}
}

// keepRunning starts a worker again after a panic. What it had begun ends first, since its own context does.
func keepRunning(ctx context.Context, log *slog.Logger, work func(context.Context)) {
	once := func() (err error) {
		ctx, cancel := context.WithCancel(ctx)
		defer cancel()
		defer cluster.RecoverInto(&err)
		work(ctx)
		return nil
	}
	for ctx.Err() == nil {
		err := once()
		if err == nil {
			return
		}
		log.Error("a worker will be started again", "error", err)
		time.Sleep(time.Second)
	}
}
