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

// withWebhooks returns an environment whose hub calls the webhooks in an upstream project's config folder, on loopback.
func withWebhooks(config string) *envtest.Environment {
	return &envtest.Environment{WebhookInstallOptions: envtest.WebhookInstallOptions{
		Paths:            []string{filepath.Join(config, "webhook", "manifests.yaml")},
		LocalServingHost: "127.0.0.1",
		MaxTime:          waitLimit,
	}}
}

// serveWebhooks starts a program with the port and certificates that the hub expects, and waits until it listens.
func serveWebhooks(t testing.TB, title string, command *exec.Cmd, webhooks envtest.WebhookInstallOptions) {
	t.Helper()
	port := strconv.Itoa(webhooks.LocalServingPort)
	command.Args = append(command.Args, "--webhook-port="+port, "--webhook-cert-dir="+webhooks.LocalServingCertDir)
	roots := x509.NewCertPool()
	roots.AppendCertsFromPEM(webhooks.LocalServingCAData)
	dialer := tls.Dialer{Config: &tls.Config{RootCAs: roots}}
	startProcess(t, command).await(t, title, func(ctx context.Context) bool {
		connection, err := dialer.DialContext(ctx, "tcp", net.JoinHostPort(webhooks.LocalServingHost, port))
		return err == nil && connection.Close() == nil
	})
}

// moduleSource returns the folder of the upstream module that a tool under .ci was built from. It holds the CRDs and webhook settings.
func moduleSource(t testing.TB, tool, module string) string {
	t.Helper()
	list := exec.CommandContext(t.Context(), "go", "list", "-m", "-f", "{{.Dir}}", module)
	list.Dir = filepath.Join(need.Root(), ".ci", tool)
	output, err := list.Output()
	dir := strings.TrimSpace(string(output))
	found := err == nil && dir != ""
	if !found {
		need.Missing(t, "%s is not in the module cache (run .ci/%s/build.sh): %v", module, tool, err)
	}
	return dir
}
