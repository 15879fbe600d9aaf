package catalog

import (
	"slices"

	"k8s.io/utils/lru"

	"slipway.dev/slipway/internal/cluster"
	"slipway.dev/slipway/internal/schema"
	"slipway.dev/slipway/internal/values"
)

// A pathRef is a path into the values that an operator wrote in template.yaml or the config, with the key that it was written under.
type pathRef struct{ key, path cluster.Path }

// parsedDefaults caches the parsed defaults of charts, since a form is validated on every keystroke.
var parsedDefaults = lru.New(256)

// pathsOf leaves out a template whose schema does not compile, since nothing can be ordered from it.
func pathsOf(templates ...cluster.Template) []schema.PathChecker {
	var all []schema.PathChecker
	for _, t := range templates {
		compiled, err := schema.Compile(t.Schema)
		if err == nil {
			all = append(all, compiled.PathChecker(defaultsOf(t)))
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

// missing returns the paths that none of the templates has.
func missing(refs []pathRef, templates []schema.PathChecker) []pathRef {
	var found []pathRef
	for _, m := range refs {
		if !slices.ContainsFunc(templates, func(paths schema.PathChecker) bool { return paths.Has(m.path) }) {
			found = append(found, m)
		}
	}
	return found
}

// checkPaths checks what template.yaml names. read is the template before its driver completed it.
func checkPaths(refs []pathRef, read, completed cluster.Template) cluster.Problems {
	if len(refs) == 0 {
		return nil
	}
	known := pathsOf(completed)
	// A driver may take out of a chart's schema the values that its controller supplies.
	if len(read.Schema) > 0 {
		known = append(known, pathsOf(read)...)
	}
	var problems cluster.Problems
	for _, m := range outermost(missing(refs, known)) {
		problems.Add(m.key, "%s is not in the template's schema or defaults%s", m.path, schema.NearestPathHint(m.path, known...))
	}
	return problems
}

// checkOptionPaths checks the driver's options that template.yaml names.
func checkOptionPaths(refs []pathRef, t cluster.Template) (problems cluster.Problems) {
	known := pathsOf(cluster.Template{Schema: t.OptionsSchema})
	for _, m := range refs {
		if len(t.OptionsSchema) == 0 || len(missing([]pathRef{m}, known)) > 0 {
			problems.Add(m.key, "%s is not one of the driver's options%s", m.path, schema.NearestPathHint(m.path, known...))
		}
	}
	return problems
}
