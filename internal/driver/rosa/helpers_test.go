package rosa_test

import (
	"slices"
	"strings"
	"testing"

	"slipway.dev/slipway/internal/cluster"
	"slipway.dev/slipway/internal/driver"
	"slipway.dev/slipway/internal/driver/drivertest"
	"slipway.dev/slipway/internal/driver/rosa"
	"slipway.dev/slipway/internal/e2e/rig"
	"slipway.dev/slipway/internal/plan"
	"slipway.dev/slipway/internal/values"
)

func TestMain(m *testing.M) { rig.Main(m) }

var d = rosa.Driver{}

// existing uses subnets and roles that are already in AWS, along with the options in naming.
const (
	existing = `
version: 4.19.2
region: us-west-2
oidcID: 23soa1b
subnets: [subnet-private, subnet-public]
availabilityZones: [us-west-2a]
`
	roleNaming = "roles: {accountID: '012345678901', accountRolesPrefix: acct, operatorRolesPrefix: ops}\n"
)

func credential(settings string) driver.Env {
	return driver.Env{Credentials: []driver.Credential{{Name: "prod", Settings: []byte(settings)}}}
}

// starter orders what a new form opens with.
func starter(t testing.TB) drivertest.Case {
	template := drivertest.BuiltIn(t, d, "rosa")
	return drivertest.Case{Template: template, Env: credential(""), Spec: cluster.Spec{Values: template.Starter}}
}

func withExisting(t testing.TB) drivertest.Case {
	c := starter(t)
	c.Spec.Values, c.Spec.Options = existing, roleNaming
	return c
}

// change plans a case with more values layered over its own.
func change(c drivertest.Case, text string) plan.Result {
	return drivertest.Build(d, c, values.Source{Name: "change.yaml", Bytes: []byte(text)})
}

func objectOf(t *testing.T, result plan.Result, kind string) *driver.Object {
	t.Helper()
	i := slices.IndexFunc(result.Plan.Objects, func(object cluster.Object) bool { return object.Kind == kind })
	if i < 0 {
		t.Fatalf("no %s was rendered: %v", kind, result.Problems)
	}
	return rig.Objects(t, result.Plan.Objects[i].Manifest)[0]
}

func expectField(t *testing.T, result plan.Result, kind string, path cluster.Path, want any) {
	t.Helper()
	if got, _ := values.Get(objectOf(t, result, kind).Object, path); got != want {
		t.Errorf("%s has %#v at %s, want %#v", kind, got, path, want)
	}
}

// expectProblems wants one problem for each of the texts, and no other.
func expectProblems(t *testing.T, problems cluster.Problems, texts ...string) {
	t.Helper()
	rest := slices.Clone(problems)
	for _, text := range texts {
		i := slices.IndexFunc(rest, func(p cluster.Problem) bool { return strings.Contains(p.String(), text) })
		if i < 0 {
			t.Fatalf("no problem says %q in %q", text, problems)
		}
		rest = slices.Delete(rest, i, i+1)
	}
	if len(rest) > 0 {
		t.Errorf("unexpected problems: %q", rest)
	}
}
