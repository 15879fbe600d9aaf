package store

import (
	"context"
	"slices"
	"strings"
	"unique"

	"k8s.io/apimachinery/pkg/util/sets"

	"slipway.dev/slipway/internal/cluster"
)

// FleetQuery selects clusters. Orgs lists the orgs that the caller may see: with none, nothing matches.
type FleetQuery struct {
	Orgs []string
	// Search is words that must each be part of the name, template, version or requester.
	Search string
	// Phase, when empty, means any but Deleted.
	Phase    cluster.Phase
	Template string
	Target   string
	Version  string
	// Stuck keeps the clusters that are not getting on: see Cluster.Stalled.
	Stuck bool
	// After is the Next of the page before.
	After string
	Limit int
}

// Page is one page of a list. Next is empty on the last.
type Page[T any] struct {
	Items []T
	Next  string
}

// pageOf makes a page from records that were read with a limit of limit+1. The extra record shows that there is a next page.
func pageOf[T any](records []T, limit int, cursor func(T) string) Page[T] {
	if len(records) <= limit {
		return Page[T]{Items: records}
	}
	return Page[T]{Items: records[:limit], Next: cursor(records[limit-1])}
}

// FleetPage is a page of clusters, with the counts and choices for the list's filters.
type FleetPage struct {
	Page[cluster.Cluster]
	// Phases counts the clusters that the query would match in each phase.
	Phases map[cluster.Phase]int
	// Stuck counts those of them that are stalled.
	Stuck int
	// Templates and Versions are those in use in the query's orgs.
	Templates, Versions []string
}

// SearchFleet returns a page of the clusters that match a query, sorted by name.
// Pages start at a key, not an offset, so later pages cost no more.
func (s *Store) SearchFleet(ctx context.Context, query FleetQuery) (fleet FleetPage, err error) {
	index := s.index.Load()
	if err := index.refresh(ctx, s.Queries); err != nil {
		return fleet, err
	}
	fleet, matches := index.search(query)
	page := pageOf(matches, query.Limit, func(e indexEntry) string { return e.name + "." + e.id })
	var ids []string
	for _, entry := range page.Items {
		ids = append(ids, entry.id)
	}
	var f filter
	whereIn(&f, "c.id", ids)
	fleet.Next = page.Next
	fleet.Items, err = all(ctx, s.Queries, clusterFields, selectClusters+f.where()+" ORDER BY c.name, c.id", f.args...)
	return fleet, err
}

// search returns the counts and filter choices for a query, and its matches up to one more than its limit.
func (x *fleetIndex) search(query FleetQuery) (fleet FleetPage, matches []indexEntry) {
	x.mu.RLock()
	defer x.mu.RUnlock()
	visible := sets.New[interned]()
	for _, org := range query.Orgs {
		visible.Insert(unique.Make(org))
	}
	words := searchWords(strings.ToLower(query.Search))
	name, id, paged := strings.Cut(query.After, ".")
	after := indexEntry{name: name, id: id}
	templates, versions := sets.New[interned](), sets.New[interned]()
	fleet.Phases = map[cluster.Phase]int{}
	for i := range x.entries {
		entry := &x.entries[i]
		if entry.hidden || !visible.Has(entry.org) {
			continue
		}
		phase := cluster.Phase(entry.phase.Value())
		templates.Insert(entry.template)
		if phase != cluster.Deleted {
			versions.Insert(entry.version)
		}
		if !query.matchesInAnyPhase(entry, words) {
			continue
		}
		fleet.Phases[phase]++
		if entry.stalled {
			fleet.Stuck++
		}
		inPhase := phase == query.Phase || query.Phase == "" && phase != cluster.Deleted
		if inPhase && (entry.stalled || !query.Stuck) && len(matches) <= query.Limit && (!paged || byNameAndID(*entry, after) > 0) {
			matches = append(matches, *entry)
		}
	}
	fleet.Templates, fleet.Versions = sortedNames(templates), sortedNames(versions)
	return fleet, matches
}

func (query *FleetQuery) matchesInAnyPhase(entry *indexEntry, words []string) bool {
	fits := func(wanted string, actual interned) bool { return wanted == "" || wanted == actual.Value() }
	lacks := func(word string) bool { return !strings.Contains(entry.searchText, word) }
	return fits(query.Template, entry.template) && fits(query.Target, entry.target) && fits(query.Version, entry.version) &&
		!slices.ContainsFunc(words, lacks)
}

// sortedNames returns the strings of a set in order, without the empty one.
func sortedNames(set sets.Set[interned]) (names []string) {
	for name := range set.Delete(unique.Make("")) {
		names = append(names, name.Value())
	}
	slices.Sort(names)
	return names
}
