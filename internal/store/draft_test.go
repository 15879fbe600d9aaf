package store_test

import (
	"fmt"
	"net/url"
	"testing"

	"slipway.dev/slipway/internal/cluster"
	"slipway.dev/slipway/internal/store"
)

func TestDraftsAreBoundedAndOnePageCannotSaveOverAnother(t *testing.T) {
	onBothEngines(t, func(t *testing.T, db, _ *store.Store) {
		ctx := t.Context()
		save := func(d store.Draft) error {
			d.UserID, d.Org, d.Fields = "dev", "acme", url.Values{"name": {d.Writer}}
			return db.WriteRows(ctx, func(tx *store.Tx) error {
				_, err := tx.SaveDraft(ctx, d)
				return err
			})
		}
		must(t, save(store.Draft{ID: "kept", Title: "Kept", Writer: "a", Undo: url.Values{"name": {"before"}}}))
		must(t, save(store.Draft{ID: "kept", Title: "Kept", Writer: "b", Version: 1}))
		equal(t, "a save from an older version", cluster.CodeOf(save(store.Draft{ID: "kept", Writer: "a", Version: 1})), cluster.Conflict)
		for i := range 60 {
			must(t, save(store.Draft{ID: fmt.Sprint("untouched-", i)}))
		}
		kept, err := db.Draft(ctx, "dev", "acme", "kept")
		must(t, err)
		equal(t, "the draft and its undo", kept.Fields.Get("name")+" "+kept.Undo.Get("name"), "b before")
		stored := 0
		for i := range 60 {
			if _, err := db.Draft(ctx, "dev", "acme", fmt.Sprint("untouched-", i)); err == nil {
				stored++
			}
		}
		equal(t, "other drafts", stored, 49)
	})
}
