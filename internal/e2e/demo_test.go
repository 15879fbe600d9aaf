package e2e

import (
	"os"
	"testing"
	"time"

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

// shareDemo runs tests side by side on one demo, since starting a demo costs as much as most of them do.
func shareDemo(t *testing.T, options demo.Options, tests map[string]func(*testing.T, demotest.Demo)) {
	d := startDemo(t, options)
	for name, test := range tests {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			test(t, d)
		})
	}
}

// Provisioning is slow enough here for a page or a terminal to show each stage.
func TestAFirstClusterInTheDemo(t *testing.T) {
	t.Parallel()
	shareDemo(t, demo.Options{StageTime: 600 * time.Millisecond}, map[string]func(*testing.T, demotest.Demo){
		"in a browser":    newcomersPath,
		"from a terminal": wholeJobFromATerminal,
	})
}

func TestEveryBackEndInTheDemo(t *testing.T) {
	t.Parallel()
	shareDemo(t, demo.Options{}, map[string]func(*testing.T, demotest.Demo){
		"from form to outcome":   eachBackEndFromFormToOutcome,
		"changes after creation": changesAfterCreation,
	})
}
