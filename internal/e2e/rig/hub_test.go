package rig_test

import (
	"strings"
	"testing"

	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"

	"slipway.dev/slipway/internal/e2e/need"
	"slipway.dev/slipway/internal/e2e/rig"
)

func TestMain(m *testing.M) { rig.Main(m) }

var sharedHub = rig.Shared(func(t testing.TB) *rig.Hub { return rig.StartHub(t, need.Corpus(t, "crds", "capi-v1beta1-only")) })

const manifest = `
# An empty document.
---
apiVersion: cluster.x-k8s.io/v1beta1
kind: Cluster
metadata: {name: one, namespace: made-on-demand}
spec: {paused: true}
status: {phase: Pending}
`

func TestApplyMakesTheNamespaceAndWritesStatus(t *testing.T) {
	stored := sharedHub(t).ApplyObject(t, rig.Objects(t, manifest)[0])
	if phase, _, _ := unstructured.NestedString(stored.Object, "status", "phase"); phase != "Pending" {
		t.Errorf("the stored phase is %q", phase)
	}
}

func TestAnUnknownFieldIsRefused(t *testing.T) {
	_, err := sharedHub(t).DryRun(t, rig.Objects(t, strings.Replace(manifest, "paused", "pawsed", 1))[0])
	if err == nil || !strings.Contains(err.Error(), "pawsed") {
		t.Errorf("got %v, want a refusal that names the field", err)
	}
}
