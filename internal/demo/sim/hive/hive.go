// Package hive simulates OpenShift Hive, with the parts of ACM and External Secrets that its clusters meet.
package hive

import (
	"encoding/json"
	"maps"
	"slices"

	"slipway.dev/slipway/internal/config"
	"slipway.dev/slipway/internal/demo/sim"
)

const (
	hiveGroup = "hive.openshift.io"
	ocmGroup  = "cluster.open-cluster-management.io"
)

var (
	deploymentKind     = sim.Kind{Group: hiveGroup, Version: "v1", Name: "ClusterDeployment"}
	machinePoolKind    = sim.Kind{Group: hiveGroup, Version: "v1", Name: "MachinePool"}
	poolKind           = sim.Kind{Group: hiveGroup, Version: "v1", Name: "ClusterPool"}
	claimKind          = sim.Kind{Group: hiveGroup, Version: "v1", Name: "ClusterClaim"}
	imageSetKind       = sim.Kind{Group: hiveGroup, Version: "v1", Name: "ClusterImageSet", ClusterScoped: true}
	managedClusterKind = sim.Kind{Group: ocmGroup, Version: "v1", Name: "ManagedCluster", ClusterScoped: true}
	clusterSetKind     = sim.Kind{Group: ocmGroup, Version: "v1beta2", Name: "ManagedClusterSet", ClusterScoped: true}
	addonConfigKind    = sim.Kind{Group: "agent.open-cluster-management.io", Version: "v1", Name: "KlusterletAddonConfig"}
	externalSecretKind = sim.Kind{Group: "external-secrets.io", Version: "v1", Name: "ExternalSecret"}
)

// New returns the simulation of Hive.
func New(sim.Site) (sim.Backend, error) {
	return sim.Backend{
		Kinds: []sim.Kind{
			deploymentKind, machinePoolKind, poolKind, claimKind, imageSetKind,
			managedClusterKind, clusterSetKind, addonConfigKind, externalSecretKind,
		},
		// The hidden ones let the published patterns' examples install.
		Seeds: slices.Concat(imageSets("true", "4.20.24", "4.19.33"), imageSets("false", "4.15.2", "4.14.12", "4.14.10", "4.10.18")),
		Controllers: []sim.Controller{
			{Kind: deploymentKind, Step: stepDeployment},
			{Kind: machinePoolKind, Step: stepMachinePool},
			{Kind: poolKind, Step: stepPool},
			{Kind: claimKind, Step: stepClaim},
			{Kind: managedClusterKind, Step: stepManagedCluster},
			{Kind: externalSecretKind, Step: stepExternalSecret},
		},
		Configure: configure,
	}, nil
}

func imageSets(visible string, versions ...string) (sets []*sim.Object) {
	for _, version := range versions {
		spec := sim.Map{"releaseImage": "registry.example.com/ocp-release:" + version}
		set := imageSetKind.New("", "img"+version+"-multi-appsub", sim.Map{"spec": spec})
		set.SetLabels(map[string]string{"channel": "fast", "visible": visible})
		sets = append(sets, set)
	}
	return sets
}

// configure allows the chart's default keys, and gives the first org the groups of the patterns' examples.
func configure(cfg *config.Config) {
	sim.EditCredentials(cfg, "hive", func(credential *config.Credential) {
		for _, key := range []string{"aws", "azureOsServicePrincipal", "gcpOsServiceAccount", "openshiftPullSecret", "privatekey"} {
			credential.Allows = append(credential.Allows, "secret/data/hub/"+key)
		}
	})
	if cfg.Orgs[0].Drivers == nil {
		cfg.Orgs[0].Drivers = map[string]json.RawMessage{}
	}
	cfg.Orgs[0].Drivers["hive"] = json.RawMessage(`{"groups": ["region-one", "region-two", "group-one"]}`)
}

// report sets some conditions and status fields, and keeps the others. Hive's conditions have no generation.
func report(s *sim.Step, object *sim.Object, fields sim.Map, changes ...sim.Condition) error {
	var conditions []sim.Condition
	for _, item := range sim.Items(object, "status", "conditions") {
		conditions = append(conditions, sim.ConditionOf(object, sim.Text(item, "type")))
	}
	for _, change := range changes {
		if i := slices.IndexFunc(conditions, func(c sim.Condition) bool { return c.Type == change.Type }); i >= 0 {
			conditions[i] = change
		} else {
			conditions = append(conditions, change)
		}
	}
	list := sim.Conditions(object, conditions...)
	for _, item := range list {
		delete(item.(sim.Map), "observedGeneration")
	}
	status := sim.Map{}
	maps.Copy(status, sim.Field[sim.Map](object, "status"))
	maps.Copy(status, fields)
	status["conditions"] = list
	return s.SetStatus(object, status)
}
