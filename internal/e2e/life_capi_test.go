package e2e

import (
	"fmt"
	"net/http"
	"strings"
	"testing"

	"slipway.dev/slipway/internal/e2e/rig"
	"slipway.dev/slipway/schemas"
)

// liveWithClusterAPI runs against the real manager and webhooks. The test reports for the control plane, as no provider runs.
func liveWithClusterAPI(t *testing.T, hub *rig.RealHub) {
	s := startSite(t, hub, "[shared-classes]", "[elsewhere]")
	dev, admin := s.as("dev"), s.as("admin")
	class, err := schemas.FS.ReadFile("capi-starter/clusterclass.yaml")
	must(t, err)
	hub.InstallClass(t, s.namespace, string(class))
	hub.InstallClass(t, s.namespace, strings.Replace(string(class), "kind: ClusterClass\nmetadata:\n  name: starter", "kind: ClusterClass\nmetadata:\n  name: hardened", 1))
	hub.InstallClass(t, "elsewhere", string(class))

	admin.deliver(dev.submit(starter("life", "hub", "version: v1.32.9\nvariables:\n  apiServerNames: [api.example.com]\n")))
	main := s.object("cluster.x-k8s.io/v1beta2", "Cluster", s.namespace, "life")
	eventually(t, "no control plane", func() bool { return main.field("spec.controlPlaneRef.name") != "<nil>" })
	planeName, infrastructure := main.field("spec.controlPlaneRef.name"), main.field("spec.infrastructureRef.name")
	plane := s.object("controlplane.cluster.x-k8s.io/v1beta2", "KubeadmControlPlane", s.namespace, planeName)
	dev.tryAction("life", "upgrade", nil).expect(http.StatusConflict, "only once all of the cluster runs v1.32.9")

	r := dev.act("life", "scale", fields{"controlPlane.nodes": "3", "workers.nodes": "5"})
	equal(t, "summary", summaryOf(r), "control plane: 1 -> 3 nodes; pool workers: 2 -> 5 nodes")
	admin.deliver(r)
	main.expect("spec.topology.workers.machineDeployments[0].replicas", "5")
	eventually(t, "a control plane that is not scaled", func() bool { return plane.field("spec.replicas") == "3" })

	admin.deliver(dev.submit(dev.rewrite("life", "variables:\n  apiServerNames: [api.example.com]\n", "")))
	variables := main.field("spec.topology.variables")
	equal(t, "the removed variable is in "+variables, strings.Contains(variables, "apiServerNames"), false)
	equal(t, "the webhook's default is in "+variables, strings.Contains(variables, "development"), true)

	plane.patch("status: {version: v1.32.9}", "status")
	equal(t, "upgrades, with no minor one skipped", fmt.Sprint(dev.awaitAction("life", "upgrade").Options()), "[{v1.33.5 v1.33.5  }]")
	var reply response
	// The webhook's cache may be behind the portal's.
	eventually(t, &reply, func() bool { reply = dev.tryAction("life", "upgrade", nil); return reply.status == http.StatusCreated })
	admin.deliver(dev.request(dev.cluster("life").LastRequest).Request)
	main.expect("spec.topology.version", "v1.33.5")

	eventually(t, "fewer than two other classes", func() bool { return len(dev.awaitAction("life", "rebase").Options()) == 2 })
	dev.tryAction("life", "rebase", fields{"to": "hub.elsewhere.starter"}).expect(http.StatusUnprocessableEntity, "rebaseAcrossNamespaces")
	dev.post("/requests", fields{"kind": "update", "cluster": "life", "baseRevision": 4, "template": "hub.elsewhere.starter"}).
		expect(http.StatusUnprocessableEntity, "rebaseAcrossNamespaces")
	admin.deliver(dev.act("life", "rebase", nil))
	main.expect("spec.topology.classRef.name", "hardened")
	main.expect("spec.topology.workers.machineDeployments[0].replicas", "5")
	main.expect("spec.controlPlaneRef.name", planeName)
	main.expect("spec.infrastructureRef.name", infrastructure)

	admin.deliver(dev.submit(dev.deletion("life")))
	dev.awaitPhase("life", "Deleted")
	equal(t, "the Cluster and its control plane are gone", main.live() == nil && plane.live() == nil, true)
}
