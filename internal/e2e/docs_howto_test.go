package e2e

import (
	"os"
	"path/filepath"
	"regexp"
	"strings"
	"testing"

	"slipway.dev/slipway/internal/demo"
	"slipway.dev/slipway/internal/demo/demotest"
)

// The pages share a demo, as they do for a reader, so no two of them may change the same cluster.
func TestTheHowTosWork(t *testing.T) {
	t.Parallel()
	shareDemo(t, demo.Options{}, map[string]func(*testing.T, demotest.Demo){
		"the command line": commandLineHowToWorks,
		"changes":          changesHowToWorks,
		"the fleet":        fleetHowToWorks,
		"rollouts":         rolloutsHowToWorks,
		"status":           statusHowToWorks,
		"values":           valuesHowToWorks,
		"the back ends":    backEndHowTosWork,
	})
}

// followHowTo runs a page's sh blocks in the shell that demo.md sets up. Each command must succeed, and the texts must be printed.
// It returns a shell as acme-dev, to look at what the page has left behind.
func followHowTo(t *testing.T, d demotest.Demo, page string, texts ...string) (shell, *job) {
	t.Helper()
	reader := withKubectl(t, d, "acme-dev")
	must(t, os.Symlink(filepath.Dir(d.Data.Config()), filepath.Join(reader.dir, ".demo")))
	setUp := strings.ReplaceAll(codeIn(t, "demo.md", "sh")[0], "http://127.0.0.1:8080", d.URL)
	steps := strings.Join(codeIn(t, page, "sh"), "")
	return reader, reader.run("set -e\n"+setUp+steps, 0, texts...)
}

// printsLine fails the test unless a line of standard output starts with a match of the pattern.
func (j *job) printsLine(pattern string) {
	j.t.Helper()
	if !regexp.MustCompile("(?m)^" + pattern).MatchString(j.stdout.String()) {
		j.t.Errorf("no line matches %q:\n%s", pattern, j)
	}
}

func commandLineHowToWorks(t *testing.T, d demotest.Demo) {
	const editedValues = "  environment: staging # not for customers\n  alwaysPullImages: true\ncontrolPlane:\n  replicas: 3\n"
	reader, done := followHowTo(t, d, "cli.md", editedValues)
	done.printsLine(`\w+ +acme +create +dev +pending +acme-dev`)
	done.printsLine(`Comment: +acme-dev: Three control plane nodes`)
	reader.run("slipway get --phase Deleted", 0).printsLine(`dev\S* +acme +Deleted`)
}

func changesHowToWorks(t *testing.T, d demotest.Demo) {
	reader, done := followHowTo(t, d, "changes.md", "diff exited with 1")
	done.printsLine(`Change: +variables.environment: unset -> staging`)
	done.printsLine(`Change: +pool workers: 2 -> 5 nodes`)
	done.printsLine(`Destructive: +pool workers: 5 -> 2 nodes`)
	done.printsLine(`Change: +version: v1.33.5 -> v1.34.1`)
	reader.run("slipway get --phase Deleted", 0).printsLine(`shop\S* +acme +Deleted`)
}

func fleetHowToWorks(t *testing.T, d demotest.Demo) {
	reader, done := followHowTo(t, d, "fleet.md", "replicas: 2 -> 11, by kubectl-patch", "drift exited with 1")
	done.printsLine(`Destructive: +pool workers: 11 -> 2 nodes`)
	reader.run("slipway drift storefront", 0)
	fleet := reader.run("slipway get -o wide", 0)
	fleet.printsLine(`payments-staging .* acme-admin2 `)
	fleet.printsLine(`warehouse +acme +\w+ +v1.33.5 +capi-starter +hub`)
}

func rolloutsHowToWorks(t *testing.T, d demotest.Demo) {
	_, done := followHowTo(t, d, "rollouts.md")
	done.printsLine(`Wave 2: +acme/web-2`)
	done.printsLine(`web-1 +acme +Ready +v1.34.1`)
	done.printsLine(`web-2 +acme +Ready +v1.34.1`)
}

func statusHowToWorks(t *testing.T, d demotest.Demo) {
	_, done := followHowTo(t, d, "status.md")
	done.printsLine(`Summary: .*exceeded quota`)
	done.printsLine(`load-test +acme +Failed`)
}

func valuesHowToWorks(t *testing.T, d demotest.Demo) {
	const mergedValues = "version: v1.33.5 # the same as production\nvariables:\n  environment: staging\ncontrolPlane:\n  replicas: 3\n"
	const refusal = "even.yaml:2: controlPlane.replicas: must be an odd number"
	followHowTo(t, d, "values.md", "namespace: org-acme", mergedValues, refusal, "render exited with 1")
}

func backEndHowTosWork(t *testing.T, d demotest.Demo) {
	followHowTo(t, d, "backends/capi.md", "kind: Cluster\n", "192.168.0.0/16", "control plane: 3 nodes")
	followHowTo(t, d, "backends/giantswarm.md", "kind: App\n", "pool general: 2 to 5 nodes (m6i.xlarge)")
	followHowTo(t, d, "backends/hive.md", "kind: ClusterDeployment\n", "pool worker: 5 nodes (m6i.2xlarge)")
	followHowTo(t, d, "backends/k0rdent.md", "cleanupOnDeletion: true", "pool workers: 3 nodes (t3.medium)")
	followHowTo(t, d, "backends/rosa.md", "kind: ROSAControlPlane\n", "pool gpu: 0 to 4 nodes (g4dn.xlarge)")
}
