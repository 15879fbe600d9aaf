package drivertest

import (
	"fmt"
	"maps"
	"slices"
	"strings"
	"testing"

	"slipway.dev/slipway/internal/cluster"
	"slipway.dev/slipway/internal/driver"
	"slipway.dev/slipway/internal/e2e/rig"
	"slipway.dev/slipway/internal/values"
)

// Outline returns the driver's Outline of a test case, even if its values would be refused.
func Outline(t *testing.T, d driver.Driver, c Case) driver.Outline {
	t.Helper()
	c = c.filled()
	in := driver.Input{Env: c.Env, Template: d.ResolveTemplate(c.Template, c.Env), Spec: c.Spec}
	in.Overrides = data(t, c.Template.Schema, c.Spec.Values)
	in.Merged = values.Merge(data(t, c.Template.Schema, c.Template.Defaults), in.Overrides)
	in.Options = data(t, c.Template.OptionsSchema, c.Spec.Options)
	return d.Outline(in)
}

// ExpectPools compares a case's pools with text such as "controlPlane: 3, web: 1 to 4".
func ExpectPools(t *testing.T, d driver.Driver, c Case, want string) {
	t.Helper()
	var pools []string
	for _, pool := range Outline(t, d, c).Pools {
		pools = append(pools, pool.Name+": "+pool.Count())
	}
	if got := strings.Join(pools, ", "); got != want {
		t.Errorf("%s\ngives %s\nwant  %s", c.Spec.Values, got, want)
	}
}

// ExpectLabels compares a case's labels.
func ExpectLabels(t *testing.T, d driver.Driver, c Case, want map[string]string) {
	t.Helper()
	if got := Outline(t, d, c).Labels; !maps.Equal(got, want) {
		t.Errorf("the labels are %v, want %v", got, want)
	}
}

// ExpectUsage counts objects as they are cached, the main one first. It takes text such as "1 clusters, 5 nodes, [10.0.0.0/16]".
func ExpectUsage(t *testing.T, d driver.Driver, manifests, want string) {
	t.Helper()
	cached := trimmed(d, rig.Objects(t, manifests))
	for _, object := range cached {
		if readOf(d, object) == nil {
			t.Errorf("%s is not watched", driver.RefOf(object))
		}
	}
	usage := d.Usage(cached[0], cached[1:])
	if got := fmt.Sprintf("%d clusters, %d nodes, %v", usage.Clusters, usage.Nodes, usage.Ranges); got != want {
		t.Errorf("%s\ngives %s\nwant  %s", manifests, got, want)
	}
}

// ExpectConfigFields checks, for each path, whether a field that is added to an object there configures the cluster.
func ExpectConfigFields(t *testing.T, d driver.Inspector, manifest string, want map[cluster.Path]bool) {
	t.Helper()
	fields := d.ConfigFields(rig.Objects(t, manifest)[0])
	for path, configures := range want {
		if path.WithinAny(fields) != configures {
			t.Errorf("%s is within %v: got %t", path, fields, !configures)
		}
	}
}

func (s Suite) outlinesLabels(t *testing.T, c Case) {
	c.Spec.Labels = map[string]string{"example.com/team": "shop", cluster.OrgLabel: "acme"}
	labels := Outline(t, s.Driver, c).Labels
	if labels["example.com/team"] != "shop" || labels[cluster.OrgLabel] != "" {
		t.Errorf("the labels are %v", labels)
	}
}

// ExpectText checks that a text contains each of the parts.
func ExpectText(t *testing.T, text string, parts ...string) {
	t.Helper()
	for _, part := range parts {
		if !strings.Contains(text, part) {
			t.Errorf("%q is missing from:\n%s", part, text)
		}
	}
}

// ExpectProblem returns the first problem of a severity whose text contains part. The test fails if there is none.
func ExpectProblem(t *testing.T, problems cluster.Problems, severity cluster.Severity, part string) cluster.Problem {
	t.Helper()
	i := slices.IndexFunc(problems, func(p cluster.Problem) bool { return p.Severity == severity && strings.Contains(p.String(), part) })
	if i < 0 {
		t.Fatalf("no problem of severity %q says %q in %v", severity, part, problems)
	}
	return problems[i]
}
