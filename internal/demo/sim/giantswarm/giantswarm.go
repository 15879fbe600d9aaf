// Package giantswarm simulates Giant Swarm's app operators, and the cluster charts that they install.
package giantswarm

import (
	"cmp"

	"slipway.dev/slipway/internal/config"
	"slipway.dev/slipway/internal/demo/sim"
)

// Giant Swarm's kinds.
var (
	App     = sim.Kind{Group: "application.giantswarm.io", Version: "v1alpha1", Name: "App"}
	Release = sim.Kind{Group: "release.giantswarm.io", Version: "v1alpha1", Name: "Release", ClusterScoped: true}
)

const credential = "demo"

// New seeds the releases and the orgs' credential. The Cluster API simulation must run beside it.
func New(site sim.Site) (sim.Backend, error) {
	backend := sim.Backend{
		Kinds:       []sim.Kind{App, Release},
		Controllers: []sim.Controller{{Kind: App, Step: stepApp}},
		Configure:   func(c *config.Config) { configure(c, site) },
	}
	for _, r := range releases {
		backend.Seeds = append(backend.Seeds, r.object())
	}
	for _, namespace := range site.Namespaces {
		backend.Seeds = append(backend.Seeds, sim.Secret.New(namespace, credential, sim.Map{"stringData": sim.Map{"values": "{}"}}))
	}
	return backend, nil
}

// configure gives the hub the values that an installation supplies, and lets the credential stand for the charts' default identities.
func configure(c *config.Config, site sim.Site) {
	const baseDomain = "demo.invalid"
	for i := range c.Hubs {
		hub := &c.Hubs[i]
		global := sim.Map{"managementCluster": hub.Name, "connectivity": sim.Map{"baseDomain": baseDomain}}
		layer := config.ValuesLayer{Values: sim.Map{"global": global}}
		for _, template := range site.Templates {
			layer.Templates = append(layer.Templates, template.Name)
		}
		if len(layer.Templates) > 0 {
			hub.Values = append(hub.Values, layer)
		}
	}
	sim.EditCredentials(c, "giantswarm", func(credential *config.Credential) {
		credential.Allows = []string{"default", "cluster-identity", "org-giantswarm"}
	})
}

type release struct{ provider, number, chart, kubernetes, state string }

// releases are samples: the demo needs several, in more than one state.
var releases = []release{
	{provider: "aws", number: "34.5.0", chart: "7.7.3", kubernetes: "1.34.10"},
	{provider: "aws", number: "34.4.0", chart: "7.7.3", kubernetes: "1.34.8"},
	{provider: "aws", number: "33.4.0", chart: "6.5.1", kubernetes: "1.33.6"},
	{provider: "aws", number: "35.0.0", chart: "9.0.0", kubernetes: "1.35.2", state: "preview"},
	{provider: "azure", number: "34.5.0", chart: "5.4.2", kubernetes: "1.34.10"},
	{provider: "vsphere", number: "34.5.0", chart: "5.1.4", kubernetes: "1.34.10"},
}

func (r release) object() *sim.Object {
	return Release.New("", r.provider+"-"+r.number, sim.Map{"spec": sim.Map{
		"state": cmp.Or(r.state, "active"), "date": "2026-07-23T09:00:00Z", "apps": []any{},
		"components": []any{
			sim.Map{"name": "cluster-" + r.provider, "catalog": "cluster", "version": r.chart},
			sim.Map{"name": "kubernetes", "version": r.kubernetes},
		},
	}})
}
