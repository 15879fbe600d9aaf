package store

import (
	"cmp"
	"context"
	"fmt"
	"net/netip"
	"slices"
	"strings"
	"sync"
	"sync/atomic"
	"time"
	"unique"

	"slipway.dev/slipway/internal/cluster"
)

// fleetIndex holds in memory what clusters are searched, filtered and counted by, and their address ranges.
// No SQL index serves a search for parts of words with counts beside it, and a form needs the ranges at each keystroke.
// Each read first asks the database what has changed, so the index is never stale, whichever replica wrote.
type fleetIndex struct {
	mu sync.RWMutex
	// lastChange is the highest change_number that has been read from the clusters table.
	lastChange int64
	// entries are sorted by name, and then by id.
	entries []*indexEntry
	byID    map[string]*indexEntry
	// held sums what the clusters that are not deleted count for, by org and by owner in an org.
	held map[holder]cluster.QuotaAmount
	// usedRanges is nil until it is asked for, and again after a change to it.
	usedRanges atomic.Pointer[cluster.UsedRanges]
}

// holder is an org or, with an ownerID, one of its users.
type holder struct{ org, ownerID string }

// interned is a string that many clusters share. It is stored once, and compares as fast as a pointer.
type interned = unique.Handle[string]

// Listing is what the index knows of a cluster. Of its record, it has only the fields that lists filter and sort by.
type Listing struct {
	cluster.Cluster
	cluster.Profile
	// Nodes is the most that it runs.
	Nodes int
	// Snapshot names the current revision's copy of its template: see Queries.Snapshot.
	Snapshot string
}

type indexEntry struct {
	id, name                              string
	org, phase, template, target, version interned
	driver, hub, snapshot, ownerID, owner interned
	revision, nodes                       int
	expires                               time.Time
	profile                               cluster.Profile
	held                                  cluster.QuotaAmount
	created                               time.Time
	// hidden is set for a cluster whose first request was rejected or withdrawn.
	hidden              bool
	stalled, discovered bool
	// searchText is the cluster's name, template, version and requester, in lower case.
	searchText string
	ranges     []cluster.AddressRange
}

func (e *indexEntry) listing() Listing {
	return Listing{
		Cluster: cluster.Cluster{
			ID: e.id, Name: e.name, Org: e.org.Value(), Phase: cluster.Phase(e.phase.Value()), Template: e.template.Value(),
			Target: e.target.Value(), Version: e.version.Value(), Driver: e.driver.Value(), Hub: e.hub.Value(),
			OwnerID: e.ownerID.Value(), OwnerName: e.owner.Value(), Revision: e.revision, Discovered: e.discovered,
			Expiry: cluster.Expiry{End: e.expires}, CreatedAt: e.created,
		},
		Profile: e.profile, Nodes: e.nodes, Snapshot: e.snapshot.Value(),
	}
}

func byNameAndID(a, b *indexEntry) int {
	return cmp.Or(cmp.Compare(a.name, b.name), cmp.Compare(a.id, b.id))
}

type indexRow struct {
	Listing
	held   cluster.QuotaAmount
	change int64
}

const indexColumns = `id, org, name, template, target, version, created_by, phase, revision, discovered, progress, transit,
	commit_progress, change_number, driver, hub, owner_id, lifetime_end, profile, held_clusters, held_nodes, owner_name, created_at,
	COALESCE((SELECT r.template_hash FROM revisions v JOIN requests r ON r.id = v.request_id
		WHERE v.cluster_id = clusters.id AND v.number = clusters.revision), '')`

func indexFields(r *indexRow) []any {
	return []any{
		&r.ID, &r.Org, &r.Name, &r.Template, &r.Target, &r.Version, &r.CreatedBy, &r.Phase, &r.Revision, &r.Discovered,
		asJSON{&r.Progress}, asJSON{&r.PendingCommit}, asJSON{&r.CommitProgress}, &r.change,
		&r.Driver, &r.Hub, &r.OwnerID, millisOrNull{&r.Expiry.End}, asJSON{&r.Profile}, &r.held.Clusters, &r.held.Nodes,
		&r.OwnerName, millis{&r.CreatedAt}, &r.Snapshot,
	}
}

func (row *indexRow) entry(ranges []cluster.AddressRange) *indexEntry {
	row.Nodes = row.Shape.Nodes()
	if row.ReadOnly() {
		row.Nodes = row.held.Nodes
	}
	return &indexEntry{
		held: row.held, created: row.CreatedAt,
		driver: unique.Make(row.Driver), hub: unique.Make(row.Hub), snapshot: unique.Make(row.Snapshot),
		ownerID: unique.Make(row.OwnerID), owner: unique.Make(row.Owner()), discovered: row.Discovered,
		revision: row.Revision, nodes: row.Nodes, expires: row.Expiry.End, profile: row.Profile,
		id: row.ID, name: row.Name, hidden: !row.Existed(), stalled: row.Stalled(), ranges: ranges,
		org: unique.Make(row.Org), phase: unique.Make(string(row.Phase)), template: unique.Make(row.Template),
		target: unique.Make(row.Target), version: unique.Make(row.Version),
		searchText: strings.ToLower(row.Name + " " + row.Template + " " + row.Version + " " + row.CreatedBy + " " + row.OwnerName),
	}
}

