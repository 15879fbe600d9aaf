// Package demotest runs the demo inside a test.
package demotest

import (
	"cmp"
	"context"
	"errors"
	"log/slog"
	"os"
	"path/filepath"
	"sync"
	"testing"
	"time"

	"slipway.dev/slipway/internal/demo"
	"slipway.dev/slipway/internal/e2e/need"
)

// Demo is a running demo that belongs to a test.
type Demo struct {
	demo.Running
	// Stop ends the demo before the test does.
	Stop func()
}

// Start runs a demo until the test ends. It fills in the options that are not set: a free port, a new data folder, the installed
// hub programs (so nothing is ever downloaded), quick provisioning, and warnings on standard error.
// An empty folder as Assets gives a demo with no hub, which starts at once.
func Start(t testing.TB, options demo.Options) Demo {
	t.Helper()
	options.Listen = cmp.Or(options.Listen, "127.0.0.1:0")
	options.StageTime = cmp.Or(options.StageTime, 100*time.Millisecond)
	options.Log = cmp.Or(options.Log, slog.New(slog.NewTextHandler(os.Stderr, &slog.HandlerOptions{Level: slog.LevelWarn})))
	if options.Data == "" {
		options.Data = t.TempDir()
	}
	if options.Assets == "" {
		options.Assets = filepath.Dir(need.Program(t, "kube-apiserver"))
	}
	ready, ended := make(chan demo.Running, 1), make(chan error, 1)
	options.Ready = func(running demo.Running) { ready <- running }
	// Not the test's context, so that a demo can be shared by the tests of a package.
	ctx, cancel := context.WithCancel(context.Background())
	go func() {
		err := errors.New("the test ended in Prepare")
		defer func() { ended <- err }()
		err = demo.Run(ctx, options)
	}()
	select {
	case err := <-ended:
		cancel()
		t.Fatalf("starting the demo: %v", err)
		return Demo{}
	case running := <-ready:
		stop := sync.OnceFunc(func() {
			cancel()
			if err := <-ended; err != nil {
				t.Errorf("running the demo: %v", err)
			}
		})
		t.Cleanup(stop)
		return Demo{running, stop}
	}
}

// Token returns an account's API token.
func (d Demo) Token(t testing.TB, account string) string {
	t.Helper()
	token, err := os.ReadFile(d.Data.Token(account))
	if err != nil {
		t.Fatal(err)
	}
	return string(token)
}
