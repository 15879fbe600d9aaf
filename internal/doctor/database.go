package doctor

import (
	"context"
	"errors"
	"fmt"
	"io/fs"
	"path/filepath"

	"slipway.dev/slipway/internal/store"
	"slipway.dev/slipway/internal/writable"
)

func (e checker) database(ctx context.Context) Report {
	const part = "database"
	schema, remedy, err := e.inspect(ctx)
	switch {
	case err != nil:
		return Report{{Failure, part, err.Error(), remedy}}
	case schema.Version > schema.Newest:
		return Report{{Failure, part, fmt.Sprintf("A newer Slipway wrote it (schema %d; this one knows %d).", schema.Version, schema.Newest),
			"Run that version, or restore a backup from before the upgrade."}}
	case schema.Version == 0:
		return Report{{Verdict: OK, Part: part, Text: "It is new, and will be set up at the first start."}}
	case schema.Version < schema.Newest:
		text := fmt.Sprintf("The next start migrates it from schema %d to %d, which cannot be undone.", schema.Version, schema.Newest)
		return Report{{Warning, part, text, "Back it up first."}}
	}
	return Report{{Verdict: OK, Part: part, Text: "It answers, and its schema is current."}}
}

func (e checker) inspect(ctx context.Context) (schema store.SchemaVersion, remedy string, err error) {
	path := e.cfg.Database.Path
	if path == "" {
		url, err := e.cfg.Database.URL.Read()
		if err == nil {
			schema, err = store.InspectPostgres(ctx, url)
		}
		return schema, "Check database.url, that the server can be reached from here, and that the role owns the database.", err
	}
	folderErr := writable.Check(filepath.Dir(path))
	fileErr := writable.Check(path)
	if folderErr == nil && errors.Is(fileErr, fs.ErrNotExist) {
		return schema, "", nil
	}
	if err := errors.Join(folderErr, fileErr); err != nil {
		return schema, "Set database.path to a file in a folder that exists, and that Slipway's user may write to.", err
	}
	schema, err = store.InspectSQLite(ctx, path)
	return schema, "Set database.path to Slipway's own database, or restore a backup.", err
}
