package repo

import (
	"fmt"
	"path"
	"slices"

	"github.com/go-git/go-git/v5/plumbing/filemode"
	"github.com/go-git/go-git/v5/plumbing/object"

	"slipway.dev/slipway/internal/cluster"
)

// Tree is a read-only view of a repository's files: those of a commit, or those that a Change would leave.
// Paths start at the repository's root, which is ".". A folder is decoded when it is first read.
type Tree struct {
	objects objects
	root    *object.Tree
	folders map[string][]object.TreeEntry
}

func newTree(objects objects, root *object.Tree) *Tree {
	return &Tree{objects: objects, root: root, folders: map[string][]object.TreeEntry{".": root.Entries}}
}

// List returns a folder's entries. A missing folder is empty.
func (t *Tree) List(folder string) ([]object.TreeEntry, error) {
	if known, ok := t.folders[folder]; ok {
		return known, nil
	}
	entry, err := t.Entry(folder)
	if err != nil {
		return nil, err
	}
	if entry == nil {
		return nil, nil
	}
	if entry.Mode != filemode.Dir {
		return nil, inTheWay(folder, entry.Mode)
	}
	tree, err := object.GetTree(t.objects, entry.Hash)
	if err != nil {
		return nil, fmt.Errorf("reading folder %s: %w", folder, err)
	}
	t.folders[folder] = tree.Entries
	return tree.Entries, nil
}

// Entry returns the file or folder at a path, or nil if there is none.
func (t *Tree) Entry(file string) (*object.TreeEntry, error) {
	entries, err := t.List(path.Dir(file))
	if err != nil {
		return nil, err
	}
	if i := indexOfEntry(entries, path.Base(file)); i >= 0 {
		return &entries[i], nil
	}
	return nil, nil
}

func indexOfEntry(entries []object.TreeEntry, name string) int {
	return slices.IndexFunc(entries, func(entry object.TreeEntry) bool { return entry.Name == name })
}

// Read returns a file's content. It refuses a path that holds a folder, a symbolic link or a submodule.
func (t *Tree) Read(file string) (content string, exists bool, err error) {
	entry, err := t.Entry(file)
	if err != nil {
		return "", false, err
	}
	if entry == nil {
		return "", false, nil
	}
	if !isOrdinary(entry.Mode) {
		return "", false, inTheWay(file, entry.Mode)
	}
	blob, err := object.GetBlob(t.objects, entry.Hash)
	if err != nil {
		return "", false, fmt.Errorf("reading %s: %w", file, err)
	}
	content, err = object.NewFile(file, entry.Mode, blob).Contents()
	return content, true, err
}

func isOrdinary(mode filemode.FileMode) bool { return mode.IsFile() && mode != filemode.Symlink }

func inTheWay(file string, mode filemode.FileMode) error {
	kind := "file"
	switch mode {
	case filemode.Symlink:
		kind = "symbolic link"
	case filemode.Submodule:
		kind = "submodule"
	case filemode.Dir:
		kind = "folder"
	}
	return cluster.Refuse(cluster.Conflict, "The %s %s is in the way. Move it in Git, then retry.", kind, file)
}

// Files returns the content of every ordinary file, by path.
func (t *Tree) Files() (map[string]string, error) {
	files := map[string]string{}
	err := t.root.Files().ForEach(func(file *object.File) (err error) {
		if isOrdinary(file.Mode) {
			files[file.Name], err = file.Contents()
		}
		return err
	})
	if err != nil {
		return nil, fmt.Errorf("reading the repository's files: %w", err)
	}
	return files, nil
}
