// Package capi simulates Cluster API at v1beta2: the topology, Cluster, control plane,
// MachineDeployment and MachinePool controllers, and an infrastructure provider. Pools have no Machines.
//
// A back end that is built on Cluster API either calls Provide, or writes a Cluster that refers
// to kinds of its own. That Cluster follows their Available or Ready condition, or status.ready.
package capi

import (
	"cmp"
	"fmt"
	"slices"

	"slipway.dev/slipway/internal/config"
	"slipway.dev/slipway/internal/demo/sim"
)

const (
	group               = "cluster.x-k8s.io"
	controlPlaneGroup   = "controlplane." + group
	infrastructureGroup = "infrastructure." + group
	version             = "v1beta2"

	// ClusterNameLabel is on every part of a cluster.
	ClusterNameLabel      = group + "/cluster-name"
	controlPlaneNameLabel = group + "/control-plane-name"
	deploymentNameLabel   = group + "/deployment-name"
	ownedLabel            = "topology." + group + "/owned"
	finalizer             = "cluster." + group
)

// deadMachine is the outcome in which a control plane of three or more machines loses one, and keeps its quorum.
const deadMachine sim.Outcome = "dead-machine"

// Cluster API's kinds.
var (
	Cluster             = sim.Kind{Group: group, Version: version, Name: "Cluster"}
	ClusterClass        = sim.Kind{Group: group, Version: version, Name: "ClusterClass"}
	MachineDeployment   = sim.Kind{Group: group, Version: version, Name: "MachineDeployment"}
	Machine             = sim.Kind{Group: group, Version: version, Name: "Machine"}
	MachinePool         = sim.Kind{Group: group, Version: version, Name: "MachinePool"}
	KubeadmControlPlane = sim.Kind{Group: controlPlaneGroup, Version: version, Name: "KubeadmControlPlane"}
	DevCluster          = sim.Kind{Group: infrastructureGroup, Version: version, Name: "DevCluster"}
)

// New seeds each template's ClusterClass, and simulates the providers that those classes name.
func New(site sim.Site) (sim.Backend, error) {
	shared, err := readClass(sharedClass)
	if err != nil {
		return sim.Backend{}, err
	}
	seeds := []*sim.Object{classSeed(shared, sharedNamespace, shared.GetName())}
	classNamespaces := []string{sharedNamespace}
	for _, template := range site.Templates {
		class, err := templateClass(template)
		if err != nil {
			return sim.Backend{}, fmt.Errorf("template %s: %w", template.Name, err)
		}
		namespaces := site.Namespaces
		if namespace := template.Upstream.Namespace; namespace != "" {
			namespaces = []string{namespace}
			classNamespaces = including(classNamespaces, namespace)
		}
		for _, namespace := range namespaces {
			seeds = append(seeds, classSeed(class, namespace, template.Upstream.Name))
		}
	}

	controlPlanes := []sim.Kind{KubeadmControlPlane}
	infrastructures := []sim.Kind{DevCluster}
	for _, class := range seeds {
		controlPlanes = including(controlPlanes, providerKind(class, "controlPlane", KubeadmControlPlane))
		infrastructures = including(infrastructures, providerKind(class, "infrastructure", DevCluster))
	}
	backend := sim.Backend{
		Kinds: slices.Concat(controlPlanes, infrastructures,
			[]sim.Kind{Cluster, ClusterClass, MachineDeployment, MachinePool, Machine, ResourceSet, ResourceSetBinding}),
		Seeds: seeds,
		Controllers: []sim.Controller{
			{Kind: Cluster, Step: stepCluster},
			{Kind: ClusterClass, Step: stepClass},
			{Kind: ResourceSet, Step: stepResourceSet},
			{Kind: MachineDeployment, Step: stepDeploymentOrRemoval},
			{Kind: MachinePool, Step: ofCluster(stepPool)},
		},
		Configure: func(c *config.Config) {
			for i := range c.Orgs {
				c.Orgs[i].TemplateNamespaces = including(c.Orgs[i].TemplateNamespaces, classNamespaces...)
			}
		},
	}
	for _, kind := range controlPlanes {
		backend.Controllers = append(backend.Controllers, sim.Controller{Kind: kind, Step: ofCluster(stepControlPlane)})
	}
	for _, kind := range infrastructures {
		backend.Controllers = append(backend.Controllers, sim.Controller{Kind: kind, Step: ofCluster(stepInfrastructure)})
	}
	return backend, nil
}

// ofCluster steps a part only while its Cluster is there and is being reconciled.
func ofCluster(step func(s *sim.Step, cluster, part *sim.Object) error) func(*sim.Step, *sim.Object) error {
	return func(s *sim.Step, part *sim.Object) error {
		name := cmp.Or(sim.Text(part, "spec", "clusterName"), part.GetLabels()[ClusterNameLabel])
		cluster := s.Get(Cluster, part.GetNamespace(), name)
		if cluster == nil || sim.OptedOut(cluster) || paused(cluster) || sim.Deleting(cluster) || sim.Deleting(part) {
			return nil
		}
		if err := adopt(s, cluster, part); err != nil {
			return err
		}
		return step(s, cluster, part)
	}
}

// adopt gives a part that someone else wrote the label and the owner that Cluster API gives it.
func adopt(s *sim.Step, cluster, part *sim.Object) error {
	if part == nil || sim.Deleting(part) {
		return nil
	}
	marks := &sim.Object{}
	marks.SetLabels(map[string]string{ClusterNameLabel: cluster.GetName()})
	if len(part.GetOwnerReferences()) == 0 {
		sim.Own(cluster, marks)
	}
	return s.Patch(part, marks.Object)
}

func paused(cluster *sim.Object) bool {
	_, annotated := cluster.GetAnnotations()[group+"/paused"]
	return annotated || sim.Field[bool](cluster, "spec", "paused")
}

func including[T comparable](set []T, items ...T) []T {
	for _, item := range items {
		if !slices.Contains(set, item) {
			set = append(set, item)
		}
	}
	return set
}
