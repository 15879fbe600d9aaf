package folder_test

import (
	"flag"
	"fmt"
	"maps"
	"math/rand/v2"
	"path"
	"path/filepath"
	"slices"
	"strings"
	"testing"
	"time"

	"sigs.k8s.io/kustomize/api/krusty"
	"sigs.k8s.io/kustomize/kyaml/filesys"
	"sigs.k8s.io/yaml"

	"slipway.dev/slipway/internal/cluster"
	"slipway.dev/slipway/internal/delivery"
	"slipway.dev/slipway/internal/delivery/git"
	"slipway.dev/slipway/internal/expect"
)

var folders = flag.Int("folders", 40, "how many random folders to deliver to")

const home = "clusters/acme"

func manifest(kind, namespace, name, value string) string {
	version := "v1"
	if kind == "Machine" {
		version = "example.com/v1"
	}
	return fmt.Sprintf("apiVersion: %s\nkind: %s\nmetadata: {name: %s, namespace: %q}\ndata: {value: %q}\n", version, kind, name, namespace, value)
}

func object(kind, namespace, name, value string) cluster.Object {
	ref := cluster.Ref{Kind: kind, Namespace: namespace, Name: name}
	if kind == "Machine" {
		ref.Group = "example.com"
	}
	return cluster.Object{Ref: ref, Manifest: manifest(kind, namespace, name, value), Shared: name == "set"}
}

// The harmless fields must never be refused. The others may be, depending on the folder and the cluster.
var (
	harmlessFields = []string{"commonAnnotations: {team: a}", "labels: [{pairs: {tier: b}}]", "images: [{name: a, newTag: b}]", "buildMetadata: []"}
	otherFields    = []string{
		"namespace: org-acme", "namespace: other", "namePrefix: x-", "nameSuffix: -x",
		"patches: [{target: {kind: Machine}, patch: '- {op: replace, path: /data/value, value: patched}'}]",
		"patches: [{target: {name: app}, patch: '- {op: replace, path: /data/value, value: patched}'}]",
		"patches: [{patch: '{apiVersion: v1, kind: ConfigMap, metadata: {name: app, namespace: org-acme}, data: {more: x}}'}]",
		"patches: [{patch: '{apiVersion: v1, kind: ConfigMap, metadata: {name: c1, namespace: org-acme}, $patch: delete}'}]",
		"patches: [{patch: '{apiVersion: v1, kind: ConfigMap, metadata: {name: c1, namespace: org-acme, labels: {a: b}}}'}]",
		"replacements: [{source: {kind: Machine, fieldPath: data.value}, targets: [{select: {name: app}, fieldPaths: [data.value]}]}]",
		"replacements: [{source: {name: app, fieldPath: data.value}, targets: [{select: {kind: Machine}, fieldPaths: [data.value]}]}]",
		"configMapGenerator: [{name: c1, namespace: org-acme, behavior: merge, literals: [more=x]}]",
		"configMapGenerator: [{name: made, namespace: org-acme, literals: [a=b]}]",
	}
)

type generator struct {
	*rand.Rand
	files map[string]string
	// harmless stays set while nothing has been generated that could justify a refusal.
	harmless bool
}

func (g *generator) oneIn(n int) bool { return g.IntN(n) == 0 }

func (g *generator) risk(n int) bool {
	taken := g.oneIn(n)
	g.harmless = g.harmless && !taken
	return taken
}

func (g *generator) kustomization(resources []string, risk int) string {
	text := "resources: [" + strings.Join(resources, ", ") + "]\n" + harmlessFields[g.IntN(len(harmlessFields))] + "\n"
	if g.risk(risk) {
		text += otherFields[g.IntN(len(otherFields))] + "\n"
	}
	return text
}

