package git

import (
	"fmt"
	"path"
	"slices"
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
	root    plumbing.Hash
	folders map[string]tree
	// edits has the new content of each path, or nil to remove it.
	edits map[string]*string
}

func newDraft(on head) (*draft, error) {
	d := &draft{head: head{tip: on.tip, objects: on.objects.above()}, folders: map[string]tree{".": ""}, edits: map[string]*string{}}
	if on.tip.IsZero() {
		return d, nil
	}
	commit, err := object.GetCommit(on.objects, on.tip)
	if err != nil {
		return nil, fmt.Errorf("reading commit %s: %w", on.tip, err)
	}
	root, err := on.objects.content(plumbing.TreeObject, commit.TreeHash)
	d.root, d.folders["."] = commit.TreeHash, tree(root)
	return d, err
}

// open returns a folder. A missing one is empty.
func (d *draft) open(folder string) (tree, error) {
	if known, ok := d.folders[folder]; ok {
		return known, nil
	}
	entry, err := d.entry(folder)
	if err != nil || entry == nil {
		return "", err
	}
	if entry.Mode != filemode.Dir {
		return "", inTheWay(folder, entry.Mode)
	}
	content, err := d.objects.content(plumbing.TreeObject, entry.Hash)
	if err != nil {
		return "", fmt.Errorf("reading folder %s: %w", folder, err)
	}
	d.folders[folder] = tree(content)
	return d.folders[folder], nil
}

// list returns a folder's entries. For one name, entry is much quicker.
func (d *draft) list(folder string) ([]object.TreeEntry, error) {
	found, err := d.open(folder)
	if err != nil {
		return nil, err
	}
	return found.entries()
}

// entry returns what is at a path, or nil.
func (d *draft) entry(file string) (*object.TreeEntry, error) {
	folder, err := d.open(path.Dir(file))
	if err != nil {
		return nil, err
	}
	return folder.find(path.Base(file))
}

func (d *draft) read(file string) (content string, exists bool, err error) {
	entry, err := d.entry(file)
	if err != nil || entry == nil {
		return "", false, err
	}
	if !isOrdinary(entry.Mode) {
		return "", false, inTheWay(file, entry.Mode)
	}
	data, err := d.objects.content(plumbing.BlobObject, entry.Hash)
	if err != nil {
		return "", false, fmt.Errorf("reading %s: %w", file, err)
	}
	return string(data), true, nil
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
func (d *draft) commit(author object.Signature, message string, parents ...plumbing.Hash) (update, error) {
	root, err := d.rebuild(".", d.edits)
	if err != nil {
		return update{}, err
	}
	commit := object.Commit{Author: author, Committer: slipway, Message: message}
	commit.TreeHash, err = d.objects.add(plumbing.TreeObject, []byte(root), d.root)
	if err != nil {
		return update{}, err
	}
	now := time.Now().UTC()
	commit.Author.When, commit.Committer.When = now, now
	if !d.tip.IsZero() {
		commit.ParentHashes = append(slices.Clone(parents), d.tip)
	}
	var encoded plumbing.MemoryObject
	if err := commit.Encode(&encoded); err != nil {
		return update{}, fmt.Errorf("encoding a commit: %w", err)
	}
	content, err := contentOf(&encoded)
	if err != nil {
		return update{}, err
	}
	hash, err := d.objects.add(plumbing.CommitObject, content, plumbing.ZeroHash)
	return update{parent: d.tip, commit: hash, objects: d.objects}, err
}

// rebuild returns a folder after the edits below it. Folders with no edit are not read.
func (d *draft) rebuild(folder string, edits map[string]*string) (tree, error) {
	entries, err := d.open(folder)
	if err != nil {
		return "", err
	}
	// put gives a name new content, or removes it.
	put := func(name string, kind plumbing.ObjectType, mode filemode.FileMode, content *string) error {
		if content == nil {
			entries = entries.without(name)
			return nil
		}
		old, err := entries.find(name)
		if err != nil {
			return err
		}
		entry := object.TreeEntry{Name: name, Mode: mode}
		if old != nil && (old.Mode == mode || isOrdinary(old.Mode) && isOrdinary(mode)) {
			entry = *old // An executable stays one.
		}
		entry.Hash, err = d.objects.add(kind, []byte(*content), entry.Hash)
		entries = entries.with(entry)
		return err
	}
	deeper := map[string]map[string]*string{}
	for file, content := range edits {
		switch name, rest, nested := strings.Cut(file, "/"); {
		case nested && deeper[name] == nil:
			deeper[name] = map[string]*string{rest: content}
		case nested:
			deeper[name][rest] = content
		default:
			if err := put(name, plumbing.BlobObject, filemode.Regular, content); err != nil {
				return "", err
			}
		}
	}
	for name, edits := range deeper {
		children, err := d.rebuild(path.Join(folder, name), edits)
		if err != nil {
			return "", err
		}
		var content *string
		if children != "" {
			content = new(string(children))
		}
		if err := put(name, plumbing.TreeObject, filemode.Dir, content); err != nil {
			return "", err
		}
	}
	return entries, nil
}
