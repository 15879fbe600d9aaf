package k0rdent_test

import (
	"fmt"
	"strings"
	"testing"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"slipway.dev/slipway/internal/cluster"
	"slipway.dev/slipway/internal/demo/sim"
	"slipway.dev/slipway/internal/demo/sim/capi"
	"slipway.dev/slipway/internal/demo/sim/k0rdent"
	"slipway.dev/slipway/internal/demo/sim/simtest"
	"slipway.dev/slipway/internal/driver/drivertest"
	backend "slipway.dev/slipway/internal/driver/k0rdent"
	"slipway.dev/slipway/internal/e2e/need"
	"slipway.dev/slipway/internal/e2e/rig"
)

func TestSimulation(t *testing.T) {
	d := backend.Driver{}
	hub := rig.StartHub(t, need.Corpus(t, "crds", "capi"), need.Corpus(t, "crds", "k0rdent"))
	template := drivertest.BuiltIn(t, d, "k0rdent-aws")
	clusterAPI, err := capi.New(sim.Site{})
	if err != nil {
		t.Fatal(err)
	}
	simulated, err := k0rdent.New(sim.Site{Namespaces: []string{"org-acme"}, Templates: []sim.Template{{Template: template}}})
	if err != nil {
		t.Fatal(err)
	}
	simtest.Run(t, hub, clusterAPI, simulated)

	order := func(t *testing.T, name, outcome string, want cluster.Phase) simtest.History {
		t.Helper()
		stored := hub.ApplyObject(t, rig.Objects(t, fmt.Sprintf(`
apiVersion: k0rdent.mirantis.com/v1beta1
kind: ClusterDeployment
metadata: {namespace: org-acme, name: %s, labels: {demo/outcome: %q}}
spec:
  template: aws-standalone-cp-1-0-43
  credential: demo
  config: {}
  serviceSpec: {services: [{name: kyverno, template: kyverno-3-4-4}]}
`, name, outcome))[0])
		return simtest.Watch(t, hub, stored, func(state *sim.Object) bool { return d.Assess(state, nil).Phase == want })
	}
	expectReasons := func(t *testing.T, history simtest.History, conditionType, want string) {
		t.Helper()
		if got := history.Reasons(conditionType); got != want {
			t.Errorf("%s went through %q, want %q", conditionType, got, want)
		}
	}

	t.Run("a cluster comes up with its labels and add-ons, and goes again", func(t *testing.T) {
		history := order(t, "good", "fine", cluster.Ready)
		expectReasons(t, history, "HelmReleaseReady", "Progressing InstallSucceeded")
		expectReasons(t, history, "CAPIClusterSummary", "UnknownReported IssuesReported InfoReported")
		expectReasons(t, history, "ServicesInReadyState", "Progressing Succeeded")
		expectReasons(t, history, "Ready", "Progressing Succeeded")
		inner, err := hub.Resource(t, capi.Cluster.New("org-acme", "good", nil)).Get(t.Context(), "good", metav1.GetOptions{})
		if err != nil || sim.OutcomeOf(inner) != "fine" {
			t.Fatalf("the Cluster is %v, %v", inner, err)
		}
		if err := hub.Resource(t, history.Last()).Delete(t.Context(), "good", metav1.DeleteOptions{}); err != nil {
			t.Fatal(err)
		}
		expectReasons(t, simtest.Watch(t, hub, history.Last(), simtest.Removal), "Deleting", "WaitingForClusterDeletion DeletionCompleted")
	})

	t.Run("a failed install recovers once the label is gone", func(t *testing.T) {
		history := order(t, "bad", "fail", cluster.Failed)
		expectReasons(t, history, "Ready", "Progressing Failed")
		if summary := d.Assess(history.Last(), nil).Summary; !strings.Contains(summary, "exceeded quota") {
			t.Errorf("the summary is %q", summary)
		}
		expectReasons(t, order(t, "bad", "", cluster.Ready), "HelmReleaseReady", "InstallFailed InstallSucceeded")
	})
}
