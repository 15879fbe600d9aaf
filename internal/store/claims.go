package store

import (
	"context"
	"database/sql"
	"net/netip"
	"slices"
	"sync"

	"slipway.dev/slipway/internal/cluster"
)

// claimBook holds the fleet's address ranges, which a form needs at each keystroke. It is kept current as the roster is.
type claimBook struct {
	mu     sync.Mutex
	seen   int64
	claims []heldClaim
}

type heldClaim struct {
	cluster.UsedRange
	clusterID string
}

// UsedRanges returns the address ranges of every org's clusters, but for one cluster's.
// Called during a Write, it returns those from before it, which no other can change meanwhile.
func (s *Store) UsedRanges(ctx context.Context, exceptClusterID string) ([]cluster.UsedRange, error) {
	book := &s.memory.Load().claimBook
	book.mu.Lock()
	defer book.mu.Unlock()
	if err := book.refresh(ctx, s.Queries); err != nil {
		return nil, err
	}
	claims := make([]cluster.UsedRange, 0, len(book.claims))
	for _, held := range book.claims {
		if held.clusterID != exceptClusterID {
			claims = append(claims, held.UsedRange)
		}
	}
	return claims, nil
}

func (b *claimBook) refresh(ctx context.Context, q Queries) error {
	type row struct {
		heldClaim
		prefix sql.NullString
		change int64
	}
	rows, err := all(ctx, q, func(r *row) []any { return []any{&r.clusterID, &r.Org, &r.Cluster, &r.change, &r.prefix, &r.Exclusive} },
		`SELECT c.id, c.org, c.name, c.change_number, r.prefix, COALESCE(r.is_exclusive, FALSE)
		FROM clusters c LEFT JOIN address_ranges r ON r.cluster_id = c.id WHERE c.change_number > $1`, b.seen)
	if err != nil || len(rows) == 0 {
		return err
	}
	var fresh []heldClaim
	changed, seen := map[string]bool{}, b.seen
	for _, r := range rows {
		changed[r.clusterID], seen = true, max(seen, r.change)
		if !r.prefix.Valid {
			continue
		}
		r.Prefix, err = netip.ParsePrefix(r.prefix.String)
		if err != nil {
			return err
		}
		fresh = append(fresh, r.heldClaim)
	}
	b.claims, b.seen = append(slices.DeleteFunc(b.claims, func(held heldClaim) bool { return changed[held.clusterID] }), fresh...), seen
	return nil
}
