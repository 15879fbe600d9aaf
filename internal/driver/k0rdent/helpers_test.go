package k0rdent_test

import (
	"slices"
	"strings"
	"testing"
	"testing/fstest"

	"slipway.dev/slipway/internal/cluster"
	"slipway.dev/slipway/internal/driver"
	"slipway.dev/slipway/internal/driver/drivertest"
	"slipway.dev/slipway/internal/driver/k0rdent"
	"slipway.dev/slipway/internal/e2e/rig"
	"slipway.dev/slipway/internal/plan"
	"slipway.dev/slipway/internal/values"
)

var d = k0rdent.Driver{}

func builtIn(t *testing.T) cluster.Template { return drivertest.BuiltIn(t, d, "k0rdent-aws") }

// order is a sound request for the built-in template, with no hub.
func order(t *testing.T) drivertest.Case {
	template := builtIn(t)
	return drivertest.Case{
		Template: template,
		Env:      driver.Env{Org: "acme", Namespace: "org-acme", Credentials: []driver.Credential{{Name: "aws"}}},
		Spec:     cluster.Spec{Values: template.Starter},
	}
}

func folder(settings, schema, defaults string) fstest.MapFS {
	files := fstest.MapFS{
		"template.yaml": {Data: []byte("driver: k0rdent\nsettings: {" + settings + "}\n")},
		"values.yaml":   {Data: []byte(defaults)},
	}
	if schema != "" {
		files["values.schema.json"] = &fstest.MapFile{Data: []byte(schema)}
	}
	return files
}

// object returns one of k0rdent's objects in org-acme.
func object(t *testing.T, kind, name, fields string) *driver.Object {
	return rig.Objects(t, "---\n{apiVersion: k0rdent.mirantis.com/v1beta1, kind: "+kind+", metadata: {namespace: org-acme, name: "+name+"}, "+fields+"}")[0]
}

func credential(t *testing.T, name, identityKind string) *driver.Object {
	return object(t, "Credential", name, "spec: {description: From the hub, identityRef: {kind: "+identityKind+"}}, status: {ready: true}")
}

func awsTemplate(t *testing.T, name string) *driver.Object {
	return object(t, "ClusterTemplate", name, "status: {valid: true, k8sVersion: v1.36.3, providers: [bootstrap-k0sproject-k0smotron, infrastructure-aws]}")
}

// hubFor holds the objects, and after them what a case needs.
func hubFor(t *testing.T, c drivertest.Case, objects ...*driver.Object) driver.HubSnapshot {
	return drivertest.Snapshot(append(objects, awsTemplate(t, c.Template.Upstream.Name), credential(t, "aws", "AWSClusterStaticIdentity"))...)
}

func elsewhere(object *driver.Object) *driver.Object {
	object.SetNamespace("org-globex")
	return object
}

// expectField compares a field of the ClusterDeployment with YAML text.
func expectField(t *testing.T, result plan.Result, path cluster.Path, want string) {
	t.Helper()
	if result.Problems.HasBlocker() {
		t.Fatalf("refused: %v", result.Problems)
	}
	got, _ := values.Get(rig.Objects(t, result.Plan.Manifests())[0].Object, path)
	wanted, problems := values.Parse("", "value: "+want)
	if wanted == nil {
		t.Fatal(problems)
	}
	if got, want := values.Marshal(map[string]any{"value": got}), values.Marshal(wanted.Data(nil)); got != want {
		t.Errorf("%s has the %s\nwant the %s", path, got, want)
	}
}

// expectProblems wants exactly one problem for each of the parts.
func expectProblems(t *testing.T, problems cluster.Problems, parts ...string) {
	t.Helper()
	left := slices.Clone(problems)
	for _, part := range parts {
		if i := slices.IndexFunc(left, func(p cluster.Problem) bool { return strings.Contains(p.String(), part) }); i >= 0 {
			left = slices.Delete(left, i, i+1)
		} else {
			t.Errorf("no problem says %q", part)
		}
	}
	for _, problem := range left {
		t.Errorf("unexpected: %s", problem)
	}
}
