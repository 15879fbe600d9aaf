package doctor

import (
	"context"
	"fmt"
	"slices"

	"slipway.dev/slipway/internal/catalog"
	"slipway.dev/slipway/internal/cluster"
	"slipway.dev/slipway/internal/config"
)

func (e checker) templates(context.Context) (report Report) {
	loaded, err := e.catalog()
	if err != nil {
		return Report{{Failure, "templates", err.Error(), "List only folders under templates."}}
	}
	for _, broken := range loaded.BrokenTemplates() {
		report = append(report, Finding{Failure, "template " + broken.Name, broken.Err.Error(),
			"Correct or remove its folder; see docs/templates.md."})
	}
	report = append(report, e.layers(loaded)...)
	all := loaded.All()
	for _, org := range e.cfg.Orgs {
		for _, pattern := range org.Templates {
			matches := func(t cluster.Template) bool { return config.MatchesTemplate([]string{pattern}, t.Name) }
			if !e.mayMatchOnAHub(pattern) && !slices.ContainsFunc(all, matches) {
				report = append(report, Finding{Warning, "templates", fmt.Sprintf("Org %s lists %q, which matches no template.", org.Name, pattern),
					"Correct the name, or add the template's folder to templates. One on a hub is named HUB.NAMESPACE.NAME."})
			}
		}
	}
	return append(report, Finding{Verdict: OK, Part: "templates", Text: fmt.Sprintf("%d load, beside any on hubs.", len(all))})
}

func (e checker) layers(loaded *catalog.Catalog) (report Report) {
	if err := loaded.CheckLayers(e.cfg); err != nil {
		report = append(report, Finding{Failure, "config", err.Error(), "Correct each path, or remove it."})
	}
	for _, warning := range loaded.LayerWarnings(e.cfg) {
		report = append(report, Finding{Warning, "config", warning, "If it is misspelt, correct it; see docs/configuration.md."})
	}
	return report
}

func (e checker) mayMatchOnAHub(pattern string) bool {
	return slices.ContainsFunc(e.cfg.Hubs, func(h config.Hub) bool { return h.MayHold(pattern) })
}
