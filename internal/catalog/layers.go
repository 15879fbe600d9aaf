package catalog

import (
	"errors"
	"fmt"
	"maps"
	"slices"
	"strings"

	"slipway.dev/slipway/internal/cluster"
	"slipway.dev/slipway/internal/config"
	"slipway.dev/slipway/internal/schema"
)

// CheckLayers returns an error if a hub's values or an org's preset set a path that none of their templates has.
// Where some of those templates are not known yet, it leaves the path to LayerWarnings and LayerProblems.
func (c *Catalog) CheckLayers(cfg *config.Config) error {
	mistakes, _ := c.checkLayerPaths(cfg)
	if len(mistakes) == 0 {
		return nil
	}
	return errors.New(strings.Join(mistakes, "\n"))
}

// LayerWarnings lists the paths in hub values and presets that cannot be checked yet, as their templates are broken or on a hub.
// Each warning starts with its place in the config.
func (c *Catalog) LayerWarnings(cfg *config.Config) []string {
	_, warnings := c.checkLayerPaths(cfg)
	return warnings
}

func (c *Catalog) checkLayerPaths(cfg *config.Config) (mistakes, warnings []string) {
	for _, layer := range cfg.Layers() {
		known := pathsOf(matching(layer.ValuesLayer, c.All())...)
		// One broken template must not keep the server from starting.
		awaitsFolder := slices.ContainsFunc(c.broken, func(b brokenFolder) bool { return config.MatchesTemplate(layer.Templates, b.name) })
		if len(known) == 0 {
			// Not a mistake, since the layer still applies to the clusters of a retired template.
			if !layer.ReachesHub && !awaitsFolder {
				at := cfg.Locate(layer.Key.Key("templates"))
				warnings = append(warnings, fmt.Sprintf("%s: matches no template, so its paths cannot be checked", at))
			}
			continue
		}
		for _, m := range outermost(missing(refsIn(layer.ValuesLayer), known)) {
			text := cfg.Locate(layer.Key.Join(m.key.Segments()...)) + ": " + notInLayer(m, known)
			switch {
			case awaitsFolder:
				warnings = append(warnings, text+" (a template that is broken may have it)")
			case layer.ReachesHub:
				warnings = append(warnings, text+" (unless a template on a hub has it, requests are refused)")
			default:
				mistakes = append(mistakes, text)
			}
		}
	}
	return mistakes, warnings
}

// LayerProblems blocks a request if a preset or hub values for its template set a path that none of their templates has.
// all returns the org's templates, as ForOrg does. It is called only if the request's own template lacks a path.
func LayerProblems(layer config.ValuesLayer, requested cluster.Template, all func() []cluster.Template) cluster.Problems {
	if !config.MatchesTemplate(layer.Templates, requested.Name) {
		return nil
	}
	known := pathsOf(requested)
	lacking := missing(refsIn(layer), known)
	if len(lacking) == 0 {
		return nil
	}
	known = append(known, pathsOf(matching(layer, all())...)...)
	var problems cluster.Problems
	for _, m := range outermost(missing(lacking, known)) {
		problems.AddIn(cluster.InPolicy, "A platform admin must correct %s in the presets or hub values for %q: %s",
			m.key, strings.Join(layer.Templates, ", "), notInLayer(m, known))
	}
	return problems
}

func notInLayer(m pathRef, known []schema.PathChecker) string {
	return fmt.Sprintf("%s is in none of the matching templates%s", m.path, schema.NearestPathHint(m.path, known...))
}

func matching(layer config.ValuesLayer, templates []cluster.Template) []cluster.Template {
	return slices.DeleteFunc(slices.Clone(templates), func(t cluster.Template) bool {
		return !config.MatchesTemplate(layer.Templates, t.Name)
	})
}

// refsIn returns a layer's locks, and every place in its values, each before those below it.
func refsIn(layer config.ValuesLayer) []pathRef {
	var refs []pathRef
	for i, path := range layer.Locked {
		refs = append(refs, pathRef{cluster.Path("locked").Index(i), path})
	}
	var visit func(path cluster.Path, value any)
	visit = func(path cluster.Path, value any) {
		if path != "" {
			refs = append(refs, pathRef{"values." + path, path})
		}
		switch value := value.(type) {
		case map[string]any:
			for _, key := range slices.Sorted(maps.Keys(value)) {
				visit(path.Key(key), value[key])
			}
		case []any:
			for i, item := range value {
				visit(path.Index(i), item)
			}
		}
	}
	visit("", layer.Values)
	return refs
}

// outermost reports a misspelt key once, and not again for each value below it.
func outermost(refs []pathRef) []pathRef {
	var kept []pathRef
	for _, m := range refs {
		if len(kept) == 0 || !m.key.Within(kept[len(kept)-1].key) {
			kept = append(kept, m)
		}
	}
	return kept
}
