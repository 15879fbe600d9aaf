package hive

import (
	"slices"

	"slipway.dev/slipway/internal/cluster"
	"slipway.dev/slipway/internal/driver"
)

// Recognise takes pools, and deployments that come from none.
func (Driver) Recognise(object *driver.Object) driver.MatchConfidence {
	kind := driver.KindOf(object)
	return driver.OwnClusterIf(kind == poolKind || kind == deploymentKind && poolRef(object, "poolName") == "")
}

// Parts returns the install config, and what says where the credentials come from, but never the credentials.
func (Driver) Parts(object *driver.Object, seen []cluster.Ref) (parts []cluster.Ref) {
	name := object.GetName()
	spec := driver.Field[map[string]any](object.Object, "spec")
	switch driver.KindOf(object) {
	case deploymentKind:
		parts = []cluster.Ref{
			driver.SiblingRef(object, secretKind, driver.Field[string](spec, "provisioning", "installConfigSecretRef", "name")),
			driver.SiblingRef(object, machinePoolKind, name+"-"+workerPool),
			{Group: managedClusterKind.Group, Kind: managedClusterKind.Kind, Name: name},
		}
	case poolKind:
		parts = slices.DeleteFunc(slices.Clone(seen), func(ref cluster.Ref) bool { return ref != driver.SiblingRef(object, claimKind, ref.Name) })
		parts = append(parts, driver.SiblingRef(object, secretKind, driver.Field[string](spec, "installConfigSecretTemplateRef", "name")))
	default:
		return nil
	}
	if c := cloudIn(object); c != nil {
		for _, s := range []secret{c.account, pullSecret, sshKey} {
			parts = append(parts, driver.SiblingRef(object, externalSecretKind, name+s.suffix))
		}
	}
	return parts
}

// ControllerFields returns what ACM notes on a claim or detects of a cluster, and the power state of one that Hive puts to sleep.
func (Driver) ControllerFields(live *driver.Object) []cluster.Path {
	switch kind := driver.KindOf(live); {
	case kind == claimKind:
		return []cluster.Path{cluster.Path("metadata.annotations").Key(ocmGroup + "/createmanagedcluster")}
	case kind == managedClusterKind:
		return []cluster.Path{"metadata.labels.cloud", "metadata.labels.vendor"}
	case kind == deploymentKind && driver.Field[string](live.Object, "spec", "hibernateAfter") != "":
		return []cluster.Path{"spec.powerState"}
	}
	return nil
}

// ConfigFields returns sizes, lifetimes and the power state, unless Hive sets that for a pool or after a time.
func (Driver) ConfigFields(live *driver.Object) []cluster.Path {
	switch driver.KindOf(live) {
	case deploymentKind:
		if poolRef(live, "poolName") != "" {
			return nil
		}
		fields := driver.ChildPaths("spec", "hibernateAfter", "preserveOnDelete", "ingress", "certificateBundles")
		if driver.Field[string](live.Object, "spec", "hibernateAfter") == "" {
			fields = append(fields, "spec.powerState")
		}
		return fields
	case machinePoolKind:
		return driver.ChildPaths("spec", "replicas", "autoscaling", "labels", "taints")
	case poolKind:
		return driver.ChildPaths("spec", "size", "runningCount", "maxSize", "maxConcurrent", "hibernateAfter",
			"installAttemptsLimit", "claimLifetime", "labels")
	case claimKind:
		return []cluster.Path{"spec.lifetime"}
	}
	return nil
}

// Endpoints returns the addresses of a ClusterDeployment, or of each claimed cluster of a pool. A pool's spare clusters belong to
// nobody yet.
func (Driver) Endpoints(main *driver.Object, others []*driver.Object) (endpoints []cluster.Endpoint) {
	if driver.KindOf(main) == deploymentKind {
		return []cluster.Endpoint{endpointOf(main, "")}
	}
	for _, object := range others {
		if claim := poolRef(object, "claimName"); claim != "" && driver.KindOf(object) == deploymentKind {
			endpoints = append(endpoints, endpointOf(object, claim))
		}
	}
	return endpoints
}

func endpointOf(cd *driver.Object, name string) cluster.Endpoint {
	endpoint := cluster.Endpoint{
		Name:       name,
		APIURL:     driver.Field[string](cd.Object, "status", "apiURL"),
		ConsoleURL: driver.Field[string](cd.Object, "status", "webConsoleURL"),
	}
	if secret := driver.Field[string](cd.Object, "spec", "clusterMetadata", "adminKubeconfigSecretRef", "name"); secret != "" {
		endpoint.Kubeconfig = cluster.SecretKey{Namespace: cd.GetNamespace(), Name: secret, Key: "kubeconfig"}
	}
	return endpoint
}

// Usage counts a deployment, or a pool's spares and claims. It finds no ranges: only the install config, a Secret, has them.
func (Driver) Usage(main *driver.Object, others []*driver.Object) driver.Usage {
	if driver.KindOf(main) != poolKind {
		return driver.Usage{QuotaAmount: cluster.QuotaAmount{Clusters: 1, Nodes: nodesOf(main, others)}}
	}
	wanted := driver.CountAt(main.Object, "spec.size", 0) + len(driver.OfKind(others, claimKind))
	wanted = min(wanted, driver.CountAt(main.Object, "spec.maxSize", wanted))
	var amount cluster.QuotaAmount
	for _, cd := range driver.OfKind(others, deploymentKind) {
		amount = amount.Plus(cluster.QuotaAmount{Clusters: 1, Nodes: nodesOf(cd, others)})
	}
	toCome := max(wanted-amount.Clusters, 0)
	return driver.Usage{QuotaAmount: amount.Plus(cluster.QuotaAmount{Clusters: toCome, Nodes: toCome * 2 * defaultNodes})}
}

// nodesOf takes the installer's defaults for the control plane, and for workers that no MachinePool has taken over.
func nodesOf(cd *driver.Object, others []*driver.Object) int {
	nodes := defaultNodes
	installed := defaultNodes
	for _, machines := range driver.OfKind(others, machinePoolKind) {
		spec := driver.Field[map[string]any](machines.Object, "spec")
		if machines.GetNamespace() != cd.GetNamespace() || driver.Field[string](spec, "clusterDeploymentRef", "name") != cd.GetName() {
			continue
		}
		nodes += driver.CountAt(spec, "autoscaling.maxReplicas", driver.CountAt(spec, "replicas", 1))
		if spec["name"] == workerPool {
			installed = 0
		}
	}
	return nodes + installed
}
