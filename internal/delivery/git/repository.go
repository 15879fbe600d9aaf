package git

import (
	"context"
	"errors"
	"fmt"

	gogit "github.com/go-git/go-git/v5"
	"github.com/go-git/go-git/v5/plumbing"
	"github.com/go-git/go-git/v5/plumbing/object"
)

// Init makes a bare repository whose branch starts with the given files, by path.
// A branch that has commits is left as it is.
func Init(ctx context.Context, dir, branch string, files map[string]string) error {
	ref := plumbing.NewBranchReferenceName(branch)
	_, err := gogit.PlainInitWithOptions(dir, &gogit.PlainInitOptions{Bare: true, InitOptions: gogit.InitOptions{DefaultBranch: ref}})
	if err != nil && !errors.Is(err, gogit.ErrRepositoryAlreadyExists) {
		return fmt.Errorf("making repository %s: %w", dir, err)
	}
	repository := newLocal(dir, ref)
	current, err := repository.fetch(ctx)
	if err != nil || !current.tip.IsZero() {
		return err
	}
	d, err := newDraft(current)
	if err != nil {
		return err
	}
	for file, content := range files {
		d.write(file, content)
	}
	first, err := d.commit(slipway, "Start the repository\n")
	if err != nil {
		return err
	}
	return repository.push(ctx, plumbing.ZeroHash, first)
}

// Snapshot is a branch at one commit.
type Snapshot struct {
	// Commit is empty if the branch is missing.
	Commit string
	// Files has the content of every ordinary file, by path.
	Files map[string]string
}

// Read returns the branch as it is now. If it is still at last's commit, that is last itself, so polling is cheap.
func (t *Target) Read(ctx context.Context, last Snapshot) (Snapshot, error) {
	if err := t.acquire(ctx); err != nil {
		return Snapshot{}, err
	}
	defer t.release()
	if err := t.fetch(ctx); err != nil || t.head.tip.IsZero() {
		return Snapshot{}, err
	}
	if t.head.tip.String() == last.Commit {
		return last, nil
	}
	tree, err := t.head.tree()
	if err != nil {
		return Snapshot{}, err
	}
	snapshot := Snapshot{Commit: t.head.tip.String(), Files: map[string]string{}}
	err = tree.Files().ForEach(func(file *object.File) (err error) {
		if isOrdinary(file.Mode) {
			snapshot.Files[file.Name], err = file.Contents()
		}
		return err
	})
	return snapshot, err
}
