package fleet

import (
	"cmp"
	"context"
	"maps"
	"math"
	"slices"
	"strconv"
	"strings"

	"k8s.io/apimachinery/pkg/labels"

	"slipway.dev/slipway/internal/cluster"
	"slipway.dev/slipway/internal/config"
	"slipway.dev/slipway/internal/driver"
	"slipway.dev/slipway/internal/identity"
	"slipway.dev/slipway/internal/store"
)

// Filter narrows the fleet.
type Filter struct {
	// Search is words that must each be part of the name, template, version, requester or owner.
	Search                    string
	Template, Target, Version string
	// Phase, when empty, means any but Deleted.
	Phase cluster.Phase
	// Selector is a Kubernetes label selector.
	Selector string
	// Owner is a whole name.
	Owner   string
	Support config.SupportState
	// Behind keeps the clusters whose template has changed since their last delivery.
	Stuck, Behind bool
}

// Query asks for one page of the fleet.
type Query struct {
	Filter
	// Sort is one of SortKeys, with a minus in front for the reverse order.
	Sort  string
	After string
	Limit int
}

// Page is a page of clusters, with what it can be filtered by.
type Page struct {
	store.Page[Cluster]
	Facets Facets
}

// Facets is what the fleet can be filtered by.
type Facets struct {
	store.FleetFacets
	Targets []string
}

// sortValue is what a cluster is sorted by: a number, a version or a text.
type sortValue struct {
	number        float64
	version, text string
}

var sortValues = map[string]func(*Service, store.Listing) sortValue{
	"name":     func(*Service, store.Listing) sortValue { return sortValue{} },
	"org":      func(_ *Service, c store.Listing) sortValue { return sortValue{text: c.Org} },
	"phase":    func(_ *Service, c store.Listing) sortValue { return sortValue{text: string(c.Phase)} },
	"template": func(_ *Service, c store.Listing) sortValue { return sortValue{text: c.Template} },
	"target":   func(_ *Service, c store.Listing) sortValue { return sortValue{text: c.Target} },
	"owner":    func(_ *Service, c store.Listing) sortValue { return sortValue{text: strings.ToLower(c.Owner())} },
	"version":  func(_ *Service, c store.Listing) sortValue { return sortValue{version: c.Version} },
	"nodes":    func(_ *Service, c store.Listing) sortValue { return sortValue{number: float64(c.Nodes)} },
	"created": func(_ *Service, c store.Listing) sortValue {
		return sortValue{number: float64(c.CreatedAt.UnixMilli())}
	},
	"cost": func(s *Service, c store.Listing) sortValue {
		return sortValue{number: s.Config.Prices.OfCluster(c.Cluster, c.Profile).Most}
	},
	"expiry": func(_ *Service, c store.Listing) sortValue {
		if c.Expiry.End.IsZero() {
			return sortValue{number: math.Inf(1)}
		}
		return sortValue{number: float64(c.Expiry.End.UnixMilli())}
	},
}

// SortKeys lists what the fleet can be sorted by.
func SortKeys() []string { return slices.Sorted(maps.Keys(sortValues)) }

// List lists the clusters of one org or, if org is empty, of all of the caller's.
func (s *Service) List(ctx context.Context, caller identity.Caller, org string, query Query) (page Page, err error) {
	orgs, err := caller.OrgsToList(org)
	if err != nil {
		return page, err
	}
	var shown store.FleetPage
	if cmp.Or(query.Sort, "name") == "name" && query.Owner == "" && query.Support == "" && !query.Behind {
		shown, err = s.pageByName(ctx, orgs, query)
	} else {
		shown, err = s.sortedPage(ctx, orgs, query)
	}
	if err != nil {
		return page, err
	}
	for _, name := range orgs {
		org, _ := s.Config.Org(name)
		page.Facets.Targets = append(page.Facets.Targets, org.Targets...)
	}
	page.Facets.Targets = slices.Compact(slices.Sorted(slices.Values(page.Facets.Targets)))
	page.Next, page.Facets.FleetFacets = shown.Next, shown.FleetFacets
	page.Items, err = s.rowsOf(ctx, shown.Items)
	return page, err
}

