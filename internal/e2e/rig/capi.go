package rig

import (
	"os/exec"
	"path/filepath"
	"testing"

	"sigs.k8s.io/controller-runtime/pkg/envtest"

	"slipway.dev/slipway/internal/e2e/need"
)

// StartCAPI starts a hub with Cluster API's real manager and webhooks. No provider runs, so
// a cluster gets its objects and conditions but never comes up. Use v1beta2: nothing converts.
func StartCAPI(t testing.TB) *RealHub {
	t.Helper()
	need.Conformance(t)
	manager := need.Program(t, "capi-manager")
	config := filepath.Join(moduleSource(t, "capi", "sigs.k8s.io/cluster-api"), "core", "config")
	env := withWebhooks(config)
	hub := start(t, env)
	hub.install(t, envtest.CRDInstallOptions{Paths: []string{filepath.Join(config, "crd", "bases")}, CRDs: providerCRDs()})

	webhooks := env.WebhookInstallOptions
	command := exec.Command(manager,
		"--kubeconfig="+hub.Kubeconfig,
		"--feature-gates=ClusterTopology=true,MachineTaintPropagation=true",
		"--webhook-host="+webhooks.LocalServingHost,
		"--health-addr=0", "--diagnostics-address=0",
		"--skip-crd-migration-phases=StorageVersionMigration,CleanupManagedFields",
	)
	serveWebhooks(t, "Cluster API's manager, which .ci/capi/build.sh builds", command, webhooks)
	return hub
}
