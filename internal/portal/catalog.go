package portal

import (
	"cmp"
	"slices"

	"slipway.dev/slipway/internal/catalog"
	"slipway.dev/slipway/internal/cluster"
	"slipway.dev/slipway/internal/config"
	"slipway.dev/slipway/internal/driver"
	"slipway.dev/slipway/internal/plan"
	"slipway.dev/slipway/internal/values"
)

// Offer is a template that an org may order.
type Offer struct {
	cluster.Template
	// BackEnd is the title of the template's driver.
	BackEnd string
}

// Offers returns the org's catalog.
func (p *Portal) Offers(caller Caller, orgName string) ([]Offer, error) {
	org, err := p.org(caller, orgName)
	if err != nil {
		return nil, err
	}
	var offers []Offer
	for _, hub := range p.hubsOf(org) {
		configured, _ := p.parts.Config.Hub(hub)
		for _, template := range p.parts.Catalog.For(hub, p.envFor(org, hub)) {
			listed := slices.ContainsFunc(offers, func(offer Offer) bool { return offer.Name == template.Name })
			carried := slices.ContainsFunc(p.targetsOf(org), func(target config.Target) bool {
				return target.Hub == hub && p.parts.Targets[target.Name].Carries(template.Driver)
			})
			if !listed && configured.Enables(template.Driver) && carried && config.Matches(org.Templates, template.Name) {
				offers = append(offers, Offer{template, p.parts.Drivers[template.Driver].Info().Title})
			}
		}
	}
	slices.SortStableFunc(offers, func(a, b Offer) int { return cmp.Compare(a.BackEnd, b.BackEnd) })
	return offers, nil
}

// Suggest ranks the org's templates that fit pasted input. The problems are those of input that cannot be read.
func (p *Portal) Suggest(caller Caller, org string, sources []values.Source) ([]plan.Suggestion, cluster.Problems, error) {
	if err := caller.MayRequest(org); err != nil {
		return nil, nil, err
	}
	offers, err := p.Offers(caller, org)
	templates := make([]cluster.Template, len(offers))
	for i, offer := range offers {
		templates[i] = offer.Template
	}
	suggestions, problems := plan.Suggest(templates, p.parts.Drivers, sources)
	return suggestions, problems, err
}

// BrokenTemplates lists, for platform admins, the template folders that could not be loaded.
func (p *Portal) BrokenTemplates(caller Caller) []catalog.Broken {
	if !caller.PlatformAdmin {
		return nil
	}
	return p.parts.Catalog.Broken()
}

func (p *Portal) org(caller Caller, name string) (config.Org, error) {
	_, err := caller.In(name)
	org, _ := p.parts.Config.Org(name)
	return org, err
}

func (p *Portal) targetsOf(org config.Org) []config.Target {
	targets := make([]config.Target, len(org.Targets))
	for i, name := range org.Targets {
		targets[i], _ = p.parts.Config.Target(name)
	}
	return targets
}

// hubsOf includes "" if one of the org's targets feeds no hub.
func (p *Portal) hubsOf(org config.Org) (hubs []string) {
	for _, target := range p.targetsOf(org) {
		if !slices.Contains(hubs, target.Hub) {
			hubs = append(hubs, target.Hub)
		}
	}
	return hubs
}

func (p *Portal) envFor(org config.Org, hubName string) func(driverName string) driver.Env {
	var snapshot driver.Snapshot
	if hub, ok := p.parts.Hubs[hubName]; ok {
		snapshot = hub.Observer.Snapshot()
	}
	return func(driverName string) driver.Env {
		env := driver.Env{
			Org: org.Name, Namespace: org.Namespace, TemplateNamespaces: org.TemplateNamespaces,
			Settings: org.Drivers[driverName], Hub: snapshot,
		}
		for _, c := range org.Credentials {
			if c.Driver == driverName {
				env.Credentials = append(env.Credentials, driver.Credential{Name: c.Name, Description: c.Description, Allows: c.Allows, Settings: c.Settings})
			}
		}
		return env
	}
}

// flatten merges the operator's layers that apply to a template.
func flatten(layers []config.Layer, template string) (text string, locked []cluster.Path) {
	var maps []map[string]any
	for _, layer := range layers {
		if config.Matches(layer.Templates, template) {
			maps, locked = append(maps, layer.Values), append(locked, layer.Locked...)
		}
	}
	if merged := values.Merge(maps...); len(merged) > 0 {
		text = values.Marshal(merged)
	}
	return text, locked
}
