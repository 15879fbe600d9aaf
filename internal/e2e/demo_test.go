package e2e

import (
	"os"
	"strings"
	"testing"
	"time"

	"slipway.dev/slipway/internal/demo"
	"slipway.dev/slipway/internal/demo/demotest"
	"slipway.dev/slipway/internal/demo/gitsync"
	"slipway.dev/slipway/internal/e2e/browser"
	"slipway.dev/slipway/internal/e2e/rig"
)

// startDemo runs a demo whose portal has only the rights that the Helm chart grants for the demo's config.
func startDemo(t *testing.T, options demo.Options) demotest.Demo {
	t.Helper()
	options.Prepare = func(data demo.Folder) {
		config, err := os.ReadFile(data.Config())
		must(t, err)
		account := rig.JoinHub(t, data.Kubeconfig()).Account(t)
		account.Grant(t, "slipway", "demo", config, "ConfigMap", "ClusterResourceSet")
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

// The demo is not shared, since a broken commit holds up everyone's.
func TestTheDemoShowsWhereACommitIsHeld(t *testing.T) {
	t.Parallel()
	d := demotest.Start(t, demo.Options{})
	dev := user{t: t, url: d.URL, token: d.Token(t, "acme-dev"), org: "acme"}
	admin := user{t: t, url: d.URL, token: d.Token(t, "acme-admin"), org: "acme"}
	hub := &site{t: t, hub: rig.JoinHub(t, d.Data.Kubeconfig())}
	kustomization := hub.object("kustomize.toolkit.fluxcd.io/v1", "Kustomization", gitsync.Namespace, gitsync.Name)

	kustomization.patch("spec: {suspend: true}")
	r := admin.deliver(dev.submit(starter("held", "git", "")))
	tab := browser.Open(t)
	tab.UseToken(dev.token)
	tab.Visit(d.URL + "/orgs/acme/requests/" + r.ID)
	tab.See("#hop-applied", "demo-stand-in is suspended")

	const file = "clusters/acme/held/cluster-held.yaml"
	written := runGit(t, d.Data.Repository(), "show", "main:"+file) + "\n"
	broken := commitFiles(t, d.Data.Repository(), map[string]string{file: "<b>: [unclosed"})
	hub.object("source.toolkit.fluxcd.io/v1", "GitRepository", gitsync.Namespace, gitsync.Name).await("status.artifact.revision", broken)
	kustomization.patch("spec: {suspend: false}")
	tab.See("#hop-applied", file)
	tab.Inspect("hops-held-request")
	tab.Visit(d.URL + "/orgs/acme/clusters/held")
	tab.See("#verdict", "cannot build its folder")
	tab.Inspect("hops-held-cluster")

	commitFiles(t, d.Data.Repository(), map[string]string{file: written})
	dev.awaitApplied(r)
	dev.awaitPhase("held", "Ready")
	tab.Visit(d.URL + "/orgs/acme/requests/" + r.ID)
	tab.See("#hop-ready.good", "Ready")
	tab.Screenshot("hops-done")

	commitFiles(t, d.Data.Repository(), map[string]string{file: strings.Replace(written, "replicas: 2", "replicas: 7", 1)})
	eventually(t, "no drift", func() bool { return len(dev.drift("held").Objects) > 0 })
	tab.Visit(d.URL + "/orgs/acme/clusters/held")
	tab.See("#drift", "changed in Git")
	equal(t, "the drift panel's buttons", tab.Eval("document.querySelectorAll('#drift .button').length"), "0")
	tab.See("#hand-edits", "Accept as a new revision")
	tab.Screenshot("drift-after-hand-edit")
}

// Provisioning is slow enough here for a page or a terminal to show each stage.
func TestAFirstClusterInTheDemo(t *testing.T) {
	t.Parallel()
	shareDemo(t, demo.Options{StageTime: 600 * time.Millisecond}, map[string]func(*testing.T, demotest.Demo){
		"in a browser":       newcomersPath,
		"from a terminal":    wholeJobFromATerminal,
		"on the golden path": goldenPathInTheDemo,
	})
}

func TestEveryBackEndInTheDemo(t *testing.T) {
	t.Parallel()
	shareDemo(t, demo.Options{}, map[string]func(*testing.T, demotest.Demo){
		"from form to outcome":   eachBackEndFromFormToOutcome,
		"changes after creation": changesAfterCreation,
		"a rollout":              rolloutOverEveryBackEnd,
		"earned status":          statesOfClusterAPIBackEnds,
	})
}
