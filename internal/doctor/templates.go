package doctor

import (
	"context"
	"fmt"
	"slices"
	"strings"

	"slipway.dev/slipway/internal/catalog"
	"slipway.dev/slipway/internal/cluster"
	"slipway.dev/slipway/internal/config"
	"slipway.dev/slipway/schemas"
)

func (e examination) templates(context.Context) (report Report) {
	loaded, err := catalog.New(e.Drivers, schemas.FS, e.cfg.Templates)
	if err != nil {
		return Report{{Failure, "templates", err.Error(), "List only folders under templates."}}
	}
	for _, broken := range loaded.Broken() {
		report = append(report, Finding{Failure, "template " + broken.Name, broken.Err.Error(), "Correct or remove its folder; see docs/templates.md."})
	}
	all := loaded.All()
	for _, org := range e.cfg.Orgs {
		for _, pattern := range org.Templates {
			if !e.mayMatchOnAHub(pattern) && !slices.ContainsFunc(all, func(t cluster.Template) bool { return config.Matches([]string{pattern}, t.Name) }) {
				report = append(report, Finding{Warning, "templates", fmt.Sprintf("Org %s lists %q, which matches no template.", org.Name, pattern),
					"Correct the name, or add the template's folder to templates. One on a hub is named HUB.NAMESPACE.NAME."})
			}
		}
	}
	return append(report, Finding{Verdict: Sound, Part: "templates", Text: fmt.Sprintf("%d load, beside any on hubs.", len(all))})
}

func (e examination) mayMatchOnAHub(pattern string) bool {
	fixed, _, wild := strings.Cut(pattern, "*")
	return slices.ContainsFunc(e.cfg.Hubs, func(h config.Hub) bool {
		return strings.HasPrefix(fixed, h.Name+".") || wild && strings.HasPrefix(h.Name, fixed)
	})
}
