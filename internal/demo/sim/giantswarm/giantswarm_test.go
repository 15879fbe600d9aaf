package giantswarm_test

import (
	"fmt"
	"slices"
	"strings"
	"testing"

	apierrors "k8s.io/apimachinery/pkg/api/errors"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"slipway.dev/slipway/internal/demo/sim"
	"slipway.dev/slipway/internal/demo/sim/capi"
	"slipway.dev/slipway/internal/demo/sim/giantswarm"
	"slipway.dev/slipway/internal/demo/sim/simtest"
	"slipway.dev/slipway/internal/e2e/need"
	"slipway.dev/slipway/internal/e2e/rig"
)

func TestMain(m *testing.M) { rig.Main(m) }

const namespace = "org-acme"

func order(t *testing.T, hub *rig.RealHub, name, release, outcome string) *sim.Object {
	t.Helper()
	objects := rig.Objects(t, fmt.Sprintf(`
apiVersion: v1
kind: ConfigMap
metadata: {namespace: %[1]s, name: %[2]s-userconfig}
data: {values: "global: {release: {version: %[3]s}, metadata: {labels: {team: web}}}"}
---
apiVersion: application.giantswarm.io/v1alpha1
kind: App
metadata: {namespace: %[1]s, name: %[2]s, labels: {app-operator.giantswarm.io/version: 0.0.0, demo/outcome: %[4]q}}
spec:
  catalog: cluster
  name: cluster-aws
  version: ""
  namespace: %[1]s
  kubeConfig: {inCluster: true}
  userConfig: {configMap: {namespace: %[1]s, name: %[2]s-userconfig}}
`, namespace, name, release, outcome))
	app := hub.ApplyObject(t, objects[1])
	hub.ApplyObject(t, objects[0])
	return app
}

func statusOf(app *sim.Object) string { return sim.Text(app, "status", "release", "status") }

func is(status string) func(*sim.Object) bool {
	return func(app *sim.Object) bool { return statusOf(app) == status }
}

func wantEnding(t *testing.T, history simtest.History, want string) {
	t.Helper()
	var statuses []string
	for _, app := range history {
		statuses = append(statuses, statusOf(app))
	}
	if got := strings.Join(slices.Compact(statuses), " "); !strings.HasSuffix(got, want) {
		t.Errorf("the App went through %q, want it to end %q", got, want)
	}
}

// The hub has the real CRDs, so this also shows that they accept what the simulation writes.
func TestAnAppsLife(t *testing.T) {
	hub := rig.StartHub(t, need.Corpus(t, "crds", "capi"), need.Corpus(t, "crds", "giantswarm"))
	site := sim.Site{Namespaces: []string{namespace}}
	clusterAPI, err := capi.New(site)
	if err != nil {
		t.Fatal(err)
	}
	backend, err := giantswarm.New(site)
	if err != nil {
		t.Fatal(err)
	}
	simtest.Run(t, hub, clusterAPI, backend)

	t.Run("it is installed, upgraded and removed with its Cluster", func(t *testing.T) {
		wantEnding(t, simtest.Watch(t, hub, order(t, hub, "shop", "34.4.0", ""), is("deployed")), "deployed")
		cluster := hub.Await(t, capi.Cluster.New(namespace, "shop", sim.Map{}), func(c *sim.Object) bool { return sim.ConditionOf(c, "Available").Holds() })
		if labels := cluster.GetLabels(); labels["team"] != "web" || labels["release.giantswarm.io/version"] != "34.4.0" {
			t.Errorf("the Cluster has the labels %v", labels)
		}

		upgrading := simtest.Watch(t, hub, order(t, hub, "shop", "34.5.0", ""), is("pending-upgrade")).Last()
		app := simtest.Watch(t, hub, upgrading, is("deployed")).Last()
		hub.Await(t, capi.KubeadmControlPlane.New(namespace, "shop", sim.Map{}), func(c *sim.Object) bool { return sim.Text(c, "status", "version") == "v1.34.10" })

		if err := hub.Resource(t, app).Delete(t.Context(), "shop", metav1.DeleteOptions{}); err != nil {
			t.Fatal(err)
		}
		wantEnding(t, simtest.Watch(t, hub, app, simtest.Removal), "deployed uninstalling")
		if _, err := hub.Resource(t, cluster).Get(t.Context(), "shop", metav1.GetOptions{}); !apierrors.IsNotFound(err) {
			t.Errorf("the Cluster outlived its App: %v", err)
		}
	})
	t.Run("it fails on request, and recovers", func(t *testing.T) {
		simtest.Watch(t, hub, order(t, hub, "doomed", "34.5.0", "fail"), is("failed"))
		wantEnding(t, simtest.Watch(t, hub, order(t, hub, "doomed", "34.5.0", ""), is("deployed")), "failed deployed")
	})
}
