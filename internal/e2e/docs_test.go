package e2e

import (
	"fmt"
	"maps"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"testing"

	"sigs.k8s.io/yaml"

	"slipway.dev/slipway/internal/app"
	"slipway.dev/slipway/internal/catalog"
	"slipway.dev/slipway/internal/cluster"
	"slipway.dev/slipway/internal/demo/demotest"
	"slipway.dev/slipway/internal/e2e/need"
	"slipway.dev/slipway/internal/plan"
	"slipway.dev/slipway/schemas"
)

// codeIn returns the code blocks of one language in a page of the docs. Those in a list lose the list's indentation.
func codeIn(t *testing.T, page, language string) (blocks []string) {
	text, err := os.ReadFile(filepath.Join(need.Root(), "docs", page))
	must(t, err)
	fenced := regexp.MustCompile("(?ms)^( *)```" + language + "\n(.*?)^ *```")
	for _, match := range fenced.FindAllStringSubmatch(string(text), -1) {
		indentation := regexp.MustCompile("(?m)^" + match[1])
		blocks = append(blocks, indentation.ReplaceAllString(match[2], ""))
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

var (
	// exampleFileName is the comment with which an example that is a whole file starts, such as "# teams/search.yaml".
	exampleFileName = regexp.MustCompile(`\A# (\S+\.yaml)\n`)
	// notAConfig matches the examples that are parts of a template.yaml, of a pattern's values, or of Backstage's config.
	notAConfig    = regexp.MustCompile(`\A(driver|moves|settings|deprecated|clusterGroup|backend):`)
	exampleSecret = regexp.MustCompile(`\{(file|env): [^}]+\}`)
)

func writeExample(t *testing.T, folder, name, content string) string {
	file := filepath.Join(folder, name)
	must(t, os.MkdirAll(filepath.Dir(file), 0o700))
	must(t, os.WriteFile(file, []byte(content), 0o600))
	return file
}

// readersFolder returns a folder with the files that a page has its reader write or copy.
func readersFolder(t *testing.T, page string) string {
	folder := t.TempDir()
	must(t, os.Mkdir(filepath.Join(folder, "templates"), 0o700))
	for _, block := range codeIn(t, page, "yaml") {
		if name := exampleFileName.FindStringSubmatch(block); name != nil {
			writeExample(t, folder, name[1], block)
		}
	}
	commands := strings.Join(codeIn(t, page, "sh"), "")
	for _, copied := range regexp.MustCompile(`(?m)^cp (\S+) (\S+)/$`).FindAllStringSubmatch(commands, -1) {
		content, err := os.ReadFile(filepath.Join(need.Root(), copied[1]))
		must(t, err)
		writeExample(t, folder, filepath.Join(copied[2], filepath.Base(copied[1])), string(content))
	}
	return folder
}

// wholeConfig adds the required keys that an example leaves out. Each of its secrets becomes the file named secret.
func wholeConfig(t *testing.T, example string) string {
	const required = `
url: https://slipway.example.com
oidc: {issuer: "https://id.example.com", clientID: slipway}
hubs: [{name: prod}]
targets: [{name: hub, hub: prod}]
`
	var whole, given map[string]any
	must(t, yaml.Unmarshal([]byte(required), &whole))
	must(t, yaml.UnmarshalStrict([]byte(exampleSecret.ReplaceAllString(example, "{file: secret}")), &given))
	if inHelmValues, found := given["config"].(map[string]any); found {
		given = inHelmValues
	}
	maps.Copy(whole, given)
	if whole["orgs"] == nil && whole["include"] == nil {
		target := whole["targets"].([]any)[0].(map[string]any)["name"]
		groups := map[string]any{"admin": []string{"leads"}}
		whole["orgs"] = []any{map[string]any{"name": "acme", "groups": groups, "targets": []any{target}, "templates": []string{"*"}}}
	}
	text, err := yaml.Marshal(whole)
	must(t, err)
	return string(text)
}

func configExampleLoads(t *testing.T, page, example string) {
	folder := readersFolder(t, page)
	writeExample(t, folder, "prod.kubeconfig", "")
	// A chat's secret has to be a URL, and a sealing key has to be long.
	writeExample(t, folder, "secret", "https://hooks.example.com/0123456789")
	cfg, err := app.LoadConfig(writeExample(t, folder, "slipway.yaml", wholeConfig(t, example)))
	must(t, err)
	templates, err := catalog.NewOffline(app.Drivers(), schemas.FS, cfg.Templates)
	must(t, err)
	equal(t, "broken templates", len(templates.BrokenTemplates()), 0)
	must(t, templates.CheckLayers(cfg))
}

func TestTheConfigsInThePlatformPagesLoad(t *testing.T) {
	t.Parallel()
	pages := []string{
		"operations.md", "configuration.md", "database.md", "sign-in.md", "templates.md", "golden-paths.md", "teams.md", "cost.md",
		"policy.md", "notifications.md", "security.md", "git.md", "git-adoption.md", "gitops.md", "pull-requests.md", "api.md",
	}
	loaded := 0
	for _, page := range pages {
		for i, example := range codeIn(t, page, "yaml") {
			if exampleFileName.MatchString(example) || notAConfig.MatchString(example) {
				continue
			}
			t.Run(fmt.Sprintf("%s example %d", page, i+1), func(t *testing.T) { configExampleLoads(t, page, example) })
			loaded++
		}
	}
	equal(t, "the pages have examples", loaded >= len(pages), true)
}

func TestTheGoldenPathInTheDocsCanBePublished(t *testing.T) {
	t.Parallel()
	folder := filepath.Join(readersFolder(t, "golden-paths.md"), "templates", "web")
	template, err := catalog.Load("web", os.DirFS(folder), app.Drivers())
	must(t, err)
	for _, problem := range plan.TryTemplate(app.Drivers()[template.Driver], template) {
		t.Errorf("slipway template check would report: %s", problem)
	}
	equal(t, "exposed fields", len(template.Exposure.Fields), 3)
	equal(t, "add-ons", len(template.Fixed.Objects), 2)
	hasSizes := slices.ContainsFunc(template.Choices, func(choice cluster.Choice) bool {
		return choice.Name == "size" && slices.Equal(choice.OptionNames(), []string{"small", "large"})
	})
	equal(t, "it offers the sizes that the page orders", hasSizes, true)
}
