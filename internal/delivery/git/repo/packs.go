package repo

import (
	"errors"
	"fmt"
	"io"
	"os"
	"slices"

	"github.com/go-git/go-billy/v5/osfs"
	"github.com/go-git/go-git/v5/plumbing"
	"github.com/go-git/go-git/v5/plumbing/cache"
	"github.com/go-git/go-git/v5/plumbing/format/idxfile"
	"github.com/go-git/go-git/v5/plumbing/format/packfile"
	"github.com/go-git/go-git/v5/plumbing/storer"
	"github.com/go-git/go-git/v5/storage/memory"
)

// packs holds what was fetched from a host or pushed to it. Only the indexes are in memory, since a long history is large.
// go-git's own disk storage needs a folder, which would outlive the process. These files are unlinked at once, so nothing is left.
type packs struct {
	storer.EncodedObjectStorer
	cache cache.Object
	files []*packfile.Packfile
}

func newPacks() *packs {
	return &packs{EncodedObjectStorer: memory.NewStorage(), cache: cache.NewObjectLRU(cacheSize)}
}

func (p *packs) add(pack io.Reader) (err error) {
	folder := osfs.New(os.TempDir())
	file, err := folder.TempFile(".", "slipway-pack-")
	if err != nil {
		return fmt.Errorf("the temporary folder, which TMPDIR names, must be writable: %w", err)
	}
	defer func() {
		if err != nil {
			err = errors.Join(err, file.Close())
		}
	}()
	_ = folder.Remove(file.Name()) // Windows does not remove an open file.
	if _, err := io.Copy(file, pack); err != nil {
		return err
	}
	if _, err := file.Seek(0, io.SeekStart); err != nil {
		return err
	}
	var indexer idxfile.Writer
	parser, err := packfile.NewParser(packfile.NewScanner(file), &indexer)
	if err != nil {
		return err
	}
	if _, err := parser.Parse(); err != nil {
		return err
	}
	index, err := indexer.Index()
	if err == nil {
		p.files = append(p.files, packfile.NewPackfileWithCache(index, nil, file, p.cache, 0))
	}
	return err
}

// find returns the newest pack that has an object.
func (p *packs) find(hash plumbing.Hash) (*packfile.Packfile, error) {
	for _, file := range slices.Backward(p.files) {
		has, err := file.Contains(hash)
		if err != nil {
			return nil, fmt.Errorf("searching a pack's index: %w", err)
		}
		if has {
			return file, nil
		}
	}
	return nil, plumbing.ErrObjectNotFound
}

func (p *packs) HasEncodedObject(hash plumbing.Hash) error {
	_, err := p.find(hash)
	return err
}

func (p *packs) EncodedObject(kind plumbing.ObjectType, hash plumbing.Hash) (plumbing.EncodedObject, error) {
	file, err := p.find(hash)
	if err != nil {
		return nil, err
	}
	object, err := file.Get(hash)
	if err == nil && kind != plumbing.AnyObject && kind != object.Type() {
		return nil, plumbing.ErrObjectNotFound
	}
	return object, err
}
