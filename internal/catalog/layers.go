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

// CheckLayers refuses each path of a hub's values or an org's preset that none of the layer's templates has.
// Where not all of those templates are known yet, it leaves the path to LayerWarnings and LayerProblems.
func (c *Catalog) CheckLayers(cfg *config.Config) error {
	mistakes, _ := c.judgeLayers(cfg)
	if len(mistakes) == 0 {
		return nil
	}
	return errors.New(strings.Join(mistakes, "\n"))
}

// LayerWarnings lists what CheckLayers lets pass, but cannot confirm. Each starts with its key in the config.
func (c *Catalog) LayerWarnings(cfg *config.Config) []string {
	_, doubts := c.judgeLayers(cfg)
	return doubts
}

func (c *Catalog) judgeLayers(cfg *config.Config) (mistakes, doubts []string) {
	for _, layer := range cfg.Layers() {
		known := pathsOf(matching(layer.Layer, c.All())...)
		// One broken template must not keep the server from starting.
		awaitsFolder := slices.ContainsFunc(c.broken, func(b brokenFolder) bool { return config.Matches(layer.Templates, b.name) })
		if len(known) == 0 {
			// Not a mistake, since the layer still applies to the clusters of a retired template.
			if !layer.ReachesHub && !awaitsFolder {
				doubts = append(doubts, fmt.Sprintf("%s.templates: matches no template, so its paths cannot be checked", layer.Key))
			}
			continue
		}
		for _, m := range outermost(missing(mentionsIn(layer.Layer), known)) {
			text := fmt.Sprintf("%s.%s: %s", layer.Key, m.key, notInLayer(m, known))
			switch {
			case awaitsFolder:
				doubts = append(doubts, text+" (a template that is broken may have it)")
			case layer.ReachesHub:
				doubts = append(doubts, text+" (unless a template on a hub has it, requests are refused)")
			default:
				mistakes = append(mistakes, text)
			}
		}
	}
	return mistakes, doubts
}

// LayerProblems refuses a request for a template while a layer that applies to it has a path that none of its templates has.
// all returns the org's templates, as For does. It is called only if the template in hand lacks a path.
func LayerProblems(layer config.Layer, inHand cluster.Template, all func() []cluster.Template) cluster.Problems {
	if !config.Matches(layer.Templates, inHand.Name) {
		return nil
	}
	known := pathsOf(inHand)
	lacking := missing(mentionsIn(layer), known)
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

func notInLayer(m mention, known []schema.Paths) string {
	return fmt.Sprintf("%s is in none of the matching templates%s", m.path, schema.Nearest(m.path, known...))
}

func matching(layer config.Layer, templates []cluster.Template) []cluster.Template {
	return slices.DeleteFunc(slices.Clone(templates), func(t cluster.Template) bool { return !config.Matches(layer.Templates, t.Name) })
}

// mentionsIn returns a layer's locks, and every place in its values, each before those below it.
func mentionsIn(layer config.Layer) []mention {
	var mentions []mention
	for i, path := range layer.Locked {
		mentions = append(mentions, mention{cluster.Path("locked").Index(i), path})
	}
	var visit func(path cluster.Path, value any)
	visit = func(path cluster.Path, value any) {
		if path != "" {
			mentions = append(mentions, mention{"values." + path, path})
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
	return mentions
}

// outermost reports a misspelt key once, and not again for each value below it.
func outermost(mentions []mention) []mention {
	var kept []mention
	for _, m := range mentions {
		if len(kept) == 0 || !m.key.Within(kept[len(kept)-1].key) {
			kept = append(kept, m)
		}
	}
	return kept
}
