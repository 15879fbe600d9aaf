package store

import (
	"context"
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

func (query FleetQuery) filter() *filter {
	f := &filter{}
	among(f, "c.org", query.Orgs)
	f.and(existed)
	f.equalIfSet("c.template", query.Template)
	f.equalIfSet("c.target", query.Target)
	f.equalIfSet("c.version", query.Version)
	f.containsWords(`c.name || ' ' || c.template || ' ' || c.version || ' ' || c.created_by`, query.Search)
	return f
}

// Fleet returns clusters by name. Paging is by key, so a page costs the same wherever it is.
func (q Queries) Fleet(ctx context.Context, query FleetQuery) (Page[cluster.Cluster], error) {
	f := query.filter()
	if f.equalIfSet("c.phase", string(query.Phase)); query.Phase == "" {
		f.and("c.phase <> 'Deleted'")
	}
	if name, id, ok := strings.Cut(query.After, "."); ok {
		f.and("(c.name, c.id) > (" + f.arg(name) + ", " + f.arg(id) + ")")
	}
	statement := selectClusters + f.where() + " ORDER BY c.name, c.id LIMIT " + f.arg(query.Limit+1)
	clusters, err := all(ctx, q, clusterFields, statement, f.args...)
	return pageOf(clusters, query.Limit, func(c cluster.Cluster) string { return c.Name + "." + c.ID }), err
}

// PhaseCounts counts the clusters that the query would match in each phase.
func (q Queries) PhaseCounts(ctx context.Context, query FleetQuery) (map[cluster.Phase]int, error) {
	type tally struct {
		phase cluster.Phase
		count int
	}
	f := query.filter()
	tallies, err := all(ctx, q, func(t *tally) []any { return []any{&t.phase, &t.count} },
		"SELECT c.phase, COUNT(*) FROM clusters c"+f.where()+" GROUP BY c.phase", f.args...)
	counts := map[cluster.Phase]int{}
	for _, t := range tallies {
		counts[t.phase] = t.count
	}
	return counts, err
}

// TemplatesInUse returns the names of the templates of the orgs' clusters.
func (q Queries) TemplatesInUse(ctx context.Context, orgs []string) ([]string, error) {
	f := FleetQuery{Orgs: orgs}.filter()
	f.and("c.template <> ''")
	return all(ctx, q, single[string], "SELECT DISTINCT c.template FROM clusters c"+f.where()+" ORDER BY c.template", f.args...)
}

// VersionsInUse returns the versions that the orgs' clusters run.
func (q Queries) VersionsInUse(ctx context.Context, orgs []string) ([]string, error) {
	f := FleetQuery{Orgs: orgs}.filter()
	f.and("c.version <> '' AND c.phase <> 'Deleted'")
	return all(ctx, q, single[string], "SELECT DISTINCT c.version FROM clusters c"+f.where()+" ORDER BY c.version", f.args...)
}
