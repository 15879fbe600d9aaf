package store

import (
	"context"
	"time"

	"slipway.dev/slipway/internal/cluster"
)

// closedPullRequestLife is how long a closed pull request is remembered, in case someone reopens it.
const closedPullRequestLife = 90 * 24 * time.Hour

// AnyAwaitsMerge reports whether any request to a target has a pull request open.
func (q Queries) AnyAwaitsMerge(ctx context.Context, target string) (bool, error) {
	return q.anyRow(ctx, `SELECT request_id FROM deliveries JOIN requests r ON r.id = request_id
		WHERE target = $1 AND r.state = 'awaiting-merge' LIMIT 1`, target)
}

// MakePollsDue brings forward the next poll of a target's open pull requests, except those that back off after a fault.
// It does nothing and returns false while a worker is at the target, since that worker's results would put them back.
func (tx *Tx) MakePollsDue(ctx context.Context, target string) (bool, error) {
	leased, err := tx.anyRow(ctx, `SELECT request_id FROM deliveries WHERE target = $1 AND lease <> '' LIMIT 1`, target)
	if err != nil {
		return false, err
	}
	if leased {
		return false, nil
	}
	tx.notify(Queued)
	return true, tx.exec(ctx, `UPDATE deliveries SET due_at = $2 WHERE target = $1 AND lease = '' AND attempts = 0 AND due_at > $2`,
		target, millis{&tx.Now})
}

// AddClosedPullRequest remembers that a request's pull request has been closed, and forgets those that were closed long ago.
func (tx *Tx) AddClosedPullRequest(ctx context.Context, r cluster.Request) error {
	oldest := tx.Now.Add(-closedPullRequestLife)
	if err := tx.exec(ctx, `DELETE FROM closed_pull_requests WHERE closed_at < $1`, millis{&oldest}); err != nil {
		return err
	}
	return tx.exec(ctx, `INSERT INTO closed_pull_requests (request_id, branch, number, url, target, closed_at)
		VALUES ($1, $2, $3, $4, $5, $6) ON CONFLICT (request_id, branch) DO UPDATE SET number = $3, url = $4, closed_at = $6`,
		r.ID, r.PullRequest.Branch, r.PullRequest.Number, r.PullRequest.URL, r.Plan.Target, millis{&tx.Now})
}

// ClosedPullRequests returns the closed pull requests that are remembered of a target, the oldest first.
func (q Queries) ClosedPullRequests(ctx context.Context, target string) ([]cluster.ClosedPullRequest, error) {
	fields := func(p *cluster.ClosedPullRequest) []any {
		return []any{&p.Org, &p.RequestID, &p.Branch, &p.Number, &p.URL, millis{&p.ClosedAt}}
	}
	oldest := q.Now().Add(-closedPullRequestLife)
	return all(ctx, q, fields, `SELECT r.org, p.request_id, p.branch, p.number, p.url, p.closed_at
		FROM closed_pull_requests p JOIN requests r ON r.id = p.request_id
		WHERE p.target = $1 AND p.closed_at >= $2 ORDER BY p.closed_at`, target, millis{&oldest})
}

// ForgetClosedPullRequest returns NotFound if the pull request is not remembered as closed.
func (tx *Tx) ForgetClosedPullRequest(ctx context.Context, pull cluster.ClosedPullRequest) error {
	return tx.requireRow(ctx, "closed pull request",
		`DELETE FROM closed_pull_requests WHERE request_id = $1 AND branch = $2 RETURNING branch`, pull.RequestID, pull.Branch)
}
