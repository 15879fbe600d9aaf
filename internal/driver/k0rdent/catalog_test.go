package k0rdent_test

import (
	"io/fs"
	"os"
	"path/filepath"
	"reflect"
	"slices"
	"strings"
	"testing"

	"slipway.dev/slipway/internal/catalog"
	"slipway.dev/slipway/internal/cluster"
	"slipway.dev/slipway/internal/driver"
	"slipway.dev/slipway/internal/driver/drivertest"
	"slipway.dev/slipway/internal/e2e/need"
	"slipway.dev/slipway/internal/expect"
	"slipway.dev/slipway/internal/schema"
	"slipway.dev/slipway/internal/values"
	"slipway.dev/slipway/schemas"
)

func configMap(name, text string) *driver.Object {
	return driver.NewObject(driver.GroupKind{Kind: "ConfigMap"}, "v1", "org-acme", name, map[string]string{"private": "yes"},
		map[string]any{"data": map[string]any{"schema": text, "other": "private"}, "binaryData": map[string]any{"private": "AA=="}})
}

func trimmed(object *driver.Object) *driver.Object {
	for _, read := range d.Info().Reads {
		if read.GroupKind == driver.KindOf(object) {
			read.Trim(object)
		}
	}
	return object
}

func compiled(t *testing.T, template cluster.Template) *schema.Schema {
	t.Helper()
	s, err := schema.Compile(template.Schema)
	if err != nil {
		t.Fatal(err)
	}
	return s
}

func TestSettingsAreChecked(t *testing.T) {
	for settings, want := range map[string]string{"": "must name the ClusterTemplate", "template: A_b": "is not the name", "template: a, chart: b": `unknown field "chart"`} {
		if _, err := catalog.Load("test", folder(settings, "", ""), driver.NewSet(d)); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("%q: got %v, want %q", settings, err, want)
		}
	}
}

func TestAPackagedChartNamesItsClusterTemplate(t *testing.T) {
	got, err := d.Load(cluster.Template{Upstream: cluster.TemplateSource{Name: "aws-eks", Version: "1.0.13"}}, nil)
	if err != nil || got.Upstream != (cluster.TemplateSource{Name: "aws-eks-1-0-13"}) {
		t.Errorf("got %v, %v", got.Upstream, err)
	}
}

func TestNothingOfOtherConfigMapsIsCached(t *testing.T) {
	for _, object := range []*driver.Object{configMap("settings", "private"), configMap("schema-ct-a", "{}")} {
		if kept := values.Marshal(trimmed(object).Object); strings.Contains(kept, "private") || strings.Contains(kept, "settings") {
			t.Errorf("kept:\n%s", kept)
		}
	}
}

func TestValidTemplatesInTheOrgsNamespaceAreDiscovered(t *testing.T) {
	chart := func(name, schemaName string) *driver.Object {
		return object(t, "ClusterTemplate", name, "status: {valid: true, schemaConfigMapName: '"+schemaName+"', config: {size: 1, zone: a, clusterIdentity: {name: ''}}}")
	}
	env := order(t).Env
	env.TemplateNamespaces = []string{"org-globex"}
	env.Hub = drivertest.Snapshot(
		chart("a-1-0-2", "schema-ct-a"), trimmed(configMap("schema-ct-a", `{"properties": {"zone": {}, "clusterIdentity": {}, "size": {}}}`)),
		chart("no-schema", ""), chart("lost-schema", "schema-ct-lost"), chart("bad-schema", "schema-ct-bad"), configMap("schema-ct-bad", "{"),
		elsewhere(chart("theirs", "")), object(t, "ClusterTemplate", "invalid", "status: {valid: false}"), awsTemplate(t, "aws-standalone-cp-1-0-43"))
	// The other built-in folders would be broken without their drivers, and so withhold the hub's templates.
	folder, err := fs.Sub(schemas.FS, "k0rdent-aws")
	expect.NoError(t, err)
	dir := t.TempDir()
	expect.NoError(t, os.CopyFS(filepath.Join(dir, "k0rdent-aws"), folder))
	templates, err := catalog.New(driver.NewSet(d), os.DirFS(dir), nil)
	expect.NoError(t, err)
	got := map[string]string{}
	for _, template := range templates.ForOrg("hub", func(string) driver.Env { return env }) {
		got[template.Name] = template.Title + ": " + strings.Join(compiled(t, template).Root().Keys()[:2], " ")
	}
	want := map[string]string{
		"hub.org-acme.a-1-0-2":     "a 1.0.2: zone size",
		"hub.org-acme.no-schema":   "no-schema: size zone",
		"hub.org-acme.lost-schema": "lost-schema: size zone",
		"hub.org-acme.bad-schema":  "bad-schema: size zone",
		"k0rdent-aws":              "k0s on AWS: region controlPlaneNumber",
	}
	if !reflect.DeepEqual(got, want) {
		t.Errorf("got %v\nwant %v", got, want)
	}
}

