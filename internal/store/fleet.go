package store

import (
	"context"
	"slices"
	"sort"
	"strings"

	"slipway.dev/slipway/internal/cluster"
)

// FleetQuery selects clusters. Orgs is the caller's whole view: with none, nothing matches.
type FleetQuery struct {
	Orgs []string
	// Search is words that must each be part of the name, template, version or requester.
	Search string
	// Phase, when empty, means any but Deleted.
	Phase    cluster.Phase
	Template string
	Target   string
	Version  string
	// After is the Next of the page before.
	After string
	Limit int
}

// Page is one page of a list. Next is empty on the last.
type Page[T any] struct {
	Items []T
	Next  string
}

// pageOf cuts a list that was read with one record more than limit.
func pageOf[T any](records []T, limit int, cursor func(T) string) Page[T] {
	if len(records) <= limit {
		return Page[T]{Items: records}
	}
	return Page[T]{Items: records[:limit], Next: cursor(records[limit-1])}
}

// Fleet is a page of clusters, with what the query could be narrowed by.
type Fleet struct {
	Page[cluster.Cluster]
	// Phases counts the clusters that the query would match in each phase.
	Phases map[cluster.Phase]int
	// Templates and Versions are those in use in the query's orgs.
	Templates, Versions []string
}

// Fleet returns clusters by name. Paging is by key, so a page costs the same wherever it is.
func (s *Store) Fleet(ctx context.Context, query FleetQuery) (fleet Fleet, err error) {
	roster := &s.memory.Load().roster
	if err := roster.refresh(ctx, s.Queries); err != nil {
		return fleet, err
	}
	fleet, matches := roster.search(query)
	page := pageOf(matches, query.Limit, func(l listing) string { return l.name + "." + l.id })
	var ids []string
	for _, l := range page.Items {
		ids = append(ids, l.id)
	}
	var f filter
	among(&f, "c.id", ids)
	fleet.Next = page.Next
	fleet.Items, err = all(ctx, s.Queries, clusterFields, selectClusters+f.where()+" ORDER BY c.name, c.id", f.args...)
	return fleet, err
}

// search returns the fleet without its page, and at most one match more than the query's limit.
func (r *roster) search(query FleetQuery) (fleet Fleet, matches []listing) {
	r.mu.RLock()
	defer r.mu.RUnlock()
	ifSet := func(wanted string) []bool {
		return r.mark(func(text string) bool { return wanted == "" || text == wanted })
	}
	visible := r.mark(func(org string) bool { return slices.Contains(query.Orgs, org) })
	live := r.mark(func(phase string) bool { return phase != string(cluster.Deleted) })
	template, target, version, phase := ifSet(query.Template), ifSet(query.Target), ifSet(query.Version), live
	if query.Phase != "" {
		phase = ifSet(string(query.Phase))
	}
	words := searchWords(strings.ToLower(query.Search))
	var first int
	if name, id, ok := strings.Cut(query.After, "."); ok {
		first = sort.Search(len(r.listings), func(i int) bool { return byNameAndID(r.listings[i], listing{name: name, id: id}) > 0 })
	}

	counts, templates, versions := make([]int, len(r.terms)), make([]bool, len(r.terms)), make([]bool, len(r.terms))
	for i := range r.listings {
		l := &r.listings[i]
		if l.hidden || !visible[l.org] {
			continue
		}
		templates[l.template], versions[l.version] = true, versions[l.version] || live[l.phase]
		if !template[l.template] || !target[l.target] || !version[l.version] || !containsAll(l.text, words) {
			continue
		}
		counts[l.phase]++
		if phase[l.phase] && i >= first && len(matches) <= query.Limit {
			matches = append(matches, *l)
		}
	}

	fleet = Fleet{Phases: map[cluster.Phase]int{}, Templates: r.named(templates), Versions: r.named(versions)}
	for i, count := range counts {
		if count > 0 {
			fleet.Phases[cluster.Phase(r.terms[i])] = count
		}
	}
	return fleet, matches
}

func containsAll(text string, words []string) bool {
	for _, word := range words {
		if !strings.Contains(text, word) {
			return false
		}
	}
	return true
}
