package kustomize

import (
	"io/fs"
	"path"

	"sigs.k8s.io/kustomize/kyaml/filesys"
)

// disk holds files for Kustomize to read, by absolute path. Kustomize's own in-memory file system refuses names
// with a space or an accent, which a repository may have. It is embedded for the methods that a build never calls.
type disk struct {
	filesys.FileSystem
	files   map[string][]byte
	folders map[string]bool
}

func newDisk() disk {
	return disk{FileSystem: filesys.MakeFsInMemory(), files: map[string][]byte{}, folders: map[string]bool{"/": true}}
}

func (d disk) WriteFile(name string, content []byte) error {
	d.files[name] = content
	for folder := path.Dir(name); !d.folders[folder]; folder = path.Dir(folder) {
		d.folders[folder] = true
	}
	return nil
}

func (d disk) ReadFile(name string) ([]byte, error) {
	content, exists := d.files[path.Clean(name)]
	if !exists {
		return nil, fs.ErrNotExist
	}
	return content, nil
}

func (d disk) IsDir(name string) bool { return d.folders[path.Clean(name)] }

func (d disk) Exists(name string) bool {
	_, isFile := d.files[path.Clean(name)]
	return isFile || d.IsDir(name)
}

// CleanedAbs returns a folder, or a file's folder and name.
func (d disk) CleanedAbs(name string) (folder filesys.ConfirmedDir, file string, err error) {
	name = path.Clean(name)
	switch {
	case d.IsDir(name):
		return filesys.ConfirmedDir(name), "", nil
	case d.Exists(name):
		return filesys.ConfirmedDir(path.Dir(name)), path.Base(name), nil
	default:
		return "", "", fs.ErrNotExist
	}
}
