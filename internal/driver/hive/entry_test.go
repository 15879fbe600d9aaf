package hive_test

import (
	"reflect"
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

func charted(t *testing.T, c drivertest.Case) (hive.PatternEntry, cluster.Problems) {
	t.Helper()
	c.Spec.Name = "c1"
	entry, _, problems := hive.Chart(drivertest.MustBuild(t, d, c).Rendered)
	return entry, problems
}

func TestWhatTheChartCannotExpressIsRefusedAtItsField(t *testing.T) {
	existing := `{"existingSecrets": {"cloud": "a", "pullSecret": "b"}}`
	for field, c := range map[string]drivertest.Case{
		"platform.gcp":                 order(t, deployment, cluster.Spec{Values: onGCP}),
		"platform.azure.cloudName":     order(t, deployment, cluster.Spec{Values: strings.Replace(onAzure, "region:", "cloudName: AzureUSGovernmentCloud, region:", 1)}),
		"options.powerState":           order(t, deployment, cluster.Spec{Values: onAWS, Options: "powerState: Hibernating"}),
		"options.installAttemptsLimit": order(t, deployment, cluster.Spec{Values: onAWS, Options: "installAttemptsLimit: 2"}),
		"installConfig":                order(t, deployment, cluster.Spec{Values: onAWS + "installConfig: {publish: Internal}"}),
		"workers.hyperthreading":       order(t, deployment, cluster.Spec{Values: onAWS + "workers: {hyperthreading: Disabled, platform: {aws: {type: a}}}"}),
		"credential":                   withCredential(order(t, deployment, cluster.Spec{Values: onAWS}), existing),
		"size":                         order(t, pool, cluster.Spec{Values: onAWS + "clusters: [a]\nsize: 0\n"}),
		"labels.gpu":                   order(t, deployment, cluster.Spec{Values: onAWS, Labels: map[string]string{"gpu": "true"}}),
		"platform.aws.userTags.team":   order(t, deployment, cluster.Spec{Values: common + "platform: {aws: {region: us-east-1, userTags: {team: '${TEAM:0:3}'}}}\n"}),
		"":                             order(t, deployment, cluster.Spec{Values: "# see ${WIKI}\n" + onAWS}),
	} {
		if _, problems := charted(t, c); len(problems) != 1 || !problems.HasBlocker() || problems[0].Field() != field {
			t.Errorf("want a refusal at %q, got %v", field, problems)
		}
	}
}

func TestAnEntrySaysWhatTheChartWouldNotAssume(t *testing.T) {
	const machines = "workers:\n  platform: {aws: {type: m6i.large}}\n"
	for _, c := range []struct{ defaults, text, added string }{
		{"", "", "name: c1\n"},
		{"", machines, "  count: 3\nname: c1\n"},
		{"controlPlane: {count: 1}\nworkers: {count: 3}\n", "", "name: c1\ncontrolPlane:\n  count: 1\n"},
	} {
		ordered := order(t, deployment, cluster.Spec{Values: "# why\n" + onAWS + c.text})
		if c.defaults != "" {
			ordered.Template.Defaults = c.defaults
		}
		entry, problems := charted(t, ordered)
		if want := hubEntry(t, "acme", "clusterDeployments", ordered.Spec.Values+c.added); problems.HasBlocker() || !entry.SameValues(want) {
			t.Errorf("got %v and:\n%s\nwant:\n%s", problems, entry.Text(), want.Text())
		}
	}
}

func TestExpectedObjectsAreThoseInTheChartsRecordedOutput(t *testing.T) {
	theirs := rig.Objects(t, string(corpus(t, "common-acm-chart-output.yaml").Bytes))
	// The recorded pool names its control plane's machines.
	text := strings.Replace(provisioned, "controlPlane: {count: 1}", "controlPlane: {count: 1, platform: {aws: {type: m5.xlarge}}}", 1)
	results := plan.BuildAll(
		plan.Input{Driver: d, Template: drivertest.BuiltIn(t, d, deployment), Env: driver.Env{Org: "acme"}, Sources: []values.Source{file(text)}, Offline: true},
		slices.Values([]cluster.Template{drivertest.BuiltIn(t, d, pool)}))
	if len(results) != 4 {
		t.Fatalf("got %d clusters", len(results))
	}
	for _, result := range results {
		_, objects, problems := hive.Chart(result.Rendered)
		if problems.HasBlocker() || len(objects) < 5 {
			t.Fatalf("got %d objects and %v", len(objects), problems)
		}
		for _, ours := range objects {
			i := slices.IndexFunc(theirs, func(o *driver.Object) bool { return o.GetKind() == ours.GetKind() && o.GetName() == ours.GetName() })
			if i < 0 {
				t.Errorf("the chart does not render %s", driver.RefOf(ours.Object))
				continue
			}
			recorded := leavesOf(t, theirs[i])
			for path, value := range leavesOf(t, ours.Object) {
				// The hub gives the version and the engine the namespace. The recording predates a pool's label.
				given := path == "apiVersion" && ours.GetKind() == "ExternalSecret" || path == "metadata.namespace" && recorded[path] == nil
				older := ours.GetKind() == "ClusterPool" && strings.HasSuffix(string(path), "/clusterset")
				if !given && !older && !reflect.DeepEqual(recorded[path], value) {
					t.Errorf("%s has %v at %s, and the chart gives %v", driver.RefOf(ours.Object), value, path, recorded[path])
				}
			}
		}
	}
}
