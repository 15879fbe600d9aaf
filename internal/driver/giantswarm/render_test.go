package giantswarm_test

import (
	"encoding/json"
	"reflect"
	"slices"
	"strings"
	"testing"

	"slipway.dev/slipway/internal/catalog"
	"slipway.dev/slipway/internal/cluster"
	"slipway.dev/slipway/internal/driver"
	"slipway.dev/slipway/internal/driver/drivertest"
	"slipway.dev/slipway/internal/plan"
	"slipway.dev/slipway/internal/schema"
	"slipway.dev/slipway/internal/values"
)

func onRelease(version string) string { return "global:\n  release:\n    version: " + version + "\n" }

func TestTheReleaseDecidesTheAppsShape(t *testing.T) {
	for _, c := range []struct{ release, chart, version string }{
		{"34.5.0", "cluster-aws", ""}, {"v34.5.0", "cluster-aws", ""}, {"35.0.0", "release-aws", "35.0.0"}, {"v36.1.0", "release-aws", "36.1.0"},
	} {
		text, app := rendered(t, order(t, cluster.Spec{Values: onRelease(c.release)}))
		spec := driver.Field[map[string]any](app.Object, "spec")
		if spec["name"] != c.chart || spec["version"] != c.version || strings.Contains(text, "release") != (c.version == "") {
			t.Errorf("release %s gave %v and:\n%s", c.release, spec, text)
		}
	}
}

func TestAChartFromBeforeReleasesIsInstalledByItsVersion(t *testing.T) {
	template := drivertest.Load(t, d, "old", folder(t, aws049, "chart: cluster-aws, version: 0.49.0, catalog: cluster-test"))
	text, app := rendered(t, offline(template, "acme", "c1", "", nil))
	drivertest.ExpectText(t, values.Marshal(app.Object), "version: 0.49.0", "catalog: cluster-test")
	if want := "metadata:\n  name: c1\n  organization: acme\n"; text != want {
		t.Errorf("got the values:\n%s", text)
	}
	drivertest.ExpectProblem(t, offline(drivertest.FromCorpus(t, d, aws049), "acme", "c1", "", nil).Problems, cluster.Warning, "settings.version")
}

func TestTheAppGoesBeforeItsValuesAndHasAHubWideName(t *testing.T) {
	objects := order(t, cluster.Spec{}).Plan.Objects
	if configMap, app := objects[0], objects[1]; app.Teardown >= configMap.Teardown || !app.HubWide || !app.Main {
		t.Errorf("got %+v", objects)
	}
}

func releases(t *testing.T) []*driver.Object {
	return []*driver.Object{
		release(t, "aws-33.4.0", "6.5.1", "active"), release(t, "aws-34.10.0", "7.7.3", "active"), release(t, "aws-34.11.0", "7.7.3", "preview"),
		release(t, "aws-34.2.0", "7.7.3", "deprecated"), release(t, "aws-34.9.0", "7.7.3", "active"), release(t, "azure-34.12.0", "7.7.3", "active"),
	}
}

func TestTheFormOffersTheActiveReleasesThatPinTheChart(t *testing.T) {
	for _, c := range []struct {
		template cluster.Template
		want     []any
	}{
		{starter(t), []any{"34.10.0", "34.9.0"}},
		{drivertest.FromCorpus(t, d, aws), []any{"34.10.0", "34.9.0", "33.4.0"}},
	} {
		s, err := schema.Compile(d.ResolveTemplate(c.template, env(releases(t)...)).Schema)
		if err != nil {
			t.Fatal(err)
		}
		node := s.Root()
		for _, step := range cluster.Path("global.release.version").Segments() {
			node = node.Child(step)
		}
		if !slices.Equal(node.Suggestions, c.want) {
			t.Errorf("%s offers %v, want %v", c.template.Name, node.Suggestions, c.want)
		}
	}
}

func TestANewClusterGetsTheNewestReleaseAndKeepsIt(t *testing.T) {
	created := order(t, cluster.Spec{}, releases(t)...)
	drivertest.ExpectText(t, created.Spec.Values, "version: 34.10.0")
	if slices.Contains(created.Managed, "global.release.version") {
		t.Error("the form would not ask for the release")
	}
	later := env(append(releases(t), release(t, "aws-34.20.0", "7.7.3", "active"))...)
	updated := plan.Build(plan.Input{
		Driver: d, Template: d.ResolveTemplate(starter(t), later), Env: later, Spec: cluster.Spec{Name: "c1"},
		Operation: cluster.Update, Current: &plan.Revision{Spec: created.Spec, Template: starter(t)},
	})
	drivertest.ExpectText(t, updated.Spec.Values, "version: 34.10.0")
}

func TestAReleaseIsCheckedAgainstTheHub(t *testing.T) {
	for version, want := range map[string]string{
		"33.4.0": "installs cluster-aws 6.5.1, but the values were checked against 7.7.3",
		"34.2.0": "in the state deprecated",
	} {
		drivertest.ExpectProblem(t, order(t, cluster.Spec{Values: onRelease(version)}, releases(t)...).Problems, cluster.Warning, want)
	}
	if problems := order(t, cluster.Spec{Values: onRelease("v34.9.0")}, releases(t)...).Problems; len(problems) > 0 {
		t.Error(problems)
	}
	drivertest.ExpectProblem(t, order(t, cluster.Spec{}, releases(t)[0]).Problems, cluster.Blocker, "no active release for cluster-aws 7.7.3")
	drivertest.ExpectProblem(t, order(t, cluster.Spec{Values: onRelease("30.0.0")}).Problems, cluster.Warning, "may take other values than cluster-aws 7.7.3")
}

