package e2e

import (
	"os"
	"path/filepath"
	"regexp"
	"strings"
	"testing"

	"slipway.dev/slipway/internal/app"
	"slipway.dev/slipway/internal/demo/demotest"
	"slipway.dev/slipway/internal/e2e/need"
)

// codeIn returns the code blocks of one language in a page of the docs.
func codeIn(t *testing.T, page, language string) (blocks []string) {
	text, err := os.ReadFile(filepath.Join(need.Root(), "docs", page))
	must(t, err)
	for _, match := range regexp.MustCompile("(?ms)^```"+language+"\n(.*?)^```").FindAllStringSubmatch(string(text), -1) {
		blocks = append(blocks, match[1])
	}
	return blocks
}

func tutorialWorks(t *testing.T, d demotest.Demo) {
	reader := withKubectl(t, d, "outsider")
	must(t, os.Symlink(filepath.Dir(d.Data.Config()), filepath.Join(reader.dir, ".demo")))
	script := strings.ReplaceAll(strings.Join(codeIn(t, "tutorial.md", "sh"), ""), "http://127.0.0.1:8080", d.URL)
	done := reader.run("set -e\n"+script, 0, "slipway-users:acme-dev-", "namespace/hello created")
	equal(t, "the last list has the cluster", regexp.MustCompile(`\nfirst +acme +Ready.*\n$`).MatchString(done.stdout.String()), true)
}

func TestTheConfigsInTheHowTosLoad(t *testing.T) {
	t.Parallel()
	const base = `url: https://slipway.example.com
oidc: {issuer: "https://id.example.com", clientID: slipway}
hubs: [{name: hub}]
targets: [{name: hub, hub: hub}]
orgs:
  - name: acme
    groups: {admin: [leads]}
    targets: [hub]
    templates: ["*"]
`
	inOrg := func(block string) string { return "    " + strings.ReplaceAll(block, "\n", "\n    ") }
	rollouts := codeIn(t, "rollouts.md", "yaml")
	for _, text := range []string{inOrg(codeIn(t, "access.md", "yaml")[0]), inOrg(codeIn(t, "pipelines.md", "yaml")[0]), inOrg(rollouts[0]), rollouts[1]} {
		_, err := app.LoadConfig(fileWith(t, base+text))
		must(t, err)
	}
	_, err := app.LoadConfig(fileWith(t, base+`    pipelines: [{name: ci, issuer: "https://gitlab.com", audience: a, role: admin, claims: {ref: main, sub: "*"}}]`))
	equal(t, "a pipeline that anyone could use", err != nil && strings.Contains(err.Error(), "whose jobs") && strings.Contains(err.Error(), "never approves"), true)
}
