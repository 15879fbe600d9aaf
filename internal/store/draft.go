package store

import (
	"context"
	"net/url"
	"time"

	"slipway.dev/slipway/internal/cluster"
)

const (
	// draftLifetime is how long a draft is kept after its last change.
	draftLifetime    = 14 * 24 * time.Hour
	maxDraftsPerUser = 50
)

// Draft is a form that a user has begun and not yet submitted. Nobody else can read it.
type Draft struct {
	UserID, ID, Org string
	// FormPath is the address of the form.
	FormPath string
	// Title is empty while the form is as it opened.
	Title string
	// Version counts the saves, and Writer names the page that made the last.
	Version int
	Writer  string
	// Fields are the form's, without secrets. Undo, if set, holds them as they were before the last step that replaced some.
	Fields, Undo url.Values
	SavedAt      time.Time
}

const draftColumns = `user_id, id, org, form_path, title, version, writer, saved_at`

func draftFields(d *Draft) []any {
	return []any{&d.UserID, &d.ID, &d.Org, &d.FormPath, &d.Title, &d.Version, &d.Writer, millis{&d.SavedAt}}
}

func draftFieldsWithContent(d *Draft) []any {
	return append(draftFields(d), asJSON{&d.Fields}, asJSON{&d.Undo})
}

func (q Queries) oldestDraft() millis { return millis{new(q.Now().Add(-draftLifetime))} }

// Draft returns one of a user's drafts.
func (q Queries) Draft(ctx context.Context, userID, org, id string) (Draft, error) {
	return one(ctx, q, "draft", draftFieldsWithContent, `SELECT `+draftColumns+`, fields, undo FROM drafts
		WHERE user_id = $1 AND id = $2 AND org = $3 AND saved_at > $4`, userID, id, org, q.oldestDraft())
}

// Drafts lists the drafts in which a user has changed something, newest first, without their fields.
func (q Queries) Drafts(ctx context.Context, userID, org string) ([]Draft, error) {
	return all(ctx, q, draftFields, `SELECT `+draftColumns+` FROM drafts
		WHERE user_id = $1 AND org = $2 AND title <> '' AND saved_at > $3 ORDER BY saved_at DESC, id`, userID, org, q.oldestDraft())
}

// SaveDraft stores a draft that a page has changed, and returns its next version. Without an Undo, the stored one stays.
// It returns a Conflict if another page has saved the draft since the version that this one started from.
func (tx *Tx) SaveDraft(ctx context.Context, d Draft) (version int, err error) {
	version, err = oneOrZero(ctx, tx.Queries, single[int], `INSERT INTO drafts (`+draftColumns+`, fields, undo)
		VALUES ($1, $2, $3, $4, $5, 1, $6, $7, $8, $9)
		ON CONFLICT (user_id, id) DO UPDATE SET form_path = $4, title = $5, version = drafts.version + 1, writer = $6, saved_at = $7,
			fields = $8, undo = CASE WHEN excluded.undo = 'null' THEN drafts.undo ELSE excluded.undo END
		WHERE drafts.org = $3 AND (drafts.writer = $6 OR drafts.version = $10) RETURNING version`,
		d.UserID, d.ID, d.Org, d.FormPath, d.Title, d.Writer, millis{&tx.Now}, asJSON{&d.Fields}, asJSON{&d.Undo}, d.Version)
	switch {
	case err != nil:
		return 0, err
	case version == 0:
		return 0, cluster.Refuse(cluster.Conflict, "The draft has been changed in another tab.")
	case version == 1:
		return version, tx.pruneDrafts(ctx, d)
	}
	return version, nil
}

// pruneDrafts makes room for a new draft. Those in which nothing was changed go first.
func (tx *Tx) pruneDrafts(ctx context.Context, added Draft) error {
	if err := tx.exec(ctx, `DELETE FROM drafts WHERE saved_at <= $1`, tx.oldestDraft()); err != nil {
		return err
	}
	return tx.exec(ctx, `DELETE FROM drafts WHERE user_id = $1 AND id NOT IN (
		SELECT id FROM drafts WHERE user_id = $1 ORDER BY id <> $2, title = '', saved_at DESC LIMIT $3)`,
		added.UserID, added.ID, maxDraftsPerUser)
}

// DeleteDraft deletes one version of a user's draft. A draft that has been changed since stays.
func (tx *Tx) DeleteDraft(ctx context.Context, userID, id string, version int) error {
	return tx.exec(ctx, `DELETE FROM drafts WHERE user_id = $1 AND id = $2 AND version = $3`, userID, id, version)
}
