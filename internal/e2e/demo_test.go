package e2e

import (
	"os"
	"testing"

	"slipway.dev/slipway/internal/demo"
	"slipway.dev/slipway/internal/demo/demotest"
	"slipway.dev/slipway/internal/e2e/rig"
)

// startDemo runs a demo whose portal has only the rights that the Helm chart grants for the demo's config.
func startDemo(t *testing.T, options demo.Options) demotest.Demo {
	t.Helper()
	options.Prepare = func(data demo.Folder) {
		config, err := os.ReadFile(data.Config())
		must(t, err)
		account := rig.JoinHub(t, data.Kubeconfig()).Account(t)
		account.Grant(t, "slipway", "demo", config)
		must(t, os.Rename(account.Kubeconfig, data.Kubeconfig()))
	}
	return demotest.Start(t, options)
}
