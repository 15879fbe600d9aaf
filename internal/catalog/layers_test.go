package catalog_test

import (
	"fmt"
	"strings"
	"testing"

	"slipway.dev/slipway/internal/catalog"
	"slipway.dev/slipway/internal/cluster"
	"slipway.dev/slipway/internal/config"
	"slipway.dev/slipway/schemas"
)

func layer(pattern string, locked ...cluster.Path) config.ValuesLayer {
	return config.ValuesLayer{Templates: []string{pattern}, Locked: locked}
}

func withPreset(orgTemplates string, preset config.ValuesLayer) *config.Config {
	return &config.Config{
		Hubs:    []config.Hub{{Name: "prod"}},
		Targets: []config.Target{{Name: "hub", Hub: "prod"}},
		Orgs:    []config.Org{{Targets: []string{"hub"}, Templates: []string{orgTemplates}, Presets: []config.ValuesLayer{preset}}},
	}
}

func TestALayersPathMustBeInOneOfItsTemplates(t *testing.T) {
	t.Parallel()
	c, err := catalog.New(realDrivers, schemas.FS, nil)
	check(t, err)
	const slip = "controlPlane.replcas"
	const hint = "orgs[0].presets[0].locked[0]: " + slip + " is in none of the matching templates; did you mean controlPlane.replicas?"
	for name, test := range map[string]struct {
		cfg              *config.Config
		refusal, warning string
	}{
		"real in one of many":       {cfg: withPreset("*", layer("*", "controlPlane.replicas", "awsKeyPath"))},
		"only for a hub":            {cfg: withPreset("*", layer("prod.*", "variables.zone"))},
		"misspelt":                  {cfg: withPreset("*", layer("capi-*", slip)), refusal: hint},
		"real only in another":      {cfg: withPreset("*", layer("capi-*", "awsKeyPath")), refusal: "awsKeyPath is in none"},
		"an org with no hub's":      {cfg: withPreset("capi-*", layer("*", slip)), refusal: hint},
		"a hub may have it":         {cfg: withPreset("*", layer("*", slip)), warning: hint},
		"a hub may fit the pattern": {cfg: withPreset("*", layer("*-starter", slip)), warning: hint},
		"a retired template":        {cfg: withPreset("*", layer("gone", "size")), warning: "presets[0].templates: matches no template"},
	} {
		err := c.CheckLayers(test.cfg)
		if (err == nil) != (test.refusal == "") || !strings.Contains(fmt.Sprint(err), test.refusal) {
			t.Errorf("%s: got the error %v", name, err)
		}
		warnings := strings.Join(c.LayerWarnings(test.cfg), "\n")
		if (warnings == "") != (test.warning == "") || !strings.Contains(warnings, test.warning) {
			t.Errorf("%s: got the warnings %q", name, warnings)
		}
	}
}

func TestAMisspeltKeyInAHubsValuesIsReportedOnce(t *testing.T) {
	t.Parallel()
	c, err := catalog.New(realDrivers, schemas.FS, nil)
	check(t, err)
	supplied := layer("giantswarm-*")
	supplied.Values = map[string]any{"global": map[string]any{
		"managementCluster": "hub",
		"release":           map[string]any{"version": "34.5.0"},
		"connectivity":      map[string]any{"baseDomain": "example.com"},
		"conectivity":       map[string]any{"baseDomain": "example.com", "proxy": nil},
	}}
	err = c.CheckLayers(&config.Config{Hubs: []config.Hub{{Name: "prod", Values: []config.ValuesLayer{supplied}}}})
	const want = "hubs[0].values[0].values.global.conectivity: " +
		"global.conectivity is in none of the matching templates; did you mean global.connectivity?"
	if fmt.Sprint(err) != want {
		t.Errorf("got %v", err)
	}
}

func TestABrokenTemplateDoesNotMakeTheConfigWrong(t *testing.T) {
	t.Parallel()
	c, err := catalog.New(drivers, files(
		"a1/template.yaml", "driver: chart", "a1/values.schema.json", chartSchema, "a2/template.yaml", "driver: chart\nlockd: []"), nil)
	check(t, err)
	cfg := withPreset("a*", layer("a*", "zone"))
	check(t, c.CheckLayers(cfg))
	if len(c.LayerWarnings(cfg)) != 1 {
		t.Errorf("got the warnings %q", c.LayerWarnings(cfg))
	}
}

func TestPlanningChecksALayerAgainstTheTemplatesOnAHub(t *testing.T) {
	t.Parallel()
	requested := cluster.Template{Name: "prod.acme.small", Schema: []byte(chartSchema)}
	asked := 0
	all := func() []cluster.Template {
		asked++
		return []cluster.Template{requested, {Name: "prod.acme.large", Schema: []byte(`{"properties": {"zone": {}}}`)}, {Name: "free"}}
	}
	for _, cheap := range []config.ValuesLayer{layer("prod.*", "size"), layer("other", "zoen")} {
		problems := catalog.LayerProblems(cheap, requested, all)
		if len(problems) > 0 || asked > 0 {
			t.Errorf("got %v after %d listings", problems, asked)
		}
	}
	problems := catalog.LayerProblems(layer("prod.*", "zone", "zoen"), requested, all)
	if len(problems) != 1 || !problems.HasBlocker() || !strings.HasSuffix(problems[0].Message, "did you mean zone?") {
		t.Errorf("got %v", problems)
	}
}