func (g *generator) repository() {
	var resources []string
	add := func(resource string, files ...string) {
		resources = append(resources, resource)
		for i := 0; i < len(files); i += 2 {
			g.files[path.Join(home, files[i])] = files[i+1]
		}
	}
	add("app.yaml", "app.yaml", manifest("ConfigMap", "org-acme", "app", "theirs"))
	if g.oneIn(3) {
		add("team", "team/kustomization.yaml", "resources: [set.yaml]\n", "team/set.yaml", manifest("ConfigMap", "org-acme", "set", "theirs"))
	}
	if g.oneIn(3) {
		add(".local/dot.yml", ".local/dot.yml", manifest("ConfigMap", "org-acme", "dot", "theirs"))
	}
	if g.risk(8) {
		add("same.yaml", "same.yaml", manifest("ConfigMap", []string{"org-acme", "elsewhere"}[g.IntN(2)], "c1", "theirs"))
	}
	if g.risk(15) {
		add("broken.yaml", "broken.yaml", "kind: [\n")
	}
	if g.risk(15) {
		add("copy", "copy/kustomization.yaml", "resources: [../c1]\nnamePrefix: copy-\n")
	}
	if g.oneIn(3) {
		g.files[home+"/parked/old.yaml"] = manifest("ConfigMap", "org-acme", "old", "theirs")
		g.files[[]string{"", home + "/"}[g.IntN(2)]+".sourceignore"] = "parked/\n"
	}
	if g.risk(15) {
		g.files["clusters/.sourceignore"] = "c1/\n"
	}
	if g.oneIn(4) {
		return
	}
	g.files[home+"/kustomization.yaml"] = g.kustomization(resources, 2)
	if g.oneIn(3) {
		g.files["kustomization.yaml"] = g.kustomization([]string{home}, 3)
	}
}

// buildAll builds the whole repository with Kustomize alone, leaving out the ignored folders, and making up a kustomization as Flux does.
func buildAll(t *testing.T, files map[string]string) (map[cluster.Ref]map[string]any, error) {
	t.Helper()
	disk := filesys.MakeFsInMemory()
	var found []string
	for name, content := range files {
		if strings.Contains(name, "/parked/") || files["clusters/.sourceignore"] != "" && strings.Contains(name, "/c1/") {
			continue
		}
		expect.NoError(t, disk.WriteFile("/"+name, []byte(content)))
		inHome, below := strings.CutPrefix(name, home+"/")
		switch {
		case below && path.Base(name) == "kustomization.yaml":
			found = append(found, path.Dir(inHome))
		case below && path.Base(name) != ".sourceignore" && files[path.Dir(name)+"/kustomization.yaml"] == "":
			found = append(found, inHome)
		}
	}
	if files[home+"/kustomization.yaml"] == "" {
		expect.NoError(t, disk.WriteFile("/"+home+"/kustomization.yaml", []byte("resources: ["+strings.Join(found, ", ")+"]")))
	}
	root := "/" + home
	if files["kustomization.yaml"] != "" {
		root = "/"
	}
	built, err := krusty.MakeKustomizer(krusty.MakeDefaultOptions()).Run(disk, root)
	if err != nil {
		return nil, err
	}
	objects := map[cluster.Ref]map[string]any{}
	for _, resource := range built.Resources() {
		ref := cluster.Ref{Group: resource.GetGvk().Group, Kind: resource.GetKind(), Namespace: resource.GetNamespace(), Name: resource.GetName()}
		objects[ref], err = resource.Map()
		expect.NoError(t, err)
	}
	return objects, nil
}

// withoutShown removes from a built object the labels and annotations that a review has shown.
func withoutShown(data map[string]any, build cluster.GitBuild) map[string]any {
	metadata, _ := data["metadata"].(map[string]any)
	for field, pairs := range map[string][]string{"labels": build.Labels, "annotations": build.Annotations} {
		entries, _ := metadata[field].(map[string]any)
		maps.DeleteFunc(entries, func(key string, value any) bool { return slices.Contains(pairs, fmt.Sprint(key, "=", value)) })
		if len(entries) == 0 {
			delete(metadata, field)
		}
	}
	return data
}