// refresh reads the clusters that have changed since the last refresh.
func (x *fleetIndex) refresh(ctx context.Context, q Queries) error {
	x.mu.RLock()
	seen := x.lastChange
	x.mu.RUnlock()
	rows, err := all(ctx, q, indexFields, `SELECT `+indexColumns+` FROM clusters WHERE change_number > $1`, seen)
	if err != nil {
		return err
	}
	if len(rows) == 0 {
		return nil
	}
	// A change that commits between the two queries has a higher number than any row, so the next refresh reads it again.
	ranges, err := q.rangesChangedAfter(ctx, seen)
	if err != nil {
		return err
	}
	x.mu.Lock()
	defer x.mu.Unlock()
	seen = x.lastChange
	if x.byID == nil {
		x.byID, x.held = map[string]*indexEntry{}, map[holder]cluster.QuotaAmount{}
	}
	sorted := true
	for _, row := range rows {
		if row.change <= seen {
			continue // A concurrent refresh has stored this state of the cluster, or a later one.
		}
		x.lastChange = max(x.lastChange, row.change)
		entry, known := x.byID[row.ID]
		if !known {
			entry = &indexEntry{}
			x.byID[row.ID], x.entries = entry, append(x.entries, entry)
		} else {
			x.count(entry, -1)
		}
		// Adopting a cluster can rename it.
		sorted = sorted && entry.name == row.Name
		if !slices.Equal(entry.ranges, ranges[row.ID]) || entry.name != row.Name {
			x.usedRanges.Store(nil)
		}
		*entry = *row.entry(ranges[row.ID])
		x.count(entry, 1)
	}
	if !sorted {
		slices.SortFunc(x.entries, byNameAndID)
	}
	return nil
}

func (e *indexEntry) holders() []holder {
	if cluster.Phase(e.phase.Value()) == cluster.Deleted {
		return nil
	}
	return slices.Compact([]holder{{org: e.org.Value()}, {e.org.Value(), e.ownerID.Value()}})
}

// count adds an entry to the sums or, with a sign of -1, takes it out.
func (x *fleetIndex) count(entry *indexEntry, sign int) {
	for _, holder := range entry.holders() {
		x.held[holder] = x.held[holder].Plus(cluster.QuotaAmount{Clusters: sign * entry.held.Clusters, Nodes: sign * entry.held.Nodes})
	}
}

// readIndex brings the index up to date, and reads it. Inside a Write, it has what was there before that transaction,
// which no other writer can change meanwhile.
func (s *Store) readIndex(ctx context.Context, read func(*fleetIndex)) error {
	index := s.index.Load()
	if err := index.refresh(ctx, s.Queries); err != nil {
		return err
	}
	index.mu.RLock()
	defer index.mu.RUnlock()
	read(index)
	return nil
}

// rangesChangedAfter returns, by cluster id, the address ranges of the clusters that have changed since a change number.
func (q Queries) rangesChangedAfter(ctx context.Context, change int64) (map[string][]cluster.AddressRange, error) {
	type row struct {
		clusterID, prefix string
		exclusive         bool
	}
	rows, err := all(ctx, q, func(r *row) []any { return []any{&r.clusterID, &r.prefix, &r.exclusive} },
		`SELECT c.id, r.prefix, r.is_exclusive FROM clusters c CROSS JOIN address_ranges r
		WHERE r.cluster_id = c.id AND c.change_number > $1 ORDER BY r.prefix`, change)
	ranges := map[string][]cluster.AddressRange{}
	for _, r := range rows {
		prefix, err := netip.ParsePrefix(r.prefix)
		if err != nil {
			return nil, fmt.Errorf("reading an address range of cluster %s: %w", r.clusterID, err)
		}
		ranges[r.clusterID] = append(ranges[r.clusterID], cluster.AddressRange{Prefix: prefix, Exclusive: r.exclusive})
	}
	return ranges, err
}

// UsedRanges returns the address ranges of all clusters in all orgs, except those of one cluster.
func (s *Store) UsedRanges(ctx context.Context, exceptClusterID string) (used *cluster.UsedRanges, err error) {
	err = s.readIndex(ctx, func(index *fleetIndex) {
		if own := index.byID[exceptClusterID]; own != nil && len(own.ranges) > 0 {
			used = index.rangesExcept(own)
			return
		}
		used = index.usedRanges.Load()
		if used == nil {
			used = index.rangesExcept(nil)
			index.usedRanges.Store(used)
		}
	})
	return used, err
}

func (x *fleetIndex) rangesExcept(own *indexEntry) *cluster.UsedRanges {
	used := make([]cluster.UsedRange, 0, len(x.entries))
	for _, entry := range x.entries {
		if entry == own {
			continue
		}
		for _, r := range entry.ranges {
			used = append(used, cluster.UsedRange{Org: entry.org.Value(), Cluster: entry.name, Prefix: r.Prefix, Exclusive: r.Exclusive})
		}
	}
	return cluster.NewUsedRanges(used)
}

// Listings returns the clusters of some orgs that are not deleted, by name.
func (s *Store) Listings(ctx context.Context, orgs ...string) ([]Listing, error) {
	listings, _, err := s.Matching(ctx, FleetQuery{Orgs: orgs})
	return listings, err
}
