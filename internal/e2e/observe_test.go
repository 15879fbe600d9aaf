package e2e

import (
	"bufio"
	"encoding/json"
	"fmt"
	"net/http"
	"slices"
	"strings"
	"testing"
	"time"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/types"

	"slipway.dev/slipway/internal/apitypes"
	"slipway.dev/slipway/internal/demo/sim/capi"
	"slipway.dev/slipway/internal/e2e/rig"
)

func (s *site) patch(name, subresource, patch string) {
	s.t.Helper()
	_, err := s.hub.Resource(s.t, s.clusterObject(name)).Patch(s.t.Context(), name, types.MergePatchType, []byte(patch), metav1.PatchOptions{}, strings.Fields(subresource)...)
	must(s.t, err)
}

func conditionStatus(conditionType, status, message string) string {
	return fmt.Sprintf(`{"observedGeneration":1,"conditions":[{"type":%q,"status":%q,"reason":"Tested","message":%q,"observedGeneration":1,"lastTransitionTime":%q}]}`,
		conditionType, status, message, time.Now().UTC().Format(time.RFC3339))
}

func (s *site) setAvailable(name, status, message string) {
	s.t.Helper()
	s.patch(name, "status", `{"status":`+conditionStatus("Available", status, message)+`}`)
}

func (s *site) addMachineDeployment(name, clusterName string) {
	s.hub.Apply(s.t, fmt.Sprintf(`{apiVersion: cluster.x-k8s.io/v1beta2, kind: MachineDeployment,
  metadata: {name: %[1]s, namespace: %[2]s, labels: {cluster.x-k8s.io/cluster-name: %[3]s}},
  spec: {clusterName: %[3]s, selector: {matchLabels: {a: b}}, template: {spec: {clusterName: %[3]s, bootstrap: {dataSecretName: x},
    infrastructureRef: {apiGroup: infrastructure.cluster.x-k8s.io, kind: DevMachineTemplate, name: x}}}},
  status: %[4]s}`, name, s.namespace, clusterName, conditionStatus("MachinesReady", "False", "0 of 2")))
}

func (u user) awaitEntries(name, entryType string, count int) (entries []apitypes.Entry) {
	u.t.Helper()
	eventually(u.t, &entries, func() bool { entries = u.timeline(name, entryType); return len(entries) >= count })
	return entries
}

func TestEveryConditionChangeIsStoredAndStreamedOnce(t *testing.T) {
	t.Parallel()
	s := startSite(t, bareHub(t))
	dev := s.as("dev")
	s.as("admin").deliver(dev.submit(starter("flappy", "hub", "")))
	const flips = 60
	for i := range flips {
		s.setAvailable("flappy", []string{"True", "False"}[i%2], fmt.Sprint("flip ", i))
	}
	entries := dev.awaitEntries("flappy", "Available", flips)
	for i, entry := range entries {
		equal(t, "entry", entry.Object+" "+entry.Message, fmt.Sprint("Cluster/flappy flip ", i))
	}

	reply := dev.open(http.MethodGet, dev.api("/clusters/flappy/events"), "", "Last-Event-ID", fmt.Sprint(entries[flips-3].ID))
	defer reply.Body.Close()
	s.setAvailable("flappy", "True", "after connecting")
	var streamed []string
	for lines := bufio.NewScanner(reply.Body); len(streamed) < 3 && lines.Scan(); {
		var entry apitypes.Entry
		if data, ok := strings.CutPrefix(lines.Text(), "data: "); ok && json.Unmarshal([]byte(data), &entry) == nil && entry.Type == "Available" {
			streamed = append(streamed, entry.Message)
		}
	}
	equal(t, "streamed", fmt.Sprint(streamed), "[flip 58 flip 59 after connecting]")
}

func TestARestartFindsWhatItMissedAndDoublesNothing(t *testing.T) {
	t.Parallel()
	s := startSite(t, bareHub(t))
	dev := s.as("dev")
	for _, name := range []string{"steady", "changes", "vanishes"} {
		s.as("admin").deliver(dev.submit(starter(name, "hub", "")))
		s.setAvailable(name, "True", "")
		dev.awaitPhase(name, "Ready")
	}
	before := len(dev.timeline("steady", ""))
	s.stop()
	s.setAvailable("changes", "False", "<b>down</b>")
	must(t, s.hub.Resource(t, s.clusterObject("vanishes")).Delete(t.Context(), "vanishes", metav1.DeleteOptions{}))
	s.restart()

	dev.awaitPhase("changes", "Degraded")
	equal(t, "summary", dev.awaitPhase("vanishes", "Degraded").Summary, "Cluster/vanishes is no longer on the hub.")
	equal(t, "entries of the steady cluster", len(dev.timeline("steady", "")), before)
	page := dev.send(http.MethodGet, "/orgs/acme/clusters/changes", "").expect(http.StatusOK, "&lt;b&gt;down&lt;/b&gt;")
	equal(t, "the hub's markup is in the page", strings.Contains(page.body, "<b>down"), false)
}

