package usecasetest

import (
	"maps"
	"os"
	"path"
	"slices"
	"strings"
	"time"

	"github.com/go-git/go-billy/v5/memfs"
	"github.com/go-git/go-billy/v5/osfs"
	"github.com/go-git/go-billy/v5/util"
	gogit "github.com/go-git/go-git/v5"
	"github.com/go-git/go-git/v5/plumbing/cache"
	"github.com/go-git/go-git/v5/plumbing/object"
	"github.com/go-git/go-git/v5/storage/filesystem"

	"slipway.dev/slipway/internal/cluster"
	"slipway.dev/slipway/internal/delivery/git"
	"slipway.dev/slipway/internal/driver"
	"slipway.dev/slipway/internal/platform"
	"slipway.dev/slipway/internal/values"
)

const repositoryFolder = "gitops.git"

func (p *Portal) repository() string { return p.path(repositoryFolder) }

func (p *Portal) initRepository() {
	p.must(git.Init(p.ctx, p.repository(), "main", map[string]string{"README.md": "The clusters.\n"}))
}

// Files returns what the branch holds, by path.
func (p *Portal) Files() map[string]string {
	p.t.Helper()
	return p.readBranch().Files
}

func (p *Portal) readBranch() git.Snapshot {
	p.t.Helper()
	branch, err := git.New(git.Options{URL: p.repository(), Path: "clusters/{org}"})
	p.must(err)
	snapshot, err := branch.Read(p.ctx, git.Snapshot{})
	p.must(err)
	return snapshot
}

// Commit writes files as a person would.
func (p *Portal) Commit(files map[string]string) {
	p.t.Helper()
	checkout := memfs.New()
	repository, err := gogit.Open(filesystem.NewStorage(osfs.New(p.repository()), cache.NewObjectLRUDefault()), checkout)
	p.must(err)
	worktree, err := repository.Worktree()
	p.must(err)
	p.must(worktree.Reset(&gogit.ResetOptions{Mode: gogit.HardReset}))
	for name, content := range files {
		p.must(util.WriteFile(checkout, name, []byte(content), 0o644))
		_, err := worktree.Add(name)
		p.must(err)
	}
	_, err = worktree.Commit("Edit by hand", &gogit.CommitOptions{Author: &object.Signature{Name: "A developer", When: time.Now()}})
	p.must(err)
	p.Tick()
}

// EditInGit replaces a text in the one file of a cluster's current revision that holds it.
func (p *Portal) EditInGit(name, old, replacement string) {
	p.t.Helper()
	files, changed := p.Files(), map[string]string{}
	for _, file := range p.Revision(name).Plan.Files {
		if strings.Contains(files[file.Path], old) {
			changed[file.Path] = strings.Replace(files[file.Path], old, replacement, 1)
		}
	}
	if len(changed) != 1 {
		p.t.Fatalf("%d files of %s hold %q: %v", len(changed), name, old, files)
	}
	p.Commit(changed)
}

// Sync stands in for a GitOps engine: it applies every manifest on the branch, and prunes those that have left it.
func (p *Portal) Sync() {
	p.t.Helper()
	var applied []cluster.Ref
	files := p.Files()
	for _, name := range slices.Sorted(maps.Keys(files)) {
		isForEngine := path.Base(name) == "kustomization.yaml" || strings.Contains(files[name], "kind: Kustomization\n")
		if path.Ext(name) != ".yaml" || isForEngine || name == "values-hub.yaml" {
			continue
		}
		p.Hub.Apply("kustomize-controller", files[name])
		documents, _ := values.Read(values.Source{Bytes: []byte(files[name])})
		for _, document := range documents {
			applied = append(applied, driver.RefOf(&driver.Object{Object: document.Data(nil)}))
		}
	}
	for _, ref := range p.synced {
		if !slices.Contains(applied, ref) && p.Hub.Get(ref) != nil {
			p.Hub.Remove(ref)
		}
	}
	p.synced = applied
	p.Tick()
}

// Tip returns the branch's newest commit.
func (p *Portal) Tip() string {
	p.t.Helper()
	return p.readBranch().Commit
}

// FollowCommits reads the Flux and Argo CD objects that the test has put on the hub, and stores at which hop each commit is.
func (p *Portal) FollowCommits() {
	p.t.Helper()
	p.Tick()
	p.must(p.commits.Check(p.ctx))
	p.Tick()
}

// SetGitReachable with false makes every fetch and push fail.
func (p *Portal) SetGitReachable(reachable bool) {
	p.t.Helper()
	from, to := p.repository(), p.path("away.git")
	if reachable {
		from, to = to, from
	}
	p.must(os.Rename(from, to))
	p.Wait(platform.GlanceAge)
}
