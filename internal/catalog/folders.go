package catalog

import (
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"strings"
)

// A source is a template's folder.
type source struct {
	files fs.FS
	// dir tells a folder from another of its name. For a built-in one it is the bare name.
	dir string
}

func addDir(folders map[string]source, dir string) error {
	dir, err := filepath.Abs(dir)
	if err != nil {
		return err
	}
	own := source{os.DirFS(dir), dir}
	if holdsAny(own.files, descriptorFile) {
		folders[filepath.Base(dir)] = own
		return nil
	}
	count, err := addFolders(folders, own)
	if err != nil {
		return err
	}
	// A template that lacks its descriptor is reported as broken, so that nothing is served in its place.
	hasParts := holdsAny(own.files, "template.y*", schemaFile, "clusterclass.yaml")
	if hasParts || count == 0 && holdsAny(own.files, "*.yaml", "*.yml") {
		folders[filepath.Base(dir)] = own
	}
	return nil
}

func holdsAny(folder fs.FS, patterns ...string) bool {
	return slices.ContainsFunc(patterns, func(pattern string) bool {
		names, _ := fs.Glob(folder, pattern) // Only a bad pattern is an error.
		return len(names) > 0
	})
}

func addFolders(folders map[string]source, parent source) (count int, err error) {
	entries, err := fs.ReadDir(parent.files, ".")
	if err != nil {
		return 0, err
	}
	for _, entry := range entries {
		name := entry.Name()
		// Stat follows the links of a mounted ConfigMap, whose own folders start with a dot.
		// A link that leads nowhere may be a template, so it is kept, and reported as broken.
		info, err := fs.Stat(parent.files, name)
		if strings.HasPrefix(name, ".") || err == nil && !info.IsDir() {
			continue
		}
		inner, err := fs.Sub(parent.files, name)
		if err != nil {
			return 0, err
		}
		folders[name] = source{inner, filepath.Join(parent.dir, name)}
		count++
	}
	return count, nil
}
