package catalog

import (
	"slices"

	"k8s.io/utils/lru"

	"slipway.dev/slipway/internal/cluster"
	"slipway.dev/slipway/internal/schema"
	"slipway.dev/slipway/internal/values"
)

// A mention is a path into the values that an operator wrote, and the key that it stands under.
type mention struct{ key, path cluster.Path }

// parsedDefaults spares every keystroke the parsing of a chart's defaults.
var parsedDefaults = lru.New(256)

// pathsOf leaves out a template whose schema does not compile, since nothing can be ordered from it.
func pathsOf(templates ...cluster.Template) []schema.Paths {
	var all []schema.Paths
	for _, t := range templates {
		compiled, err := schema.Compile(t.Schema)
		if err == nil {
			all = append(all, compiled.Paths(defaultsOf(t)))
		}
	}
	return all
}

func defaultsOf(t cluster.Template) map[string]any {
	cached, found := parsedDefaults.Get(t.Defaults)
	if found {
		return cached.(map[string]any)
	}
	var defaults map[string]any
	document, _ := values.Parse(defaultsFile, t.Defaults) // Loading and planning report defaults that cannot be read.
	if document != nil {
		defaults = document.Data(nil)
	}
	parsedDefaults.Add(t.Defaults, defaults)
	return defaults
}

// missing returns the mentions that none of the templates has.
func missing(mentions []mention, templates []schema.Paths) []mention {
	var found []mention
	for _, m := range mentions {
		if !slices.ContainsFunc(templates, func(paths schema.Paths) bool { return paths.Has(m.path) }) {
			found = append(found, m)
		}
	}
	return found
}

// checkPaths checks what template.yaml names. read is the template before its driver completed it.
func checkPaths(mentions []mention, read, completed cluster.Template) cluster.Problems {
	if len(mentions) == 0 {
		return nil
	}
	known := pathsOf(completed)
	// A driver may take out of a chart's schema the values that its controller supplies.
	if len(read.Schema) > 0 {
		known = append(known, pathsOf(read)...)
	}
	var problems cluster.Problems
	for _, m := range missing(mentions, known) {
		problems.Add(m.key, "%s is not in the template's schema or defaults%s", m.path, schema.Nearest(m.path, known...))
	}
	return problems
}
