package request

import (
	"context"
	"slices"

	"slipway.dev/slipway/internal/cluster"
	"slipway.dev/slipway/internal/cost"
	"slipway.dev/slipway/internal/identity"
	"slipway.dev/slipway/internal/store"
)

// TemplateDetail is a template as one org sees it, with the clusters that the org has made from it.
type TemplateDetail struct {
	CatalogEntry
	// Cost is that of a cluster as the form opens.
	Cost        cost.Estimate
	OptionCosts OptionCosts
	Clusters    []store.Listing
	// Behind holds the ids of the clusters that have an earlier version of the template.
	Behind map[string]bool
}

// Template returns one of the org's templates.
func (s *Service) Template(ctx context.Context, caller identity.Caller, org, name string) (detail TemplateDetail, err error) {
	entries, err := s.CatalogEntries(caller, org)
	if err != nil {
		return detail, err
	}
	at := slices.IndexFunc(entries, func(entry CatalogEntry) bool { return entry.Name == name })
	if at < 0 {
		return detail, cluster.Refuse(cluster.NotFound, "There is no such template.")
	}
	detail.CatalogEntry = entries[at]
	c, spec := detail.opening(org)
	detail.Cost = s.estimate(c, spec, detail.Template)
	detail.OptionCosts = s.optionCosts(c, spec, detail.Template)
	detail.Clusters, err = s.clustersOf(ctx, name, org)
	if err != nil {
		return detail, err
	}
	detail.Behind, err = s.BehindTemplates(ctx, detail.Clusters)
	return detail, err
}

// clustersOf returns the delivered clusters that some orgs have made from a template.
func (s *Service) clustersOf(ctx context.Context, template string, orgs ...string) ([]store.Listing, error) {
	clusters, err := s.Store.Listings(ctx, orgs...)
	return slices.DeleteFunc(clusters, func(c store.Listing) bool { return c.Template != template || c.Revision == 0 }), err
}
