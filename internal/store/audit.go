package store

import (
	"context"
	"fmt"
	"time"

	"slipway.dev/slipway/internal/cluster"
)

// AuditRow is one entry of the audit log: who did what, and when. It has no free-form field, so a cluster's values cannot end up in
// it.
type AuditRow struct {
	// ID and Time are set by the store.
	ID   string
	Time time.Time
	// Actor is the zero value when Slipway acted by itself.
	Actor  cluster.Person
	Action string
	// Org is empty for what belongs to no org, such as signing in.
	Org       string
	Subject   string
	RequestID string
	Digest    string
}

const auditColumns = `id, happened_at, actor_id, actor_name, action, org, subject, request_id, digest`

func auditFields(r *AuditRow) []any {
	return []any{&r.ID, millis{&r.Time}, &r.Actor.ID, &r.Actor.Name, &r.Action, &r.Org, &r.Subject, &r.RequestID, &r.Digest}
}

// Audit appends a row to the audit log, and marks the context's idempotency key, if any, as used. Rows are never changed or removed.
func (tx *Tx) Audit(ctx context.Context, row AuditRow) error {
	if err := tx.recordIdempotencyKey(ctx, row); err != nil {
		return err
	}
	// The id starts with the time in nanoseconds, so that rows written in the same millisecond keep their order.
	row.ID = fmt.Sprintf("%016x%s", tx.Queries.Now().UnixNano(), NewID()[:6])
	row.Time = tx.Now
	return tx.exec(ctx, `INSERT INTO audit (`+auditColumns+`) VALUES ($1, $2, $3, $4, $5, $6, $7, $8, $9)`, auditFields(&row)...)
}

// AuditQuery selects rows of the audit log. Orgs lists the orgs that the caller may see: with none, nothing matches.
type AuditQuery struct {
	Orgs []string
	// Search is words that must each be part of the actor, action, subject, request or digest.
	Search string
	After  string
	Limit  int
}

// AuditRows returns a page of the audit log, newest first.
func (q Queries) AuditRows(ctx context.Context, query AuditQuery) (Page[AuditRow], error) {
	f := &filter{}
	whereIn(f, "org", query.Orgs)
	f.containsWords(`actor_name || ' ' || actor_id || ' ' || action || ' ' || subject || ' ' || request_id || ' ' || digest`, query.Search)
	if query.After != "" {
		f.and("id < " + f.arg(query.After))
	}
	statement := `SELECT ` + auditColumns + ` FROM audit` + f.where() + ` ORDER BY id DESC LIMIT ` + f.arg(query.Limit+1)
	rows, err := all(ctx, q, auditFields, statement, f.args...)
	return pageOf(rows, query.Limit, func(row AuditRow) string { return row.ID }), err
}
