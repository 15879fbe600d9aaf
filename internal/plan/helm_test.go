package plan_test

import (
	"encoding/json"
	"fmt"
	"math/rand/v2"
	"os"
	"os/exec"
	"path/filepath"
	"reflect"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"testing"

	"sigs.k8s.io/yaml"

	"slipway.dev/slipway/internal/cluster"
	"slipway.dev/slipway/internal/driver"
	"slipway.dev/slipway/internal/e2e/need"
	"slipway.dev/slipway/internal/plan"
	"slipway.dev/slipway/internal/values"
)

// helmRun is one `helm template` of a chart that prints its merged values. Many cases share it, each under a root key of its own.
type helmRun struct{ defaults, files, sets []string }

func (r helmRun) merged(t *testing.T) map[string]any {
	t.Helper()
	dir := t.TempDir()
	write := func(name, text string) string {
		path := filepath.Join(dir, name)
		if err := os.MkdirAll(filepath.Dir(path), 0o700); err != nil {
			t.Fatal(err)
		}
		if err := os.WriteFile(path, []byte(text), 0o600); err != nil {
			t.Fatal(err)
		}
		return path
	}
	write("chart/Chart.yaml", "apiVersion: v2\nname: values\nversion: 1.0.0\n")
	write("chart/templates/values.yaml", "json: {{ toJson .Values | b64enc }}\n")
	write("chart/values.yaml", strings.Join(r.defaults, "---\n"))
	args := []string{"template", filepath.Join(dir, "chart")}
	for i, text := range r.files {
		args = append(args, "--values", write(strconv.Itoa(i)+".yaml", text))
	}
	for _, set := range r.sets {
		args = append(args, "--set", set)
	}
	var complaints strings.Builder
	command := exec.CommandContext(t.Context(), need.Program(t, "helm"), args...)
	command.Stderr = &complaints
	out, err := command.Output()
	if err != nil {
		t.Fatalf("helm: %v\n%s", err, complaints.String())
	}
	var printed struct{ JSON []byte }
	var merged map[string]any
	if err := yaml.Unmarshal(out, &printed); err != nil {
		t.Fatal(err)
	}
	if err := json.Unmarshal(printed.JSON, &merged); err != nil {
		t.Fatal(err)
	}
	return withoutNullKeys(merged)
}

// withoutNullKeys drops the nulls that had no default to remove. Helm keeps them, and a chart reads them as it does a missing key.
func withoutNullKeys(data map[string]any) map[string]any {
	for key, value := range data {
		if inner, isMap := value.(map[string]any); isMap {
			withoutNullKeys(inner)
		} else if value == nil {
			delete(data, key)
		}
	}
	return data
}

// helmCase is generated defaults and values, with one edit.
type helmCase struct {
	root, defaults string
	in             plan.Input
	// forHelm is the same input and edit, as Helm takes them.
	forHelm helmRun
	story   string
}

func newHelmCase(t *testing.T, seed int) helmCase {
	w := &yamlWriter{Rand: rand.New(rand.NewPCG(uint64(seed), 14)), plain: true}
	c := helmCase{root: "case" + strconv.Itoa(seed)}
	c.defaults, _ = w.file(c.root)
	defaults, problems := values.ParseDefaults("values.yaml", c.defaults)
	if defaults == nil {
		t.Fatalf("%v in the defaults\n%s", problems, c.defaults)
	}
	w.plain = false
	typed, forHelm := w.file(c.root)
	c.in = input(typed)
	c.in.Template.Schema, c.in.Template.Defaults = nil, defaults.Text()+"size: 1\n"
	c.forHelm.files = []string{forHelm}
	c.story = fmt.Sprintf("seed %d\ndefaults:\n%s\nvalues:\n%s\n", seed, c.defaults, typed)

	own, problems := values.Parse("", typed)
	if own == nil {
		t.Fatalf("%v in %s", problems, c.story)
	}
	path, value := editablePath(w, own.Data(nil)), w.pick("new", "7", "true", "null")
	if merged := cluster.Path(c.root).Key("merged"); own.Has(merged) {
		path = merged.Key(w.pick("443", "false"))
	}
	set := string(path) + "=" + value
	switch kind := w.IntN(4); {
	case kind == 0:
		typed, forHelm = w.file(c.root)
		c.in.Sources, c.forHelm.files = []values.Source{file("more.yaml", typed)}, append(c.forHelm.files, forHelm)
		c.story += "and then:\n" + typed
	case kind == 1:
		c.in.Set, c.forHelm.sets = []string{set}, []string{set}
		c.story += "--set " + set
	case kind == 2 && len(own.Ambiguities()) == 0 && (value != "null" || !strings.Contains(set, "[")):
		edit := driver.Edit{FieldRef: driver.ValueField(path), Value: values.ReadScalar(value, 0)}
		spec, err := plan.Revision{Spec: c.in.Spec, Template: c.in.Template}.WithEdits([]driver.Edit{edit})
		if err != nil {
			t.Fatalf("%v in %s", err, c.story)
		}
		// Removing a map's last key removes the map too, which --set cannot say.
		if value != "null" || len(own.Keys(path.Parent())) > 1 {
			c.in.Spec, c.forHelm.sets = spec, []string{set}
			c.story += "an action's edit " + set
		}
	}
	return c
}

