package catalog

import (
	"fmt"
	"slices"
)

// BrokenTemplate describes a template whose folder cannot be loaded.
type BrokenTemplate struct {
	Name string
	// Err says why, and what is served or withheld because of it.
	Err error
	// Kept is true while the last good version is served.
	Kept bool
}

type brokenFolder struct {
	name        string
	cause       error
	withholding withholding
	kept        bool
}

// BrokenTemplates returns the templates that could not be loaded, by name.
func (c *Catalog) BrokenTemplates() []BrokenTemplate {
	var list []BrokenTemplate
	for _, b := range c.broken {
		list = append(list, BrokenTemplate{Name: b.name, Err: fmt.Errorf("%w\n%s", b.cause, c.outcome(b)), Kept: b.kept})
	}
	return list
}

func (c *Catalog) outcome(b brokenFolder) string {
	if !b.kept {
		return "It is not offered until it is mended." + b.withholding.String()
	}
	const kept = "Its last good version is served until it is mended or Slipway restarts."
	if b.withholding.template.Upstream == c.templates[b.name].Upstream {
		return kept
	}
	return kept + b.withholding.String()
}

// KeepLastGood serves, for each broken folder, the version that previous served from the same folder.
// Call it before the catalog is shared. previous may be nil.
func (c *Catalog) KeepLastGood(previous *Catalog) {
	if previous == nil {
		return
	}
	for i := range c.broken {
		b := &c.broken[i]
		good, found := previous.templates[b.name]
		// A template that the folder was meant to replace is no version of it, and lacks its locks.
		if !found || previous.folders[b.name].dir != c.folders[b.name].dir {
			continue
		}
		c.templates[b.name] = good
		b.kept = true
		// The last good version tells which class or chart the folder wraps, so only that one has to be withheld.
		if b.withholding.scope != oneUpstream {
			b.withholding = withholding{scope: oneUpstream, template: good}
		}
	}
}

// Unavailable reports whether a template is broken and has no last good version. It is not retired, and may come back.
func (c *Catalog) Unavailable(name string) bool {
	return slices.ContainsFunc(c.broken, func(b brokenFolder) bool { return b.name == name && !b.kept })
}
