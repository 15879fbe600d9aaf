package repo

import (
	"context"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"time"

	"github.com/go-git/go-billy/v5/osfs"
	"github.com/go-git/go-git/v5/plumbing"
	"github.com/go-git/go-git/v5/plumbing/cache"
	"github.com/go-git/go-git/v5/plumbing/object"
	"github.com/go-git/go-git/v5/storage/filesystem"

	"slipway.dev/slipway/internal/cluster"
	"slipway.dev/slipway/internal/writable"
)

const (
	lockTimeout = time.Second
	// abandonedAfter is far longer than a running Slipway holds a branch's lock.
	abandonedAfter = 30 * time.Second
)

// local is a bare repository on disk. go-git's own file transport runs the git
// program, and its reference updates ignore Git's lock files, so neither is used.
type local struct {
	dir       string
	branch    plumbing.ReferenceName
	committer Identity

	cache cache.Object
	store *filesystem.Storage
	// packs are those that store knows of. It does not notice when others add or remove one.
	packs []plumbing.Hash
}

func newLocal(dir string, branch plumbing.ReferenceName, committer Identity) *local {
	return &local{dir: filepath.Clean(dir), branch: branch, committer: committer, cache: cache.NewObjectLRU(cacheSize)}
}

func (l *local) String() string { return l.dir }

func (l *local) open() *filesystem.Storage {
	return filesystem.NewStorage(osfs.New(l.dir), l.cache)
}

func (l *local) Fetch(ctx context.Context) (Revision, error) {
	tip, err := l.PeekTip(ctx)
	if err != nil {
		return Revision{}, err
	}
	store := l.open()
	packs, err := store.ObjectPacks()
	if l.store == nil || !slices.Equal(packs, l.packs) {
		l.store, l.packs = store, packs
	}
	return Revision{tip, objects{EncodedObjectStorer: l.store}}, err
}

func (l *local) PeekTip(context.Context) (plumbing.Hash, error) {
	config, err := l.open().Config()
	if err != nil {
		return plumbing.ZeroHash, fmt.Errorf("reading its config: %w", err)
	}
	if !config.Core.IsBare {
		return plumbing.ZeroHash, errors.New("it is not a bare Git repository")
	}
	return l.tip()
}

func (l *local) tip() (plumbing.Hash, error) {
	ref, err := l.open().Reference(l.branch)
	if errors.Is(err, plumbing.ErrReferenceNotFound) {
		return plumbing.ZeroHash, nil
	} else if err != nil {
		return plumbing.ZeroHash, err
	}
	return ref.Hash(), nil
}

func (l *local) checkHooks() error {
	for _, hook := range []string{"pre-receive", "update"} {
		if info, err := os.Stat(filepath.Join(l.dir, "hooks", hook)); err == nil && info.Mode()&0o111 != 0 {
			return cluster.Refuse(cluster.Forbidden, "The repository has a %s hook, which Slipway cannot run on a local path "+
				"and will not skip. Ask an administrator to use SSH or HTTPS.", hook)
		}
	}
	return nil
}

func (l *local) Push(ctx context.Context, old plumbing.Hash, next Revision) error {
	if err := l.checkHooks(); err != nil {
		return err
	}
	if err := l.writeObjects(next.objects); err != nil {
		return fmt.Errorf("pushing to %s: %w", l, err)
	}
	if err := l.move(ctx, old, next.Hash); err != nil {
		return fmt.Errorf("pushing to %s: %w", l, err)
	}
	return nil
}

// move updates the branch as Git does: create REF.lock, compare, rename.
func (l *local) move(ctx context.Context, old, next plumbing.Hash) (err error) {
	ref := filepath.Join(l.dir, filepath.FromSlash(l.branch.String()))
	lock, err := l.lock(ctx, ref+".lock")
	if err != nil {
		return err
	}
	defer func() {
		if err != nil {
			err = errors.Join(err, os.Remove(lock.Name()))
		}
	}()
	_, err = fmt.Fprintln(lock, next)
	if err := errors.Join(err, lock.Sync(), lock.Close()); err != nil {
		return err
	}
	if current, err := l.tip(); err != nil {
		return err
	} else if current != old {
		return errMoved
	}
	return os.Rename(lock.Name(), ref)
}

func (l *local) lock(ctx context.Context, name string) (*os.File, error) {
	ctx, cancel := context.WithTimeout(ctx, lockTimeout)
	defer cancel()
	for {
		if err := os.MkdirAll(filepath.Dir(name), 0o777); err != nil {
			return nil, err
		}
		file, err := os.OpenFile(name, os.O_WRONLY|os.O_CREATE|os.O_EXCL, 0o666)
		switch {
		case !errors.Is(err, fs.ErrExist):
			return file, err
		case l.abandoned(name):
			if err := os.Remove(name); err != nil {
				return nil, err
			}
		case ctx.Err() != nil:
			return nil, fmt.Errorf("another program holds the branch's lock: %w", err)
		default:
			time.Sleep(10 * time.Millisecond)
		}
	}
}

// abandoned reports whether a lock was left by a Slipway that was killed. Other programs' locks are theirs to clear.
func (l *local) abandoned(lock string) bool {
	info, err := os.Stat(lock)
	if err != nil {
		return false
	}
	if time.Since(info.ModTime()) < abandonedAfter {
		return false
	}
	content, err := os.ReadFile(lock)
	if err != nil {
		return false
	}
	commit, err := object.GetCommit(l.open(), plumbing.NewHash(strings.TrimSpace(string(content))))
	// The lock may be from before a committer was configured.
	return err == nil && (l.committer.made(commit) || Identity{}.made(commit))
}

func (l *local) ProbePush(context.Context) (bool, error) {
	tip, err := l.tip()
	objectsErr := writable.Check(filepath.Join(l.dir, "objects"))
	refsErr := writable.Check(filepath.Join(l.dir, "refs"))
	return !tip.IsZero(), errors.Join(err, l.checkHooks(), objectsErr, refsErr)
}
