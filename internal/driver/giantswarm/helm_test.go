package giantswarm_test

import (
	"errors"
	"fmt"
	"math/rand/v2"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strconv"
	"strings"
	"testing"

	"slipway.dev/slipway/internal/cluster"
	"slipway.dev/slipway/internal/driver/drivertest"
	"slipway.dev/slipway/internal/e2e/need"
	"slipway.dev/slipway/internal/values"
)

// helmChart is a corpus template's schema and defaults as a chart that renders nothing.
type helmChart struct {
	program, dir string
	template     cluster.Template
}

func newHelmChart(t *testing.T, name string) helmChart {
	c := helmChart{need.Program(t, "helm"), t.TempDir(), drivertest.FromCorpus(t, d, name)}
	err := errors.Join(
		os.CopyFS(c.dir, os.DirFS(need.Corpus(t, "templates", name))),
		os.WriteFile(filepath.Join(c.dir, "Chart.yaml"), []byte("apiVersion: v2\nname: cluster\nversion: 1.0.0\n"), 0o600),
	)
	if err != nil {
		t.Fatal(err)
	}
	return c
}

// refusal returns what `helm template` has against the values, or "".
func (c helmChart) refusal(t *testing.T, text string) string {
	t.Helper()
	command := exec.CommandContext(t.Context(), c.program, "template", c.dir, "--values", "-")
	command.Stdin = strings.NewReader(text)
	out, err := command.CombinedOutput()
	if _, refused := errors.AsType[*exec.ExitError](err); err != nil && !refused {
		t.Fatal(err)
	} else if err == nil {
		return ""
	}
	return "helm: " + string(out)
}

// verdicts returns both refusals. Whatever Slipway accepts, Helm must accept as Slipway writes it.
func (c helmChart) verdicts(t *testing.T, text string) (slipway cluster.Problems, helm string) {
	t.Helper()
	result := offline(c.template, orgIn([]byte(text)), "", "", []byte(text))
	slipway, helm = result.Problems.Where(cluster.Problem.Blocks), c.refusal(t, text)
	ofWritten := helm
	if len(slipway) == 0 && result.Written != text {
		ofWritten = c.refusal(t, result.Written)
	}
	if len(slipway) == 0 && ofWritten != "" {
		t.Errorf("Slipway would write:\n%s\n%s", result.Written, ofWritten)
	}
	return slipway, helm
}

// comparableValues returns a corpus file's values without what the two treat differently on purpose: secrets, and a missing name.
func comparableValues(t *testing.T, file string) *values.Document {
	text := passwordLine.ReplaceAllString(string(corpusFile(t, "values", "giantswarm", file)), "")
	if _, isManifest := manifestFaults[file]; isManifest {
		documents, _ := values.Read(values.Source{Bytes: []byte(text)})
		text = documents[0].Scalar("data.values")
	}
	document, problems := values.Parse(file, text)
	if document == nil {
		t.Fatal(problems)
	}
	if document.Has("metadata") && !document.Has("metadata.name") {
		if err := document.Set("metadata.name", "c1"); err != nil {
			t.Fatal(err)
		}
	}
	return document
}

