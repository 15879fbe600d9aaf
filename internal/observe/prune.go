package observe

import (
	"context"
	"log/slog"
	"time"

	"k8s.io/apimachinery/pkg/util/wait"

	"slipway.dev/slipway/internal/config"
	"slipway.dev/slipway/internal/store"
)

const pruneInterval = time.Minute

// PruneTimelines keeps all timelines within their limits until the context ends.
func PruneTimelines(ctx context.Context, db *store.Store, limits config.Timeline, log *slog.Logger) {
	wait.UntilWithContext(ctx, func(ctx context.Context) {
		if err := db.PruneTimelines(ctx, time.Now().Add(-limits.MaxAge.Duration), limits.MaxEntries); err != nil && ctx.Err() == nil {
			log.Error("pruning timelines", "error", err)
		}
	}, pruneInterval)
}
