package repo

import (
	"context"
	"errors"
	"fmt"

	gogit "github.com/go-git/go-git/v5"
	"github.com/go-git/go-git/v5/plumbing"
)

// Init makes a bare repository whose branch starts with the given files, by path.
// A branch that has commits is left as it is.
func Init(ctx context.Context, dir, branch string, files map[string]string) error {
	ref := plumbing.NewBranchReferenceName(branch)
	options := &gogit.PlainInitOptions{Bare: true, InitOptions: gogit.InitOptions{DefaultBranch: ref}}
	_, err := gogit.PlainInitWithOptions(dir, options)
	if err != nil && !errors.Is(err, gogit.ErrRepositoryAlreadyExists) {
		return fmt.Errorf("making repository %s: %w", dir, err)
	}
	repository := newLocal(dir, ref, Identity{})
	current, err := repository.Fetch(ctx)
	if err != nil {
		return err
	}
	if !current.Hash.IsZero() {
		return nil
	}
	change, err := NewChange(current)
	if err != nil {
		return err
	}
	for file, content := range files {
		change.Write(file, content)
	}
	first, err := change.Commit(Committer, "Start the repository\n")
	if err != nil {
		return err
	}
	return repository.Push(ctx, plumbing.ZeroHash, first)
}
