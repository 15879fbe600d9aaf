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

func (e examination) database(ctx context.Context) Report {
	const part = "database"
	schema, mend, err := e.inspect(ctx)
	switch {
	case err != nil:
		return Report{{Failure, part, err.Error(), mend}}
	case schema.Version > schema.Newest:
		return Report{{Failure, part, fmt.Sprintf("A newer Slipway wrote it (schema %d; this one knows %d).", schema.Version, schema.Newest),
			"Run that version, or restore a backup from before the upgrade."}}
	case schema.Version == 0:
		return Report{{Verdict: Sound, Part: part, Text: "It is new, and will be set up at the first start."}}
	case schema.Version < schema.Newest:
		return Report{{Warning, part, fmt.Sprintf("The next start migrates it from schema %d to %d, which cannot be undone.", schema.Version, schema.Newest), "Back it up first."}}
	}
	return Report{{Verdict: Sound, Part: part, Text: "It answers, and its schema is current."}}
}

func (e examination) inspect(ctx context.Context) (schema store.Schema, mend string, err error) {
	path := e.cfg.Database.Path
	if path == "" {
		url, err := e.cfg.Database.URL.Read()
		if err == nil {
			schema, err = store.InspectPostgres(ctx, url)
		}
		return schema, "Check database.url, that the server can be reached from here, and that the role owns the database.", err
	}
	err = writable.Check(filepath.Dir(path))
	if fileErr := writable.Check(path); err == nil && errors.Is(fileErr, fs.ErrNotExist) {
		return schema, "", nil
	} else if err = errors.Join(err, fileErr); err != nil {
		return schema, "Set database.path to a file in a folder that exists, and that Slipway's user may write to.", err
	}
	schema, err = store.Inspect(ctx, path)
	return schema, "Set database.path to Slipway's own database, or restore a backup.", err
}
