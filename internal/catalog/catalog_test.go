package catalog_test

import (
	"io/fs"
	"os"
	"path/filepath"
	"reflect"
	"strings"
	"testing"
	"testing/fstest"
	"time"

	"slipway.dev/slipway/internal/catalog"
	"slipway.dev/slipway/internal/cluster"
	"slipway.dev/slipway/internal/driver"
)

// chartDriver simulates a back end whose hub holds the charts "small" and "large".
type chartDriver struct{ driver.Driver }

func (chartDriver) Info() driver.Info { return driver.Info{Name: "chart"} }

func (chartDriver) Load(t cluster.Template, _ fs.FS) (cluster.Template, error) {
	t.Upstream.Name = t.Name
	return t, nil
}

func (chartDriver) Discover(env driver.Env) []cluster.Template {
	return []cluster.Template{{Upstream: cluster.TemplateSource{Namespace: env.Namespace, Name: "small"}}, {Upstream: cluster.TemplateSource{Namespace: env.Namespace, Name: "large"}}}
}

func (chartDriver) ResolveTemplate(t cluster.Template, env driver.Env) cluster.Template {
	t.Upstream.Namespace, t.Description = env.Namespace, "for "+env.Org
	return t
}

var drivers = driver.NewSet(chartDriver{})

func files(pairs ...string) fstest.MapFS {
	folder := fstest.MapFS{}
	for i := 0; i < len(pairs); i += 2 {
		folder[pairs[i]] = &fstest.MapFile{Data: []byte(pairs[i+1])}
	}
	return folder
}

func TestLoadReadsEveryKey(t *testing.T) {
	got, err := catalog.Load("small", files(
		"template.yaml", `driver: chart
title: 1.40
description: Small
settings: {chart: x}
expectedTime: 1h30m
form: {featured: [a], hidden: [b.*]}
locked: [c]
secrets: ["d[0]"]
credentials: [e]
moves: [{from: f.*, to: g.*}, {from: h}]
starter:
  # pick one
  a: 1
`,
		"values.schema.json", "\ufeff{}", "values.yaml", "a: 2\r\n"), drivers)
	want := cluster.Template{
		Name: "small", Driver: "chart", Title: "1.40", Description: "Small", Upstream: cluster.TemplateSource{Name: "small"},
		Settings: []byte(`{"chart":"x"}`), Schema: []byte("{}"), Defaults: "a: 2\n", Starter: "# pick one\na: 1\n",
		Featured: []cluster.Path{"a"}, Hidden: []cluster.Path{"b.*"}, Locked: []cluster.Path{"c"}, Secrets: []cluster.Path{"d[0]"},
		Credentials: []cluster.Path{"e"}, Moves: []cluster.ValueMove{{From: "f.*", To: "g.*"}, {From: "h"}}, ExpectedTime: 90 * time.Minute,
	}
	if err != nil || !reflect.DeepEqual(got, want) {
		t.Errorf("got %+v, %v", got, err)
	}
}

func TestLoadNamesTheFileLineAndKey(t *testing.T) {
	const ok = "driver: chart\n"
	for want, folder := range map[string]fs.FS{
		"has no template.yaml":          files("values.yaml", ""),
		"template.yaml:1: driver: is r": files("template.yaml", "title: x\n"),
		`driver: "other" is not in`:     files("template.yaml", "driver: other\n"),
		":2: lockd: is not a known":     files("template.yaml", ok+"lockd: [a]\n"),
		":2: locked: must be":           files("template.yaml", ok+"locked: a\n"),
		":3: secrets[0]: path":          files("template.yaml", ok+"secrets:\n- a..b\n"),
		"moves[0].to: must have":        files("template.yaml", ok+"moves: [{from: a, to: b.*}]\n"),
		"values.yaml:2: a quote is":     files("template.yaml", ok, "values.yaml", "a: 1\nb: '2\n"),
		"values.schema.json:2:":         files("template.yaml", ok, "values.schema.json", "{\n,}"),
		"outside the schema":            files("template.yaml", ok, "values.schema.json", `{"$schema": "file:///other.json"}`),
	} {
		if _, err := catalog.Load("x", folder, drivers); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("got %v, want %q", err, want)
		}
	}
}

func TestFoldersOverrideBuiltInsAndABrokenOneStopsNoOther(t *testing.T) {
	dir := t.TempDir()
	err := os.CopyFS(dir, files(
		"many/small/template.yaml", "driver: chart\ntitle: Ours", "many/bad/template.yaml", "driver: other",
		"many/.git/HEAD", "", "many/README.md", "", "one/template.yaml", "driver: chart"))
	if err != nil {
		t.Fatal(err)
	}
	c, err := catalog.New(drivers, files("small/template.yaml", "driver: chart"), []string{filepath.Join(dir, "many"), filepath.Join(dir, "one")})
	if err != nil {
		t.Fatal(err)
	}
	if all, broken := c.All(), c.BrokenTemplates(); len(all) != 2 || all[0].Name != "one" || all[1].Title != "Ours" || len(broken) != 1 || broken[0].Name != "bad" {
		t.Errorf("got %v, and broken %v", all, broken)
	}
	if _, err := catalog.New(drivers, nil, []string{filepath.Join(dir, "missing")}); err == nil {
		t.Error("a folder that does not exist was accepted")
	}
}

func TestDiscoveredTemplatesAreNamedByTheirPlaceAndYieldToFolders(t *testing.T) {
	c, err := catalog.New(drivers, files("small/template.yaml", "driver: chart"), nil)
	if err != nil {
		t.Fatal(err)
	}
	env := func(string) driver.Env { return driver.Env{Org: "acme", Namespace: "org-acme"} }
	if got := c.ForOrg("hub", env); len(got) != 2 || got[0].Name != "hub.org-acme.large" || got[0].Hub != "hub" || got[1].Name != "small" {
		t.Errorf("got %+v", got)
	}
	for name, want := range map[string]bool{"small": true, "hub.org-acme.large": true, "hub.org-globex.large": false} {
		if got, found := c.Find(name, "hub", env); found != want || found && got.Description != "for acme" {
			t.Errorf("Find(%s) = %+v, %v", name, got, found)
		}
	}
}
