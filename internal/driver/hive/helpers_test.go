package hive_test

import (
	"encoding/json"
	"fmt"
	"slices"
	"strings"
	"testing"

	"slipway.dev/slipway/internal/cluster"
	"slipway.dev/slipway/internal/driver"
	"slipway.dev/slipway/internal/driver/drivertest"
	"slipway.dev/slipway/internal/driver/hive"
	"slipway.dev/slipway/internal/e2e/rig"
	"slipway.dev/slipway/internal/plan"
	"slipway.dev/slipway/internal/values"
)

var d = hive.Driver{}

const (
	deployment, pool = "hive-deployment", "hive-pool"

	common  = "openshiftVersion: 4.20.24\nbaseDomain: example.com\n"
	onAWS   = common + "platform: {aws: {region: us-east-1}}\n"
	onAzure = common + "platform: {azure: {region: eastus, baseDomainResourceGroupName: dns}}\n"
	onGCP   = common + "platform: {gcp: {region: europe-west4, projectID: shop}}\n"
)

// acme may use a second group, the chart's default keys and one key of its own.
func acme() driver.Env {
	credential := driver.Credential{Name: "vault", Allows: []string{"secret/data/acme/aws"}}
	for _, key := range []string{"aws", "azureOsServicePrincipal", "gcpOsServiceAccount", "openshiftPullSecret", "privatekey"} {
		credential.Allows = append(credential.Allows, "secret/data/hub/"+key)
	}
	return driver.Env{Org: "acme", Namespace: "org-acme", Settings: json.RawMessage(`{"groups": ["region-one"]}`), Credentials: []driver.Credential{credential}}
}

func order(t *testing.T, template string, spec cluster.Spec) drivertest.Case {
	return drivertest.Case{Template: drivertest.BuiltIn(t, d, template), Env: acme(), Spec: spec}
}

func withCredential(c drivertest.Case, settings string) drivertest.Case {
	c.Env.Credentials[0].Settings = json.RawMessage(settings)
	return c
}

// renderAll does what `slipway render` does.
func renderAll(t *testing.T, template, name string, sources ...values.Source) ([]*driver.Object, cluster.Problems) {
	t.Helper()
	env := driver.Env{Org: "acme", Namespace: "org-acme"}
	objects, problems := plan.Combine(plan.BuildAll(
		plan.Input{Driver: d, Template: drivertest.BuiltIn(t, d, template), Env: env, Spec: cluster.Spec{Name: name, Credential: "vault"}, Sources: sources, Offline: true},
		slices.Values([]cluster.Template{drivertest.BuiltIn(t, d, deployment), drivertest.BuiltIn(t, d, pool)})))
	return rig.Objects(t, cluster.Plan{Objects: objects}.Manifests()), problems
}

func file(text string) values.Source { return values.Source{Name: "hub.yaml", Bytes: []byte(text)} }

func corpus(t *testing.T, name string) values.Source {
	return drivertest.CorpusValues(t, "hive/"+name, nil)
}

func objectsOf(t *testing.T, c drivertest.Case) []*driver.Object {
	t.Helper()
	return rig.Objects(t, drivertest.MustBuild(t, d, c).Plan.Manifests())
}

func ofKind(objects []*driver.Object, kinds ...string) []*driver.Object {
	return slices.DeleteFunc(slices.Clone(objects), func(object *driver.Object) bool { return !slices.Contains(kinds, object.GetKind()) })
}

func names(objects []*driver.Object) string {
	var all []string
	for _, object := range objects {
		all = append(all, object.GetName())
	}
	return strings.Join(all, " ")
}

// expectFields takes pairs of a field, written as "Kind path", and the printed value that the first such object has there.
func expectFields(t *testing.T, objects []*driver.Object, pairs ...string) {
	t.Helper()
	for pair := range slices.Chunk(pairs, 2) {
		kind, path, _ := strings.Cut(pair[0], " ")
		if got, _ := values.Get(ofKind(objects, kind)[0].Object, cluster.Path(path)); fmt.Sprint(got) != pair[1] {
			t.Errorf("%s is %v, want %s", pair[0], got, pair[1])
		}
	}
}

// expectProblems wants exactly one problem for each text, which it must contain after "LINE: ".
func expectProblems(t *testing.T, problems cluster.Problems, want ...string) {
	t.Helper()
	var left []string
	for _, problem := range problems {
		left = append(left, fmt.Sprintf("%d: %s", problem.Line, problem))
	}
	for _, text := range want {
		if i := slices.IndexFunc(left, func(got string) bool { return strings.Contains(got, text) }); i >= 0 {
			left = slices.Delete(left, i, i+1)
		} else {
			t.Errorf("no problem says %q", text)
		}
	}
	for _, got := range left {
		t.Errorf("unexpected: %s", got)
	}
}

func serious(problems cluster.Problems) cluster.Problems {
	return problems.Where(func(p cluster.Problem) bool { return p.Severity != cluster.Notice })
}
