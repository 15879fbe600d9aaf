package plan_test

import (
	"fmt"
	"strings"
	"testing"

	"slipway.dev/slipway/internal/cluster"
	"slipway.dev/slipway/internal/driver"
	"slipway.dev/slipway/internal/plan"
	"slipway.dev/slipway/internal/values"
)

// chartDriver simulates a back end that keeps a cluster's values in a ConfigMap, beside one that the org shares.
type chartDriver struct{ driver.Driver }

func (chartDriver) Info() driver.Info {
	return driver.Info{Name: "chart", Title: "Charts", NeedsCredential: true, SendsValuesAsText: true}
}

func (chartDriver) Import(_ cluster.Template, documents []*values.Document) (found []driver.ImportedCluster, _ cluster.Problems) {
	for _, d := range documents {
		if d.Scalar("kind") == "Demo" {
			config := d.Subtree("config")
			found = append(found, driver.ImportedCluster{Upstream: cluster.TemplateSource{Name: d.Scalar("chart")}, Locate: config.Locate, Spec: cluster.Spec{
				Name: d.Scalar("name"), Org: d.Scalar("org"), Credential: d.Scalar("credential"), Values: config.Text(), Options: d.Subtree("options").Text(),
			}})
		}
	}
	return found, nil
}

func (chartDriver) ManagedValues(_ cluster.Template, spec cluster.Spec, _ driver.Env) []driver.ManagedValue {
	return []driver.ManagedValue{{Path: "name", Value: spec.Name}}
}

func (chartDriver) Render(in driver.Input) ([]driver.RenderedObject, cluster.Problems) {
	var problems cluster.Problems
	if _, ok := in.Merged["size"].(int64); !ok {
		problems.Add("size", "is not a size")
	}
	configMap := func(name, text string) *driver.Object {
		return &driver.Object{Object: map[string]any{
			"apiVersion": "v1", "kind": "ConfigMap", "metadata": map[string]any{"name": name, "namespace": in.Namespace}, "data": map[string]any{"values": text},
		}}
	}
	return []driver.RenderedObject{{Object: configMap("shared", ""), Shared: true}, {Object: configMap(in.Spec.Name, in.Spec.Values), Main: true}}, problems
}

func (chartDriver) Outline(driver.Input) driver.Outline { return driver.Outline{} }

func input(text string) plan.Input {
	return plan.Input{
		Driver: chartDriver{},
		Env:    driver.Env{Org: "acme", Namespace: "org-acme", Credentials: []driver.Credential{{Name: "demo", Allows: []string{"default"}}}},
		Spec:   cluster.Spec{Name: "dev", Values: text},
		Template: cluster.Template{
			Name: "small", Driver: "chart", Upstream: cluster.TemplateSource{Name: "small"}, Defaults: "size: 1\nidentity: default\nzones: [a]\n",
			Secrets: []cluster.Path{"licence"}, Credentials: []cluster.Path{"identity"},
			OptionsSchema: []byte(`{"properties": {"group": {"type": "string"}, "keep": {"type": "boolean"}}, "additionalProperties": false}`),
			Schema: []byte(`{"properties": {
				"name": {"type": "string", "maxLength": 10}, "size": {"type": "integer"}, "version": {"type": "string"},
				"identity": {"type": "string"}, "zones": {"type": "array", "items": {"type": "string"}}, "free": {"type": "object"},
				"logins": {"type": "array", "items": {"properties": {"pin": {"type": "string", "writeOnly": true}}}},
				"apps": {"type": "object", "additionalProperties": {"properties": {"values": {"type": "object"}, "extra": {"type": "string"}}}}
			}}`),
		},
	}
}

func file(name, text string) values.Source { return values.Source{Name: name, Bytes: []byte(text)} }

// expect checks that the problems, as SOURCE:LINE: text, start with the wanted texts and are no more.
func expect(t *testing.T, result plan.Result, want ...string) {
	t.Helper()
	var got []string
	matches := len(result.Problems) == len(want)
	for i, p := range result.Problems {
		got = append(got, fmt.Sprintf("%s:%d: %s", p.Source, p.Line, p))
		matches = matches && strings.HasPrefix(got[i], want[i])
	}
	if !matches {
		t.Errorf("got\n  %s\nwant\n  %s", strings.Join(got, "\n  "), strings.Join(want, "\n  "))
	}
	if result.Problems.HasBlocker() == (len(result.Plan.Objects) > 0) {
		t.Errorf("got %d objects with those problems", len(result.Plan.Objects))
	}
}

func expectValues(t *testing.T, result plan.Result, want string) {
	t.Helper()
	if result.Spec.Values != want {
		t.Errorf("got values %q\n      want %q", result.Spec.Values, want)
	}
}
