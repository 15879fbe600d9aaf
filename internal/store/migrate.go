package store

import (
	"context"
	"database/sql"
	"fmt"

	"github.com/pressly/goose/v3"

	"slipway.dev/slipway/migrations"
)

func migrate(ctx context.Context, dialect goose.Dialect, db *sql.DB) error {
	provider, err := goose.NewProvider(dialect, db, migrations.FS)
	if err != nil {
		return err
	}
	current, newest, err := provider.GetVersions(ctx)
	if err != nil {
		return err
	}
	if current > newest {
		return fmt.Errorf("a newer Slipway wrote it (schema %d; this one knows %d): run that version, or restore a backup from before the upgrade", current, newest)
	}
	_, err = provider.Up(ctx)
	return err
}
