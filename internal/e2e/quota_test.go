package e2e

import (
	"fmt"
	"net/http"
	"net/netip"
	"strings"
	"sync"
	"testing"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"

	"slipway.dev/slipway/internal/apitypes"
	"slipway.dev/slipway/internal/e2e/rig"
)

const podsFromPool = "networks: [{name: pods, templates: [capi-*], pools: [v4]}]"

// withPools is withPolicy on a site that has two address pools, the first of which feeds globex's pods.
func withPools(t *testing.T, lines string) *site {
	t.Helper()
	s := withPolicy(t, lines,
		"\norgs:", "\naddressPools: [{name: v4, range: 10.64.0.0/14, prefixLength: 18}, {name: v6, range: 'fd00:64::/48', prefixLength: 56}]\norgs:",
		"groups: {member: [globex-devs]}", "groups: {member: [globex-devs]}\n    "+podsFromPool)
	s.hub.Apply(t, "{apiVersion: v1, kind: Namespace, metadata: {name: "+s.namespace+"-globex}}")
	return s
}

func workers(replicas int) string {
	return fmt.Sprintf("workers: {machineDeployments: [{name: workers, class: general, replicas: %d}]}\n", replicas)
}

func podRanges(object *unstructured.Unstructured) []string {
	ranges, _, _ := unstructured.NestedStringSlice(object.Object, "spec", "clusterNetwork", "pods", "cidrBlocks")
	return ranges
}

// pods returns the ranges in the manifests of a request.
func (u user) pods(r apitypes.Request) string {
	u.t.Helper()
	return strings.Join(podRanges(rig.Objects(u.t, u.request(r.ID).Manifests)[0]), " ")
}

func (u user) in(org string) user {
	u.org = org
	return u
}

// clustersOnHub returns the Cluster objects of a namespace, by name.
func (s *site) clustersOnHub(namespace string) map[string]*unstructured.Unstructured {
	s.t.Helper()
	kind := s.clusterObject("any")
	kind.SetNamespace(namespace)
	list, err := s.hub.Resource(s.t, kind).List(s.t.Context(), metav1.ListOptions{})
	must(s.t, err)
	objects := map[string]*unstructured.Unstructured{}
	for _, object := range list.Items {
		objects[object.GetName()] = &object
	}
	return objects
}

func expectNoOverlap(t *testing.T, ranges []string) {
	t.Helper()
	for i, a := range ranges {
		for _, b := range ranges[:i] {
			if netip.MustParsePrefix(a).Overlaps(netip.MustParsePrefix(b)) {
				t.Fatalf("%s overlaps %s", a, b)
			}
		}
	}
}

func TestFiftyRequestsAtOnceAgainstAQuotaOfThreeGiveThreeClusters(t *testing.T) {
	t.Parallel()
	s := withPools(t, "approvals: 0\nquota: {clusters: 3}\n"+podsFromPool)
	replies := make([]response, 50)
	var all sync.WaitGroup
	for i := range replies {
		all.Go(func() { replies[i] = s.as("dev").post("/requests", starter(fmt.Sprint("c", i), "hub", "")) })
	}
	all.Wait()
	for _, reply := range replies {
		if reply.status == http.StatusCreated {
			s.as("dev").awaitState(decode[apitypes.Request](reply), "delivered")
		} else {
			reply.expect(http.StatusConflict, "Over quota")
		}
	}
	var ranges []string
	for _, object := range s.clustersOnHub(s.namespace) {
		ranges = append(ranges, podRanges(object)...)
	}
	equal(t, "clusters on the hub", len(s.clustersOnHub(s.namespace)), 3)
	equal(t, "clusters in the fleet", len(decode[apitypes.List[apitypes.Cluster]](s.as("dev").get("/clusters")).Items), 3)
	equal(t, "ranges", len(ranges), 3)
	expectNoOverlap(t, ranges)
}

func TestOrgsThatRaceForOnePoolEmptyItWithNoOverlap(t *testing.T) {
	t.Parallel()
	s := withPools(t, podsFromPool)
	users := []user{s.as("dev"), s.as("globex").in("globex")}
	replies := make([]response, 20)
	var all sync.WaitGroup
	for i := range replies {
		all.Go(func() { replies[i] = users[i%2].post("/requests", starter(fmt.Sprint("c", i), "hub", "")) })
	}
	all.Wait()
	var ranges []string
	for i, reply := range replies {
		if reply.status == http.StatusCreated {
			ranges = append(ranges, users[i%2].pods(decode[apitypes.Request](reply)))
		} else {
			reply.expect(http.StatusConflict, "pool v4 has no free /18")
		}
	}
	equal(t, "ranges given", len(ranges), 16)
	expectNoOverlap(t, ranges)
}

func TestNodesCountAtTheirMostAgainstTheOrgAndTheOwner(t *testing.T) {
	t.Parallel()
	s := withPolicy(t, "quota: {nodes: 20}\nuserQuota: {nodes: 12}")
	dev, dev2, admin := s.as("dev"), s.as("dev2"), s.as("admin")
	resize := func(revision, replicas int) fields {
		return fields{"kind": "update", "cluster": "shop", "baseRevision": revision, "values": workers(replicas)}
	}
	const autoscaled = `workers: {machineDeployments: [{name: w, class: general, metadata: {annotations: {
  cluster.x-k8s.io/cluster-api-autoscaler-node-group-min-size: "1", cluster.x-k8s.io/cluster-api-autoscaler-node-group-max-size: "12"}}}]}`
	dev.post("/requests", starter("shop", "hub", autoscaled)).
		expect(http.StatusConflict, "dev from 0 to 13 nodes, and the limit is 12")
	admin.deliver(dev.submit(starter("shop", "hub", workers(9))))
	dev2.post("/requests", resize(1, 12)).expect(http.StatusConflict, "dev from 10 to 13 nodes")

	shrink := dev.submit(resize(1, 7))
	dev2.post("/requests", starter("lab", "hub", workers(10))).expect(http.StatusConflict, "acme from 10 to 21 nodes")
	admin.deliver(shrink)
	lab := dev2.submit(starter("lab", "hub", workers(10)))
	dev.get("/quotas").expect(http.StatusOK, `{"scope":"org","unit":"nodes","limit":20,"used":19}`, `{"scope":"user","unit":"nodes","limit":12,"used":8}`)

	s.reconfigure("{nodes: 20}", "{nodes: 5}")
	admin.approve(lab).expect(http.StatusConflict, "Over quota")
	admin.deliver(dev.submit(resize(2, 6)))
}
