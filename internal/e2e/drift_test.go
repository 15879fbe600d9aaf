package e2e

import (
	"net/http"
	"strings"
	"testing"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"slipway.dev/slipway/internal/apitypes"
	"slipway.dev/slipway/internal/drift"
	"slipway.dev/slipway/internal/e2e/need"
	"slipway.dev/slipway/web/api"
)

func (u user) drift(name string) api.Drift {
	u.t.Helper()
	d := decode[api.Drift](u.get("/clusters/" + name + "/drift").expect(http.StatusOK))
	equal(u.t, "why drift is unchecked", d.Unchecked, "")
	return d
}

func (u user) endDrift(name, way string) apitypes.Request {
	u.t.Helper()
	return decode[apitypes.Request](u.send(http.MethodPost, u.api("/clusters/"+name+"/drift/"+way), "").expect(http.StatusCreated))
}

func TestDriftNamesItsManagerAndIsRestoredOrAccepted(t *testing.T) {
	t.Parallel()
	s := startSite(t, bareHub(t))
	dev, admin, object := s.as("dev"), s.as("admin"), s.clusterObject("loose")
	admin.deliver(dev.submit(starter("loose", "hub", "version: v1.33.5 # as in production\n")))
	s.patchAs("controller", object, `[{"op": "add", "path": "/spec/paused", "value": true}]`)
	if need.InConformanceRun() {
		// Only Cluster API's own CRD makes the hub track a manager for each variable.
		s.patchAs("capi-topology", object, `[{"op": "add", "path": "/spec/topology/variables", "value": [{"name": "defaulted", "value": 1}]}]`)
	}
	equal(t, "drift in fields that Slipway did not write", len(dev.drift("loose").Objects), 0)

	const scale = `[{"op": "replace", "path": "/spec/topology/workers/machineDeployments/0/replicas", "value": 7}]`
	s.patchAs("kubectl-edit", object, scale)
	equal(t, "drift", dev.drift("loose").Objects[0].Fields[0],
		drift.Field{Path: "spec.topology.workers.machineDeployments.workers.replicas", Wrote: "2", Found: "7", Manager: "kubectl-edit"})
	eventually(t, "no mark in the list", func() bool { return strings.Contains(dev.send(http.MethodGet, "/clusters", "").body, "Drifted") })
	dev.send(http.MethodGet, "/orgs/acme/clusters/loose", "").expect(http.StatusOK, "has drifted", "kubectl-edit", "/drift/restore", "/drift/accept")
	dev.send(http.MethodGet, "/orgs/acme/clusters/loose/drift/restore", "").expect(http.StatusOK, "Submit request")
	admin.deliver(dev.endDrift("loose", "restore"))
	equal(t, "drift after restoring", len(dev.drift("loose").Objects), 0)

	s.patchAs("kubectl-edit", object, scale)
	admin.deliver(dev.endDrift("loose", "accept"))
	equal(t, "drift after accepting", len(dev.drift("loose").Objects), 0)
	if text := dev.cluster("loose").Values; !strings.Contains(text, "replicas: 7") || !strings.Contains(text, "# as in production") || strings.Contains(text, "defaulted") {
		t.Errorf("the accepted values are:\n%s", text)
	}

	must(t, s.hub.Resource(t, object).Delete(t.Context(), "loose", metav1.DeleteOptions{}))
	equal(t, "gone", dev.drift("loose").Objects[0].Gone, true)
	page := dev.send(http.MethodGet, "/orgs/acme/clusters/loose", "").expect(http.StatusOK, "/drift/restore")
	equal(t, "accepting a missing cluster is offered", strings.Contains(page.body, "/drift/accept"), false)
	dev.send(http.MethodPost, dev.api("/clusters/loose/drift/accept"), "").expect(http.StatusConflict)
	admin.deliver(dev.endDrift("loose", "restore"))
	equal(t, "drift after making it again", len(dev.drift("loose").Objects), 0)
}
