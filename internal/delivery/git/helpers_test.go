package git_test

import (
	"crypto/rand"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"sigs.k8s.io/kustomize/api/krusty"
	"sigs.k8s.io/kustomize/kyaml/filesys"

	"slipway.dev/slipway/internal/cluster"
	"slipway.dev/slipway/internal/delivery"
	"slipway.dev/slipway/internal/delivery/git"
	"slipway.dev/slipway/internal/e2e/need"
)

const indexFile = "clusters/acme/kustomization.yaml"

// repo is a bare repository, a target that writes to it, and a person's clone, which the real git works in.
type repo struct {
	*git.Target
	t           *testing.T
	bare, clone string
	env         []string
}

func newRepo(t *testing.T) *repo {
	t.Helper()
	r := &repo{t: t, bare: filepath.Join(t.TempDir(), "gitops.git"), clone: t.TempDir()}
	r.git("init", "--bare", "-b", "main", r.bare)
	r.git("init", "-b", "main")
	r.git("remote", "add", "origin", r.bare)
	r.Target = newTarget(t, git.Options{URL: r.bare})
	return r
}

func newTarget(t *testing.T, options git.Options) *git.Target {
	t.Helper()
	target, err := git.New(options)
	must(t, err)
	return target
}

func must(t *testing.T, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

func (r *repo) try(args ...string) (string, error) {
	command := exec.Command(need.Program(r.t, "git"), append([]string{"-c", "user.name=Person", "-c", "user.email=person@example.com", "-c", "maintenance.auto=false"}, args...)...)
	command.Dir, command.Env = r.clone, append(os.Environ(), "GIT_CONFIG_GLOBAL="+os.DevNull, "GIT_CONFIG_NOSYSTEM=1", "GIT_TERMINAL_PROMPT=0")
	command.Env = append(command.Env, r.env...)
	output, err := command.CombinedOutput()
	return string(output), err
}

func (r *repo) git(args ...string) string {
	r.t.Helper()
	output, err := r.try(args...)
	if err != nil {
		r.t.Fatalf("git %v: %v\n%s", args, err, output)
	}
	return output
}

func (r *repo) pull() { r.git("pull", "-q", "--ff-only", "origin", "main") }

func (r *repo) write(file, content string) {
	r.t.Helper()
	file = filepath.Join(r.clone, file)
	must(r.t, os.MkdirAll(filepath.Dir(file), 0o755))
	must(r.t, os.WriteFile(file, []byte(content), 0o644))
}

func (r *repo) push() {
	r.t.Helper()
	r.git("add", "--ignore-removal", ".")
	r.git("commit", "-qm", "Edit by hand")
	r.git("push", "-q", "origin", "main")
}

func (r *repo) show(file string) string { return r.git("-C", r.bare, "show", "main:"+file) }
func (r *repo) refs() string            { return r.git("-C", r.bare, "for-each-ref") }

// deliver delivers a job, and then wants a sound repository that builds to the named objects.
func (r *repo) deliver(job delivery.Job, want ...string) delivery.Receipt {
	r.t.Helper()
	receipt, err := r.Deliver(r.t.Context(), job)
	must(r.t, err)
	r.wantBuilt(want...)
	return receipt
}

func (r *repo) wantBuilt(want ...string) {
	r.t.Helper()
	r.git("-C", r.bare, "fsck", "--strict")
	r.pull()
	built, err := krusty.MakeKustomizer(krusty.MakeDefaultOptions()).Run(filesys.MakeFsOnDisk(), filepath.Join(r.clone, "clusters/acme"))
	must(r.t, err)
	var got []string
	for _, resource := range built.Resources() {
		got = append(got, resource.GetName())
	}
	slices.Sort(got)
	if !slices.Equal(got, slices.Sorted(slices.Values(want))) {
		r.t.Fatalf("Kustomize built %v, want %v", got, want)
	}
}

// refuses wants the same refusal from Check and Deliver, and nothing written.
func (r *repo) refuses(job delivery.Job, code cluster.ErrorCode, words string) {
	r.t.Helper()
	before := r.refs()
	wantError(r.t, r.Check(r.t.Context(), job), code, words)
	_, err := r.Deliver(r.t.Context(), job)
	wantError(r.t, err, code, words)
	if r.refs() != before {
		r.t.Error("a refused job moved the branch")
	}
}

// wantError takes the code "" for a passing fault.
func wantError(t *testing.T, err error, code cluster.ErrorCode, words string) {
	t.Helper()
	if err == nil || cluster.CodeOf(err) != code || !strings.Contains(err.Error(), words) {
		t.Errorf("got %v (code %q), want %q (code %q)", err, cluster.CodeOf(err), words, code)
	}
}

func configMap(name, value string) cluster.Object {
	return cluster.Object{
		Ref:      cluster.Ref{Kind: "ConfigMap", Namespace: "org-acme", Name: name},
		Manifest: fmt.Sprintf("apiVersion: v1\nkind: ConfigMap\nmetadata:\n  name: %q\n  namespace: org-acme\ndata:\n  value: %q\n", name, value),
	}
}

func shared(name, value string) cluster.Object {
	object := configMap(name, value)
	object.Shared = true
	return object
}

func arrange(target *git.Target, plan cluster.Plan) cluster.Plan {
	plan, _ = target.LayOut(delivery.LayoutInput{Plan: plan})
	return plan
}

// create is a job for a cluster with an object of its own name, and any others.
func create(target *git.Target, name string, others ...cluster.Object) delivery.Job {
	return delivery.Job{
		RequestID: rand.Text(),
		Plan:      arrange(target, cluster.Plan{Operation: cluster.Create, Org: "acme", Cluster: name, Objects: append(others, configMap(name, "1"))}),
		Requester: cluster.Person{Name: "acme-dev", Email: "dev@example.com"},
		Approvers: []cluster.Person{{Name: "acme-admin"}},
	}
}

func update(target *git.Target, job delivery.Job, objects ...cluster.Object) delivery.Job {
	job.RequestID, job.Previous, job.StillUsed = rand.Text(), job.Plan, nil
	job.Plan.Operation, job.Plan.Objects = cluster.Update, objects
	job.Plan = arrange(target, job.Plan)
	return job
}

func remove(target *git.Target, job delivery.Job) delivery.Job {
	job = update(target, job, job.Plan.Objects...)
	job.Plan.Operation = cluster.Delete
	return job
}
