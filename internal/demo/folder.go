package demo

import (
	"errors"
	"fmt"
	"os"
	"path/filepath"
)

// Folder is the demo's data folder, as an absolute path with no links in it.
type Folder string

func (f Folder) file(name ...string) string {
	return filepath.Join(append([]string{string(f)}, name...)...)
}

// Config returns the path of the demo's slipway.yaml, which `slipway serve` accepts too.
func (f Folder) Config() string { return f.file("slipway.yaml") }

// Kubeconfig returns the path of an administrator's kubeconfig for the hub. It works until the demo stops.
func (f Folder) Kubeconfig() string { return f.file("kubeconfig") }

// Repository returns the path of the bare repository behind the Git target.
func (f Folder) Repository() string { return f.file("gitops.git") }

// Token returns the path of the file with an account's API token.
func (f Folder) Token(account string) string { return f.file("tokens", account) }

func (f Folder) hub() string          { return f.file("hub") }
func (f Folder) database() string     { return f.file("slipway.db") }
func (f Folder) clientSecret() string { return f.file("client-secret") }
func (f Folder) lockFile() string     { return f.file("demo.lock") }
func (f Folder) seededMarker() string { return f.file("furnished") }

// isNew is true until a start has made all the sample requests.
func (f Folder) isNew() bool { return !exists(f.seededMarker()) }

func exists(file string) bool {
	_, err := os.Lstat(file)
	return err == nil
}

var errLocked = errors.New("locked")

// lockFolder makes the folder if need be, and keeps other demos out of it until unlock is called or the process dies.
func lockFolder(dir string) (folder Folder, unlock func(), err error) {
	if dir == "" {
		return "", nil, errors.New("--data is empty: name a folder for the demo's state")
	}
	if err := os.MkdirAll(dir, 0o700); err != nil {
		return "", nil, fmt.Errorf("making the data folder: %w", err)
	}
	dir, err = filepath.Abs(dir)
	if err != nil {
		return "", nil, err
	}
	// Orphaned hub processes are found by this path in their command lines, so every run must use the same form of it.
	dir, err = filepath.EvalSymlinks(dir)
	if err != nil {
		return "", nil, err
	}
	folder = Folder(dir)
	for _, file := range []string{folder.Config(), folder.Kubeconfig(), folder.database(), folder.hub(), folder.Token("")} {
		if exists(file) && !exists(folder.lockFile()) {
			return "", nil, fmt.Errorf("%s was not made by the demo, which would write over it: choose another folder with --data", file)
		}
	}
	file, err := os.OpenFile(folder.lockFile(), os.O_CREATE|os.O_RDWR, 0o600)
	if err != nil {
		return "", nil, err
	}
	err = lock(file)
	if errors.Is(err, errLocked) {
		err = fmt.Errorf("another demo is using %s: stop it, or choose another folder with --data", dir)
	}
	if err != nil {
		return "", nil, errors.Join(err, file.Close())
	}
	return folder, func() { _ = file.Close() }, nil
}

// writePrivate replaces a file in one step, so that a script that waits for it never reads half of it.
func writePrivate(file string, content []byte) error {
	if err := os.MkdirAll(filepath.Dir(file), 0o700); err != nil {
		return err
	}
	if err := os.WriteFile(file+".partial", content, 0o600); err != nil {
		return err
	}
	return os.Rename(file+".partial", file)
}
