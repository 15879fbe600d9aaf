package store

import (
	"cmp"
	"context"
	"fmt"
	"maps"
	"net/netip"
	"slices"
	"strings"
	"sync"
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
	entries []indexEntry
}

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
			OwnerID: e.ownerID.Value(), CreatedBy: e.owner.Value(), Revision: e.revision, Discovered: e.discovered,
			Expiry: cluster.Expiry{End: e.expires},
		},
		Profile: e.profile, Nodes: e.nodes, Snapshot: e.snapshot.Value(),
	}
}

func byNameAndID(a, b indexEntry) int {
	return cmp.Or(cmp.Compare(a.name, b.name), cmp.Compare(a.id, b.id))
}

type indexRow struct {
	Listing
	change int64
}

const indexColumns = `id, org, name, template, target, version, created_by, phase, revision, discovered, progress, transit,
	commit_progress, change_number, driver, hub, owner_id, lifetime_end, profile, held_nodes,
	COALESCE((SELECT r.template_hash FROM revisions v JOIN requests r ON r.id = v.request_id
		WHERE v.cluster_id = clusters.id AND v.number = clusters.revision), '')`

func indexFields(r *indexRow) []any {
	return []any{
		&r.ID, &r.Org, &r.Name, &r.Template, &r.Target, &r.Version, &r.CreatedBy, &r.Phase, &r.Revision, &r.Discovered,
		asJSON{&r.Progress}, asJSON{&r.PendingCommit}, asJSON{&r.CommitProgress}, &r.change,
		&r.Driver, &r.Hub, &r.OwnerID, millisOrNull{&r.Expiry.End}, asJSON{&r.Profile}, &r.Nodes, &r.Snapshot,
	}
}

func (row *indexRow) entry(ranges []cluster.AddressRange) indexEntry {
	if !row.ReadOnly() {
		row.Nodes = row.Shape.Nodes()
	}
	return indexEntry{
		driver: unique.Make(row.Driver), hub: unique.Make(row.Hub), snapshot: unique.Make(row.Snapshot),
		ownerID: unique.Make(row.OwnerID), owner: unique.Make(row.CreatedBy), discovered: row.Discovered,
		revision: row.Revision, nodes: row.Nodes, expires: row.Expiry.End, profile: row.Profile,
		id: row.ID, name: row.Name, hidden: !row.Existed(), stalled: row.Stalled(), ranges: ranges,
		org: unique.Make(row.Org), phase: unique.Make(string(row.Phase)), template: unique.Make(row.Template),
		target: unique.Make(row.Target), version: unique.Make(row.Version),
		searchText: strings.ToLower(row.Name + " " + row.Template + " " + row.Version + " " + row.CreatedBy),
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
	added := map[string]indexEntry{}
	for _, row := range rows {
		if row.change <= seen {
			continue // A concurrent refresh has stored this state of the cluster, or a later one.
		}
		x.lastChange = max(x.lastChange, row.change)
		entry := row.entry(ranges[row.ID])
		if at, found := slices.BinarySearchFunc(x.entries, entry, byNameAndID); found {
			x.entries[at] = entry
		} else {
			added[entry.id] = entry
		}
	}
	if len(added) > 0 {
		// Adopting a cluster can rename it, and then its entry under the old name has to go.
		x.entries = slices.DeleteFunc(x.entries, func(old indexEntry) bool { return added[old.id].id != "" })
		x.entries = slices.AppendSeq(x.entries, maps.Values(added))
		slices.SortFunc(x.entries, byNameAndID)
	}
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
		WHERE r.cluster_id = c.id AND c.change_number > $1`, change)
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
// Inside a Write it returns the ranges from before that transaction, which no other writer can change meanwhile.
func (s *Store) UsedRanges(ctx context.Context, exceptClusterID string) ([]cluster.UsedRange, error) {
	index := s.index.Load()
	if err := index.refresh(ctx, s.Queries); err != nil {
		return nil, err
	}
	index.mu.RLock()
	defer index.mu.RUnlock()
	used := make([]cluster.UsedRange, 0, len(index.entries))
	for _, entry := range index.entries {
		if entry.id == exceptClusterID {
			continue
		}
		for _, r := range entry.ranges {
			used = append(used, cluster.UsedRange{Org: entry.org.Value(), Cluster: entry.name, Prefix: r.Prefix, Exclusive: r.Exclusive})
		}
	}
	return used, nil
}

// Listings returns the clusters of some orgs that are not deleted, by name. Inside a Write, it is like UsedRanges.
func (s *Store) Listings(ctx context.Context, orgs ...string) (listings []Listing, err error) {
	index := s.index.Load()
	if err := index.refresh(ctx, s.Queries); err != nil {
		return nil, err
	}
	index.mu.RLock()
	defer index.mu.RUnlock()
	for i := range index.entries {
		entry := &index.entries[i]
		if cluster.Phase(entry.phase.Value()) != cluster.Deleted && slices.Contains(orgs, entry.org.Value()) {
			listings = append(listings, entry.listing())
		}
	}
	return listings, nil
}
