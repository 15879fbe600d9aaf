package giantswarm_test

import (
	"fmt"
	"os"
	"strings"
	"testing"
	"testing/fstest"

	"slipway.dev/slipway/internal/cluster"
	"slipway.dev/slipway/internal/driver"
	"slipway.dev/slipway/internal/driver/drivertest"
	"slipway.dev/slipway/internal/driver/giantswarm"
	"slipway.dev/slipway/internal/e2e/need"
	"slipway.dev/slipway/internal/e2e/rig"
	"slipway.dev/slipway/internal/plan"
	"slipway.dev/slipway/internal/values"
)

func TestMain(m *testing.M) { rig.Main(m) }

var d = giantswarm.Driver{}

// The corpus's templates.
const (
	aws     = "giantswarm-cluster-aws"
	aws773  = "giantswarm-cluster-aws-7-7-3"
	aws049  = "giantswarm-cluster-aws-0-49-0"
	azure   = "giantswarm-cluster-azure"
	vsphere = "giantswarm-cluster-vsphere"
)

const hubValues = "global: {managementCluster: hub, connectivity: {baseDomain: example.com}}\n"

func starter(t testing.TB) cluster.Template { return drivertest.BuiltIn(t, d, "giantswarm-starter") }

// env has a credential that allows the charts' default identities.
func env(hub ...*driver.Object) driver.Env {
	e := driver.Env{Org: "acme", Namespace: "org-acme", Credentials: []driver.Credential{{Name: "login", Allows: []string{"default", "cluster-identity", "org-giantswarm"}}}}
	if len(hub) > 0 {
		e.Hub = drivertest.Snapshot(hub...)
	}
	return e
}

func release(t *testing.T, name, chartVersion, state string) *driver.Object {
	provider, _, _ := strings.Cut(name, "-")
	return rig.Objects(t, fmt.Sprintf(`{apiVersion: release.giantswarm.io/v1alpha1, kind: Release, metadata: {name: %s},
  spec: {state: %s, components: [{name: cluster-%s, version: %s}]}}`, name, state, provider, chartVersion))[0]
}

func corpusFile(t *testing.T, path ...string) []byte {
	t.Helper()
	content, err := os.ReadFile(need.Corpus(t, path...))
	if err != nil {
		t.Fatal(err)
	}
	return content
}

func folder(t *testing.T, corpusTemplate, settings string) fstest.MapFS {
	return fstest.MapFS{
		"template.yaml":      {Data: []byte("driver: giantswarm\nsettings: {" + settings + "}\n")},
		"values.schema.json": {Data: corpusFile(t, "templates", corpusTemplate, "values.schema.json")},
		"values.yaml":        {Data: corpusFile(t, "templates", corpusTemplate, "values.yaml")},
	}
}

// order plans the starter for the cluster c1, with a credential.
func order(t *testing.T, spec cluster.Spec, hub ...*driver.Object) plan.Result {
	return drivertest.Build(d, drivertest.Case{Template: starter(t), Env: env(hub...), Spec: spec})
}

// offline plans as `slipway render` does, under the name in the input unless one is given.
func offline(template cluster.Template, org, name, hub string, content []byte) plan.Result {
	e := driver.Env{Org: org, Namespace: "org-" + org}
	return plan.Build(plan.Input{
		Driver: d, Template: d.ResolveTemplate(template, e), Env: e, Spec: cluster.Spec{Name: name}, HubValues: hub, Offline: true,
		Sources: []values.Source{{Name: "input.yaml", Bytes: content}},
	})
}

// rendered returns the text in the ConfigMap, and the App.
func rendered(t *testing.T, result plan.Result) (string, *driver.Object) {
	t.Helper()
	objects := rig.Objects(t, result.Plan.Manifests())
	if len(objects) != 2 || objects[0].GetKind() != "ConfigMap" || objects[1].GetKind() != "App" {
		t.Fatalf("want a ConfigMap and then an App, got:\n%s%v", result.Plan.Manifests(), result.Problems)
	}
	return driver.Field[string](objects[0].Object, "data", "values"), objects[1]
}
