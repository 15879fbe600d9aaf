package app

import (
	"context"
	"fmt"
	"log/slog"

	"slipway.dev/slipway/internal/config"
	"slipway.dev/slipway/internal/store"
)

// OpenStore opens the database that a config names, and migrates it as needed.
func OpenStore(ctx context.Context, cfg *config.Config, log *slog.Logger) (db *store.Store, err error) {
	if cfg.Database.Path != "" {
		return store.Open(ctx, cfg.Database.Path)
	}
	url, err := cfg.Database.URL.Read()
	if err == nil {
		db, err = store.OpenPostgres(ctx, url, log)
	}
	if err != nil {
		return nil, fmt.Errorf("database.url: %w", err)
	}
	return db, nil
}
