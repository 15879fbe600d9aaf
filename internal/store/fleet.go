package store

import (
	"context"
	"maps"
	"slices"
	"strings"
	"unique"

	"k8s.io/apimachinery/pkg/labels"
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
	// Selector, if set, is matched against the cluster's labels.
	Selector labels.Selector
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

// FleetFacets holds the counts and choices for a list's filters.
type FleetFacets struct {
	// Phases counts the clusters that the query would match in each phase.
	Phases map[cluster.Phase]int
	// Stuck counts those of them that are stalled.
	Stuck int
	// Templates and Versions are those in use in the query's orgs.
	Templates, Versions []string
}

// Matching returns the clusters that match a query, sorted by name: one more than its Limit or, without one, all.
// Pages start at a key, not an offset, so later pages cost no more.
func (s *Store) Matching(ctx context.Context, query FleetQuery) (matches []Listing, facets FleetFacets, err error) {
	err = s.readIndex(ctx, func(index *fleetIndex) { facets, matches = index.search(query) })
	return matches, facets, err
}

// FleetPage is a page of clusters, with the counts and choices for the list's filters.
type FleetPage struct {
	Page[Listing]
	FleetFacets
}

// SearchFleet returns one page of Matching.
func (s *Store) SearchFleet(ctx context.Context, query FleetQuery) (FleetPage, error) {
	matches, facets, err := s.Matching(ctx, query)
	return FleetPage{pageOf(matches, max(query.Limit, 1), func(c Listing) string { return c.Name + "." + c.ID }), facets}, err
}

// WithRecords returns the listings with their clusters' whole records.
func (q Queries) WithRecords(ctx context.Context, listings []Listing) ([]Listing, error) {
	places := map[string]int{}
	for i, listing := range listings {
		places[listing.ID] = i
	}
	var f filter
	whereIn(&f, "c.id", slices.Collect(maps.Keys(places)))
	records, err := all(ctx, q, clusterFields, selectClusters+f.where(), f.args...)
	listings = slices.Clone(listings)
	for _, record := range records {
		listings[places[record.ID]].Cluster = record
	}
	return listings, err
}

// search returns the counts and filter choices for a query, and its matches up to one more than its limit.
func (x *fleetIndex) search(query FleetQuery) (fleet FleetFacets, matches []Listing) {
	visible := sets.New[interned]()
	for _, org := range query.Orgs {
		visible.Insert(unique.Make(org))
	}
	words := searchWords(strings.ToLower(query.Search))
	name, id, paged := strings.Cut(query.After, ".")
	after := &indexEntry{name: name, id: id}
	templates, versions := sets.New[interned](), sets.New[interned]()
	fleet.Phases = map[cluster.Phase]int{}
	for _, entry := range x.entries {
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
		hasRoom := query.Limit == 0 || len(matches) <= query.Limit
		if inPhase && hasRoom && (entry.stalled || !query.Stuck) && (!paged || byNameAndID(entry, after) > 0) {
			matches = append(matches, entry.listing())
		}
	}
	fleet.Templates, fleet.Versions = sortedNames(templates), sortedNames(versions)
	return fleet, matches
}

func (query *FleetQuery) matchesInAnyPhase(entry *indexEntry, words []string) bool {
	fits := func(wanted string, actual interned) bool { return wanted == "" || wanted == actual.Value() }
	lacks := func(word string) bool { return !strings.Contains(entry.searchText, word) }
	return fits(query.Template, entry.template) && fits(query.Target, entry.target) && fits(query.Version, entry.version) &&
		!slices.ContainsFunc(words, lacks) && (query.Selector == nil || query.Selector.Matches(labels.Set(entry.profile.Labels)))
}

// sortedNames returns the strings of a set in order, without the empty one.
func sortedNames(set sets.Set[interned]) (names []string) {
	for name := range set.Delete(unique.Make("")) {
		names = append(names, name.Value())
	}
	slices.Sort(names)
	return names
}
