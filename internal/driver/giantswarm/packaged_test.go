package giantswarm_test

import (
	"os"
	"os/exec"
	"path/filepath"
	"testing"
	"testing/fstest"

	"slipway.dev/slipway/internal/cluster"
	"slipway.dev/slipway/internal/driver/drivertest"
	"slipway.dev/slipway/internal/e2e/need"
	"slipway.dev/slipway/internal/values"
)

// packaged returns a template that says nothing but the name of an archive, which has the schema of cluster-aws 7.7.3.
func packaged(t *testing.T, name, version string) cluster.Template {
	dir, chart := t.TempDir(), folder(t, aws773, "")
	chart["Chart.yaml"] = &fstest.MapFile{Data: []byte("apiVersion: v2\nname: " + name + "\nversion: " + version + "\n")}
	descriptor := fstest.MapFS{"template.yaml": {Data: []byte("driver: giantswarm\nchart: " + name + "-" + version + ".tgz\n")}}
	for place, files := range map[string]fstest.MapFS{dir: descriptor, filepath.Join(dir, "source"): chart} {
		if err := os.CopyFS(place, files); err != nil {
			t.Fatal(err)
		}
	}
	if out, err := exec.CommandContext(t.Context(), need.Program(t, "helm"), "package", filepath.Join(dir, "source"), "--destination", dir).CombinedOutput(); err != nil {
		t.Fatalf("%v: %s", err, out)
	}
	return drivertest.Load(t, d, name, os.DirFS(dir))
}

func TestAPackagedChartFindsItsReleaseWithNoSettings(t *testing.T) {
	for _, c := range []struct{ chart, version, release, appVersion string }{
		{"cluster-aws", "6.5.1", "33.4.0", `""`},
		{"release-aws", "34.9.0", "34.9.0", "34.9.0"},
	} {
		result := drivertest.Build(d, drivertest.Case{Template: packaged(t, c.chart, c.version), Env: env(releases(t)...), Spec: cluster.Spec{Values: hubValues}})
		_, app := rendered(t, result)
		drivertest.ExpectText(t, values.Marshal(app.Object), "slipway.dev/release: "+c.release, "\n  name: "+c.chart, "\n  version: "+c.appVersion)
		if len(result.Problems) != 1 {
			t.Errorf("want only the notice of the release, got %v", result.Problems)
		}
	}
}