func TestRefusals(t *testing.T) {
	for want, spec := range map[string]cluster.Spec{
		"cluster: must be at most 20":                          {Name: strings.Repeat("a", 21)},
		"with a letter first":                                  {Name: "1st"},
		"global.release.version: must be a version":            {Values: onRelease("34.5")},
		"awsClusterRoleIdentityName: selects a credential":     {Values: "global: {providerSpecific: {awsClusterRoleIdentityName: globex}}"},
		"delegationIdentityName: selects a credential":         {Values: "global: {connectivity: {dns: {delegationIdentityName: globex}}}"},
		"azureClusterIdentity.namespace: selects a credential": {Values: "global: {providerSpecific: {azureClusterIdentity: {namespace: org-globex}}}"},
		"is a label that the chart sets itself":                {Values: "global: {metadata: {labels: {giantswarm.io/organization: globex}}}"},
		"steers the hub's operators":                           {Labels: map[string]string{"app-operator.giantswarm.io/version": "1.0.0"}},
		"labels.team: needs a value":                           {Labels: map[string]string{"team": ""}},
		"labels.team: has another value":                       {Labels: map[string]string{"team": "a"}, Values: "global: {metadata: {labels: {team: b}}}"},
		"extraConfigs[0].namespace: must be org-acme":          {Options: "extraConfigs: [{kind: secret, name: login, namespace: org-globex}]"},
		"extraConfigs[0].name: must not be a cluster's own":    {Options: "extraConfigs: [{name: c2-userconfig, priority: 150}]"},
		"extraConfigs[1].name: is listed twice":                {Options: "extraConfigs: [{name: a}, {name: a, kind: configMap, namespace: org-acme}]"},
	} {
		t.Run(want, func(t *testing.T) { drivertest.ExpectProblem(t, order(t, spec).Problems, cluster.Blocker, want) })
	}
}

func TestAnOperatorMayShareAConfigWithAnOrg(t *testing.T) {
	c := drivertest.Case{Template: starter(t), Env: env(), Spec: cluster.Spec{Options: "extraConfigs: [{name: proxy, namespace: platform}, {name: mine, kind: secret}]"}}
	c.Env.Settings = json.RawMessage(`{"sharedConfigs": ["platform/proxy", "org-acme/mine"]}`)
	result := drivertest.MustBuild(t, d, c)
	drivertest.ExpectText(t, result.Plan.Manifests(), "name: proxy\n      namespace: platform", "name: mine\n      namespace: org-acme")
}

func TestACredentialNamesASecretOrAnIdentity(t *testing.T) {
	drivertest.ExpectText(t, order(t, cluster.Spec{}).Plan.Manifests(), "secret:\n      name: login\n      namespace: org-acme")

	c := drivertest.Case{Template: starter(t), Env: driver.Env{Credentials: []driver.Credential{{Name: "acme-prod", Settings: json.RawMessage(`{"kind": "identity"}`)}}}}
	text, app := rendered(t, drivertest.Build(d, c))
	drivertest.ExpectText(t, text, "awsClusterRoleIdentityName: acme-prod")
	if secret := driver.Field[any](app.Object, "spec", "userConfig", "secret"); secret != nil {
		t.Errorf("an identity gave the Secret %v", secret)
	}

	c.Env.Credentials[0].Settings = nil
	drivertest.ExpectProblem(t, drivertest.Build(d, c).Problems, cluster.Blocker, "awsClusterRoleIdentityName: selects a credential")
	c.Env.Credentials[0].Settings = json.RawMessage(`{"kind": "role"}`)
	drivertest.ExpectProblem(t, drivertest.Build(d, c).Problems, cluster.Blocker, "settings.kind must be secret or identity")
}

func TestLabelsReachTheClusterThroughTheValues(t *testing.T) {
	result := order(t, cluster.Spec{Labels: map[string]string{"cost": "1.40"}, Values: "global:\n  metadata:\n    preventDeletion: true\n"})
	text, _ := rendered(t, result)
	drivertest.ExpectText(t, text, "labels:\n      cost: \"1.40\"")
	if strings.Contains(result.Spec.Values, "cost") {
		t.Error("the label would outlive its removal from the request")
	}
	for _, object := range result.Plan.Objects {
		drivertest.ExpectText(t, object.Manifest, `giantswarm.io/prevent-deletion: "true"`)
	}
}

func TestSettingsAreChecked(t *testing.T) {
	for settings, want := range map[string]string{
		"":                                       "settings.chart must be cluster-PROVIDER",
		"chart: cluster-aws, catalogue: x":       "catalogue",
		"chart: cluster-aws, version: latest":    "settings.version must be a version",
		"chart: cluster-aws, releases: [newest]": "settings.releases[0]",
		"chart: cluster-aws, releases: [34.5.0]": "the chart takes no release",
	} {
		if _, err := catalog.Load("x", folder(t, aws049, settings), driver.NewSet(d)); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("%q: got %v, want %q", settings, err, want)
		}
	}
}

func TestTheStarterAgreesWithTheRealChart(t *testing.T) {
	own, chart := starter(t), drivertest.FromCorpus(t, d, aws773)
	result := offline(chart, "acme", "", hubValues, []byte(order(t, cluster.Spec{Values: own.Starter}).Spec.Values))
	if len(result.Problems) > 0 {
		t.Error(result.Problems)
	}
	for path, value := range values.Walk(offline(own, "acme", "c1", "", nil).Baseline) {
		if want, _ := values.Get(result.Baseline, path); !reflect.DeepEqual(value, want) {
			t.Errorf("%s defaults to %v, and in the chart to %v", path, value, want)
		}
	}
}
