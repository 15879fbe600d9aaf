package rig

import (
	"context"
	"crypto/tls"
	"crypto/x509"
	"net"
	"os/exec"
	"path/filepath"
	"strconv"
	"strings"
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
	config := filepath.Join(capiSource(t), "core", "config")
	env := &envtest.Environment{WebhookInstallOptions: envtest.WebhookInstallOptions{
		Paths:            []string{filepath.Join(config, "webhook", "manifests.yaml")},
		LocalServingHost: "127.0.0.1",
		MaxTime:          waitLimit,
	}}
	hub := start(t, env)
	hub.install(t, envtest.CRDInstallOptions{Paths: []string{filepath.Join(config, "crd", "bases")}, CRDs: providerCRDs()})

	webhooks := env.WebhookInstallOptions
	command := exec.Command(manager,
		"--kubeconfig="+hub.Kubeconfig,
		"--feature-gates=ClusterTopology=true,MachineTaintPropagation=true",
		"--webhook-host="+webhooks.LocalServingHost,
		"--webhook-port="+strconv.Itoa(webhooks.LocalServingPort),
		"--webhook-cert-dir="+webhooks.LocalServingCertDir,
		"--health-addr=0", "--diagnostics-address=0",
		"--skip-crd-migration-phases=StorageVersionMigration,CleanupManagedFields",
	)
	roots := x509.NewCertPool()
	roots.AppendCertsFromPEM(webhooks.LocalServingCAData)
	dialer := tls.Dialer{Config: &tls.Config{RootCAs: roots}}
	address := net.JoinHostPort(webhooks.LocalServingHost, strconv.Itoa(webhooks.LocalServingPort))
	startProcess(t, command).await(t, "Cluster API's manager, which .ci/capi/build.sh builds", func(ctx context.Context) bool {
		connection, err := dialer.DialContext(ctx, "tcp", address)
		return err == nil && connection.Close() == nil
	})
	return hub
}

// capiSource returns the folder of the module that the manager was built from, which holds its CRDs and webhook settings.
func capiSource(t testing.TB) string {
	t.Helper()
	list := exec.CommandContext(t.Context(), "go", "list", "-m", "-f", "{{.Dir}}", "sigs.k8s.io/cluster-api")
	list.Dir = filepath.Join(need.Root(), ".ci", "capi")
	output, err := list.Output()
	dir := strings.TrimSpace(string(output))
	found := err == nil && dir != ""
	if !found {
		need.Missing(t, "Cluster API's source is not in the module cache (run .ci/capi/build.sh): %v", err)
	}
	return dir
}
