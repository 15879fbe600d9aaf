package rig_test

import (
	"strings"
	"testing"

	"slipway.dev/slipway/internal/e2e/rig"
)

func TestClusterAPIsWebhookKnowsTheInstalledClass(t *testing.T) {
	hub := rig.StartCAPI(t)
	hub.InstallQuickStart(t, "classes")
	_, err := hub.DryRun(t, rig.Objects(t, `
apiVersion: cluster.x-k8s.io/v1beta2
kind: Cluster
metadata: {name: one, namespace: org-acme}
spec:
  topology:
    classRef: {name: quick-start, namespace: classes}
    version: v1.34.1
    variables: [{name: unheardOf, value: 1}]
`)[0])
	if err == nil || !strings.Contains(err.Error(), "variable is not defined") {
		t.Errorf("got %v, want the webhook's refusal", err)
	}
}
