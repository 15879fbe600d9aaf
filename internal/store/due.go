package store

import (
	"context"
	"database/sql/driver"
	"time"
)

// IdleRequests returns the ids of an org's pending and failed requests that have not changed since a time.
// A deletion that has begun is left out, as it has to be seen to its end.
func (q Queries) IdleRequests(ctx context.Context, org string, since time.Time) ([]string, error) {
	return all(ctx, q, single[string], `SELECT r.id FROM requests r JOIN clusters c ON c.id = r.cluster_id
		WHERE r.org = $1 AND r.state IN ('pending', 'failed') AND r.changed_at <= $2 AND NOT c.removing`, org, millis{&since})
}

// PendingRequests returns the ids of an org's pending requests.
func (q Queries) PendingRequests(ctx context.Context, org string) ([]string, error) {
	return all(ctx, q, single[string], `SELECT id FROM requests WHERE org = $1 AND state = 'pending'`, org)
}

// EndingClusters returns the ids of an org's clusters whose lifetimes end by a time.
func (q Queries) EndingClusters(ctx context.Context, org string, by time.Time) ([]string, error) {
	return all(ctx, q, single[string],
		`SELECT id FROM clusters WHERE org = $1 AND lifetime_end <= $2 AND NOT removing AND phase <> 'Deleted'`, org, millis{&by})
}

// millisOrNull stores the zero time as NULL.
type millisOrNull millis

func (m millisOrNull) Value() (driver.Value, error) {
	if m.time.IsZero() {
		return nil, nil
	}
	return millis(m).Value()
}

func (m millisOrNull) Scan(source any) error {
	if source == nil {
		return nil
	}
	return millis(m).Scan(source)
}
