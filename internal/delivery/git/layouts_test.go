package git_test

import (
	"crypto/rand"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"testing"

	"slipway.dev/slipway/internal/cluster"
	"slipway.dev/slipway/internal/delivery"
	"slipway.dev/slipway/internal/delivery/git"
	"slipway.dev/slipway/internal/e2e/need"
)

const (
	giantSwarmPath = "management-clusters/golem/organizations/{org}/workload-clusters"
	giantSwarmHome = "management-clusters/golem/organizations/acme/workload-clusters"
)

func newGiantSwarmRepo(t *testing.T) *repo {
	t.Helper()
	r := newRepo(t)
	r.Target = newTarget(t, git.Options{URL: r.bare, Layout: "giantswarm", Path: giantSwarmPath, FluxSource: "fleet"})
	return r
}

var (
	builtValue = regexp.MustCompile(`(?m)^  value: "(.*)"`)
	fluxPath   = regexp.MustCompile(`(?m)^  path: (.*)`)
)

// builtValues runs the kustomize program on a folder, and on those that its Flux Kustomizations name.
func (r *repo) builtValues(folder string) (found []string) {
	r.t.Helper()
	out, err := exec.Command(need.Program(r.t, "kustomize"), "build", filepath.Join(r.clone, folder)).CombinedOutput()
	if err != nil {
		r.t.Fatalf("kustomize build %s: %v\n%s", folder, err, out)
	}
	for _, match := range builtValue.FindAllStringSubmatch(string(out), -1) {
		found = append(found, match[1])
	}
	for _, match := range fluxPath.FindAllStringSubmatch(string(out), -1) {
		found = append(found, r.builtValues(match[1]+"/cluster")...)
	}
	slices.Sort(found)
	return found
}

func TestTheKustomizeProgramBuildsEachLayoutAfterEveryStep(t *testing.T) {
	for home, r := range map[string]*repo{"clusters/acme": newRepo(t), giantSwarmHome: newGiantSwarmRepo(t)} {
		const index = "# Ours\nkind: Kustomization\nresources:\n  # None yet\n"
		r.write(home+"/kustomization.yaml", index)
		r.push()
		step := func(job delivery.Job, want ...string) delivery.Job {
			t.Helper()
			_, err := r.Deliver(t.Context(), job)
			must(t, err)
			r.pull()
			if got := r.builtValues(home); !slices.Equal(got, want) {
				t.Fatalf("after a %s, %s builds %v, want %v", job.Plan.Operation, home, got, want)
			}
			return job
		}
		first := step(create(r.Target, "c1"), "1")
		second := step(create(r.Target, "c2", configMap("extra", "2")), "1", "1", "2")
		second = step(update(r.Target, second, configMap("c2", "3")), "1", "3")
		step(remove(r.Target, first), "3")
		step(remove(r.Target, second))
		if files, text := r.git("ls-files"), r.show(home+"/kustomization.yaml"); files != home+"/kustomization.yaml\n" || !strings.Contains(text, "# Ours\n") || !strings.Contains(text, "# None yet") {
			t.Errorf("left behind:\n%s%s", files, text)
		}
	}
}

func TestAGiantSwarmClusterGetsAFluxKustomizationThatDoesNotPrune(t *testing.T) {
	r := newGiantSwarmRepo(t)
	app := cluster.Object{Ref: cluster.Ref{Kind: "App", Name: "c1"}, Main: true,
		Manifest: "kind: App\nmetadata: {name: c1, namespace: org-shops, annotations: {slipway.dev/release: 34.5.0}}\n"}
	job := create(r.Target, "c1", app)
	_, err := r.Deliver(t.Context(), job)
	must(t, err)
	want := `apiVersion: kustomize.toolkit.fluxcd.io/v1
kind: Kustomization
metadata:
  name: golem-clusters-c1
  namespace: default
spec:
  interval: 1m
  path: ./` + giantSwarmHome + `/c1/mapi
  postBuild:
    substitute:
      cluster_name: c1
      organization: shops
      release: 34.5.0
  prune: false
  serviceAccountName: automation
  sourceRef:
    kind: GitRepository
    name: fleet
  timeout: 2m
`
	if got := strings.ReplaceAll(r.show(giantSwarmHome+"/c1.yaml"), `"`, ""); got != want {
		t.Errorf("got\n%s\nwant\n%s", got, want)
	}
	if _, problems := r.LayOut(delivery.LayoutInput{Plan: remove(r.Target, job).Plan}); len(problems) != 1 || problems.HasBlocker() || !strings.Contains(problems[0].Message, "prune: false") {
		t.Errorf("a deletion says %v", problems)
	}
}

