package rig

import (
	"fmt"
	"os/exec"
	"path/filepath"
	"strings"
	"sync"
	"testing"

	"sigs.k8s.io/yaml"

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

// renderedRBAC maps Helm values to their manifests.
var renderedRBAC sync.Map

// chartRBAC returns the roles and bindings that the chart renders for one hub of a config.
// Most tests' configs differ only in names, so Helm is given placeholders for those, and its output is cached.
func chartRBAC(t testing.TB, release, account, hubName string, configText []byte, addOnKinds []string) string {
	t.Helper()
	const anyRelease, anyAccount = "any-release", "any-account"
	var config struct {
		Hubs    []map[string]any `json:"hubs"`
		Targets []map[string]any `json:"targets"`
		Orgs    []map[string]any `json:"orgs"`
	}
	if err := yaml.Unmarshal([]byte(strings.ReplaceAll(string(configText), release, anyRelease)), &config); err != nil {
		t.Fatal(err)
	}
	for _, hub := range config.Hubs {
		delete(hub, "kubeconfig")
	}
	configText, err := yaml.Marshal(config)
	if err != nil {
		t.Fatal(err)
	}
	var addOns string
	for _, kind := range addOnKinds {
		addOns += "{kind: " + kind + "},"
	}
	values := fmt.Sprintf("{rbac: {only: true, hub: %q, config: %q, addOns: [%s]}, serviceAccount: {name: %s}}",
		hubName, configText, addOns, anyAccount)
	manifests, cached := renderedRBAC.Load(values)
	if !cached {
		manifests, err = HelmTemplate(t, anyRelease, values)
		if err != nil {
			t.Fatal(err)
		}
		renderedRBAC.Store(values, manifests)
	}
	return strings.NewReplacer(anyRelease, release, anyAccount, account).Replace(manifests.(string))
}
