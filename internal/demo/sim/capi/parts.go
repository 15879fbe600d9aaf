package capi

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	"slipway.dev/slipway/internal/demo/sim"
)

// Shape is the version and the machine counts of a simulated cluster.
type Shape struct {
	// Version is Kubernetes', such as v1.34.1.
	Version              string
	ControlPlaneReplicas int64
	Workers              []Worker

	controlPlane, infrastructure sim.Kind
}

// Worker describes one group of a simulated cluster's workers: a MachineDeployment or, if Pool is set, a MachinePool.
type Worker struct {
	Name     string
	Pool     bool
	Replicas int64

	// class is the worker's class in a ClusterClass, if it has one.
	class *sim.Object
}

// A workerFlavour is what differs between deployments and pools.
type workerFlavour struct {
	kind        sim.Kind
	list, label string
}

var workerFlavours = []workerFlavour{
	{MachineDeployment, "machineDeployments", "topology." + group + "/deployment-name"},
	{MachinePool, "machinePools", "topology." + group + "/pool-name"},
}

// Provide simulates a chart that renders a Cluster with no topology, and its control plane and workers.
// cluster has the metadata to give it, sim.OutcomeLabel included. Call Provide on every step, so that changes of shape are applied.
// It returns the live Cluster, which becomes Available in about ten ticks.
func Provide(s *sim.Step, cluster *sim.Object, shape Shape) (*sim.Object, error) {
	shape.controlPlane = KubeadmControlPlane
	shape.infrastructure = DevCluster
	cluster.Object["spec"] = shape.refs(cluster)
	if err := s.Apply(cluster); err != nil {
		return nil, err
	}
	live := s.Get(Cluster, cluster.GetNamespace(), cluster.GetName())
	if sim.Deleting(live) || sim.OptedOut(live) {
		return live, nil
	}
	return live, shape.makeParts(s, live)
}

func hasTopology(cluster *sim.Object) bool {
	return sim.Field[sim.Map](cluster, "spec", "topology") != nil
}

// partName follows the topology controller's scheme, or else the usual one of charts.
func partName(cluster *sim.Object, kind sim.Kind, worker string) string {
	name := cluster.GetName()
	if worker != "" {
		name += "-" + worker
	}
	if hasTopology(cluster) {
		return sim.GeneratedName(name+"-", cluster, kind.Name+worker)
	}
	return name
}

func newPart(cluster *sim.Object, kind sim.Kind, worker string, spec sim.Map) *sim.Object {
	part := kind.New(cluster.GetNamespace(), partName(cluster, kind, worker), sim.Map{"spec": spec})
	labels := map[string]string{ClusterNameLabel: cluster.GetName()}
	if hasTopology(cluster) {
		labels[ownedLabel] = ""
		for _, flavour := range workerFlavours {
			if flavour.kind == kind {
				labels[flavour.label] = worker
			}
		}
	}
	part.SetLabels(labels)
	return sim.Own(cluster, part)
}

func (shape Shape) refs(cluster *sim.Object) sim.Map {
	ref := func(kind sim.Kind) sim.Map {
		return sim.Map{"apiGroup": kind.Group, "kind": kind.Name, "name": partName(cluster, kind, "")}
	}
	return sim.Map{"controlPlaneRef": ref(shape.controlPlane), "infrastructureRef": ref(shape.infrastructure)}
}

func (shape Shape) makeParts(s *sim.Step, cluster *sim.Object) error {
	endpoint := sim.Map{"host": fmt.Sprintf("%s.%s.demo.invalid", cluster.GetName(), cluster.GetNamespace()), "port": int64(6443)}
	controlPlane := newPart(cluster, shape.controlPlane, "", sim.Map{"version": shape.Version, "replicas": shape.ControlPlaneReplicas})
	if err := s.Apply(newPart(cluster, shape.infrastructure, "", sim.Map{"controlPlaneEndpoint": endpoint}), controlPlane); err != nil {
		return err
	}
	// Workers may not be newer than the control plane, so they wait for its upgrade.
	reached := cmp.Or(sim.Text(s.Get(shape.controlPlane, cluster.GetNamespace(), controlPlane.GetName()), "status", "version"), shape.Version)
	unwanted := workersOf(s, cluster)
	for _, worker := range shape.Workers {
		part := worker.object(cluster, reached)
		if err := s.Apply(part); err != nil {
			return err
		}
		unwanted = slices.DeleteFunc(unwanted, func(live *sim.Object) bool { return title(live) == title(part) })
	}
	return s.Delete(slices.DeleteFunc(unwanted, func(live *sim.Object) bool {
		_, owned := live.GetLabels()[ownedLabel]
		return hasTopology(cluster) && !owned
	})...)
}

func (w Worker) object(cluster *sim.Object, kubernetes string) *sim.Object {
	kind := MachineDeployment
	bootstrap := "KubeadmConfigTemplate"
	machines := "DevMachineTemplate"
	if w.Pool {
		kind = MachinePool
		machines = "DevMachinePoolTemplate"
	}
	ref := func(apiGroup, part, otherwise string) sim.Map {
		name := cmp.Or(sim.Text(w.class, part, "templateRef", "kind"), otherwise)
		if w.Pool {
			name = strings.TrimSuffix(name, "Template")
		}
		return sim.Map{"apiGroup": apiGroup, "kind": name, "name": partName(cluster, sim.Kind{Name: name}, w.Name)}
	}
	template := sim.Map{"spec": sim.Map{
		"clusterName":       cluster.GetName(),
		"version":           kubernetes,
		"bootstrap":         sim.Map{"configRef": ref("bootstrap."+group, "bootstrap", bootstrap)},
		"infrastructureRef": ref(infrastructureGroup, "infrastructure", machines),
	}}
	spec := sim.Map{"clusterName": cluster.GetName(), "replicas": w.Replicas, "template": template}
	part := newPart(cluster, kind, w.Name, spec)
	if labels := sim.Field[sim.Map](part, "metadata", "labels"); !w.Pool {
		template["metadata"] = sim.Map{"labels": labels}
		spec["selector"] = sim.Map{"matchLabels": labels}
	}
	return part
}

func workersOf(s *sim.Step, cluster *sim.Object) (workers []*sim.Object) {
	for _, flavour := range workerFlavours {
		workers = append(workers, s.List(flavour.kind, cluster.GetNamespace(), ClusterNameLabel, cluster.GetName())...)
	}
	return workers
}

// referred returns what one of the Cluster's two references leads to, or nil.
func referred(s *sim.Step, cluster *sim.Object, ref string) *sim.Object {
	kind, declared := s.Kind(sim.Text(cluster, "spec", ref, "apiGroup"), sim.Text(cluster, "spec", ref, "kind"))
	if !declared {
		return nil
	}
	return s.Get(kind, cluster.GetNamespace(), sim.Text(cluster, "spec", ref, "name"))
}

// title is how Cluster API's messages name an object.
func title(object *sim.Object) string { return object.GetKind() + " " + object.GetName() }