// editablePath returns the path of a value that is written, or of a new key beside one.
func editablePath(w *yamlWriter, data map[string]any) cluster.Path {
	var paths []cluster.Path
	for leaf := range values.Walk(data) {
		for path := leaf; path.Parent() != ""; path = path.Parent() {
			paths = append(paths, path)
			if !strings.HasSuffix(string(path), "]") {
				paths = append(paths, path.Parent().Key("added"))
			}
		}
	}
	return paths[w.IntN(len(paths))]
}

// deliveredValues returns the text in a plan's ConfigMap, as the hub will read it.
func deliveredValues(t *testing.T, result plan.Result) string {
	t.Helper()
	var configMap struct{ Data struct{ Values string } }
	if err := yaml.Unmarshal([]byte(result.Plan.Objects[1].Manifest), &configMap); err != nil {
		t.Fatal(err)
	}
	return configMap.Data.Values
}

// refusedOnPurpose matches the refusals that docs/values.md lists as differences from Helm.
var refusedOnPurpose = regexp.MustCompile(`merge key \(<<\) below it|^has a tag|^is an alias of <<|^merges an alias of a list`)

func TestGeneratedValuesAndEditsMergeAsInHelm(t *testing.T) {
	need.Conformance(t)
	count := 500
	if more, err := strconv.Atoi(os.Getenv("SLIPWAY_HELM_CASES")); err == nil {
		count = more
	}
	var asGiven, asDelivered helmRun
	var accepted []helmCase
	results := map[string]plan.Result{}
	for seed := range count {
		c := newHelmCase(t, seed)
		result := plan.Build(c.in)
		if blockers := result.Problems.Where(cluster.Problem.Blocks); len(blockers) > 0 {
			if slices.ContainsFunc(blockers, func(p cluster.Problem) bool { return !refusedOnPurpose.MatchString(p.Message) }) {
				t.Errorf("refused with %v: %s", blockers, c.story)
			}
			continue
		}
		accepted, results[c.root] = append(accepted, c), result
		asGiven.defaults = append(asGiven.defaults, c.defaults)
		asGiven.files = append(asGiven.files, c.forHelm.files...)
		asGiven.sets = append(asGiven.sets, c.forHelm.sets...)
		asDelivered.files = append(asDelivered.files, deliveredValues(t, result))
	}
	asDelivered.defaults = asGiven.defaults
	t.Logf("%d of %d cases were accepted", len(accepted), count)
	if len(accepted) < count*3/4 {
		t.Errorf("only %d of %d cases were accepted", len(accepted), count)
	}

	for name, run := range map[string]helmRun{"the input": asGiven, "what Slipway writes": asDelivered} {
		merged := run.merged(t)
		for _, c := range accepted {
			ours, _ := json.Marshal(results[c.root].Merged[c.root])
			helms, _ := json.Marshal(merged[c.root])
			if string(ours) != string(helms) {
				t.Errorf("Helm reads %s as\n%s\nand Slipway has\n%s\n%s\nwritten:\n%s", name, helms, ours, c.story, results[c.root].Written)
			}
		}
	}
}

// The generated cases respell these for Helm. Each is in the table of differences in docs/values.md.
func TestWhatHelmWouldMisreadIsWrittenAsItWasMeant(t *testing.T) {
	need.Conformance(t)
	const text = "free:\n  no: oslo\n  1.30: tested\n  note: |\n    last line"
	meant := map[string]any{"no": "oslo", "1.30": "tested", "note": "last line"}
	if got := (helmRun{files: []string{text}}).merged(t)["free"]; reflect.DeepEqual(got, meant) {
		t.Errorf("Helm now reads the input as it was meant: %v", got)
	}
	written := deliveredValues(t, plan.Build(input(text)))
	if got := (helmRun{files: []string{written}}).merged(t)["free"]; !reflect.DeepEqual(got, meant) {
		t.Errorf("Helm reads %q as %v", written, got)
	}
}
