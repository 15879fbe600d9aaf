package e2e

import (
	"net/http"
	"slices"
	"strings"
	"testing"

	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"

	"slipway.dev/slipway/internal/apitypes"
	"slipway.dev/slipway/internal/e2e/need"
	"slipway.dev/slipway/internal/e2e/rig"
)

func TestConformance_AClassInAnotherNamespaceIsOrderedFromClusterAPIsRealManager(t *testing.T) {
	t.Parallel()
	s := startSite(t, rig.StartCAPI(t))
	dev, globex := s.as("dev"), s.as("globex")
	globex.org = "globex"
	const template = "hub.shared-classes.quick-start"
	s.hub.InstallQuickStart(t, "shared-classes")
	eventually(t, "a catalog without the class", func() bool {
		return strings.Contains(dev.send(http.MethodGet, "/orgs/acme/catalog", "").body, template)
	})
	dev.send(http.MethodGet, "/orgs/acme/new/"+template, "").expect(http.StatusOK, "default-worker")

	order := fields{"kind": "create", "cluster": "real", "template": template, "target": "hub", "values": `
version: v1.34.0
controlPlane: {replicas: 1}
workers:
  machineDeployments: [{class: default-worker, name: md-0, replicas: 1}]
  machinePools: [{class: default-worker, name: mp-0, replicas: 1}]
variables:
  podSecurityStandard: {enabled: false}
`}
	globex.post("/requests", order).expect(http.StatusNotFound)
	r := dev.submit(order)
	equal(t, "not checked", r.Unchecked, "")
	s.as("admin").deliver(r)

	live := s.live("real").Object
	namespace, _, _ := unstructured.NestedString(live, "spec", "topology", "classRef", "namespace")
	equal(t, "the class's namespace", namespace, "shared-classes")
	variables, _, _ := unstructured.NestedSlice(live, "spec", "topology", "variables")
	equal(t, "variables once the webhook has added its defaults", len(variables), 4)

	var entries []apitypes.Entry
	eventually(t, &entries, func() bool {
		entries = dev.timeline("real", "")
		has := func(object, conditionType string) bool {
			return slices.ContainsFunc(entries, func(e apitypes.Entry) bool { return strings.HasPrefix(e.Object, object) && e.Type == conditionType })
		}
		return has("Cluster/real", "TopologyReconciled") && has("Cluster/real", "Available") && has("Cluster/real", "InfrastructureReady") &&
			has("MachineDeployment/real-md-0", "Available") && has("MachinePool/real-mp-0", "Paused") && has("KubeadmControlPlane/real-", "")
	})
	equal(t, "phase with no provider running", dev.cluster("real").Phase, "Provisioning")

	// Only the webhook knows this rule, so the problem comes from the dry run.
	order["kind"], order["baseRevision"], order["values"] = "update", 1, strings.Replace(order["values"].(string), "v1.34.0", "v1.33.0", 1)
	problem := decode[apitypes.Problem](dev.post("/requests", order).expect(http.StatusUnprocessableEntity, "the hub says"))
	equal(t, "path", problem.Errors[0].Path, "version")
	equal(t, "line", problem.Errors[0].Line, 2)

	t.Run("and gets its add-ons", func(t *testing.T) { addOnsWithClusterAPI(t, s.hub) })
	t.Run("and is scaled, trimmed, upgraded, rebased and deleted there", func(t *testing.T) { liveWithClusterAPI(t, s.hub) })
}

// In `make test` these run on the demo's CRDs. Cluster API's own validate, default and merge lists by key, which bears on them.
func TestConformance_WritesOnClusterAPIsCRDs(t *testing.T) {
	t.Parallel()
	need.Conformance(t)
	for name, test := range map[string]func(*testing.T){
		"update and delete": TestUpdateAndDeleteFollowTheRevision,
		"refusals":          TestTheHubsRefusalsAndWarningsShowAtTheirFields,
		"drift":             TestDriftNamesItsManagerAndIsRestoredOrAccepted,
		"adoption":          TestAnAdoptedClusterIsUnchangedAndThenSlipwaysToChange,
		"conditions":        TestEveryConditionChangeIsStoredAndStreamedOnce,
	} {
		t.Run(name, test)
	}
}