// mutate makes one random edit, and says which. It leaves alone what Slipway decides, and writes no scalar that the schema would retype.
func mutate(random *rand.Rand, original *values.Document, defaults map[string]any) (text, edit string) {
	var paths []cluster.Path
	own := original.Data(nil)
	data := own
	if random.IntN(4) == 0 && !original.Has("metadata") {
		data = map[string]any{"global": defaults["global"]}
	}
	for leaf := range values.Walk(data) {
		for path := leaf; path != "" && !slices.Contains(paths, path); path = path.Parent() {
			paths = append(paths, path)
		}
	}
	managed := []cluster.Path{"global.metadata.name", "global.metadata.organization", "global.release.version", "metadata.name", "metadata.organization"}
	paths = slices.DeleteFunc(paths, func(path cluster.Path) bool {
		return slices.ContainsFunc(managed, func(d cluster.Path) bool { return d.Within(path) })
	})
	for {
		document, path := original.Clone(), paths[random.IntN(len(paths))]
		was, _ := values.Get(values.Merge(defaults, own), path)
		choices := []any{nil, nil, "", "Some text!", strings.Repeat("x", 300), []any{}, []any{"item"}, map[string]any{}, map[string]any{"someKey": "text"}}
		switch was.(type) {
		case int64, float64, bool:
			choices = append(choices, int64(-1), int64(0), int64(7), int64(1<<40), 1.5, true, false)
		}
		var err error
		switch kind, value := random.IntN(6), choices[random.IntN(len(choices))]; kind {
		case 0:
			edit, err = "delete "+string(path), document.Delete(path)
		case 1:
			edit, err = "rename "+string(path), document.Rename(path, "other")
		default:
			edit, err = fmt.Sprintf("set %s to %.20v", path, value), document.Set(path, value)
		}
		if err == nil && document.Text() != original.Text() {
			return document.Text(), edit
		}
	}
}

func TestVerdictsAgreeWithHelm(t *testing.T) {
	mutations := 3
	if count, err := strconv.Atoi(os.Getenv("SLIPWAY_HELM_MUTATIONS")); err == nil {
		mutations = count
	}
	charts := map[string]helmChart{}
	for _, name := range []string{aws, aws049, azure, vsphere} {
		charts[name] = newHelmChart(t, name)
	}
	for seed, file := range corpusFiles(t) {
		if _, isManifest := manifestFaults[file]; !isManifest && !isChartValues(file) {
			continue
		}
		t.Run(file, func(t *testing.T) {
			t.Parallel()
			chart, original := charts[templateFor(file)], comparableValues(t, file)
			agree := func(text, edit string) (accepted bool) {
				slipway, helm := chart.verdicts(t, text)
				nullLeftOut := len(slipway) == 0 && strings.HasSuffix(edit, "<nil>")
				if (len(slipway) == 0) != (helm == "") && !nullLeftOut {
					t.Errorf("%s:\nSlipway: %v\n%s", edit, slipway, helm)
				}
				t.Logf("%s: accepted %t", edit, helm == "")
				return helm == ""
			}
			// A file that is refused anyway would hide what a mutation does.
			if !agree(original.Text(), "unchanged") {
				return
			}
			random := rand.New(rand.NewPCG(1, uint64(seed)))
			defaults, _ := values.Parse("", chart.template.Defaults)
			for range mutations {
				agree(mutate(random, original, defaults.Data(nil)))
			}
		})
	}
}

// Each row is in the table of differences in docs/values.md.
func TestDeliberateDifferencesFromHelm(t *testing.T) {
	chart := newHelmChart(t, aws)
	const valid = `global:
  managementCluster: hub
  release: {version: 34.5.0}
  connectivity: {baseDomain: example.com}
  metadata:
    name: shop
    organization: acme
`
	for _, c := range []struct {
		name, text string
		accepted   bool
	}{
		{"a number for a string", valid + "    description: 1.40\n", true},
		{"a quoted number", valid + "  controlPlane: {etcdVolumeSizeGB: \"60\"}\n", true},
		{"a null with no default to remove", valid + "    description:\n", true},
		{"an older layout", valid + "controlPlane: {etcdVolumeSizeGB: 60}\n", true},
		{"a Markdown fence", "```yaml\n" + valid + "```\n", true},
		{"a duplicate key", valid + "    description: a\n    description: b\n", false},
		{"a placeholder", valid + "    description: ${PURPOSE}\n", false},
		{"curly quotes", valid + "    description: “shop”\n", false},
		{"a name that the back end refuses", strings.Replace(valid, "shop", "1st", 1), false},
		{"a release that is no version", strings.Replace(valid, "34.5.0", "newest", 1), false},
	} {
		t.Run(c.name, func(t *testing.T) {
			t.Parallel()
			if slipway, helm := chart.verdicts(t, c.text); (len(slipway) == 0) != c.accepted || (helm == "") == c.accepted {
				t.Errorf("Slipway: %v\n%s", slipway, helm)
			}
		})
	}
}
