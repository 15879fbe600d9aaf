// Package catalog holds the templates that can be ordered: built in, from folders, and found on hubs.
package catalog

import (
	"cmp"
	"errors"
	"fmt"
	"io/fs"
	"maps"
	"regexp"
	"slices"
	"strings"
	"sync"

	"slipway.dev/slipway/internal/cluster"
	"slipway.dev/slipway/internal/driver"
)

// Catalog holds the templates that were loaded from folders, and adds those found on a hub when asked.
// It does not change after New and KeepLastGood, and is then safe for concurrent use.
type Catalog struct {
	drivers   driver.Set
	templates map[string]cluster.Template
	folders   map[string]source
	broken    []brokenFolder
}

// validName keeps a template's name usable as a part of a URL.
var validName = regexp.MustCompile(`^[A-Za-z0-9][\w.-]*$`)

// New loads the templates of builtIn, which may be nil, and of dirs. A dir is a template or a folder
// of them. A later template replaces an earlier one of its name. Only a dir that cannot be read is an error.
func New(drivers driver.Set, builtIn fs.FS, dirs []string) (*Catalog, error) {
	return newCatalog(drivers, builtIn, dirs, false)
}

// NewOffline is New that calls no registry. A template whose chart is in one counts as broken, with ErrOffline.
func NewOffline(drivers driver.Set, builtIn fs.FS, dirs []string) (*Catalog, error) {
	return newCatalog(drivers, builtIn, dirs, true)
}

// ErrOffline is why NewOffline leaves a template out.
var ErrOffline = errors.New("its chart is in a registry, which was not called")

func newCatalog(drivers driver.Set, builtIn fs.FS, dirs []string, offline bool) (*Catalog, error) {
	folders := map[string]source{}
	if builtIn != nil {
		if _, err := addFolders(folders, source{files: builtIn}); err != nil {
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
	loaded := make([]cluster.Template, len(names))
	faults := make([]*brokenFolder, len(names))
	// Side by side, so that a registry that is down costs one timeout, and not one for each of its charts.
	var loading sync.WaitGroup
	for i, name := range names {
		loading.Go(func() { loaded[i], faults[i] = c.load(name, offline) })
	}
	loading.Wait()
	for i, name := range names {
		if faults[i] != nil {
			c.broken = append(c.broken, *faults[i])
		} else {
			c.templates[name] = loaded[i]
		}
	}
	return c, nil
}

func (c *Catalog) load(name string, offline bool) (cluster.Template, *brokenFolder) {
	folder := c.folders[name].files
	if offline && namesRegistry(folder) {
		return cluster.Template{}, &brokenFolder{name: name, cause: ErrOffline}
	}
	t, err := Load(name, folder, c.drivers)
	if !validName.MatchString(name) {
		err = errors.Join(errors.New("the folder's name may hold only letters, digits, dashes, dots and underscores"), err)
	}
	if err != nil {
		return cluster.Template{}, &brokenFolder{name: name, cause: err, withholding: withholdingFor(name, folder, c.drivers, err)}
	}
	return t, nil
}

// With returns a catalog that has one more template, or another version of one.
func (c *Catalog) With(t cluster.Template) *Catalog {
	changed := *c
	changed.templates = maps.Clone(c.templates)
	changed.templates[t.Name] = t
	changed.broken = slices.DeleteFunc(slices.Clone(c.broken), func(b brokenFolder) bool { return b.name == t.Name })
	return &changed
}

// Folder returns the folder that a template was loaded from, or nil.
func (c *Catalog) Folder(name string) fs.FS { return c.folders[name].files }

// All returns the built-in and folder templates by name, as they were loaded.
func (c *Catalog) All() []cluster.Template {
	return slices.SortedFunc(maps.Values(c.templates), byName)
}

func byName(a, b cluster.Template) int { return cmp.Compare(a.Name, b.Name) }

// ForOrg returns the templates that an org can order on a hub, sorted by name: those from folders, and those that the drivers discover.
// A discovered one is left out if a folder wraps the same class or chart, or a broken folder might. env gives each driver its view of
// the org and the hub.
func (c *Catalog) ForOrg(hub string, env func(driverName string) driver.Env) []cluster.Template {
	templates, _ := c.resolveAll(hub, env)
	slices.SortFunc(templates, byName)
	return templates
}

// OfDriver is ForOrg for the templates of one driver.
func (c *Catalog) OfDriver(name, hub string, env func(driverName string) driver.Env) []cluster.Template {
	narrowed := *c
	narrowed.drivers = driver.NewSet(c.drivers[name])
	return narrowed.ForOrg(hub, env)
}

// IsWithheld reports whether a template was discovered on the hub, but is not offered until a broken template folder is fixed.
func (c *Catalog) IsWithheld(name, hub string, env func(driverName string) driver.Env) bool {
	if len(c.broken) == 0 {
		return false
	}
	_, withheld := c.resolveAll(hub, env)
	return slices.Contains(withheld, name)
}

func (c *Catalog) resolveAll(hub string, env func(driverName string) driver.Env) (offered []cluster.Template, withheld []string) {
	for name, d := range c.drivers {
		view := env(name)
		upstreams := map[cluster.TemplateSource]bool{}
		for _, t := range c.templates {
			if t.Driver == name {
				t = d.ResolveTemplate(t, view)
				offered = append(offered, t)
				upstreams[t.Upstream] = true
			}
		}
		for _, t := range discover(d, hub, view) {
			_, taken := c.templates[t.Name]
			if taken || upstreams[t.Upstream] {
				continue
			}
			if slices.ContainsFunc(c.broken, func(b brokenFolder) bool { return b.name == t.Name || b.withholding.covers(t, d, view) }) {
				withheld = append(withheld, t.Name)
				continue
			}
			offered = append(offered, d.ResolveTemplate(t, view))
		}
	}
	return offered, withheld
}

// Find returns the template of that name that an org can order on a hub. Its arguments are those of ForOrg.
func (c *Catalog) Find(name, hub string, env func(driverName string) driver.Env) (cluster.Template, bool) {
	if t, ok := c.templates[name]; ok {
		return c.drivers[t.Driver].ResolveTemplate(t, env(t.Driver)), true
	}
	for _, t := range c.ForOrg(hub, env) {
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
		parts := slices.DeleteFunc([]string{hub, t.Upstream.Namespace, t.Upstream.Name}, func(part string) bool { return part == "" })
		t.Name = strings.Join(parts, ".")
		t.Hub = hub
		t.Driver = d.Info().Name
		t.Title = cmp.Or(t.Title, t.Upstream.Name)
	}
	return templates
}
