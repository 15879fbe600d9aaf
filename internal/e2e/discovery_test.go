package e2e

import (
	"fmt"
	"net/http"
	"strings"
	"testing"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"slipway.dev/slipway/internal/apitypes"
)

// handMade is a Cluster of the starter's class, as someone wrote it without Slipway.
func handMade(namespace, name, labels string) string {
	return fmt.Sprintf(`{apiVersion: cluster.x-k8s.io/v1beta2, kind: Cluster, metadata: {name: %s, namespace: %s, labels: {%s}}, spec: {topology: {
  classRef: {name: starter}, version: v1.33.5, controlPlane: {replicas: 1},
  workers: {machineDeployments: [{name: workers, class: general, replicas: 3}, {name: spare, class: batch, replicas: 1}]}}}}`, name, namespace, labels)
}

func (u user) awaitDiscovery(name string) {
	u.t.Helper()
	eventually(u.t, name+" undiscovered", func() bool { return u.get("/clusters/"+name).status == http.StatusOK })
}

func (u user) fleet() string {
	var names []string
	for _, c := range decode[apitypes.List[apitypes.Cluster]](u.get("/clusters").expect(http.StatusOK)).Items {
		names = append(names, c.Name)
	}
	return strings.Join(names, " ")
}

func TestAClusterOnTheHubAppearsReadOnlyAndEndsAsDeleted(t *testing.T) {
	t.Parallel()
	s := startSite(t, bareHub(t), "approvals: 1", "approvals: 1\n    quota: {clusters: 2}\n    lifetime: {default: 1d}")
	dev := s.as("dev")
	s.hub.Apply(t, handMade(s.namespace, "old", ""))
	dev.awaitDiscovery("old")
	s.setAvailable("old", "True", "Test")
	equal(t, "read-only", dev.awaitPhase("old", "Ready").ReadOnly, true)
	s.setAvailable("old", "False", "Test")
	dev.awaitPhase("old", "Degraded")
	dev.send(http.MethodGet, "/orgs/acme/clusters/old", "").expect(http.StatusOK, "Discovered on hub")
	dev.send(http.MethodGet, "/clusters", "").expect(http.StatusOK, "Discovered, read-only")

	var notices int
	must(t, s.database().QueryRow(`SELECT COUNT(*) FROM notices`).Scan(&notices))
	equal(t, "notifications", notices, 0)
	dev.post("/requests", starter("old", "git", "")).expect(http.StatusConflict, "name is taken")
	dev.post("/requests", fields{"kind": "delete", "cluster": "old"}).expect(http.StatusConflict, "read-only")
	dev.post("/requests", fields{"kind": "update", "cluster": "old"}).expect(http.StatusConflict, "read-only")
	dev.submit(starter("within-quota", "hub", ""))
	dev.post("/requests", starter("over-quota", "hub", "")).expect(http.StatusConflict, "from 2 to 3 clusters")

	s.stop()
	s.hub.Apply(t, handMade(s.namespace, "meanwhile", ""))
	s.restart()
	equal(t, "fleet", dev.fleet(), "meanwhile old within-quota")
	equal(t, "changes of Available", len(dev.timeline("old", "Available")), 2)

	must(t, s.hub.Resource(t, s.clusterObject("old")).Delete(t.Context(), "old", metav1.DeleteOptions{}))
	dev.awaitPhase("old", "Deleted")
}

func TestASelectorFindsClustersElsewhereButNotAnotherOrgs(t *testing.T) {
	t.Parallel()
	s := startSite(t, bareHub(t), "approvals: 1", "approvals: 1\n    clusterSelector: team=NAMESPACE")
	dev, globex, label := s.as("dev"), s.as("globex"), "team: "+s.namespace
	globex.org = "globex"
	s.hub.Apply(t, handMade(s.namespace+"-globex", "theirs", label))
	s.hub.Apply(t, handMade(s.namespace+"-far", "nobodys", ""))
	s.hub.Apply(t, handMade(s.namespace+"-far", "far", label))
	dev.awaitDiscovery("far")
	globex.awaitDiscovery("theirs")
	equal(t, "acme's fleet", dev.fleet(), "far")
	equal(t, "globex's fleet", globex.fleet(), "theirs")

	s.hub.Apply(t, handMade(s.namespace, "far", ""))
	eventually(t, "no namesake", func() bool { return strings.HasPrefix(dev.fleet(), "far far-") })
	s.hub.Apply(t, handMade(s.namespace+"-far", "far", ""))
	equal(t, "summary", strings.Contains(dev.awaitPhase("far", "Deleted").Summary, "no longer belongs"), true)
}
