package rig

import (
	"fmt"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"

	"slipway.dev/slipway/internal/e2e/need"
)

// ChartNamespace is where tests install the chart.
const ChartNamespace = "slipway"

// Chart returns the folder of Slipway's Helm chart.
func Chart() string { return filepath.Join(need.Root(), "deploy", "slipway") }

// HelmTemplate renders the chart with the real Helm, which asks no cluster for that.
func HelmTemplate(t testing.TB, release, values string, flags ...string) (manifests string, err error) {
	t.Helper()
	command := exec.CommandContext(t.Context(), need.Program(t, "helm"),
		append([]string{"template", release, Chart(), "--namespace", ChartNamespace, "--values", "-"}, flags...)...)
	var complaint strings.Builder
	command.Stdin, command.Stderr = strings.NewReader(values), &complaint
	out, err := command.Output()
	if err != nil {
		return "", fmt.Errorf("helm template: %w: %s", err, &complaint)
	}
	return string(out), nil
}
