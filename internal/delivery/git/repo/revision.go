package repo

import (
	"cmp"
	"fmt"

	"github.com/go-git/go-git/v5/plumbing"
	"github.com/go-git/go-git/v5/plumbing/filemode"
	"github.com/go-git/go-git/v5/plumbing/object"
	"github.com/go-git/go-git/v5/plumbing/storer"
)

// Revision is a commit, with access to its files and its history. A missing branch is a Revision with the zero hash.
type Revision struct {
	Hash    plumbing.Hash
	objects objects
}

// objects are a repository's stored objects, and those that were made since and are not pushed yet.
type objects struct {
	storer.EncodedObjectStorer
	unpushed map[plumbing.Hash]plumbing.EncodedObject
}

func (o objects) EncodedObject(kind plumbing.ObjectType, hash plumbing.Hash) (plumbing.EncodedObject, error) {
	if found, ok := o.unpushed[hash]; ok {
		return found, nil
	}
	return o.EncodedObjectStorer.EncodedObject(kind, hash)
}

// At returns another commit of the same repository.
func (r Revision) At(hash plumbing.Hash) Revision { return Revision{hash, r.objects} }

// IsFetched reports whether the commit can be read without another fetch.
func (r Revision) IsFetched() bool { return r.objects.HasEncodedObject(r.Hash) == nil }

// Commit reads the commit's message, parents and signatures.
func (r Revision) Commit() (*object.Commit, error) {
	commit, err := object.GetCommit(r.objects, r.Hash)
	if err != nil {
		return nil, fmt.Errorf("reading commit %s: %w", r.Hash, err)
	}
	return commit, nil
}

// Tree returns the commit's files. A missing branch has none.
func (r Revision) Tree() (*Tree, error) {
	if r.Hash.IsZero() {
		return newTree(r.objects, &object.Tree{}), nil
	}
	commit, err := r.Commit()
	if err != nil {
		return nil, err
	}
	root, err := commit.Tree()
	if err != nil {
		return nil, fmt.Errorf("reading the files of commit %s: %w", r.Hash, err)
	}
	return newTree(r.objects, root), nil
}

// FileVersion identifies a file's content and mode. It is the zero value for a file that was removed.
type FileVersion struct {
	hash plumbing.Hash
	mode filemode.FileMode
}

// ChangedFiles returns the new version of each file that differs between two commits, by path.
func ChangedFiles(from, to Revision) (map[string]FileVersion, error) {
	before, err := from.Tree()
	if err != nil {
		return nil, err
	}
	after, err := to.Tree()
	if err != nil {
		return nil, err
	}
	changes, err := object.DiffTree(before.root, after.root)
	if err != nil {
		return nil, fmt.Errorf("comparing %.7s with %.7s: %w", from.Hash, to.Hash, err)
	}
	files := map[string]FileVersion{}
	for _, change := range changes {
		entry := change.To.TreeEntry
		files[cmp.Or(change.To.Name, change.From.Name)] = FileVersion{entry.Hash, entry.Mode}
	}
	return files, nil
}
