package git_test

import (
	"maps"
	"path/filepath"
	"strings"
	"testing"

	"slipway.dev/slipway/internal/cluster"
	"slipway.dev/slipway/internal/delivery/git"
)

// lifecycle takes a cluster from create to delete in an empty repository, while a person also pushes.
func lifecycle(t *testing.T, r *repo) {
	t.Helper()
	created := create(r.Target, "c1", configMap("pool", "1"))
	must(t, r.Check(t.Context(), created))
	first := r.deliver(created, "c1", "pool")
	if tip := r.git("rev-parse", "HEAD"); first.Commit+"\n" != tip || first.Summary != "Committed "+tip[:7]+" to main" {
		t.Errorf("got %+v for commit %s", first, tip)
	}
	r.write("README.md", "Ours.\n")
	r.push()

	updated := update(r.Target, created, configMap("c1", "2"))
	r.deliver(updated, "c1")
	if got := r.git("ls-files"); got != "README.md\nclusters/acme/c1/configmap-c1.yaml\nclusters/acme/c1/kustomization.yaml\n"+indexFile+"\n" {
		t.Errorf("after the update, the files are:\n%s", got)
	}
	if got := r.show("clusters/acme/c1/configmap-c1.yaml"); got != updated.Plan.Manifests() {
		t.Errorf("the file is not what was approved:\n%s", got)
	}

	r.deliver(remove(r.Target, updated))
	if got := r.git("ls-files"); got != "README.md\n"+indexFile+"\n" || !strings.HasSuffix(r.show(indexFile), "resources: []\n") {
		t.Errorf("after the delete, the files are:\n%s%s", got, r.show(indexFile))
	}
	if again := r.deliver(created); again != first {
		t.Errorf("a retry gave %+v, want %+v", again, first)
	}
	if got := r.git("log", "--format=%s"); got != "Delete cluster acme/c1\nUpdate cluster acme/c1\nEdit by hand\nCreate cluster acme/c1\n" {
		t.Errorf("the log is:\n%s", got)
	}
}

func TestEachStepOfAClusterIsOneCommit(t *testing.T) {
	r := newRepo(t)
	r.Target = newTarget(t, git.Options{URL: "file://" + r.bare})
	lifecycle(t, r)
}

func TestARetryAfterARestartFindsItsCommitEvenIfReverted(t *testing.T) {
	r := newRepo(t)
	r.deliver(create(r.Target, "c0"), "c0")
	job := create(r.Target, "c1")
	first := r.deliver(job, "c0", "c1")
	must(t, r.Check(t.Context(), job))
	r.git("revert", "--no-commit", "HEAD")
	r.push()
	r.git("-C", r.bare, "gc", "-q")

	r.Target = newTarget(t, git.Options{URL: r.bare})
	if again := r.deliver(job, "c0"); again != first {
		t.Errorf("got %+v, want %+v", again, first)
	}
}

func TestACommitThatWasRewrittenAwayNoLongerCounts(t *testing.T) {
	r := newRepo(t)
	r.deliver(create(r.Target, "c0"), "c0")
	job := create(r.Target, "c1")
	r.deliver(job, "c0", "c1")
	must(t, r.Check(t.Context(), job))
	r.git("reset", "--hard", "HEAD~")
	r.git("push", "--force", "origin", "main")
	r.deliver(job, "c0", "c1")
}

func TestAMissingBranchIsStartedAtTheConfiguredPath(t *testing.T) {
	for path, want := range map[string]string{"/fleet/{org}/": "fleet/acme/", ".": ""} {
		r := newRepo(t)
		r.write("README.md", "Ours.\n")
		r.push()
		target := newTarget(t, git.Options{URL: r.bare, Branch: "env/prod", Path: path})
		_, err := target.Deliver(t.Context(), create(target, "c1"))
		must(t, err)
		if got := r.git("-C", r.bare, "ls-tree", "-r", "--name-only", "env/prod"); got != want+"c1/configmap-c1.yaml\n"+want+"c1/kustomization.yaml\n"+want+"kustomization.yaml\n" {
			t.Errorf("path %q gave:\n%s", path, got)
		}
		if got := r.git("-C", r.bare, "show", "env/prod:"+want+"kustomization.yaml"); !strings.HasSuffix(got, "resources:\n  - c1\n") {
			t.Errorf("path %q gave:\n%s", path, got)
		}
	}
}

