package config

import (
	"maps"
	"slices"
	"strings"

	"slipway.dev/slipway/internal/cluster"
)

// defaultPaths has an entry for each layout of a Git repository.
var defaultPaths = map[string]string{
	"plain":      "clusters/" + OrgPlaceholder,
	"patterns":   "values-hub.yaml",
	"giantswarm": "",
}

func (c *Config) checkLayout(found *problems, key cluster.Path, target Target) {
	git := target.Git
	if _, known := defaultPaths[git.Layout]; !known {
		found.add(key.Key("layout"), "must be one of: %s", strings.Join(slices.Sorted(maps.Keys(defaultPaths)), ", "))
		return
	}
	if git.Layout == "giantswarm" {
		found.required(key.Key("path"), git.Path)
		found.required(key.Key("fluxSource"), git.FluxSource)
	} else if git.FluxSource != "" {
		found.add(key.Key("fluxSource"), "is only for the giantswarm layout")
	}
	users := slices.DeleteFunc(slices.Clone(c.Orgs), func(org Org) bool { return !slices.Contains(org.Targets, target.Name) })
	// In the Validated Patterns layout, orgs share one values file and each has its own group in it.
	if len(users) > 1 && git.Path != "" && git.Layout != "patterns" && !strings.Contains(git.Path, OrgPlaceholder) {
		found.add(key.Key("path"), "must contain %s, since several orgs use this target", OrgPlaceholder)
	}
}