func (s *Service) rowsOf(ctx context.Context, listings []store.Listing) (rows []Cluster, err error) {
	listings, err = s.Store.WithRecords(ctx, listings)
	if err != nil {
		return nil, err
	}
	behind, err := s.BehindTemplates(ctx, listings)
	for _, listing := range listings {
		row := s.clusterOf(listing.Cluster, listing.Profile)
		row.Nodes, row.TemplateChanged = listing.Nodes, behind[listing.ID]
		rows = append(rows, row)
	}
	return rows, err
}

func (f Filter) forStore(orgs []string) (store.FleetQuery, error) {
	selector, err := labels.Parse(f.Selector)
	switch {
	case err != nil:
		return store.FleetQuery{}, cluster.Refuse(cluster.Malformed, "The selector must be one such as env=prod,ring in (a,b): %v.", err)
	case f.Phase != "" && !slices.Contains(cluster.Phases, f.Phase):
		return store.FleetQuery{}, cluster.Refuse(cluster.Malformed, "The phase must be one of %v.", cluster.Phases)
	case !slices.Contains([]config.SupportState{"", config.Deprecated, config.Expired}, f.Support):
		return store.FleetQuery{}, cluster.Refuse(cluster.Malformed, "The support must be deprecated or expired.")
	}
	return store.FleetQuery{
		Orgs: orgs, Search: f.Search, Phase: f.Phase, Template: f.Template, Target: f.Target, Version: f.Version,
		Stuck: f.Stuck, Selector: selector,
	}, nil
}

func (s *Service) pageByName(ctx context.Context, orgs []string, query Query) (store.FleetPage, error) {
	search, err := query.forStore(orgs)
	if err != nil {
		return store.FleetPage{}, err
	}
	search.After, search.Limit = query.After, query.Limit
	return s.Store.SearchFleet(ctx, search)
}

// sortedPage pages by position, since costs and the catalog are not in the index.
func (s *Service) sortedPage(ctx context.Context, orgs []string, query Query) (page store.FleetPage, err error) {
	key, reversed := strings.CutPrefix(cmp.Or(query.Sort, "name"), "-")
	valueOf, known := sortValues[key]
	if !known {
		return page, cluster.Refuse(cluster.Malformed, "Clusters can be sorted by %s.", strings.Join(SortKeys(), ", "))
	}
	matches, facets, err := s.Matching(ctx, orgs, query.Filter)
	if err != nil {
		return page, err
	}
	page.FleetFacets = facets
	values, order := make([]sortValue, len(matches)), make([]int, len(matches))
	for i, match := range matches {
		values[i], order[i] = valueOf(s, match), i
	}
	slices.SortFunc(order, func(i, j int) int { return cmp.Or(values[i].compare(values[j]), i-j) })
	if reversed {
		slices.Reverse(order)
	}
	start, _ := strconv.Atoi(query.After)
	start = min(max(start, 0), len(order))
	end := min(start+query.Limit, len(order))
	for _, i := range order[start:end] {
		page.Items = append(page.Items, matches[i])
	}
	if end < len(order) {
		page.Next = strconv.Itoa(end)
	}
	return page, nil
}

func (v sortValue) compare(other sortValue) int {
	if v.version != other.version {
		return cmp.Or(driver.CompareVersions(v.version, other.version), cmp.Compare(v.version, other.version))
	}
	return cmp.Or(cmp.Compare(v.number, other.number), cmp.Compare(v.text, other.text))
}

// Matching returns all clusters of some orgs that a filter keeps, by name. The caller has checked the right to see those orgs.
func (s *Service) Matching(ctx context.Context, orgs []string, filter Filter) ([]store.Listing, store.FleetFacets, error) {
	search, err := filter.forStore(orgs)
	if err != nil {
		return nil, store.FleetFacets{}, err
	}
	matches, facets, err := s.Store.Matching(ctx, search)
	var behind map[string]bool
	if err == nil && filter.Behind {
		behind, err = s.BehindTemplates(ctx, matches)
	}
	return slices.DeleteFunc(matches, func(c store.Listing) bool {
		return filter.Behind && !behind[c.ID] || filter.Owner != "" && c.Owner() != filter.Owner ||
			filter.Support != "" && s.supportOf(c.Cluster, c.Profile).State != filter.Support
	}), facets, err
}

// supportOf goes by the version that was ordered, which is what a request can change, or else by the one that the hub shows.
func (s *Service) supportOf(c cluster.Cluster, profile cluster.Profile) config.Support {
	return s.Config.SupportOf(c.Template, cmp.Or(profile.Shape.Version, c.Version), s.Store.Now())
}
