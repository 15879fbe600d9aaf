package store

import (
	"context"
	"fmt"
	"strconv"
	"strings"
	"time"

	"slipway.dev/slipway/internal/cluster"
)

const requestColumns = `id, cluster_id, org, state, requester_id, requester_name, requester_email, reason, spec, plan, digest,
	findings, unchecked, approvals_needed, outcome, commit_hash, created_at, changed_at, rule_name, changes_requested, commit_url,
	pull_request, attempted, stop, held_up, resubmits, rollout_id, held_until, window_override`

const selectRequests = `SELECT ` + requestColumns + ` FROM requests`

func requestFields(r *cluster.Request) []any {
	return []any{
		&r.ID, &r.ClusterID, &r.Spec.Org, &r.State, &r.Requester.ID, &r.Requester.Name, &r.Requester.Email, &r.Reason,
		asJSON{&r.Spec}, asJSON{&r.Plan}, &r.Digest, asJSON{&r.Findings}, &r.Unchecked, &r.ApprovalsNeeded,
		&r.Outcome, &r.Commit, millis{&r.CreatedAt}, millis{&r.ChangedAt}, &r.Rule, &r.ChangesRequested, &r.CommitURL, asJSON{&r.PullRequest},
		&r.Attempted, asJSON{&r.Stop}, &r.HeldUp, &r.Resubmits, &r.RolloutID, millisOrNull{&r.HeldUntil}, &r.WindowOverride,
	}
}

func approvalFields(a *cluster.Approval) []any {
	return []any{&a.ID, &a.Name, &a.Email, &a.Digest, millis{&a.At}}
}

// Request returns one of the org's requests, with its approvals.
func (q Queries) Request(ctx context.Context, org, id string) (cluster.Request, error) {
	r, err := one(ctx, q, "request", requestFields, selectRequests+` WHERE org = $1 AND id = $2`, org, id)
	if err != nil {
		return r, err
	}
	r.Approvals, err = all(ctx, q, approvalFields,
		`SELECT user_id, name, email, digest, approved_at FROM approvals WHERE request_id = $1 ORDER BY approved_at`, id)
	return r, err
}

// LastRequest returns a cluster's newest request, or the zero Request for a discovered cluster that has none.
func (q Queries) LastRequest(ctx context.Context, c cluster.Cluster) (cluster.Request, error) {
	if c.LastRequestID == "" {
		return cluster.Request{}, nil
	}
	return q.Request(ctx, c.Org, c.LastRequestID)
}

// Revision returns the request that delivered a revision of a cluster. Revision 0 is the zero Request.
func (q Queries) Revision(ctx context.Context, clusterID string, number int) (cluster.Request, error) {
	if number == 0 {
		return cluster.Request{}, nil
	}
	return one(ctx, q, "revision", requestFields,
		selectRequests+` WHERE id = (SELECT request_id FROM revisions WHERE cluster_id = $1 AND number = $2)`, clusterID, number)
}

// Revisions returns the requests that delivered a revision and those before it, the newest first, without their approvals.
func (q Queries) Revisions(ctx context.Context, clusterID string, newest, limit int) ([]cluster.Request, error) {
	return all(ctx, q, requestFields, selectRequests+` JOIN (SELECT request_id, number FROM revisions WHERE cluster_id = $1 AND number <= $2) v
		ON v.request_id = id ORDER BY v.number DESC LIMIT $3`, clusterID, newest, limit)
}

// RequestQuery selects requests. Orgs lists the orgs that the caller may see: with none, nothing matches.
type RequestQuery struct {
	Orgs      []string
	State     cluster.State
	Requester string
	// AwaitingApprover keeps the pending requests that this user has neither made nor approved.
	AwaitingApprover string
	// AdminOf, Granted and Barred say which requests the AwaitingApprover may approve: those in the AdminOf orgs or under a Granted rule,
	// but none under a Barred rule. A rule is written ORG/RULE.
	AdminOf, Granted, Barred []string
	After                    string
	Limit                    int
}

