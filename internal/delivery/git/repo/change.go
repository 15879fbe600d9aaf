package repo

import (
	"errors"
	"fmt"
	"maps"
	"path"
	"slices"
	"sort"
	"strconv"
	"strings"
	"time"

	"github.com/go-git/go-git/v5/plumbing"
	"github.com/go-git/go-git/v5/plumbing/filemode"
	"github.com/go-git/go-git/v5/plumbing/object"
)

// Change is a set of file edits on top of a commit.
type Change struct {
	// Base is the files before the edits. Result gives them after.
	Base *Tree
	// Committer makes and signs the commit. A commit that is only compared, and never pushed, needs none.
	Committer Identity
	parent    Revision
	// edits has the new content of each path, or nil to remove it.
	edits map[string]*string
}

// NewChange starts a change on top of a commit. Dropping the change leaves no trace in the repository.
func NewChange(parent Revision) (*Change, error) {
	base, err := parent.Tree()
	if err != nil {
		return nil, err
	}
	unpushed := map[plumbing.Hash]plumbing.EncodedObject{}
	maps.Copy(unpushed, parent.objects.unpushed)
	parent.objects.unpushed = unpushed
	return &Change{Base: base, parent: parent, edits: map[string]*string{}}, nil
}

// Write creates or replaces a file.
func (c *Change) Write(file, content string) { c.edits[file] = &content }

// Remove deletes a file, and any folder that this leaves empty.
func (c *Change) Remove(file string) { c.edits[file] = nil }

// Touches reports whether the change writes or removes a file.
func (c *Change) Touches(file string) bool {
	_, ok := c.edits[file]
	return ok
}

// Result returns the repository's files with the edits so far applied. It commits nothing.
func (c *Change) Result() (*Tree, error) {
	hash, err := c.addRoot()
	if err != nil {
		return nil, err
	}
	root, err := object.GetTree(c.parent.objects, hash)
	if err != nil {
		return nil, fmt.Errorf("reading the changed files: %w", err)
	}
	return newTree(c.parent.objects, root), nil
}

// Commit makes the change into a commit, which stays in memory until it is pushed. All of Slipway's commits are made here.
// For a merge commit, otherParents go before the commit that the change started on.
func (c *Change) Commit(author object.Signature, message string, otherParents ...plumbing.Hash) (Revision, error) {
	root, err := c.addRoot()
	if err != nil {
		return Revision{}, err
	}
	commit := &object.Commit{Author: author, Committer: c.Committer.Signature(), Message: message, TreeHash: root}
	if author.Email == Committer.Email {
		// The author has no address of their own, and push rules may check this one too.
		commit.Author.Email = commit.Committer.Email
	}
	commit.Author.When = time.Now().UTC()
	commit.Committer.When = commit.Author.When
	if !c.parent.Hash.IsZero() {
		commit.ParentHashes = append(slices.Clone(otherParents), c.parent.Hash)
	}
	if err := c.Committer.sign(commit); err != nil {
		return Revision{}, err
	}
	hash, err := c.add(commit)
	return c.parent.At(hash), err
}

func (c *Change) addRoot() (plumbing.Hash, error) {
	root, err := c.rebuild(".", c.edits)
	if err != nil {
		return plumbing.ZeroHash, err
	}
	return c.add(listing(root.Entries))
}

type encoder interface {
	Encode(plumbing.EncodedObject) error
}

// blob is a file's content.
type blob string

func (b blob) Encode(to plumbing.EncodedObject) error {
	return writeObject(to, plumbing.BlobObject, []byte(b))
}

// listing is a folder's entries, in Git's order.
type listing []object.TreeEntry

// Encode gives the same bytes as go-git's Tree.Encode, which takes a third of a delivery's time in a folder of 5,000 clusters.
func (l listing) Encode(to plumbing.EncodedObject) error {
	const usualEntrySize = 48
	content := make([]byte, 0, usualEntrySize*len(l))
	for _, entry := range l {
		content = strconv.AppendUint(content, uint64(entry.Mode), 8)
		content = append(content, " "+entry.Name+"\x00"...)
		content = append(content, entry.Hash[:]...)
	}
	return writeObject(to, plumbing.TreeObject, content)
}

func writeObject(to plumbing.EncodedObject, kind plumbing.ObjectType, content []byte) error {
	to.SetType(kind)
	writer, err := to.Writer()
	if err != nil {
		return err
	}
	_, err = writer.Write(content)
	return errors.Join(err, writer.Close())
}

// add keeps a new blob, tree or commit in memory until it is pushed.
func (c *Change) add(value encoder) (plumbing.Hash, error) {
	encoded := &plumbing.MemoryObject{}
	if err := value.Encode(encoded); err != nil {
		return plumbing.ZeroHash, fmt.Errorf("encoding a Git object: %w", err)
	}
	c.parent.objects.unpushed[encoded.Hash()] = encoded
	return encoded.Hash(), nil
}

// rebuild returns a folder after the edits below it. Folders with no edit are not read.
func (c *Change) rebuild(folder string, edits map[string]*string) (*object.Tree, error) {
	entries, err := c.Base.List(folder)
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
			if err := c.setEntry(tree, name, filemode.Regular, blob(*content)); err != nil {
				return nil, err
			}
		}
	}
	for name, edits := range subfolders {
		subtree, err := c.rebuild(path.Join(folder, name), edits)
		if err != nil {
			return nil, err
		}
		if len(subtree.Entries) == 0 {
			removeEntry(tree, name)
		} else if err := c.setEntry(tree, name, filemode.Dir, listing(subtree.Entries)); err != nil {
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
func (c *Change) setEntry(tree *object.Tree, name string, mode filemode.FileMode, content encoder) error {
	hash, err := c.add(content)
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
