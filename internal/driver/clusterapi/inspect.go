package clusterapi

import (
	"cmp"
	"net"
	"slices"
	"strconv"
	"strings"

	"slipway.dev/slipway/internal/cluster"
	"slipway.dev/slipway/internal/driver"
)

// planesWithUserKubeconfig are those of EKS and GKE. Their usual Secret holds the controllers' own short-lived cloud token.
// People get another, which signs in with their own cloud account.
var planesWithUserKubeconfig = []string{"AWSManagedControlPlane", "GCPManagedControlPlane"}

// Endpoints returns the cluster's API address, and the Secret in which Cluster API keeps its kubeconfig.
func (Base) Endpoints(main *driver.Object, others []*driver.Object) []cluster.Endpoint {
	var url string
	suffix := "-kubeconfig"
	for _, object := range append([]*driver.Object{main}, others...) {
		url = cmp.Or(url, apiURL(object))
		plane := cmp.Or(driver.Field[string](object.Object, "spec", "controlPlaneRef", "kind"), object.GetKind())
		if slices.Contains(planesWithUserKubeconfig, plane) {
			suffix = "-user-kubeconfig"
		}
	}
	kubeconfig := cluster.SecretKey{Namespace: main.GetNamespace(), Name: main.GetName() + suffix, Key: "value"}
	return []cluster.Endpoint{{APIURL: url, Kubeconfig: kubeconfig}}
}

func apiURL(object *driver.Object) string {
	fields := driver.Field[map[string]any](object.Object, "spec", "controlPlaneEndpoint")
	host := driver.Field[string](fields, "host")
	port := driver.Field[int64](fields, "port")
	if host == "" || port == 0 {
		return ""
	}
	// The provider for EKS puts the scheme in the host.
	return "https://" + net.JoinHostPort(strings.TrimPrefix(host, "https://"), strconv.FormatInt(port, 10))
}

// The annotations that hand a group of workers to an autoscaler.
const (
	AutoscalerMin = Group + "/cluster-api-autoscaler-node-group-min-size"
	AutoscalerMax = Group + "/cluster-api-autoscaler-node-group-max-size"
	// ManagedBy names an autoscaler whose bounds lie outside Cluster API's objects.
	ManagedBy = Group + "/replicas-managed-by"
)

// hostedPlanes are the control planes whose replicas are pods on the hub, and so no nodes.
var hostedPlanes = []string{"K0smotronControlPlane", "KamajiControlPlane"}

// Usage counts a cluster's nodes and address ranges from its Cluster API objects.
// A topology and the objects made from it differ while a change is under way, so the larger counts.
func (Base) Usage(main *driver.Object, others []*driver.Object) driver.Usage {
	var usage driver.Usage
	var planned, made struct{ plane, workers int }
	var planeSeen, hosted bool
	var planeMachines int
	for _, object := range append([]*driver.Object{main}, others...) {
		kind := driver.KindOf(object)
		switch {
		case kind == Cluster:
			usage.AddRanges(Ranges(driver.Field[map[string]any](object.Object, "spec"))...)
			planned.plane = driver.CountAt(object.Object, "spec.topology.controlPlane.replicas", 0)
			for _, group := range workersOf(object) {
				planned.workers += mostNodes(group, "replicas")
			}
		case kind == MachineDeployment, kind == MachinePool:
			made.workers += mostNodes(object.Object, "spec.replicas")
		case kind.Group == ControlPlaneGroup:
			planeSeen = true
			hosted = slices.Contains(hostedPlanes, kind.Kind)
			made.plane = driver.CountAt(object.Object, "spec.replicas", 0)
			if driver.Field[bool](object.Object, "spec", "enableAutopilot") {
				made.workers += cluster.UnlimitedNodes
			}
		case kind == Machine && hasLabel(object, controlPlaneLabel):
			planeMachines++
		case kind == Machine && !hasLabel(object, deploymentLabel) && !hasLabel(object, poolLabel):
			made.workers++
		}
	}
	// Beside a control plane, a further Machine is only there for a rollout.
	if !planeSeen {
		made.plane = planeMachines
	}
	usage.Clusters = 1
	usage.Nodes = max(planned.workers, made.workers)
	if !hosted {
		usage.Nodes += max(planned.plane, made.plane)
	}
	return usage
}

// Ranges returns the pods' and services' ranges in the clusterNetwork of a spec.
func Ranges(spec map[string]any) []string {
	return slices.Concat(
		driver.Items[string](spec, "clusterNetwork", "pods", "cidrBlocks"),
		driver.Items[string](spec, "clusterNetwork", "services", "cidrBlocks"),
	)
}

func workersOf(object *driver.Object) []map[string]any {
	workers := driver.Field[map[string]any](object.Object, "spec", "topology", "workers")
	return slices.Concat(driver.Items[map[string]any](workers, "machineDeployments"), driver.Items[map[string]any](workers, "machinePools"))
}

func mostNodes(group map[string]any, replicas cluster.Path) int {
	limit := driver.CountAt(group, cluster.Path("metadata.annotations").Key(AutoscalerMax), 0)
	return max(driver.CountAt(group, replicas, 1), limit)
}

func hasLabel(object *driver.Object, key string) bool {
	_, found := object.GetLabels()[key]
	return found
}