func TestTextThatFluxWouldReplaceIsRefusedWhereItIs(t *testing.T) {
	r := newGiantSwarmRepo(t)
	for text, want := range map[string]cluster.Problem{
		"script: |\n  echo\n  echo ${HOME}\n": {Path: "script"},
		"list: [a, 'pid $$']\n":               {Path: "list[1]"},
		"a: 1\n# uses ${x}\n":                 {Line: 2},
	} {
		plan := cluster.Plan{Operation: cluster.Create, Org: "acme", Cluster: "c1", Objects: []cluster.Object{configMap("c1", text)}}
		_, problems := r.LayOut(delivery.LayoutInput{Plan: plan, Spec: cluster.Spec{Values: text}})
		if len(problems) != 1 || !problems.HasBlocker() || problems[0].Path != want.Path || problems[0].Line != want.Line {
			t.Errorf("%q gives %+v", text, problems)
		}
	}
	plan := cluster.Plan{Operation: cluster.Create, Org: "acme", Cluster: "c1", Objects: []cluster.Object{configMap("c1", "$HOME costs 5$")}}
	if _, problems := r.LayOut(delivery.LayoutInput{Plan: plan}); len(problems) > 0 {
		t.Errorf("a lone dollar gives %v", problems)
	}
}

func TestAGiantSwarmClusterWritesOnlyInItsOwnPlace(t *testing.T) {
	r := newGiantSwarmRepo(t)
	r.write(giantSwarmHome+"/taken.yaml", "# Someone's\n")
	r.write("elsewhere/kept", "")
	r.push()
	r.refuses(create(r.Target, "taken"), cluster.Conflict, "taken.yaml already exists")
	r.refuses(create(r.Target, "kustomization"), cluster.Invalid, "will not touch it")
	for _, file := range []string{"c2.yaml", "c1/mapi/apps/x.yaml", "c1/mapi/cluster/../../../c2.yaml"} {
		job := create(r.Target, "c1")
		job.Plan.Files[0].Path = giantSwarmHome + "/" + file
		r.refuses(job, cluster.Invalid, "will not touch it")
	}

	job := create(r.Target, "c1")
	_, err := r.Deliver(t.Context(), job)
	must(t, err)
	r.pull()
	r.git("rm", "-rq", giantSwarmHome+"/c1/mapi")
	must(t, os.MkdirAll(filepath.Join(r.clone, giantSwarmHome, "c1"), 0o755))
	must(t, os.Symlink(filepath.Join(r.clone, "elsewhere"), filepath.Join(r.clone, giantSwarmHome, "c1/mapi")))
	r.push()
	r.refuses(update(r.Target, job, configMap("c1", "2")), cluster.Conflict, "symbolic link")
}

func TestAnAdoptedClusterWritesOnlyInItsOwnPlace(t *testing.T) {
	r := newRepo(t)
	object := configMap("c1", "1")
	object.Main = true
	r.write(indexFile, "resources: [old]\n")
	r.write("clusters/acme/old/kustomization.yaml", "resources: [../../../base]\n")
	r.write("base/kustomization.yaml", "resources: [c1.yaml]\n")
	r.write("base/c1.yaml", object.Manifest)
	r.push()
	found, err := r.Find(t.Context(), delivery.GitAdoptionQuery{Org: "acme", Path: "clusters/acme/old"})
	must(t, err)
	plan := cluster.Plan{Operation: cluster.Adopt, Org: "acme", Cluster: "c1", Objects: []cluster.Object{object}}
	adopted, problems := r.LayOut(delivery.LayoutInput{Plan: plan, Found: found})
	if len(problems) > 0 {
		t.Fatal(problems)
	}

	object.Manifest = configMap("c1", "2").Manifest
	plan.Operation, plan.Objects = cluster.Update, []cluster.Object{object}
	if _, problems := r.LayOut(delivery.LayoutInput{Plan: plan, Previous: adopted}); !problems.HasBlocker() {
		t.Error("a change to a base is accepted")
	}
	job := delivery.Job{RequestID: rand.Text(), Plan: adopted, Previous: adopted}
	job.Plan.Operation, job.Plan.Files = cluster.Delete, slices.Concat(adopted.Files, adopted.Origin.Bases)
	r.refuses(job, cluster.Invalid, "will not touch it")
	job.Plan.Org, job.Plan.Files = "globex", adopted.Files
	r.refuses(job, cluster.Conflict, "restore the target's path")
}
