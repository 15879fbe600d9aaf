package capi_test

import (
	"testing"
	"testing/fstest"

	"slipway.dev/slipway/internal/cluster"
	"slipway.dev/slipway/internal/driver/capi"
	"slipway.dev/slipway/internal/driver/drivertest"
	"slipway.dev/slipway/internal/e2e/rig"
	"slipway.dev/slipway/internal/plan"
	"slipway.dev/slipway/internal/values"
)

func TestMain(m *testing.M) { rig.Main(m) }

var d = capi.Driver{}

func starter(t testing.TB) cluster.Template { return drivertest.BuiltIn(t, d, "capi-starter") }

func folder(settings, class string) fstest.MapFS {
	return fstest.MapFS{
		"template.yaml":     {Data: []byte("driver: capi\nsettings: {" + settings + "}\n")},
		"clusterclass.yaml": {Data: []byte(class)},
	}
}

func load(t *testing.T, settings, class string) cluster.Template {
	t.Helper()
	return drivertest.Load(t, d, "test", folder(settings, class))
}

func build(template cluster.Template, text string) plan.Result {
	return drivertest.Build(d, drivertest.Case{Template: template, Spec: cluster.Spec{Values: text}})
}

func data(t *testing.T, text string) map[string]any {
	t.Helper()
	document, problems := values.Parse("", text)
	if document == nil {
		t.Fatal(problems)
	}
	return document.Data(nil)
}
