package platform

import (
	"slipway.dev/slipway/internal/cluster"
	"slipway.dev/slipway/internal/config"
	"slipway.dev/slipway/internal/driver"
	"slipway.dev/slipway/internal/values"
)

// TargetsOf returns the targets that an org may use.
func (p *Platform) TargetsOf(org config.Org) []config.Target {
	targets := make([]config.Target, len(org.Targets))
	for i, name := range org.Targets {
		targets[i], _ = p.Config.Target(name)
	}
	return targets
}

// Env gives each driver its view of an org and a hub.
func (p *Platform) Env(org config.Org, hubName string) func(driverName string) driver.Env {
	var snapshot driver.HubSnapshot
	if hub, ok := p.Hubs[hubName]; ok {
		snapshot = hub.Observer.Snapshot()
	}
	return func(driverName string) driver.Env {
		env := driver.Env{
			Org: org.Name, Namespace: org.Namespace, TemplateNamespaces: org.TemplateNamespaces,
			Settings: org.Drivers[driverName], Hub: snapshot,
		}
		for _, c := range org.Credentials {
			if c.Driver == driverName {
				credential := driver.Credential{Name: c.Name, Description: c.Description, Allows: c.Allows, Settings: c.Settings}
				env.Credentials = append(env.Credentials, credential)
			}
		}
		return env
	}
}

// MergeLayers merges the operator's layers of values and locks that apply to a template.
func MergeLayers(layers []config.ValuesLayer, template string) (text string, locked []cluster.Path) {
	var maps []map[string]any
	for _, layer := range layers {
		if config.MatchesTemplate(layer.Templates, template) {
			maps, locked = append(maps, layer.Values), append(locked, layer.Locked...)
		}
	}
	if merged := values.Merge(maps...); len(merged) > 0 {
		text = values.Marshal(merged)
	}
	return text, locked
}
