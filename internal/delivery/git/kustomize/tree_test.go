package kustomize_test

import (
	"strings"
	"testing"

	"slipway.dev/slipway/internal/cluster"
	"slipway.dev/slipway/internal/delivery/git/kustomize"
)

const (
	thing     = "apiVersion: example.com/v1\nkind: Thing\nmetadata: {name: a}\n"
	configMap = "apiVersion: v1\nkind: ConfigMap\nmetadata: {name: a}\n"
)

// treeOf takes pairs of path and content. Files outside c are bases.
func treeOf(files ...string) *kustomize.Tree {
	tree := &kustomize.Tree{Root: "c", Variables: kustomize.Variables{"name": "a"}}
	for i := 0; i < len(files); i += 2 {
		if file := (cluster.File{Path: files[i], Content: files[i+1]}); strings.HasPrefix(file.Path, "c/") {
			tree.Files = append(tree.Files, file)
		} else {
			tree.Bases = append(tree.Bases, file)
		}
	}
	return tree
}

func must(t *testing.T, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

func parse(t *testing.T, manifest string) kustomize.Object {
	t.Helper()
	object, err := kustomize.Parse(manifest)
	must(t, err)
	return object
}

func TestAChangeTouchesOnlyItsOwnLines(t *testing.T) {
	for name, c := range map[string]struct{ head, file, before, after, want string }{
		"a field beside others' fields": {thing,
			"spec:\n  theirs: 1\n  n: 2 # Why\n", "spec: {n: 2, ours: 0}", "spec: {n: 3, ours: 0}", "spec:\n  theirs: 1\n  n: 3 # Why\n"},
		"a named item in another order": {thing,
			"l:\n- name: b\n  n: 1\n- name: a\n  n: 1\n", "l: [{name: a, n: 1}, {name: b, n: 1}]", "l: [{name: a, n: 2}, {name: b, n: 1}]", "l:\n- name: b\n  n: 1\n- name: a\n  n: 2\n"},
		"the first item goes": {thing,
			"l:\n- name: a\n- name: b # Stays\n", "l: [{name: a}, {name: b}]", "l: [{name: b}]", "l:\n- name: b # Stays\n"},
		"an item comes": {thing, "l:\n- x1 # Stays\n", "l: [x1]", "l: [x1, x2]", "l:\n- x1 # Stays\n- x2\n"},
		"our last label goes": {thing,
			"labels:\n  ours: a\n  theirs: b\n", "labels: {ours: a}", "", "labels:\n  theirs: b\n"},
		"an anchor's aliases stay": {thing, "a: &n 1\nb: *n\n", "a: 1\nb: 1", "a: 2\nb: 1", "a: &n 2\nb: 1\n"},
		"Windows line endings":     {strings.ReplaceAll(thing, "\n", "\r\n"), "a: 1\r\n", "a: 1", "a: 1\nb: 2", "a: 1\r\nb: 2\r\n"},
		"values in a ConfigMap, with a variable": {configMap,
			"data:\n  any: |\n    # Why\n    name: ${name}\n\n    size: 1\n", "data: {values: '{name: a, size: 1}'}", "data: {values: '{name: a, size: 2}'}",
			"data:\n  any: |\n    # Why\n    name: ${name}\n\n    size: 2\n"},
	} {
		t.Run(name, func(t *testing.T) {
			const other = "# Another\napiVersion: v1\nkind: Other\nmetadata: {name: a}\n--- # Ours\n"
			tree := treeOf("c/all.yaml", other+c.head+c.file, "c/kustomization.yaml", "resources: [all.yaml]\n")
			must(t, tree.Build())
			before := parse(t, c.head+c.before)
			must(t, tree.Change(before.Ref, before, parse(t, c.head+c.after)))
			if got := tree.Files[0].Content; got != other+c.head+c.want {
				t.Errorf("got\n%s", got)
			}
		})
	}
}

func TestAChangeGoesToTheFileThatDecidesIt(t *testing.T) {
	tree := treeOf("c/patch.yaml", thing+"size: 2\n", "c/values.yaml", "size: 1 # Why\n", "base/thing.yaml", thing+"size: 1\nzone: a\n", "base/kustomization.yaml", "resources: [thing.yaml]\n",
		"c/kustomization.yaml", "bases: [../base]\npatchesStrategicMerge: [patch.yaml]\nconfigMapGenerator: [{name: a, files: [values=values.yaml], options: {disableNameSuffixHash: true}}]\n")
	must(t, tree.Build())
	before, after := parse(t, thing+"size: 2\nzone: a"), parse(t, thing+"size: 2\nzone: b")
	must(t, tree.Change(before.Ref, before, after))
	values := parse(t, configMap+"data: {values: 'size: 1'}")
	must(t, tree.Change(values.Ref, values, parse(t, configMap+"data: {values: 'size: 4'}")))
	if err := tree.Change(before.Ref, after, parse(t, thing+"size: 2")); cluster.CodeOf(err) != cluster.Conflict {
		t.Errorf("removing a base's field gives %v", err)
	}
	if got := tree.Files[0].Content + tree.Files[1].Content; got != thing+"size: 2\nzone: b\nsize: 4 # Why\n" {
		t.Errorf("got\n%s", got)
	}
}

func TestObjectsComeAndGoWithTheirFiles(t *testing.T) {
	tree := treeOf("c/kustomization.yaml", "resources:\n- a.yaml\n- ./b.yaml\n", "c/a.yaml", strings.TrimSpace(thing), "c/b.yaml", "---\n"+configMap)
	must(t, tree.Build())
	added := parse(t, strings.Replace(thing, "name: a", "name: b", 1))
	must(t, tree.Add(added, added.Ref))
	must(t, tree.Remove(parse(t, configMap).Ref))
	if len(tree.Files) != 2 || tree.Files[0].Content != "resources:\n- a.yaml\n" || tree.Files[1].Content != thing+"---\n"+added.Manifest() {
		t.Errorf("got %+v", tree.Files)
	}
}

func TestABuildThatSlipwayCannotVouchForIsRefused(t *testing.T) {
	for kustomization, want := range map[string]string{
		"resources: ['git@git.invalid:a/b']":                             "does not fetch",
		"patches: [{path: 'https://git.invalid/p.yaml'}]":                "does not fetch",
		"configMapGenerator: [{name: a, files: ['k=http://a.invalid']}]": "does not fetch",
		"resources: [../../up]":                                          "does not fetch",
		"helmCharts: [{name: a}]":                                        "uses helmCharts",
		"secretGenerator: [{name: a}]":                                   "uses secretGenerator",
		"resources: [.]":                                                 "cycle",
		"resources: [unknown.yaml]":                                      "uses ${other}",
		"resources: [broken.yaml]":                                       "cannot be read at line",
	} {
		err := treeOf("c/kustomization.yaml", kustomization, "c/unknown.yaml", thing+"a: ${other}", "c/broken.yaml", "a: [").Build()
		if cluster.CodeOf(err) != cluster.Conflict || !strings.Contains(err.Error(), want) {
			t.Errorf("%s gives %v, want %q", kustomization, err, want)
		}
	}
}

func TestAFailedBuildQuotesNoFile(t *testing.T) {
	for _, kustomization := range []string{
		"patches: [{patch: 'stringData: {key: planted}'}]",
		"patches: [{patch: '- {op: add, path: /key, value: planted}'}]",
		"resources: [kindless.yaml]",
	} {
		err := treeOf("c/kustomization.yaml", kustomization, "c/kindless.yaml", "metadata: {name: a, labels: {key: planted}}").Build()
		if err == nil || strings.Contains(err.Error(), "planted") {
			t.Errorf("%s gives %v", kustomization, err)
		}
	}
}

func TestVariablesAreFilledInAsFluxDoes(t *testing.T) {
	tree := treeOf("c/kustomization.yaml", "resources: [a.yaml]", "c/a.yaml", thing+"text: ${name} ${name:=b} ${other:=c} $${name} $name\n")
	must(t, tree.Build())
	if got := tree.Objects[0].Text("text"); got != "a a c ${name} $name" {
		t.Errorf("got %q", got)
	}
}