func TestASharedObjectGoesWithItsLastUser(t *testing.T) {
	r := newRepo(t)
	a, b := create(r.Target, "a", shared("set", "1")), create(r.Target, "b", shared("set", "2"))
	b.StillUsed = []cluster.Ref{shared("set", "").Ref}
	r.deliver(a, "a", "set")
	r.deliver(b, "a", "b", "set")

	leaving := remove(r.Target, b)
	leaving.StillUsed = b.StillUsed
	r.deliver(leaving, "a", "set")
	r.deliver(update(r.Target, a, configMap("a", "1")), "a")
	if files := r.git("ls-files"); strings.Contains(files, "_shared") {
		t.Errorf("the shared file is still there:\n%s", files)
	}
}

func TestAwkwardObjectNamesGetAFileEach(t *testing.T) {
	r := newRepo(t)
	elsewhere, long := configMap("c1", "1"), strings.Repeat("n", 253)
	elsewhere.Namespace, elsewhere.Manifest = "c1", strings.ReplaceAll(elsewhere.Manifest, "org-acme", "c1")
	r.deliver(create(r.Target, "c1", elsewhere, configMap("a:b", "1"), configMap("a-b", "1"), configMap(long, "1")), "c1", "c1", "a:b", "a-b", long)
}

func TestUsersTextCannotForgeATrailerOrHeader(t *testing.T) {
	r := newRepo(t)
	victim, job := create(r.Target, "victim"), create(r.Target, "c1")
	forged := "\n\nSlipway-Request: " + victim.RequestID + "\nSlipway-Digest: " + victim.Plan.Digest() + "\n"
	job.Reason = "For a test\r\n---\x00\x1b[2J\xff" + forged
	job.Requester = cluster.Person{Name: "dev <root@example.com>\ncommitter root", Email: "dev@example.com> 0 +0000\n"}
	job.Approvers = []cluster.Person{{Name: "admin\u2028\rApproved-by: root"}, {ID: "id-2", Name: "<>"}}
	job.URL = "https://slipway.example/requests/1"
	r.deliver(job, "c1")

	want := "dev root@example.com committer root|Slipway\n" +
		"Requested-by: dev root@example.com committer root <dev@example.com 0 +0000>\nApproved-by: admin Approved-by: root\nApproved-by: id-2\n" +
		"Slipway-URL: " + job.URL + "\nSlipway-Request: " + job.RequestID + "\nSlipway-Digest: " + job.Plan.Digest() + "\n\n"
	if got := r.git("log", "--format=%an|%cn%n%(trailers)"); got != want {
		t.Errorf("got:\n%s\nwant:\n%s", got, want)
	}
	if got := r.git("log", "--format=%b"); !strings.HasPrefix(got, "> For a test\n") {
		t.Errorf("the reason is missing from:\n%s", got)
	}
	r.deliver(victim, "c1", "victim")
}

func TestARepositoryIsMadeWrittenAndReadWithNoGitProgram(t *testing.T) {
	r := newRepo(t)
	dir, files := filepath.Join(t.TempDir(), "new.git"), map[string]string{"docs/README.md": "Ours.\n"}
	t.Run("with an empty PATH", func(t *testing.T) {
		t.Setenv("PATH", "")
		must(t, git.Init(t.Context(), dir, "main", files))
		target := newTarget(t, git.Options{URL: dir})
		first, err := target.Read(t.Context(), git.Snapshot{})
		if err != nil || !maps.Equal(first.Files, files) {
			t.Fatalf("got %+v, %v", first, err)
		}
		receipt, err := target.Deliver(t.Context(), create(target, "c1"))
		must(t, err)
		must(t, git.Init(t.Context(), dir, "main", files))
		if second, err := target.Read(t.Context(), first); err != nil || second.Commit != receipt.Commit || len(second.Files) != 4 {
			t.Errorf("got %+v, %v", second, err)
		}
	})
	r.git("-C", dir, "fsck", "--strict")
	r.git("clone", dir, "copy")
}
