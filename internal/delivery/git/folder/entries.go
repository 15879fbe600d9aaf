package folder

import (
	"errors"
	"path"
	"strings"

	"github.com/go-git/go-git/v5/plumbing"
	"github.com/go-git/go-git/v5/plumbing/filemode"

	"slipway.dev/slipway/internal/cluster"
	"slipway.dev/slipway/internal/delivery/git/kustomize"
)

// Builder builds the folders of one repository, and remembers what each of their entries gave. It is not safe for concurrent use.
type Builder struct {
	entries map[string]*builtEntry
}

// builtEntry is the result of building one resource of a kustomization by itself.
type builtEntry struct {
	refs []cluster.Ref
	// refusal says why it cannot be built. It may build all the same if that is a kustomize.UnsupportedError.
	refusal error

	// The result holds while the entry's hash, the ignore files above it, and the other files that it looked for stay the same.
	hash    plumbing.Hash
	ignores string
	outside map[string]plumbing.Hash
}

func (e *builtEntry) unsupported() bool {
	_, unsupported := errors.AsType[kustomize.UnsupportedError](e.refusal)
	return unsupported
}

// entry returns what a resource of a level builds to. ignores is the ignoreVersion of the level's folder.
func (b *Builder) entry(c *checkout, l level, resource, ignores string) (*builtEntry, error) {
	target, err := kustomize.Resolve(l.file, resource)
	if err != nil {
		return &builtEntry{refusal: err}, nil //nolint:nilerr // It is the entry's result.
	}
	if path.Dir(target) != l.folder() {
		ignores, err = c.ignoreVersion(path.Dir(target))
	}
	var hash plumbing.Hash
	if err == nil {
		hash, err = c.hashOf(target)
	}
	if cluster.CodeOf(err) != "" {
		return &builtEntry{refusal: err}, nil
	}
	if err != nil {
		return nil, err
	}
	if known := b.remembered(c, target, hash, ignores); known != nil {
		return known, nil
	}

	entry, err := buildEntry(c, target)
	if err != nil {
		return nil, err
	}
	entry.hash, entry.ignores = hash, ignores
	if b.entries == nil {
		b.entries = map[string]*builtEntry{}
	}
	b.entries[target] = entry
	return entry, nil
}

// remembered returns what a file or folder was last built to, or nil if that may no longer hold.
func (b *Builder) remembered(c *checkout, target string, hash plumbing.Hash, ignores string) *builtEntry {
	known := b.entries[target]
	if known == nil || known.hash != hash || known.ignores != ignores || !c.stillHas(known.outside) {
		return nil
	}
	return known
}

func buildEntry(c *checkout, target string) (*builtEntry, error) {
	entry := &builtEntry{}
	read := func(file string) (string, bool, error) {
		if !isUnder(file, target) {
			entry.dependOn(c, file)
		}
		return c.read(file)
	}
	built, err := kustomize.Build(read, target, kustomize.Options{ReadOnly: true})
	if err != nil && cluster.CodeOf(err) == "" {
		return nil, err
	}
	entry.refusal = err
	for _, object := range built.Objects {
		entry.refs = append(entry.refs, object.Ref)
	}
	return entry, nil
}

// dependOn records a file outside the entry, with the ignore files that could hide it.
func (e *builtEntry) dependOn(c *checkout, file string) {
	if e.outside == nil {
		e.outside = map[string]plumbing.Hash{}
	}
	e.outside[file] = c.fileHash(file)
	for _, ignore := range ignoreFilesFor(path.Dir(file)) {
		e.outside[ignore] = c.fileHash(ignore)
	}
}

func (c *checkout) stillHas(files map[string]plumbing.Hash) bool {
	for file, hash := range files {
		if c.fileHash(file) != hash {
			return false
		}
	}
	return true
}

// hashOf returns the hash of a file or folder, or the zero hash if there is none.
func (c *checkout) hashOf(file string) (plumbing.Hash, error) {
	entry, err := c.entry(file)
	if entry == nil {
		return plumbing.ZeroHash, err
	}
	return entry.Hash, nil
}

// fileHash returns the zero hash for anything that is not a file which can be looked up.
func (c *checkout) fileHash(file string) plumbing.Hash {
	entry, _ := c.entry(file)
	if entry == nil || entry.Mode == filemode.Dir {
		return plumbing.ZeroHash
	}
	return entry.Hash
}

// ignoreVersion returns a text that changes with any ignore file in a folder or above it.
func (c *checkout) ignoreVersion(folder string) (string, error) {
	var version strings.Builder
	for _, file := range ignoreFilesFor(folder) {
		hash, err := c.hashOf(file)
		if err != nil {
			return "", err
		}
		version.Write(hash[:])
	}
	return version.String(), nil
}

func ignoreFilesFor(folder string) []string {
	files := []string{ignoreFile}
	for ; folder != "."; folder = path.Dir(folder) {
		files = append(files, path.Join(folder, ignoreFile))
	}
	return files
}
