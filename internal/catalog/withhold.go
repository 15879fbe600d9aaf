package catalog

import (
	"encoding/json"
	"errors"
	"fmt"
	"io/fs"
	"slices"
	"strings"

	"slipway.dev/slipway/internal/cluster"
	"slipway.dev/slipway/internal/driver"
	"slipway.dev/slipway/internal/schema"
	"slipway.dev/slipway/internal/values"
)

// withholding says which discovered templates are hidden because of a broken folder. The folder may wrap one of them, and offering
// that one directly would drop the folder's locks.
type withholding struct {
	scope scope
	// template has only a Driver if the scope is oneDriver. If it is oneUpstream, that driver has loaded it.
	template cluster.Template
}

type scope int

const (
	allDrivers scope = iota
	oneDriver
	oneUpstream
)

// covers reports whether a template that the driver d has discovered must be withheld.
func (c withholding) covers(found cluster.Template, d driver.Driver, env driver.Env) bool {
	switch {
	case c.scope == allDrivers:
		return true
	case c.template.Driver != found.Driver:
		return false
	case c.scope == oneDriver:
		return true
	}
	return d.ResolveTemplate(c.template, env).Upstream == found.Upstream
}

// String returns a sentence about the withheld templates, to append to the folder's error. It may be empty.
func (c withholding) String() string {
	switch {
	case c.scope == allDrivers:
		return " All templates found on hubs are withheld, because the folder's driver cannot be told."
	case c.scope == oneDriver:
		return fmt.Sprintf(" All %s templates found on hubs are withheld, because the folder may stand for any of them.", c.template.Driver)
	case c.template.Upstream.Name == "":
		return ""
	}
	return fmt.Sprintf(" A hub's own template for %s is withheld, because the folder stands for it.", c.template.Upstream.Name)
}

// withholdingFor reads what it can of a broken folder, to withhold as few templates as is safe. cause is why the folder is broken.
func withholdingFor(name string, folder fs.FS, drivers driver.Set, cause error) withholding {
	document, err := readYAML(filesOf(folder), descriptorFile, values.Parse)
	driverName := driverLine(folder)
	if err == nil {
		driverName = document.Scalar("driver")
	}
	d := drivers[driverName]
	if d == nil {
		return withholding{scope: allDrivers}
	}
	t := cluster.Template{Name: name, Driver: driverName}
	wide := withholding{scope: oneDriver, template: t}
	if err != nil {
		return wide
	}
	settings, trusted := trustedSettings(document)
	if !trusted {
		return wide
	}
	t.Settings = settings
	// A failed pull is not tried twice in one load. The settings may name the upstream class or chart without it.
	_, chartFailed := errors.AsType[chartError](cause)
	withValues := t
	if !chartFailed && readValues(&withValues, document, folder) == nil {
		t = withValues
	}
	t, err = d.Load(t, folder)
	if err != nil {
		return wide
	}
	return withholding{scope: oneUpstream, template: t}
}

// driverLine finds the driver in a file that is not valid YAML as a whole.
func driverLine(folder fs.FS) string {
	content, _ := fs.ReadFile(folder, descriptorFile) // A file that cannot be read names no driver.
	var lines strings.Builder
	for line := range strings.Lines(values.Source{Bytes: content}.Text()) {
		if strings.HasPrefix(line, "driver:") {
			lines.WriteString(line)
		}
	}
	document, problems := values.Parse(descriptorFile, lines.String())
	if len(problems) > 0 {
		return ""
	}
	return document.Scalar("driver")
}

// trustedSettings returns the settings, unless a stray key may be a misspelt or misplaced part of them.
func trustedSettings(document *values.Document) (json.RawMessage, bool) {
	shape, err := schema.Compile(descriptorSchema)
	if err != nil {
		return nil, false
	}
	form := shape.Root().Child(cluster.PathSegment{Key: "form"})
	if hasStrayKey(document.Keys(""), shape.Root().Keys()) || hasStrayKey(document.Keys("form"), form.Keys()) {
		return nil, false
	}
	settings, given := document.Data(shape)["settings"]
	if !given {
		return nil, true
	}
	encoded, err := json.Marshal(settings)
	return encoded, err == nil
}

// hasStrayKey reports whether there is an unknown key that may decide which class or chart the folder wraps. A clear misspelling of
// another key does not.
func hasStrayKey(keys, known []string) bool {
	return slices.ContainsFunc(keys, func(key string) bool {
		if slices.Contains(known, key) {
			return false
		}
		meant, found := schema.ClosestSpelling(key, known)
		return !found || slices.Contains([]string{"driver", "settings", "chart"}, meant)
	})
}
