package catalog_test

import (
	"strings"
	"testing"

	"slipway.dev/slipway/internal/catalog"
	"slipway.dev/slipway/internal/cluster"
	"slipway.dev/slipway/internal/driver"
	"slipway.dev/slipway/internal/driver/capi"
	"slipway.dev/slipway/internal/driver/giantswarm"
	"slipway.dev/slipway/internal/driver/hive"
	"slipway.dev/slipway/internal/driver/k0rdent"
	"slipway.dev/slipway/internal/driver/rosa"
	"slipway.dev/slipway/internal/e2e/need"
	"slipway.dev/slipway/internal/values"
	"slipway.dev/slipway/schemas"
)

var realDrivers = driver.NewSet(capi.Driver{}, giantswarm.Driver{}, hive.Driver{}, k0rdent.Driver{}, rosa.Driver{})

func TestAMisspeltPathBreaksATemplate(t *testing.T) {
	t.Parallel()
	for key, line := range map[string]string{
		"locked[1]":        "locked: [size, sise]",
		"form.featured[0]": "form: {featured: [sise]}",
		"form.hidden[0]":   "form: {hidden: [sise]}",
		"secrets[0]":       "secrets: [sise]",
		"credentials[0]":   "credentials: [sise]",
		"networks.pods":    "networks: {pods: sise}",
	} {
		_, err := catalog.Load("x", files("template.yaml", "driver: chart\n"+line, "values.schema.json", chartSchema), drivers)
		want := "template.yaml:2: " + key + ": sise is not in the template's schema or defaults; did you mean size?"
		if err == nil || err.Error() != want {
			t.Errorf("got %v, want %s", err, want)
		}
	}
}

func TestPathsAreCheckedAgainstTheSchemaThatADriverSupplies(t *testing.T) {
	t.Parallel()
	_, err := catalog.Load("x", files("template.yaml", "driver: rosa\nlocked: [machinePools.*.replcas]"), realDrivers)
	if err == nil || !strings.Contains(err.Error(), "did you mean machinePools.*.replicas?") {
		t.Errorf("got %v", err)
	}
}

func TestATemplateMayNameAValueThatItsDriverTakesOut(t *testing.T) {
	t.Parallel()
	_, err := catalog.Load("x", files(
		"template.yaml", "driver: k0rdent\nsettings: {template: a}\nform: {hidden: [clusterIdentity]}",
		"values.schema.json", `{"properties": {"region": {}, "clusterIdentity": {}}}`), realDrivers)
	check(t, err)
}

func TestRealTemplatesLoadAndTellTheirOwnPathsFromMisspeltOnes(t *testing.T) {
	t.Parallel()
	c, err := catalog.New(realDrivers, schemas.FS, []string{need.Corpus(t, "templates")})
	check(t, err)
	if len(c.BrokenTemplates()) > 0 {
		t.Fatal(c.BrokenTemplates())
	}
	none := func() []cluster.Template { return nil }
	for _, template := range c.All() {
		for _, text := range []string{template.Defaults, template.Starter} {
			document, _ := values.Parse("", text)
			own := layer("*")
			own.Values = document.Data(nil)
			problems := catalog.LayerProblems(own, template, none)
			if len(problems) > 0 {
				t.Errorf("%s: %v", template.Name, problems)
			}
		}
		wrong := layer("*", "regoin", "controlPlane.replcas", "variables.enviroment", "global.conectivity",
			"workers.machineDeployments.*.replcas", "machinePools.*.replcas", "nodePools.*.maxSise")
		problems := catalog.LayerProblems(wrong, template, none)
		if len(problems) != len(wrong.Locked) {
			t.Errorf("%s refuses only %v", template.Name, problems)
		}
	}
}
