// Package gitsync stands in for Flux: it keeps a hub in step with the kustomizations of a local Git repository.
package gitsync

import (
	"errors"
	"io/fs"
	"os"
	"path"
	"path/filepath"
	"time"

	"github.com/go-git/go-billy/v5/memfs"
	"github.com/go-git/go-billy/v5/util"
	"github.com/go-git/go-git/v5"
	"github.com/go-git/go-git/v5/plumbing"
	"github.com/go-git/go-git/v5/plumbing/object"
)

const kustomizationHeader = "apiVersion: kustomize.config.k8s.io/v1beta1\nkind: Kustomization\n"

// Create makes a bare repository whose main branch has an empty kustomization in each
// of the folders, and one at the root that lists them. A repository that is there is kept.
func Create(repository string, folders ...string) error {
	if _, err := os.Stat(repository); !errors.Is(err, fs.ErrNotExist) {
		return err
	}
	// Built aside, so that a start that is cut short leaves no repository without a commit.
	partial := repository + ".partial"
	if err := os.RemoveAll(partial); err != nil {
		return err
	}
	bare, err := git.PlainInitWithOptions(partial, &git.PlainInitOptions{Bare: true, InitOptions: git.InitOptions{DefaultBranch: plumbing.Main}})
	if err != nil {
		return err
	}
	files, root := memfs.New(), kustomizationHeader+"resources:\n"
	for _, folder := range folders {
		root += "  - " + folder + "\n"
		if err := util.WriteFile(files, path.Join(folder, kustomizationFile), []byte(kustomizationHeader+"resources: []\n"), 0o644); err != nil {
			return err
		}
	}
	if err := util.WriteFile(files, kustomizationFile, []byte(root), 0o644); err != nil {
		return err
	}
	checkout, err := git.Open(bare.Storer, files)
	if err != nil {
		return err
	}
	worktree, err := checkout.Worktree()
	if err != nil {
		return err
	}
	if _, err := worktree.Add("."); err != nil {
		return err
	}
	author := &object.Signature{Name: "Slipway demo", Email: "demo@slipway.invalid", When: time.Now()}
	if _, err := worktree.Commit("Start with a folder for each org\n", &git.CommitOptions{Author: author}); err != nil {
		return err
	}
	if err := os.Remove(filepath.Join(partial, "index")); err != nil {
		return err
	}
	return os.Rename(partial, repository)
}

// tip opens the repository anew each time, because go-git does not notice packs that others add.
func tip(repository string) (*object.Commit, error) {
	opened, err := git.PlainOpen(repository)
	if err != nil {
		return nil, err
	}
	branch, err := opened.Reference(plumbing.Main, true)
	if err != nil {
		return nil, err
	}
	return opened.CommitObject(branch.Hash())
}
