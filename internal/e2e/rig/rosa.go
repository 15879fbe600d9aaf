package rig

import (
	"os/exec"
	"path/filepath"
	"testing"

	"slipway.dev/slipway/internal/e2e/need"
)

// StartROSA starts a hub with the real ROSA CRDs and webhooks of Cluster API's AWS provider, and any further CRDs. No controller runs.
func StartROSA(t testing.TB, crdDirs ...string) *RealHub {
	t.Helper()
	need.Conformance(t)
	program := need.Program(t, "rosa-webhooks")
	config := filepath.Join(moduleSource(t, "rosa", "sigs.k8s.io/cluster-api-provider-aws/v2"), "config")
	crds, err := filepath.Glob(filepath.Join(config, "crd", "bases", "*_rosa*.yaml"))
	if err != nil {
		t.Fatal(err)
	}
	env := withWebhooks(config)
	hub := start(t, env)
	hub.InstallCRDs(t, append(crds, crdDirs...)...)
	serveWebhooks(t, "the ROSA webhooks, which .ci/rosa/build.sh builds", exec.Command(program), env.WebhookInstallOptions)
	return hub
}
