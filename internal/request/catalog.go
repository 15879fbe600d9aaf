package request

import (
	"cmp"
	"slices"
	"strings"

	"slipway.dev/slipway/internal/catalog"
	"slipway.dev/slipway/internal/cluster"
	"slipway.dev/slipway/internal/config"
	"slipway.dev/slipway/internal/cost"
	"slipway.dev/slipway/internal/identity"
	"slipway.dev/slipway/internal/plan"
	"slipway.dev/slipway/internal/values"
)

// CatalogEntry is a template that an org may order.
type CatalogEntry struct {
	cluster.Template
	// BackEnd is the title of the template's driver.
	BackEnd string
	// hub is the first of the org's on which the template can be ordered.
	hub string
}

// rank puts golden paths first, and deprecated templates last.
func (e CatalogEntry) rank() int {
	switch {
	case e.Deprecated != nil:
		return 2
	case e.Exposure != nil:
		return 0
	}
	return 1
}

// opening returns a cluster as a new form of the entry describes it.
func (e CatalogEntry) opening(org string) (cluster.Cluster, cluster.Spec) {
	return cluster.Cluster{Org: org, Hub: e.hub}, cluster.Spec{Org: org, Template: e.Name, Values: plan.Starter(e.Template, nil)}
}

// StartingCost estimates a cluster as the entry's form opens.
func (s *Service) StartingCost(org string, entry CatalogEntry) cost.Estimate {
	c, spec := entry.opening(org)
	return s.estimate(c, spec, entry.Template)
}

// Matches reports whether each word of a search is part of the entry's name, title, description or back end.
func (e CatalogEntry) Matches(search string) bool {
	text := strings.ToLower(strings.Join([]string{e.Name, e.Title, e.Description, e.BackEnd, e.Driver}, " "))
	return !slices.ContainsFunc(strings.Fields(strings.ToLower(search)), func(word string) bool { return !strings.Contains(text, word) })
}

// CatalogEntries returns the org's catalog.
func (s *Service) CatalogEntries(caller identity.Caller, orgName string) ([]CatalogEntry, error) {
	org, err := s.org(caller, orgName)
	if err != nil {
		return nil, err
	}
	var entries []CatalogEntry
	for _, hub := range s.hubsOf(org) {
		configured, _ := s.Config.Hub(hub)
		for _, template := range s.Catalog.ForOrg(hub, s.Env(org, hub)) {
			listed := slices.ContainsFunc(entries, func(entry CatalogEntry) bool { return entry.Name == template.Name })
			carried := slices.ContainsFunc(s.TargetsOf(org), func(target config.Target) bool {
				return target.Hub == hub && s.Targets[target.Name].Supports(template.Driver)
			})
			if !listed && configured.Enables(template.Driver) && carried && config.MatchesTemplate(org.Templates, template.Name) {
				entries = append(entries, CatalogEntry{template, s.Drivers[template.Driver].Info().Title, hub})
			}
		}
	}
	slices.SortStableFunc(entries, func(a, b CatalogEntry) int {
		return cmp.Or(cmp.Compare(a.rank(), b.rank()), cmp.Compare(a.BackEnd, b.BackEnd))
	})
	return entries, nil
}

// Suggest ranks the org's templates that fit pasted input. The problems are those of input that cannot be read.
func (s *Service) Suggest(caller identity.Caller, org string, sources []values.Source) ([]plan.Suggestion, cluster.Problems, error) {
	templates, err := s.catalogTemplates(caller, org)
	if err != nil {
		return nil, nil, err
	}
	templates = slices.DeleteFunc(templates, func(t cluster.Template) bool { return t.Deprecated != nil })
	suggestions, problems := plan.SuggestTemplates(templates, s.Drivers, sources)
	return suggestions, problems, nil
}

// BrokenTemplates lists, for platform admins, the template folders that could not be loaded.
func (s *Service) BrokenTemplates(caller identity.Caller) []catalog.BrokenTemplate {
	if !caller.PlatformAdmin {
		return nil
	}
	return s.Catalog.BrokenTemplates()
}

func (s *Service) org(caller identity.Caller, name string) (config.Org, error) {
	_, err := caller.MembershipIn(name)
	org, _ := s.Config.Org(name)
	return org, err
}

// hubsOf includes "" if one of the org's targets feeds no hub.
func (s *Service) hubsOf(org config.Org) (hubs []string) {
	for _, target := range s.TargetsOf(org) {
		if !slices.Contains(hubs, target.Hub) {
			hubs = append(hubs, target.Hub)
		}
	}
	return hubs
}

// ScrubPaste returns pasted input without what any of the org's templates would take for a secret, so that it can be shown again.
func (s *Service) ScrubPaste(caller identity.Caller, org string, sources []values.Source) (plan.ScrubbedText, error) {
	templates, err := s.catalogTemplates(caller, org)
	return plan.Scrub(templates, s.Drivers, sources...), err
}

func (s *Service) catalogTemplates(caller identity.Caller, org string) ([]cluster.Template, error) {
	if err := caller.MayRequest(org); err != nil {
		return nil, err
	}
	entries, err := s.CatalogEntries(caller, org)
	var templates []cluster.Template
	for _, entry := range entries {
		templates = append(templates, entry.Template)
	}
	return templates, err
}
