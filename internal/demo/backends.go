package demo

import (
	"fmt"

	"slipway.dev/slipway/internal/app"
	"slipway.dev/slipway/internal/catalog"
	"slipway.dev/slipway/internal/demo/sim"
	"slipway.dev/slipway/internal/demo/sim/capi"
	"slipway.dev/slipway/internal/demo/sim/giantswarm"
	"slipway.dev/slipway/internal/demo/sim/hive"
	"slipway.dev/slipway/internal/demo/sim/k0rdent"
	"slipway.dev/slipway/internal/demo/sim/rosa"
	"slipway.dev/slipway/schemas"
)

// simulations lists the simulated provisioner of each driver.
var simulations = []struct {
	driver string
	build  func(sim.Site) (sim.Backend, error)
}{
	{"capi", capi.New},
	{"k0rdent", k0rdent.New},
	{"giantswarm", giantswarm.New},
	{"rosa", rosa.New},
	{"hive", hive.New},
}

func simulatedBackends(templateDirs []string) ([]sim.Backend, error) {
	templates, err := catalog.New(app.Drivers(), schemas.FS, templateDirs)
	if err != nil {
		return nil, fmt.Errorf("--templates: %w", err)
	}
	var namespaces []string
	var common sim.Backend
	for _, org := range orgs {
		namespaces = append(namespaces, namespaceOf(org))
		common.Seeds = append(common.Seeds, sim.Namespace.New("", namespaceOf(org), nil))
	}
	var backends []sim.Backend
	for _, simulation := range simulations {
		site := sim.Site{Namespaces: namespaces}
		for _, template := range templates.All() {
			if template.Driver == simulation.driver {
				site.Templates = append(site.Templates, sim.Template{Template: template, Folder: templates.Folder(template.Name)})
			}
		}
		backend, err := simulation.build(site)
		if err != nil {
			return nil, fmt.Errorf("simulating %s: %w", simulation.driver, err)
		}
		backends = append(backends, backend)
	}
	// The first seed of a name wins, so the plain namespaces come after any labelled ones that a back end supplies.
	return append(backends, common), nil
}
