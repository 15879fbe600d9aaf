// Package k0rdent simulates k0rdent's ClusterDeployment controller, and the Helm release that it asks of Flux.
// The Cluster that a chart would render is left to the simulation of Cluster API.
package k0rdent

import (
	_ "embed"
	"fmt"

	"slipway.dev/slipway/internal/demo/sim"
	"slipway.dev/slipway/internal/values"
)

const group, version = "k0rdent.mirantis.com", "v1beta1"

var (
	clusterDeployment = sim.Kind{Group: group, Version: version, Name: "ClusterDeployment"}
	clusterTemplate   = sim.Kind{Group: group, Version: version, Name: "ClusterTemplate"}
	serviceTemplate   = sim.Kind{Group: group, Version: version, Name: "ServiceTemplate"}
	credential        = sim.Kind{Group: group, Version: version, Name: "Credential"}
	sveltosCluster    = sim.Kind{Group: "lib.projectsveltos.io", Version: version, Name: "SveltosCluster"}
)

//go:embed seeds.yaml
var commonSeeds []byte

var addOns = []string{"cert-manager-1-18-2", "ingress-nginx-4-13-0", "kyverno-3-4-4"}

// New seeds each org's namespace with ClusterTemplates, add-ons and a Credential.
func New(site sim.Site) (sim.Backend, error) {
	documents, problems := values.Read(values.Source{Name: "seeds.yaml", Bytes: commonSeeds})
	if problems.HasBlocker() {
		return sim.Backend{}, fmt.Errorf("seeds.yaml: %v", problems)
	}
	backend := sim.Backend{
		Kinds:       []sim.Kind{clusterDeployment, clusterTemplate, serviceTemplate, credential, sveltosCluster},
		Controllers: []sim.Controller{{Kind: clusterDeployment, Step: stepDeployment}, {Kind: sveltosCluster, Step: stepSveltosCluster}},
	}
	for _, namespace := range site.Namespaces {
		for _, template := range site.Templates {
			defaults, problems := values.Parse("values.yaml", template.Defaults)
			if defaults == nil {
				return sim.Backend{}, fmt.Errorf("template %s: %v", template.Name, problems)
			}
			// One provider for all, so that one credential suits them all.
			status := sim.Map{"valid": true, "providers": []any{"infrastructure-docker"}, "config": defaults.Data(nil)}
			backend.Seeds = append(backend.Seeds, chartSeed(clusterTemplate, namespace, template.Upstream.Name, status))
		}
		for _, name := range addOns {
			backend.Seeds = append(backend.Seeds, chartSeed(serviceTemplate, namespace, name, sim.Map{"valid": true}))
		}
		for _, document := range documents {
			seed := &sim.Object{Object: document.Data(nil)}
			seed.SetNamespace(namespace)
			backend.Seeds = append(backend.Seeds, seed)
		}
	}
	return backend, nil
}

func chartSeed(kind sim.Kind, namespace, name string, status sim.Map) *sim.Object {
	helm := sim.Map{"chartRef": sim.Map{"kind": "HelmChart", "name": name}}
	return kind.New(namespace, name, sim.Map{"spec": sim.Map{"helm": helm}, "status": status})
}
