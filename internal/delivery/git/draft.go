package git

import (
	"errors"
	"fmt"
	"io"
	"maps"
	"path"
	"slices"
	"sort"
	"strings"
	"time"

	"github.com/go-git/go-git/v5/plumbing"
	"github.com/go-git/go-git/v5/plumbing/filemode"
	"github.com/go-git/go-git/v5/plumbing/object"

	"slipway.dev/slipway/internal/cluster"
)

// draft is a commit in the making. Reads see the tip, not the draft's own edits.
type draft struct {
	head
	folders map[string][]object.TreeEntry
	// edits has the new content of each path, or nil to remove it.
	edits map[string]*string
}

func newDraft(on head) (*draft, error) {
	root, err := on.tree()
	if err != nil {
		return nil, err
	}
	unpushed := map[plumbing.Hash]plumbing.EncodedObject{}
	maps.Copy(unpushed, on.objects.unpushed)
	on.objects.unpushed = unpushed
	return &draft{head: on, folders: map[string][]object.TreeEntry{".": root.Entries}, edits: map[string]*string{}}, nil
}

// list returns a folder's entries. A missing folder is empty.
func (d *draft) list(folder string) ([]object.TreeEntry, error) {
	if known, ok := d.folders[folder]; ok {
		return known, nil
	}
	entry, err := d.entry(folder)
	if err != nil || entry == nil {
		return nil, err
	}
	if entry.Mode != filemode.Dir {
		return nil, inTheWay(folder, entry.Mode)
	}
	tree, err := object.GetTree(d.objects, entry.Hash)
	if err != nil {
		return nil, fmt.Errorf("reading folder %s: %w", folder, err)
	}
	d.folders[folder] = tree.Entries
	return tree.Entries, nil
}

// entry returns what is at a path, or nil.
func (d *draft) entry(file string) (*object.TreeEntry, error) {
	entries, err := d.list(path.Dir(file))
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

func (d *draft) read(file string) (content string, exists bool, err error) {
	entry, err := d.entry(file)
	if err != nil || entry == nil {
		return "", false, err
	}
	if !isOrdinary(entry.Mode) {
		return "", false, inTheWay(file, entry.Mode)
	}
	blob, err := object.GetBlob(d.objects, entry.Hash)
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

func (d *draft) write(file, content string) { d.edits[file] = &content }
func (d *draft) remove(file string)         { d.edits[file] = nil }

// commit has the tip as its last parent.
func (d *draft) commit(author object.Signature, message string, parents ...plumbing.Hash) (head, error) {
	root, err := d.rebuild(".", d.edits)
	if err != nil {
		return head{}, err
	}
	commit := object.Commit{Author: author, Committer: slipway, Message: message}
	commit.TreeHash, err = d.add(root)
	if err != nil {
		return head{}, err
	}
	now := time.Now().UTC()
	commit.Author.When, commit.Committer.When = now, now
	if !d.tip.IsZero() {
		commit.ParentHashes = append(slices.Clone(parents), d.tip)
	}
	hash, err := d.add(&commit)
	return d.at(hash), err
}

type encoder interface {
	Encode(plumbing.EncodedObject) error
}

// blob is a file's content.
type blob string

func (b blob) Encode(to plumbing.EncodedObject) error {
	to.SetType(plumbing.BlobObject)
	writer, err := to.Writer()
	if err != nil {
		return err
	}
	_, err = io.WriteString(writer, string(b))
	return errors.Join(err, writer.Close())
}

// add keeps a new blob, tree or commit in memory until it is pushed.
func (d *draft) add(value encoder) (plumbing.Hash, error) {
	encoded := &plumbing.MemoryObject{}
	if err := value.Encode(encoded); err != nil {
		return plumbing.ZeroHash, fmt.Errorf("encoding a Git object: %w", err)
	}
	d.objects.unpushed[encoded.Hash()] = encoded
	return encoded.Hash(), nil
}

// rebuild returns a folder after the edits below it. Folders with no edit are not read.
func (d *draft) rebuild(folder string, edits map[string]*string) (*object.Tree, error) {
	entries, err := d.list(folder)
	if err != nil {
		return nil, err
	}
	tree := &object.Tree{Entries: slices.Clone(entries)}
	subfolders := map[string]map[string]*string{}
	for file, content := range edits {
		switch name, rest, nested := strings.Cut(file, "/"); {
		case nested && subfolders[name] == nil:
			subfolders[name] = map[string]*string{rest: content}
		case nested:
			subfolders[name][rest] = content
		case content == nil:
			removeEntry(tree, name)
		default:
			if err := d.setEntry(tree, name, filemode.Regular, blob(*content)); err != nil {
				return nil, err
			}
		}
	}
	for name, edits := range subfolders {
		subtree, err := d.rebuild(path.Join(folder, name), edits)
		if err != nil {
			return nil, err
		}
		if len(subtree.Entries) == 0 {
			removeEntry(tree, name)
		} else if err := d.setEntry(tree, name, filemode.Dir, subtree); err != nil {
			return nil, err
		}
	}
	sort.Sort(object.TreeEntrySorter(tree.Entries))
	return tree, nil
}

func removeEntry(tree *object.Tree, name string) {
	tree.Entries = slices.DeleteFunc(tree.Entries, func(entry object.TreeEntry) bool { return entry.Name == name })
}

// setEntry gives a name new content. An executable file stays executable.
func (d *draft) setEntry(tree *object.Tree, name string, mode filemode.FileMode, content encoder) error {
	hash, err := d.add(content)
	if err != nil {
		return err
	}
	i := indexOfEntry(tree.Entries, name)
	if i < 0 {
		tree.Entries = append(tree.Entries, object.TreeEntry{Name: name, Mode: mode, Hash: hash})
		return nil
	}
	if mode == filemode.Regular && tree.Entries[i].Mode == filemode.Executable {
		mode = filemode.Executable
	}
	tree.Entries[i] = object.TreeEntry{Name: name, Mode: mode, Hash: hash}
	return nil
}
