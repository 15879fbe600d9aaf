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

// A claim is the discovered templates that a broken folder may stand for. Offering them would drop the folder's locks.
type claim struct {
	reach reach
	// template has a Driver if the reach is oneDriver. If it is oneBasis, that driver has loaded it.
	template cluster.Template
}

type reach int

const (
	allDrivers reach = iota
	oneDriver
	oneBasis
)

// covers reports whether the claim withholds a template that d has discovered.
func (c claim) covers(found cluster.Template, d driver.Driver, env driver.Env) bool {
	switch {
	case c.reach == allDrivers:
		return true
	case c.template.Driver != found.Driver:
		return false
	case c.reach == oneDriver:
		return true
	}
	return d.ResolveTemplate(c.template, env).Upstream == found.Upstream
}

// String is a sentence to append to another, or nothing.
func (c claim) String() string {
	switch {
	case c.reach == allDrivers:
		return " All templates found on hubs are withheld, because the folder's driver cannot be told."
	case c.reach == oneDriver:
		return fmt.Sprintf(" All %s templates found on hubs are withheld, because the folder may stand for any of them.", c.template.Driver)
	case c.template.Upstream.Name == "":
		return ""
	}
	return fmt.Sprintf(" A hub's own template for %s is withheld, because the folder stands for it.", c.template.Upstream.Name)
}

// claimOf reads as much of a broken folder as can be trusted. cause is why it is broken.
func claimOf(name string, folder fs.FS, drivers driver.Set, cause error) claim {
	document, err := readYAML(filesOf(folder), descriptorFile)
	driverName := driverLine(folder)
	if err == nil {
		driverName = document.Scalar("driver")
	}
	d := drivers[driverName]
	if d == nil {
		return claim{reach: allDrivers}
	}
	t := cluster.Template{Name: name, Driver: driverName}
	wide := claim{reach: oneDriver, template: t}
	if err != nil {
		return wide
	}
	settings, trusted := trustedSettings(document)
	if !trusted {
		return wide
	}
	t.Settings = settings
	// A failed pull is not waited for twice. The settings may name the basis without the chart.
	_, chartFailed := errors.AsType[chartError](cause)
	withValues := t
	if !chartFailed && readValues(&withValues, document, folder) == nil {
		t = withValues
	}
	t, err = d.Load(t, folder)
	if err != nil {
		return wide
	}
	return claim{reach: oneBasis, template: t}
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

// hasStrayKey forgives a misspelling of a key that has no bearing on the basis.
func hasStrayKey(keys, known []string) bool {
	return slices.ContainsFunc(keys, func(key string) bool {
		if slices.Contains(known, key) {
			return false
		}
		meant, found := schema.Suggest(key, known)
		return !found || slices.Contains([]string{"driver", "settings", "chart"}, meant)
	})
}
