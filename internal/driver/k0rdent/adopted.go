package k0rdent

import (
	"cmp"
	"strings"

	"slipway.dev/slipway/internal/cluster"
	"slipway.dev/slipway/internal/driver"
	"slipway.dev/slipway/internal/driver/clusterapi"
)

// sveltosClusterKind is all that the chart for an adopted cluster makes. Sveltos reports in it whether it can reach the cluster.
var sveltosClusterKind = driver.GroupKind{Group: "lib.projectsveltos.io", Kind: "SveltosCluster"}

var trimSveltosCluster = driver.KeepFields(
	"spec.kubeconfigName", "spec.kubeconfigKeyName", "spec.paused",
	"status.ready", "status.connectionStatus", "status.failureMessage", "status.version",
)

// adopts reports whether a ClusterTemplate is named after the stock chart that takes in a cluster which already exists.
func adopts(templateName string) bool { return chartOf(templateName) == "adopted-cluster" }

// connectedCondition sums up the status of a SveltosCluster, which has no conditions. Its ready stays true once it has been.
func connectedCondition(sveltos *driver.Object) cluster.Condition {
	status := driver.Field[map[string]any](sveltos.Object, "status")
	c := cluster.Condition{Type: "Connected", Status: "False", Reason: "Connecting", Tone: cluster.Busy}
	switch {
	case status["connectionStatus"] == "Down":
		c.Reason = "Down"
		c.Tone = cluster.Bad
	case status["ready"] == true:
		return cluster.Condition{Type: c.Type, Status: "True", Reason: "Healthy", Tone: cluster.Good}
	}
	c.Message = strings.Join(strings.Fields(driver.Field[string](status, "failureMessage")), " ")
	return c
}

// assessAdopted judges an adopted cluster by its SveltosCluster.
func assessAdopted(sveltos *driver.Object) cluster.Health {
	health := cluster.Health{Phase: cluster.Ready, Version: driver.Field[string](sveltos.Object, "status", "version")}
	switch connected := connectedCondition(sveltos); {
	case connected.Tone == cluster.Bad:
		health.Phase = cluster.Failed
		if driver.Field[bool](sveltos.Object, "status", "ready") {
			health.Phase = cluster.Degraded
		}
		health.Summary = "The hub cannot reach the adopted cluster: " + cmp.Or(connected.Message, "Sveltos gives no cause")
	case connected.Tone == cluster.Busy:
		health.Phase = cluster.Provisioning
		health.Summary = "Waiting for the hub to reach the adopted cluster"
	case driver.Field[bool](sveltos.Object, "spec", "paused"):
		health.Phase = cluster.Degraded
		health.Summary = "The SveltosCluster is paused on the hub, so no add-on is installed or changed"
	}
	return health
}

// Endpoints returns Cluster API's or, for an adopted cluster, the Secret of its Credential.
func (d Driver) Endpoints(main *driver.Object, others []*driver.Object) []cluster.Endpoint {
	sveltos := adoptedIn(others)
	switch {
	case sveltos == nil && adopts(driver.Field[string](main.Object, "spec", "template")):
		return nil
	case sveltos == nil:
		return d.Base.Endpoints(main, others)
	case !driver.Field[bool](sveltos.Object, "status", "ready"):
		// A Credential's Secret may just as well hold a cloud's keys. Only one that has reached a cluster is known to be a kubeconfig.
		return nil
	}
	return []cluster.Endpoint{{Kubeconfig: cluster.SecretKey{
		Namespace: sveltos.GetNamespace(),
		Name:      cmp.Or(driver.Field[string](sveltos.Object, "spec", "kubeconfigName"), sveltos.GetName()+"-sveltos-kubeconfig"),
		Key:       driver.Field[string](sveltos.Object, "spec", "kubeconfigKeyName"),
	}}}
}

// adoptedIn returns the SveltosCluster among a deployment's objects, unless they also have a Cluster.
func adoptedIn(others []*driver.Object) *driver.Object {
	if driver.FirstOfKind(others, clusterapi.Cluster) != nil {
		return nil
	}
	return driver.FirstOfKind(others, sveltosClusterKind)
}