func (query RequestQuery) filter() *filter {
	f := &filter{}
	whereIn(f, "org", query.Orgs)
	f.equalIfSet("state", string(query.State))
	f.equalIfSet("requester_id", query.Requester)
	if query.AwaitingApprover != "" {
		user := f.arg(query.AwaitingApprover)
		const rule = `(org || '/' || rule_name)`
		f.and(`(` + anyOf(f, "org", query.AdminOf) + ` OR ` + anyOf(f, rule, query.Granted) + `)`)
		f.and(anyOf(f, rule, query.Barred) + ` IS NOT TRUE`)
		f.and(`state = 'pending' AND NOT changes_requested AND requester_id <> ` + user +
			` AND NOT EXISTS (SELECT 1 FROM approvals a WHERE a.request_id = requests.id AND a.user_id = ` + user + `)`)
	}
	return f
}

// Requests returns requests, newest first, without their approvals.
func (q Queries) Requests(ctx context.Context, query RequestQuery) (Page[cluster.Request], error) {
	f := query.filter()
	created, id, _ := strings.Cut(query.After, ".")
	if at, err := strconv.ParseInt(created, 10, 64); err == nil {
		f.and("(created_at, id) < (" + f.arg(at) + ", " + f.arg(id) + ")")
	}
	statement := selectRequests + f.where() + " ORDER BY created_at DESC, id DESC LIMIT " + f.arg(query.Limit+1)
	requests, err := all(ctx, q, requestFields, statement, f.args...)
	return pageOf(requests, query.Limit, func(r cluster.Request) string { return fmt.Sprintf("%d.%s", r.CreatedAt.UnixMilli(), r.ID) }), err
}

// CountRequests counts the requests that the query matches, ignoring its paging.
func (q Queries) CountRequests(ctx context.Context, query RequestQuery) (int, error) {
	f := query.filter()
	return one(ctx, q, "count", single[int], "SELECT COUNT(*) FROM requests"+f.where(), f.args...)
}

// PutRequest stores a new or edited request with a snapshot of its template. Call RecordTransition next, in the same transaction.
func (tx *Tx) PutRequest(ctx context.Context, r cluster.Request, template cluster.Template) error {
	hash, err := tx.PutSnapshot(ctx, template)
	if err != nil {
		return err
	}
	return tx.exec(ctx, `INSERT INTO requests (`+requestColumns+`, template_hash)
		VALUES ($1, $2, $3, $4, $5, $6, $7, $8, $9, $10, $11, $12, $13, $14, $15, $16, $17, $18, $19, $20, $21, $22, $23, $24, $25, $26,
			$27, $28, $29, $30)
		ON CONFLICT (id) DO UPDATE SET reason = $8, spec = $9, plan = $10, digest = $11, findings = $12, unchecked = $13,
			approvals_needed = $14, rule_name = $19, rollout_id = $27, held_until = $28, window_override = $29, template_hash = $30`,
		append(requestFields(&r), hash)...)
}

// SavePlan replaces a request's stored plan and digest, for a request that is sent back to be approved again.
func (tx *Tx) SavePlan(ctx context.Context, r cluster.Request) error {
	return tx.exec(ctx, `UPDATE requests SET plan = $2, digest = $3 WHERE id = $1`, r.ID, asJSON{&r.Plan}, r.Digest)
}

// WasDelivered reports whether a request of that id, in any org, has been delivered.
func (q Queries) WasDelivered(ctx context.Context, id string) (bool, error) {
	return q.anyRow(ctx, `SELECT request_id FROM revisions WHERE request_id = $1`, id)
}

// IdleRequests returns the ids of an org's pending and failed requests that have not changed since a time. It leaves out deletions
// that have begun, because those must be finished.
func (q Queries) IdleRequests(ctx context.Context, org string, since time.Time) ([]string, error) {
	return all(ctx, q, single[string], `SELECT r.id FROM requests r JOIN clusters c ON c.id = r.cluster_id
		WHERE r.org = $1 AND r.state IN ('pending', 'failed') AND r.changed_at <= $2 AND NOT c.removing`, org, millis{&since})
}

// PendingRequests returns the ids of an org's pending requests.
func (q Queries) PendingRequests(ctx context.Context, org string) ([]string, error) {
	return all(ctx, q, single[string], `SELECT id FROM requests WHERE org = $1 AND state = 'pending'`, org)
}
