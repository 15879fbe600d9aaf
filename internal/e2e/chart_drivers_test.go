package e2e

import (
	"net/http"
	"strings"
	"testing"

	"slipway.dev/slipway/internal/e2e/rig"
)

// ocmWebhook simulates the two access reviews that Open Cluster Management makes of whoever writes a ManagedCluster.
const ocmWebhook = `apiVersion: admissionregistration.k8s.io/v1
kind: ValidatingAdmissionPolicy
metadata: {name: ocm}
spec:
  matchConstraints:
    resourceRules: [{apiGroups: [cluster.open-cluster-management.io], apiVersions: ["*"], operations: [CREATE, UPDATE], resources: [managedclusters]}]
  validations:
    - expression: authorizer.group('register.open-cluster-management.io').resource('managedclusters').subresource('accept').check('update').allowed()
    - expression: authorizer.group('cluster.open-cluster-management.io').resource('managedclustersets').subresource('join').check('create').allowed()
---
apiVersion: admissionregistration.k8s.io/v1
kind: ValidatingAdmissionPolicyBinding
metadata: {name: ocm}
spec: {policyName: ocm, validationActions: [Deny]}
`

// leaveOtherBackEndsAlone takes a hub that has every back end.
func leaveOtherBackEndsAlone(t *testing.T, hub *rig.RealHub) {
	s := startSite(t, hub, onlyCAPI...)
	dev := s.as("dev")
	equal(t, "the hub's fault", s.faults()["hub"], "")
	s.expectFindings("hub hub", "ok: It answers, and has capi.")
	s.expectFindings("rights on hub hub", "ok")
	page := dev.send(http.MethodGet, "/orgs/acme/catalog", "").expect(http.StatusOK, "capi-starter")
	equal(t, "Giant Swarm is offered", strings.Contains(page.body, "giantswarm-starter"), false)
	dev.post("/requests", ordering("swarm", "giantswarm-starter", "hub", giantSwarmValues)).expect(http.StatusUnprocessableEntity, "Giant Swarm is not enabled")

	s.expectFindings("rights on hub hub", "FAIL: update managedclusters/accept.register.open-cluster-management.io across the hub", "[capi]", "[capi, hive]")
}