// deliver reviews and delivers a job. Unless it is refused, the whole build has to change by exactly its objects.
func deliver(t *testing.T, target *git.Target, job *delivery.Job) error {
	t.Helper()
	job.RequestID = fmt.Sprint(job.Plan.Operation)
	job.Plan, _ = target.LayOut(delivery.LayoutInput{Plan: job.Plan, Previous: job.Previous})
	old, err := target.Read(t.Context(), git.Snapshot{})
	expect.NoError(t, err)
	build, reviewErr := target.BuildFolder(t.Context(), *job, time.Now())
	job.Plan.Build = build
	_, refusal := target.Deliver(t.Context(), *job)
	expect.Equal(t, "the delivery's answer beside the review's", fmt.Sprint(refusal), fmt.Sprint(reviewErr))
	now, err := target.Read(t.Context(), git.Snapshot{})
	expect.NoError(t, err)
	if refusal != nil {
		expect.Refused(t, refusal, cluster.Conflict)
		expect.Equal(t, "the commit after a refusal", now.Commit, old.Commit)
		return refusal
	}

	after, err := buildAll(t, now.Files)
	expect.NoError(t, err)
	before, wasBroken := buildAll(t, old.Files)
	for _, own := range job.Plan.Objects {
		if own.Shared && now.Files[home+"/team/set.yaml"] != "" {
			continue
		}
		var want map[string]any
		if job.Plan.Operation != cluster.Delete {
			expect.NoError(t, yaml.Unmarshal([]byte(own.Manifest), &want))
		}
		expect.Equal(t, own.String(), withoutShown(after[own.Ref], build), want)
		delete(before, own.Ref)
		delete(after, own.Ref)
	}
	if wasBroken == nil {
		expect.Equal(t, "everyone else's objects", after, before)
	}
	return nil
}

// It is not parallel, since Kustomize cannot run twice at once.
func TestARequestIsRefusedOrChangesTheBuildByExactlyItsObjects(t *testing.T) {
	outcomes := map[bool]int{}
	for seed := range *folders {
		t.Run(fmt.Sprint(seed), func(t *testing.T) {
			g := generator{Rand: rand.New(rand.NewPCG(uint64(seed), 13)), files: map[string]string{}, harmless: true}
			g.repository()
			dir := filepath.Join(t.TempDir(), "gitops.git")
			expect.NoError(t, git.Init(t.Context(), dir, "main", g.files))
			target, err := git.New(git.Options{URL: dir})
			expect.NoError(t, err)
			namespace := []string{"org-acme", "org-acme", "c1"}[g.IntN(3)]

			var job delivery.Job
			for _, operation := range []cluster.Operation{cluster.Create, cluster.Update, cluster.Delete} {
				job.Previous = job.Plan
				job.Plan.Operation, job.Plan.Org, job.Plan.Cluster = operation, "acme", "c1"
				if value := string(operation); operation != cluster.Delete {
					job.Plan.Objects = []cluster.Object{
						object("ConfigMap", "org-acme", "set", "ours"), object("ConfigMap", namespace, "c1", value), object("Machine", namespace, "c1", value),
					}
				}
				err := deliver(t, target, &job)
				outcomes[err == nil]++
				t.Log(operation, err)
				if err != nil && g.harmless {
					t.Errorf("a harmless folder is refused: %v", err)
				}
				if t.Failed() {
					t.Fatalf("%s in %q", operation, g.files)
				}
				if err != nil {
					return
				}
			}
		})
	}
	if outcomes[true] < *folders || outcomes[false] < *folders/5 {
		t.Errorf("%d requests were delivered and %d refused, which is too few of one", outcomes[true], outcomes[false])
	}
}

func TestALargeFolderIsJudgedWithoutBuildingItWhole(t *testing.T) {
	files := map[string]string{}
	kustomization := "resources:\n"
	for i := range 150 {
		name := fmt.Sprint("n", i)
		kustomization += "- " + name + ".yaml\n"
		files[home+"/"+name+".yaml"] = manifest("ConfigMap", "org-acme", name, "theirs")
	}
	files[home+"/patch.yaml"] = manifest("ConfigMap", "org-acme", "n7", "patched") + "---\n" + manifest("Machine", "org-acme", "patched", "patched")
	files[home+"/n0.yaml"] = manifest("Machine", "org-acme", "patched", "theirs")
	files[home+"/kustomization.yaml"] = kustomization + "patches: [{path: patch.yaml}]\n"
	dir := filepath.Join(t.TempDir(), "gitops.git")
	expect.NoError(t, git.Init(t.Context(), dir, "main", files))
	target, err := git.New(git.Options{URL: dir})
	expect.NoError(t, err)
	create := func(name string) error {
		objects := []cluster.Object{object("ConfigMap", "org-acme", name, "ours")}
		return deliver(t, target, &delivery.Job{Plan: cluster.Plan{Operation: cluster.Create, Org: "acme", Cluster: name, Objects: objects}})
	}
	expect.NoError(t, create("c1"))
	expect.Refused(t, create("n99"), cluster.Conflict, "kustomization.yaml:101 lists n99.yaml, which builds ConfigMap/n99 too")
}
