package app

import (
	"context"
	"log/slog"
	"testing"
	"testing/synctest"

	"slipway.dev/slipway/internal/expect"
)

func TestAWorkerThatPanicsIsStartedAgain(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		var runs []context.Context
		keepRunning(t.Context(), slog.New(slog.DiscardHandler), func(ctx context.Context) {
			runs = append(runs, ctx)
			if len(runs) == 1 {
				panic("odd data")
			}
			expect.Equal(t, "what the first run had begun", runs[0].Err(), context.Canceled)
		})
		expect.Equal(t, "runs", len(runs), 2)
	})
}