func TestAClusterThatIsDeletedOnTheHubBeforeItWasReadyHasFailed(t *testing.T) {
	t.Parallel()
	s := startSite(t, bareHub(t))
	dev, admin := s.as("dev"), s.as("admin")
	deliver := func(body fields, appearances int) {
		admin.deliver(dev.submit(body))
		var entries []apitypes.Entry
		eventually(t, &entries, func() bool {
			entries = slices.DeleteFunc(dev.timeline("short-lived", ""), func(e apitypes.Entry) bool { return e.Reason != "Appeared" })
			return len(entries) == appearances
		})
	}
	deliver(starter("short-lived", "hub", ""), 1)
	must(t, s.hub.Resource(t, s.clusterObject("short-lived")).Delete(t.Context(), "short-lived", metav1.DeleteOptions{}))
	equal(t, "summary", dev.awaitPhase("short-lived", "Failed").Summary, "Cluster/short-lived was deleted on the hub before it was ready.")
	s.stop()
	s.restart()
	equal(t, "phase after a restart", dev.cluster("short-lived").Phase, "Failed")

	deliver(fields{"kind": "update", "cluster": "short-lived", "baseRevision": 1, "values": "controlPlane: {replicas: 3}\n"}, 2)
	admin.deliver(dev.submit(fields{"kind": "delete", "cluster": "short-lived", "baseRevision": 2}))
	dev.awaitPhase("short-lived", "Deleted")
	var phases []string
	for _, entry := range dev.timeline("short-lived", "Phase") {
		phases = append(phases, entry.Reason)
	}
	equal(t, "phases", strings.Join(phases, " "), "Provisioning Failed Provisioning Deleting Deleted")
}

func TestSomeoneElsesObjectsStayOutOfTheTimeline(t *testing.T) {
	t.Parallel()
	s := startSite(t, bareHub(t))
	dev := s.as("dev")
	s.as("admin").deliver(dev.submit(starter("squatted", "git", "")))
	s.as("admin").deliver(dev.submit(starter("witness", "hub", "")))
	theirs := s.clusterObject("squatted")
	theirs.Object["spec"] = map[string]any{"paused": true}
	s.hub.ApplyObject(t, theirs)
	s.setAvailable("squatted", "True", "")
	s.setAvailable("witness", "True", "")
	dev.awaitPhase("witness", "Ready")
	equal(t, "their conditions", len(dev.timeline("squatted", "Available")), 0)
	equal(t, "phase", dev.cluster("squatted").Phase, "Provisioning")
}

func TestAHubMayGainKindsLaterAndBeLostForAWhile(t *testing.T) {
	t.Parallel()
	hub := rig.StartHub(t)
	link := proxyTo(t, hub)
	s := startSite(t, hub, "KUBECONFIG", link.kubeconfig)
	dev := s.as("dev")
	dev.post("/requests", starter("later", "hub", "")).expect(http.StatusUnprocessableEntity, "does not serve")

	installKinds(t, hub, capi.Cluster)
	s.as("admin").deliver(dev.submit(starter("later", "hub", "")))
	s.setAvailable("later", "True", "")
	dev.awaitPhase("later", "Ready")
	installKinds(t, hub, capi.MachineDeployment)
	s.addMachineDeployment("later-workers", "later")
	equal(t, "object", dev.awaitEntries("later", "MachinesReady", 1)[0].Object, "MachineDeployment/later-workers")

	link.setDown(true)
	eventually(t, "a current status", func() bool { return dev.cluster("later").Stale })
	dev.send(http.MethodGet, "/clusters", "").expect(http.StatusOK, "This status is stale")
	r := dev.submit(starter("meanwhile", "hub", ""))
	equal(t, "dry run", r.Unchecked, "Hub hub could not answer a dry run.")
	s.as("admin").approve(r).expect(http.StatusOK)
	eventually(t, "no word of a retry", func() bool { return strings.Contains(dev.request(r.ID).Outcome, "keeps trying") })
	s.setAvailable("later", "False", "unseen")

	link.setDown(false)
	dev.awaitState(r, "delivered")
	equal(t, "message", dev.awaitEntries("later", "Available", 2)[1].Message, "unseen")
	eventually(t, "a stale status", func() bool { return !dev.cluster("later").Stale })
	equal(t, "entries of the MachineDeployment", len(dev.timeline("later", "MachinesReady")), 1)
}

func TestConformance_AnOlderHubGetsTheVersionThatItServes(t *testing.T) {
	t.Parallel()
	s := startSite(t, rig.StartHub(t, corpus(t, "crds", "capi-v1beta1-only")))
	manifests := s.as("admin").deliver(s.as("dev").submit(starter("older", "hub", ""))).Manifests
	if !strings.Contains(manifests, "cluster.x-k8s.io/v1beta1") || !strings.Contains(manifests, "class: starter") {
		t.Errorf("the manifests are:\n%s", manifests)
	}
}