func TestWithoutASchemaTheDefaultsGiveTheTypes(t *testing.T) {
	c := order(t)
	c.Template = drivertest.Load(t, d, "test", folder("template: a", "", "version: v1\ncount: 1\nzones: [a]\nnested: {on: true}\nanything:\n"))
	c.Spec.Values = "{version: 1.40, zones: [1], anything: [2]}"
	expectField(t, drivertest.Build(d, c), "spec.config", `{version: "1.40", zones: ["1"], anything: [2]}`)
	c.Spec.Values = "{count: many, verison: v2}"
	expectProblems(t, drivertest.Build(d, c).Problems, "count: must be a whole number", "did you mean version?")
}

func TestAStrictSchemaDoesNotAskForWhatTheControllerSupplies(t *testing.T) {
	c := order(t)
	c.Spec.Values, c.Template = "", drivertest.Load(t, d, "test", folder("template: a", `{
		"additionalProperties": false, "required": ["clusterIdentity", "audit"],
		"properties": {
			"clusterIdentity": {"properties": {"name": {"minLength": 1}}},
			"audit": {"required": ["policyRef"], "properties": {"policyRef": {}, "logPath": {}}}}}`,
		"clusterIdentity: {name: ''}\naudit: {logPath: '-'}\n"))
	expectProblems(t, drivertest.Build(d, c).Problems)
	if keys := compiled(t, c.Template).Root().Child(cluster.PathSegment{Key: "audit"}).Keys(); !slices.Equal(keys, []string{"logPath"}) {
		t.Errorf("audit has the fields %v", keys)
	}
}

func TestTheBuiltInTemplateAgreesWithTheChart(t *testing.T) {
	own, chart := builtIn(t), drivertest.FromCorpus(t, d, "k0rdent-aws-standalone-cp")
	content, err := os.ReadFile(need.Corpus(t, "templates", chart.Name, "values.yaml"))
	if err != nil {
		t.Fatal(err)
	}
	theirs, _ := values.Parse("", string(content))
	ours, _ := values.Parse("", own.Defaults)
	for path, value := range values.Walk(ours.Data(nil)) {
		if want, _ := values.Get(theirs.Data(nil), path); value != want {
			t.Errorf("%s defaults to %v, and in the chart to %v", path, value, want)
		}
	}
	var compare func(node *schema.Node, at cluster.Path)
	compare = func(node *schema.Node, at cluster.Path) {
		for _, key := range node.Keys() {
			compare(node.Child(cluster.PathSegment{Key: key}), at.Key(key))
			if !theirs.Has(at.Key(key)) {
				t.Errorf("the chart has no %s", at.Key(key))
			}
		}
	}
	compare(compiled(t, own).Root(), "")
	expectProblems(t, fromCorpus(t, "aws-standalone-cp", own.Starter).Problems)
}
