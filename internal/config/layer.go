package config

import (
	"path"
	"slices"

	"slipway.dev/slipway/internal/cluster"
)

// PlacedLayer is a hub's values or an org's preset, with its place in the file.
type PlacedLayer struct {
	ValuesLayer
	Key cluster.Path
	// ReachesHub is true if the layer may apply to a template that is found on a hub.
	ReachesHub bool
}

// Layers returns the hubs' values, and then the orgs' presets.
func (c *Config) Layers() []PlacedLayer {
	var layers []PlacedLayer
	for i, hub := range c.Hubs {
		for j, layer := range hub.Values {
			key := cluster.Path("hubs").Index(i).Key("values").Index(j)
			reaches := slices.ContainsFunc(c.Orgs, func(org Org) bool { return c.reaches(layer, org, hub) })
			layers = append(layers, PlacedLayer{layer, key, reaches})
		}
	}
	for i, org := range c.Orgs {
		for j, layer := range org.Presets {
			key := cluster.Path("orgs").Index(i).Key("presets").Index(j)
			reaches := slices.ContainsFunc(c.Hubs, func(hub Hub) bool { return c.reaches(layer, org, hub) })
			layers = append(layers, PlacedLayer{layer, key, reaches})
		}
	}
	return layers
}

// reaches reports whether the org may order templates that are found on the hub, and the layer may match those.
func (c *Config) reaches(layer ValuesLayer, org Org, hub Hub) bool {
	usesHub := slices.ContainsFunc(org.Targets, func(name string) bool {
		target, _ := c.Target(name)
		return target.Hub == hub.Name
	})
	return usesHub && slices.ContainsFunc(org.Templates, hub.MayHold) && slices.ContainsFunc(layer.Templates, hub.MayHold)
}

// MayHold reports whether a pattern could match the name of a template that is found on this hub (HUB.NAMESPACE.NAME).
func (h Hub) MayHold(pattern string) bool {
	// The name of a template on a hub starts with the hub's name and a dot, so some prefix of the pattern must match that.
	for end := range len(pattern) {
		matched, _ := path.Match(pattern[:end+1], h.Name+".")
		if matched {
			return true
		}
	}
	return false
}
