package git

import (
	"fmt"
	"maps"
	"path"
	"slices"
	"sort"
	"strings"
	"time"

	"github.com/go-git/go-git/v5/plumbing"
	"github.com/go-git/go-git/v5/plumbing/filemode"
	"github.com/go-git/go-git/v5/plumbing/object"
	"github.com/go-git/go-git/v5/storage/memory"

	"slipway.dev/slipway/internal/cluster"
)

// draft is a commit in the making. Reads see the tip, not the draft's own edits.
type draft struct {
	head
	folders map[string][]object.TreeEntry
	// edits has the new content of each path, or nil to remove it.
	edits map[string]*string
	made  *memory.Storage
}

func newDraft(on head) (*draft, error) {
	d := &draft{head: on, folders: map[string][]object.TreeEntry{".": nil}, edits: map[string]*string{}, made: memory.NewStorage()}
	root, err := on.tree()
	if err != nil {
		return nil, err
	}
	d.folders["."] = root.Entries
	return d, nil
}

// list returns a folder's entries. A missing folder has none.
func (d *draft) list(folder string) ([]object.TreeEntry, error) {
	if entries, ok := d.folders[folder]; ok {
		return entries, nil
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
	name := path.Base(file)
	if i := slices.IndexFunc(entries, func(entry object.TreeEntry) bool { return entry.Name == name }); i >= 0 {
		return &entries[i], nil
	}
	return nil, err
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

func (d *draft) commit(author object.Signature, message string) (update, error) {
	entries, err := d.rebuild(".", d.edits)
	if err != nil {
		return update{}, err
	}
	commit := object.Commit{Author: author, Committer: slipway, Message: message}
	if commit.TreeHash, err = d.keep(&object.Tree{Entries: entries}); err != nil {
		return update{}, err
	}
	now := time.Now().UTC()
	commit.Author.When, commit.Committer.When = now, now
	if !d.tip.IsZero() {
		commit.ParentHashes = []plumbing.Hash{d.tip}
	}
	hash, err := d.keep(&commit)
	return update{parent: d.tip, commit: hash, objects: d.made}, err
}

// rebuild returns a folder's entries after the edits below it. Folders with no edit are not read.
func (d *draft) rebuild(folder string, edits map[string]*string) ([]object.TreeEntry, error) {
	old, err := d.list(folder)
	if err != nil {
		return nil, err
	}
	entries := make(map[string]object.TreeEntry, len(old))
	for _, entry := range old {
		entries[entry.Name] = entry
	}
	deeper := map[string]map[string]*string{}
	for file, content := range edits {
		switch name, rest, nested := strings.Cut(file, "/"); {
		case nested && deeper[name] == nil:
			deeper[name] = map[string]*string{rest: content}
		case nested:
			deeper[name][rest] = content
		case content == nil:
			delete(entries, name)
		default:
			entry := object.TreeEntry{Name: name, Mode: max(entries[name].Mode, filemode.Regular)} // An executable stays one.
			if entry.Hash, err = d.keep(blob(*content)); err != nil {
				return nil, err
			}
			entries[name] = entry
		}
	}
	for name, edits := range deeper {
		children, err := d.rebuild(path.Join(folder, name), edits)
		if err != nil {
			return nil, err
		}
		if len(children) == 0 {
			delete(entries, name)
			continue
		}
		hash, err := d.keep(&object.Tree{Entries: children})
		if err != nil {
			return nil, err
		}
		entries[name] = object.TreeEntry{Name: name, Mode: filemode.Dir, Hash: hash}
	}
	sorted := slices.Collect(maps.Values(entries))
	sort.Sort(object.TreeEntrySorter(sorted))
	return sorted, nil
}

type encoder interface {
	Encode(plumbing.EncodedObject) error
}

func (d *draft) keep(source encoder) (plumbing.Hash, error) {
	encoded := d.made.NewEncodedObject()
	if err := source.Encode(encoded); err != nil {
		return plumbing.ZeroHash, fmt.Errorf("encoding a Git object: %w", err)
	}
	return d.made.SetEncodedObject(encoded)
}

type blob string

func (b blob) Encode(to plumbing.EncodedObject) error {
	to.SetType(plumbing.BlobObject)
	w, err := to.Writer()
	if err != nil {
		return err
	}
	if _, err := w.Write([]byte(b)); err != nil {
		return err
	}
	return w.Close()
}
