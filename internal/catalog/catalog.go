// Package catalog holds the templates that can be ordered: built in, from folders, and found on hubs.
package catalog

import (
	"cmp"
	"errors"
	"fmt"
	"io/fs"
	"maps"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"sync"

	"slipway.dev/slipway/internal/cluster"
	"slipway.dev/slipway/internal/driver"
)

// Catalog does not change once it is made, and is safe for concurrent use.
type Catalog struct {
	drivers   driver.Set
	templates map[string]cluster.Template
	folders   map[string]fs.FS
	broken    []Broken
}

// Broken is a template that is not served, and why.
type Broken struct {
	Name string
	Err  error
}

// validName keeps a template's name usable as a part of a URL.
var validName = regexp.MustCompile(`^[A-Za-z0-9][\w.-]*$`)

// New loads the templates of builtIn, which may be nil, and of dirs. A dir is a template or a folder
// of them. A later template replaces an earlier one of its name. Only a dir that cannot be read is an error.
func New(drivers driver.Set, builtIn fs.FS, dirs []string) (*Catalog, error) {
	folders := map[string]fs.FS{}
	if builtIn != nil {
		if _, err := addFolders(folders, builtIn); err != nil {
			return nil, fmt.Errorf("reading the built-in templates: %w", err)
		}
	}
	for _, dir := range dirs {
		if err := addDir(folders, dir); err != nil {
			return nil, fmt.Errorf("reading templates from %s: %w", dir, err)
		}
	}
	c := &Catalog{drivers: drivers, folders: folders, templates: map[string]cluster.Template{}}
	names := slices.Sorted(maps.Keys(folders))
	loaded, errs := make([]cluster.Template, len(names)), make([]error, len(names))
	// Side by side, so that a registry that is down costs one timeout, and not one for each of its charts.
	var loading sync.WaitGroup
	for i, name := range names {
		if validName.MatchString(name) {
			loading.Go(func() { loaded[i], errs[i] = Load(name, folders[name], drivers) })
		} else {
			errs[i] = errors.New("the folder's name may hold only letters, digits, dashes, dots and underscores")
		}
	}
	loading.Wait()
	for i, name := range names {
		if errs[i] != nil {
			c.broken = append(c.broken, Broken{name, errs[i]})
		} else {
			c.templates[name] = loaded[i]
		}
	}
	return c, nil
}

func addDir(folders map[string]fs.FS, dir string) error {
	dir, err := filepath.Abs(dir)
	if err != nil {
		return err
	}
	if _, err := os.Stat(filepath.Join(dir, descriptorFile)); err == nil {
		folders[filepath.Base(dir)] = os.DirFS(dir)
		return nil
	}
	count, err := addFolders(folders, os.DirFS(dir))
	if files, _ := fs.Glob(os.DirFS(dir), "*.yaml"); err == nil && count == 0 && len(files) > 0 {
		folders[filepath.Base(dir)] = os.DirFS(dir) // A template that lacks its descriptor is reported as broken.
	}
	return err
}

func addFolders(folders map[string]fs.FS, parent fs.FS) (count int, err error) {
	entries, err := fs.ReadDir(parent, ".")
	if err != nil {
		return 0, err
	}
	for _, entry := range entries {
		// Stat follows the links of a mounted ConfigMap, whose own folders start with a dot.
		if info, err := fs.Stat(parent, entry.Name()); err != nil || !info.IsDir() || strings.HasPrefix(entry.Name(), ".") {
			continue
		}
		if folders[entry.Name()], err = fs.Sub(parent, entry.Name()); err != nil {
			return 0, err
		}
		count++
	}
	return count, nil
}

// Broken returns the templates that could not be loaded, by name.
func (c *Catalog) Broken() []Broken { return slices.Clone(c.broken) }

// Folder returns the folder that a template was loaded from, or nil.
func (c *Catalog) Folder(name string) fs.FS { return c.folders[name] }

// All returns the built-in and folder templates by name, as they were loaded.
func (c *Catalog) All() []cluster.Template {
	return slices.SortedFunc(maps.Values(c.templates), byName)
}

func byName(a, b cluster.Template) int { return cmp.Compare(a.Name, b.Name) }

// For returns, by name, the templates for an org on a hub: All, and those that the
// drivers discover there. env gives each driver its view of the org and the hub.
func (c *Catalog) For(hub string, env func(driverName string) driver.Env) []cluster.Template {
	var templates []cluster.Template
	for name, d := range c.drivers {
		view := env(name)
		bases := map[cluster.Basis]bool{}
		for _, t := range c.templates {
			if t.Driver == name {
				t = d.Tailor(t, view)
				templates, bases[t.Basis] = append(templates, t), true
			}
		}
		for _, t := range discover(d, hub, view) {
			if _, taken := c.templates[t.Name]; !taken && !bases[t.Basis] {
				templates = append(templates, d.Tailor(t, view))
			}
		}
	}
	slices.SortFunc(templates, byName)
	return templates
}

// Find returns the template of that name among those of For.
func (c *Catalog) Find(name, hub string, env func(driverName string) driver.Env) (cluster.Template, bool) {
	if t, ok := c.templates[name]; ok {
		return c.drivers[t.Driver].Tailor(t, env(t.Driver)), true
	}
	for _, t := range c.For(hub, env) {
		if t.Name == name {
			return t, true
		}
	}
	return cluster.Template{}, false
}

func discover(d driver.Driver, hub string, env driver.Env) []cluster.Template {
	if hub == "" {
		return nil
	}
	templates := slices.Clone(d.Discover(env))
	for i := range templates {
		t := &templates[i]
		parts := slices.DeleteFunc([]string{hub, t.Basis.Namespace, t.Basis.Name}, func(part string) bool { return part == "" })
		t.Name, t.Hub, t.Driver, t.Title = strings.Join(parts, "."), hub, d.Info().Name, cmp.Or(t.Title, t.Basis.Name)
	}
	return templates
}
