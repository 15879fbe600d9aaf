package e2e

import (
	"strings"
	"testing"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"slipway.dev/slipway/internal/cluster"
	"slipway.dev/slipway/internal/delivery"
	hubtarget "slipway.dev/slipway/internal/delivery/hub"
	"slipway.dev/slipway/internal/e2e/rig"
	"slipway.dev/slipway/internal/hub"
)

func TestARefusalOfALaterObjectLeavesNothingOnTheHub(t *testing.T) {
	t.Parallel()
	server := bareHub(t)
	server.Apply(t, "{apiVersion: v1, kind: Namespace, metadata: {name: rehearsal}}")
	client, err := hub.Connect("hub", server.Kubeconfig, "")
	must(t, err)
	configMap := func(name, key string) cluster.Object {
		return cluster.Object{
			Ref:      cluster.Ref{Kind: "ConfigMap", Namespace: "rehearsal", Name: name},
			Manifest: "{apiVersion: v1, kind: ConfigMap, metadata: {name: " + name + ", namespace: rehearsal}, data: {" + key + ": x}}\n",
		}
	}
	first := configMap("first", "fine")
	plan := cluster.Plan{Operation: cluster.Create, Objects: []cluster.Object{first, configMap("second", "not/a/key")}}

	_, err = hubtarget.New(client).Deliver(t.Context(), delivery.Job{RequestID: "r", Plan: plan})
	if cluster.CodeOf(err) != cluster.Invalid || !strings.Contains(err.Error(), "refused ConfigMap/second") {
		t.Errorf("got %v, want a refusal of the second object", err)
	}
	left, err := server.Resource(t, rig.Objects(t, first.Manifest)[0]).List(t.Context(), metav1.ListOptions{})
	must(t, err)
	equal(t, "objects left on the hub", len(left.Items), 0)
}
