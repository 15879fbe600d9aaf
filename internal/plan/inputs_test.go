package plan_test

import (
	"os"
	"path/filepath"
	"strings"
	"testing"

	"slipway.dev/slipway/internal/cluster"
	"slipway.dev/slipway/internal/driver"
	"slipway.dev/slipway/internal/driver/capi"
	"slipway.dev/slipway/internal/driver/drivertest"
	"slipway.dev/slipway/internal/driver/giantswarm"
	"slipway.dev/slipway/internal/driver/k0rdent"
	"slipway.dev/slipway/internal/e2e/need"
	"slipway.dev/slipway/internal/plan"
	"slipway.dev/slipway/internal/values"
)

func TestReportedValuesFilesGiveTheirRightResult(t *testing.T) {
	for name, c := range map[string]struct {
		driver driver.Driver
		edit   *driver.Edit
		// want is in the manifests and the values as they are written, and unwanted is not.
		want     []string
		unwanted string
	}{
		"unquoted-keys": {driver: giantswarm.Driver{}, want: []string{`"no": oslo`, `"on": call`, `"y": "2"`, `"1.30": tested`}},
		"no-final-newline": {
			driver: giantswarm.Driver{}, edit: &driver.Edit{FieldRef: driver.ValueField("global.release.version"), Value: "34.5.0"},
			want: []string{"description: |-\n      Build farm.\n      Ask the platform team.\n"},
		},
		"list-comments": {
			driver: k0rdent.Driver{}, edit: &driver.Edit{FieldRef: driver.ValueField("disks[0]")},
			want: []string{"disks:\n  # scratch, safe to remove\n  - name: tmp"}, unwanted: "boot disk",
		},
		"merge-keys": {driver: k0rdent.Driver{}, want: []string{"      c:\n        size: 9\n        zone: north\n"}},
		"null-map-add": {
			driver: k0rdent.Driver{}, edit: &driver.Edit{FieldRef: driver.ValueField("pools.gpu.size"), Value: int64(1)},
			want: []string{"      gpu:\n        size: 1\n      standard: null\n"},
		},
		"literal-placeholder":      {driver: k0rdent.Driver{}, want: []string{"    nameFormat: node-${hostname}\n"}},
		"helm-accepts-defaults":    {driver: k0rdent.Driver{}, want: []string{"    workers: 2\n"}, unwanted: "sshKeyName"},
		"outside-ref":              {driver: k0rdent.Driver{}, want: []string{"    workers: 2\n"}},
		"class-placeholder":        {driver: capi.Driver{}, want: []string{"- class: lab-worker\n", "name: lab\n"}},
		"class-external-variables": {driver: capi.Driver{}, want: []string{"- name: siteConfig\n", "  cni: cilium\n"}},
	} {
		t.Run(name, func(t *testing.T) {
			dir := need.Corpus(t, "..", "inputs", name)
			text, err := os.ReadFile(filepath.Join(dir, "input.yaml"))
			if err != nil {
				t.Fatal(err)
			}
			template := drivertest.BuiltIn(t, giantswarm.Driver{}, "giantswarm-starter")
			if c.driver.Info().Name != template.Driver {
				template = drivertest.Load(t, c.driver, name, os.DirFS(filepath.Join(dir, "template")))
			}
			spec := cluster.Spec{Name: "c1", Credential: "demo", Values: values.Source{Bytes: text}.Text()}
			if c.edit != nil {
				spec, err = plan.Revision{Spec: spec, Template: template}.WithEdits([]driver.Edit{*c.edit})
				if err != nil {
					t.Fatal(err)
				}
			}
			env := driver.Env{Org: "acme", Namespace: "org-acme"}
			result := plan.Build(plan.Input{Driver: c.driver, Template: c.driver.ResolveTemplate(template, env), Env: env, Spec: spec, Offline: true})
			if result.Problems.HasBlocker() {
				t.Fatal(result.Problems)
			}
			got := result.Plan.Manifests() + result.Written
			drivertest.ExpectText(t, got, c.want...)
			if c.unwanted != "" && strings.Contains(got, c.unwanted) {
				t.Errorf("%q is in\n%s", c.unwanted, got)
			}
		})
	}
}
