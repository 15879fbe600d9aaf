package git_test

import (
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"sync"
	"testing"
	"time"

	"slipway.dev/slipway/internal/cluster"
	"slipway.dev/slipway/internal/delivery/git"
)

// race has every target deliver the same jobs at once, while a person pushes with the real git.
func race(t *testing.T, r *repo, jobs, edits int, targets ...*git.Target) {
	t.Helper()
	names := []string{"first"}
	r.deliver(create(r.Target, "first"), names...)
	var writers sync.WaitGroup
	defer writers.Wait()
	for i := range jobs {
		job := create(r.Target, fmt.Sprint("c", i))
		names = append(names, job.Plan.Cluster)
		for _, target := range targets {
			writers.Go(func() {
				if _, err := target.Deliver(t.Context(), job); err != nil {
					t.Error(err)
				}
			})
		}
	}
	for i := range edits {
		r.write(fmt.Sprint("note-", i), "Ours.\n")
		r.git("add", ".")
		r.git("commit", "-qm", "Edit by hand")
		for tries := 0; ; tries++ {
			r.git("pull", "-q", "--rebase", "origin", "main")
			if output, err := r.try("push", "origin", "main"); err == nil {
				break
			} else if tries > jobs+edits {
				t.Fatal(output)
			}
		}
	}
	writers.Wait()
	r.wantBuilt(names...)
	if log := r.git("log", "--format=%s"); strings.Count(log, "Create cluster") != len(names) || strings.Count(log, "Edit by hand") != edits {
		t.Errorf("a commit was lost or doubled:\n%s", log)
	}
}

func TestRacingWritersEachLandOnce(t *testing.T) {
	r := newRepo(t)
	// Under another path the repository gets a turn of its own, as it would in another process.
	alias := filepath.Join(t.TempDir(), "alias.git")
	must(t, os.Symlink(r.bare, alias))
	race(t, r, 30, 5, r.Target, newTarget(t, git.Options{URL: alias}))
}

func TestOnlySlipwaysOwnAbandonedLockIsCleared(t *testing.T) {
	r := newRepo(t)
	own := r.deliver(create(r.Target, "c1"), "c1").Commit
	r.write("README.md", "Ours.\n")
	r.push()
	lock, longAgo := filepath.Join(r.bare, "refs/heads/main.lock"), time.Now().Add(-time.Hour)
	leave := func(content string) {
		must(t, os.WriteFile(lock, []byte(content), 0o644))
		must(t, os.Chtimes(lock, longAgo, longAgo))
	}
	job := create(r.Target, "c2")

	leave(r.git("rev-parse", "HEAD"))
	_, err := r.Deliver(t.Context(), job)
	wantError(t, err, "", "another program holds")

	leave(own + "\n")
	r.deliver(job, "c1", "c2")
}

func TestALocalRepositorysHookIsNotSkipped(t *testing.T) {
	r := newRepo(t)
	must(t, os.MkdirAll(filepath.Join(r.bare, "hooks"), 0o755))
	must(t, os.WriteFile(filepath.Join(r.bare, "hooks/pre-receive"), []byte("#!/bin/sh\nexit 1\n"), 0o755))
	_, err := r.Deliver(t.Context(), create(r.Target, "c1"))
	wantError(t, err, cluster.Forbidden, "pre-receive hook")
}

func TestALocalPathMustBeABareRepository(t *testing.T) {
	r := newRepo(t)
	for _, dir := range []string{r.clone, filepath.Join(r.clone, ".git"), filepath.Join(r.clone, "missing")} {
		target := newTarget(t, git.Options{URL: dir})
		_, err := target.Deliver(t.Context(), create(target, "c1"))
		wantError(t, err, "", "not a bare Git repository")
	}
}
