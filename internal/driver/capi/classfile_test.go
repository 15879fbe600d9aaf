package capi_test

import (
	"strings"
	"testing"

	"slipway.dev/slipway/internal/catalog"
	"slipway.dev/slipway/internal/cluster"
	"slipway.dev/slipway/internal/driver"
	"slipway.dev/slipway/internal/driver/drivertest"
	"slipway.dev/slipway/internal/form"
	"slipway.dev/slipway/internal/schema"
)

func classNamed(name, spec string) string {
	return "apiVersion: cluster.x-k8s.io/v1beta2\nkind: ClusterClass\nmetadata:\n  name: " + name + "\nspec:\n  " + spec + "\n"
}

func TestThePlaceholderInAClassNameHasThatValueEverywhere(t *testing.T) {
	const workers = "workers: {machineDeployments: [{class: ${NAME}-worker}, {class: ${OTHER}}]}"
	for name, c := range map[string]struct{ setting, file string }{
		"the whole name":  {"edge", classNamed("${NAME}", workers)},
		"over a default":  {"edge", classNamed("${NAME:=quick}", workers)},
		"part of a name":  {"edge-v2", classNamed("${NAME}-v2", workers)},
		"several classes": {"edge-ha", classNamed("${NAME}", "workers: {}") + "---\n" + classNamed("${NAME}-ha", workers)},
	} {
		template := load(t, "class: "+c.setting, c.file)
		problems := build(template, "version: v1.34.1\nworkers: {machineDeployments: [{name: a, class: edge-worker}]}").Problems
		if problems.HasBlocker() || strings.Contains(string(template.Schema), "OTHER") {
			t.Errorf("%s: %v", name, problems)
		}
	}
	_, err := catalog.Load("test", folder("", classNamed("edge", workers)), driver.NewSet(d))
	if err == nil || !strings.Contains(err.Error(), "${NAME}-worker has a placeholder") {
		t.Errorf("with no worker class that can be named: %v", err)
	}
}

func TestVariablesOfARuntimeExtensionArePassedOn(t *testing.T) {
	const (
		own       = "variables: [{name: disks, schema: {openAPIV3Schema: {type: integer}}}]"
		extension = "\n  patches: [{name: p, external: {discoverVariablesExtension: discover.ours}}]"
		listed    = "\nstatus: {variables: [{name: disks, definitions: [{schema: {openAPIV3Schema: {type: integer}}}]}]}"
		given     = "version: v1.34.1\nvariables: {proxy: {port: 8080}}\ncontrolPlane: {variables: {overrides: [{name: zone, value: north}]}}\n"
	)
	template := load(t, "", classNamed("edge", own+extension))
	result := build(template, given)
	drivertest.ExpectProblem(t, result.Problems, cluster.Notice, "left for the hub to check")
	drivertest.ExpectText(t, result.Plan.Manifests(), "name: proxy", "port: 8080", "name: zone", "value: north")

	compiled, err := schema.Compile(template.Schema)
	if err != nil {
		t.Fatal(err)
	}
	page := form.Form{Name: "values", Schema: compiled, Hidden: template.Hidden}.Build(form.NewState(given))
	for _, path := range []cluster.Path{"variables.proxy", "controlPlane.variables.overrides[0].value"} {
		if field := page.Field(path); field == nil || field.Kind != form.YAML || !page.Field("variables").TakesEntries {
			t.Errorf("the form has no YAML box for %s, or takes no new variable", path)
		}
	}

	drivertest.ExpectProblem(t, build(template, "version: v1.34.1\nvariables: {disk: 1}").Problems, cluster.Warning, "did you mean disks")
	for _, wrong := range []string{"variables: {disks: many}", "controlPlane: {variables: {overrides: [{name: disks, value: many}]}}"} {
		if !build(template, "version: v1.34.1\n"+wrong).Problems.HasBlocker() {
			t.Errorf("%s was accepted", wrong)
		}
	}
	for _, spec := range []string{own, own + extension + listed} {
		drivertest.ExpectProblem(t, build(load(t, "", classNamed("edge", spec)), given).Problems, cluster.Blocker, "not a known setting")
	}
}
