package e2e

import (
	"net/http"
	"os"
	"strings"
	"testing"
)

func TestAShorterLifetimePassesTheRulesForADelete(t *testing.T) {
	t.Parallel()
	s := withPolicy(t, "approvals: 0\nrules: [{name: careful, when: 'kind == \"delete\"', approvals: 2}]")
	dev := s.as("dev")
	dev.awaitState(dev.submit(starter("kept", "hub", "")), "delivered")
	equal(t, "approvals needed", dev.request(dev.submit(lifetimeUpdate("kept", 1, "1h")).ID).ApprovalsNeeded, 2)
}

func TestAnExtensionThatRendersOtherManifestsIsNoMereExtension(t *testing.T) {
	t.Parallel()
	s := withPolicy(t, "rules: [{name: extend, when: extension, approvals: 0}]")
	s.as("admin").deliver(s.as("dev").submit(having(starter("lab", "hub", ""), "lifetime", "2d")))
	s.stop()
	config, err := os.ReadFile(s.configFile())
	must(t, err)
	config = []byte(strings.Replace(string(config), "{name: hub, kubeconfig:", "{name: hub, values: [{templates: ['*'], values: {controlPlane: {replicas: 3}}}], kubeconfig:", 1))
	must(t, os.WriteFile(s.configFile(), config, 0o600))
	s.restart()
	r := s.as("dev").request(s.as("dev").submit(lifetimeUpdate("lab", 1, "3d")).ID)
	equal(t, "the manifests change", strings.Contains(r.Diff, "+      replicas: 3"), true)
	equal(t, "state", r.State, "pending")
}

func TestAClusterThatHasLostItsLabelsIsNotDeletedAround(t *testing.T) {
	t.Parallel()
	s := startSite(t, bareHub(t))
	dev := s.as("dev")
	s.as("admin").deliver(dev.submit(starter("stripped", "hub", "")))
	s.patch("stripped", "", `{"metadata":{"labels":{"slipway.dev/cluster":null}}}`)
	dev.post("/requests", dev.deletion("stripped")).expect(http.StatusConflict, "put them back")
}

func TestADeleteIsNotApprovedOnceItsNamespaceHoldsAnotherCluster(t *testing.T) {
	t.Parallel()
	s := startSite(t, bareHub(t))
	dev := s.as("dev")
	s.as("admin").deliver(dev.submit(starter("host", "hub", "")))
	// As after the adoption of a cluster that has a namespace of its own.
	_, err := s.database().Exec(`UPDATE requests SET plan = replace(plan, '"objects":[', $1)`, `"objects":[{"kind":"Namespace","name":"`+s.namespace+`","manifest":"{apiVersion: v1, kind: Namespace}"},`)
	must(t, err)
	r := dev.submit(dev.deletion("host"))
	dev.submit(starter("guest", "hub", ""))
	s.as("admin").approve(r).expect(http.StatusConflict, "also holds another cluster")
}
