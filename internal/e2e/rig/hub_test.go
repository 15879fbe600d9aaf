package rig_test

import (
	"strings"
	"testing"

	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"

	"slipway.dev/slipway/internal/e2e/rig"
)

func TestMain(m *testing.M) { rig.Main(m) }

var sharedHub = rig.Shared(func(t testing.TB) *rig.RealHub { return rig.StartHub(t) })

const manifest = `
# An empty document.
---
apiVersion: v1
kind: PersistentVolumeClaim
metadata: {name: one, namespace: made-on-demand}
spec: {accessModes: [ReadWriteOnce], resources: {requests: {storage: 1Gi}}, volumeName: disk}
status: {phase: Bound}
`

func TestApplyMakesTheNamespaceAndWritesStatus(t *testing.T) {
	stored := sharedHub(t).ApplyObject(t, rig.Objects(t, manifest)[0])
	if phase, _, _ := unstructured.NestedString(stored.Object, "status", "phase"); phase != "Bound" {
		t.Errorf("the stored phase is %q", phase)
	}
}

func TestAnUnknownFieldIsRefused(t *testing.T) {
	_, err := sharedHub(t).DryRun(t, rig.Objects(t, strings.Replace(manifest, "volumeName", "volumeNaem", 1))[0])
	if err == nil || !strings.Contains(err.Error(), "volumeNaem") {
		t.Errorf("got %v, want a refusal that names the field", err)
	}
}
