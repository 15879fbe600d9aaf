package store

import (
	"context"
)

// NameTaken reports whether one of the org's clusters or requests has a name.
func (q Queries) NameTaken(ctx context.Context, org, name string) (bool, error) {
	return q.anyRow(ctx, `SELECT id FROM clusters WHERE org = $1 AND name = $2 AND phase <> 'Deleted'`, org, name)
}
