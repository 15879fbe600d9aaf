package store

import (
	"cmp"
	"context"
	"fmt"
	"strings"
	"time"

	"slipway.dev/slipway/internal/cluster"
)

// AuditRow is one entry of the audit log: who did what, and when. It never holds a cluster's values.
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
	// Cluster is the name of the cluster that the row is about, and Operation is its request's.
	Cluster   string
	Operation cluster.Operation
	// Detail is the reason or the comment that the actor gave.
	Detail string
	// ResultID names a rollout or a request for access. It is kept only with the call's idempotency key.
	ResultID string
}

const auditColumns = `id, happened_at, actor_id, actor_name, action, org, subject, request_id, digest, cluster, operation, detail`

func auditFields(r *AuditRow) []any {
	return []any{
		&r.ID, millis{&r.Time}, &r.Actor.ID, &r.Actor.Name, &r.Action, &r.Org, &r.Subject, &r.RequestID, &r.Digest,
		&r.Cluster, &r.Operation, &r.Detail,
	}
}

// Audit appends a row to the audit log, and marks the context's idempotency key, if any, as used. Rows are never changed or removed.
func (tx *Tx) Audit(ctx context.Context, row AuditRow) error {
	if err := tx.recordIdempotencyKey(ctx, row); err != nil {
		return err
	}
	// The id starts with the time in nanoseconds, so that rows written in the same millisecond keep their order.
	row.ID = fmt.Sprintf("%016x%s", tx.Queries.Now().UnixNano(), NewID()[:6])
	row.Time = tx.Now
	return tx.exec(ctx, `INSERT INTO audit (`+auditColumns+`) VALUES ($1, $2, $3, $4, $5, $6, $7, $8, $9, $10, $11, $12)`,
		auditFields(&row)...)
}

// ActorName returns who acted, and is never empty.
func (r AuditRow) ActorName() string {
	_, subject := r.Actor.Identity()
	return cmp.Or(strings.TrimSpace(r.Actor.Name), subject, r.Actor.ID, cluster.Slipway.Name)
}

// AuditQuery selects rows of the audit log. Orgs lists the orgs that the caller may see: with none, nothing matches.
type AuditQuery struct {
	Orgs []string
	// Cluster, if set, is the whole name of a cluster.
	Cluster string
	// Search is words that must each be part of the actor, action, operation, subject, request, digest or detail.
	Search string
	After  string
	Limit  int
}

// AuditRows returns a page of the audit log, newest first.
func (q Queries) AuditRows(ctx context.Context, query AuditQuery) (Page[AuditRow], error) {
	f := &filter{}
	whereIn(f, "org", query.Orgs)
	f.equalIfSet("cluster", query.Cluster)
	const actor = `CASE WHEN actor_name || actor_id = '' THEN 'Slipway' ELSE actor_name END`
	searched := []string{actor, "actor_id", "action", "operation", "subject", "request_id", "digest", "detail"}
	f.containsWords(strings.Join(searched, ` || ' ' || `), query.Search)
	if query.After != "" {
		f.and("id < " + f.arg(query.After))
	}
	statement := `SELECT ` + auditColumns + ` FROM audit` + f.where() + ` ORDER BY id DESC LIMIT ` + f.arg(query.Limit+1)
	rows, err := all(ctx, q, auditFields, statement, f.args...)
	return pageOf(rows, query.Limit, func(row AuditRow) string { return row.ID }), err
}
