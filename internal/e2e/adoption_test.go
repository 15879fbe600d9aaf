package e2e

import (
	"net/http"
	"regexp"
	"strings"
	"testing"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/types"

	"slipway.dev/slipway/internal/apitypes"
	"slipway.dev/slipway/internal/driver"
	"slipway.dev/slipway/internal/e2e/rig"
)

func (u user) adopt(name string) apitypes.Request {
	u.t.Helper()
	return decode[apitypes.Request](u.post("/clusters/"+name+"/adopt", fields{}).expect(http.StatusCreated))
}

// patchAs changes an object as `kubectl patch` would.
func (s *site) patchAs(manager string, object *driver.Object, patch string) {
	s.t.Helper()
	_, err := s.hub.Resource(s.t, object).Patch(s.t.Context(), object.GetName(), types.JSONPatchType, []byte(patch), metav1.PatchOptions{FieldManager: manager})
	must(s.t, err)
}

func TestAnAdoptedClusterIsUnchangedAndThenSlipwaysToChange(t *testing.T) {
	t.Parallel()
	s := startSite(t, bareHub(t), "approvals: 1", "approvals: 1\n    lifetime: {default: 1d}")
	dev, admin, admin2 := s.as("dev"), s.as("admin"), s.as("admin2")
	object := rig.Objects(t, handMade(s.namespace, "old", "team: shop"))[0]
	_, err := s.hub.Resource(t, object).Create(t.Context(), object, metav1.CreateOptions{FieldManager: "kubectl-create"})
	must(t, err)
	s.setAvailable("old", "True", "Test")
	dev.awaitDiscovery("old")
	dev.awaitPhase("old", "Ready")
	s.patchAs("someone", object, `[{"op": "add", "path": "/spec/paused", "value": false}]`)
	generation := s.live("old").GetGeneration()

	dev.post("/clusters/old/adopt", fields{}).expect(http.StatusForbidden)
	admin.post("/requests", fields{"kind": "adopt", "cluster": "old"}).expect(http.StatusUnprocessableEntity)
	admin.send(http.MethodGet, "/orgs/acme/clusters/old/adopt", "").expect(http.StatusOK, "Nothing changes on the hub")
	admin.post("/requests/"+admin.adopt("old").ID+"/withdraw", fields{}).expect(http.StatusOK)
	equal(t, "phase after a withdrawal", dev.cluster("old").Phase, "Ready")

	r := admin.adopt("old")
	admin.approve(r).expect(http.StatusForbidden)
	dev.send(http.MethodGet, "/orgs/acme/requests/"+r.ID, "").expect(http.StatusOK, "Adopt old")
	admin2.deliver(r)
	var expiring int
	must(t, s.database().QueryRow(`SELECT COUNT(*) FROM clusters WHERE lifetime_end IS NOT NULL`).Scan(&expiring))
	equal(t, "clusters that expire", expiring, 0)
	c, live := dev.cluster("old"), s.live("old")
	equal(t, "read-only", c.ReadOnly, false)
	equal(t, "phase", c.Phase, "Ready")
	equal(t, "label", c.Labels["team"], "shop")
	equal(t, "generation", live.GetGeneration(), generation)
	equal(t, "mark", live.GetLabels()["slipway.dev/cluster"], "old")

	admin.deliver(dev.submit(fields{"kind": "update", "cluster": "old", "baseRevision": 1,
		"values": "version: v1.33.5\nworkers: {machineDeployments: [{name: workers, class: general, replicas: 3}]}\n"}))
	live = s.live("old")
	equal(t, "pools", len(driver.Field[[]any](live.Object, "spec", "topology", "workers", "machineDeployments")), 1)
	equal(t, "someone's field", driver.Field[any](live.Object, "spec", "paused"), any(false))
	for _, entry := range dev.timeline("old", "") {
		equal(t, "an object was lost from sight", entry.Reason == "Gone", false)
	}
}

func TestAnAdoptionThatWouldChangeSomethingIsRefusedWithTheCause(t *testing.T) {
	t.Parallel()
	s := startSite(t, bareHub(t))
	admin := s.as("admin")
	for name, c := range map[string]struct{ labels, class, want string }{
		"flux":  {"kustomize.toolkit.fluxcd.io/name: fleet", "starter", "managed by Flux"},
		"argo":  {"argocd.argoproj.io/instance: fleet", "starter", "managed by Argo CD"},
		"helm":  {"app.kubernetes.io/managed-by: Helm", "starter", "managed by Helm"},
		"class": {"", "other", "would change at spec.topology.classRef.name"},
	} {
		s.hub.Apply(t, strings.Replace(handMade(s.namespace, name, c.labels), "starter", c.class, 1))
		admin.awaitDiscovery(name)
		admin.post("/clusters/"+name+"/adopt", fields{}).expect(http.StatusUnprocessableEntity, c.want)
		admin.send(http.MethodGet, "/orgs/acme/clusters/"+name+"/adopt", "").expect(http.StatusOK, c.want)
	}

	s.hub.Apply(t, handMade(s.namespace, "moving", ""))
	admin.awaitDiscovery("moving")
	page := admin.send(http.MethodGet, "/orgs/acme/clusters/moving/adopt", "").body
	reviewed := regexp.MustCompile(`sha256:\w{64}`).FindString(page)
	r := admin.adopt("moving")
	equal(t, "digest", r.Digest, reviewed)
	s.patchAs("someone", s.clusterObject("moving"), `[{"op": "replace", "path": "/spec/topology/version", "value": "v1.34.1"}]`)
	s.as("admin2").approve(r).expect(http.StatusOK)
	equal(t, "cause", strings.Contains(admin.awaitState(r, "failed").Outcome, "spec.topology.version"), true)
	equal(t, "marks", len(s.live("moving").GetLabels()), 0)
	equal(t, "phase", admin.cluster("moving").Phase, "Provisioning")
}
