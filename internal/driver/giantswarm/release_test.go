package giantswarm_test

import (
	"strings"
	"testing"

	"slipway.dev/slipway/internal/cluster"
	"slipway.dev/slipway/internal/driver"
	"slipway.dev/slipway/internal/driver/drivertest"
	"slipway.dev/slipway/internal/driver/jsonedit"
	"slipway.dev/slipway/internal/e2e/rig"
)

func TestAReleaseThatTheHubWouldRefuseIsRefused(t *testing.T) {
	hub := append(releases(t), release(t, "aws-34.13.0", `""`, "active"))
	for version, want := range map[string]string{
		"34.12.0": "the hub has no Release aws-34.12.0, and cannot build the cluster without it. This template offers 34.10.0, 34.9.0",
		"34.13.0": "names no version of cluster-aws",
	} {
		drivertest.ExpectProblem(t, order(t, cluster.Spec{Values: onRelease(version)}, hub...).Problems, cluster.Blocker, want)
	}
}

const missingRelease = "is not among the hub's Releases"

func TestAReleasesOwnChartNeedsNoRelease(t *testing.T) {
	result := order(t, cluster.Spec{Values: onRelease("35.9.0")}, releases(t)...)
	rendered(t, result)
	drivertest.ExpectProblem(t, result.Problems, cluster.Warning, missingRelease)
}

func TestAClusterOnARetiredReleaseCanStillBeChanged(t *testing.T) {
	for catalog, version := range map[string]string{"cluster": "", "mirror": "7.7.4"} {
		c := drivertest.Case{Template: starter(t), Env: env(release(t, "aws-34.5.0", "7.7.4", "active"))}
		c.Spec.Values = onRelease("34.5.0")
		c.Template.Settings = jsonedit.Set(c.Template.Settings, map[string]any{"catalog": catalog, "version": nil})
		running := drivertest.Deliver(t, d, c)
		running = running.After(running.Update(running.Spec))
		running.Env = env(releases(t)...)

		spec := running.Spec
		spec.Labels = map[string]string{"team": "shop"}
		labelled := running.Update(spec)
		drivertest.ExpectProblem(t, labelled.Problems, cluster.Warning, missingRelease)
		if _, app := rendered(t, labelled); driver.Field[string](app.Object, "spec", "version") != version {
			t.Errorf("the App of the catalog %s has %v, want the version %q", catalog, app.Object["spec"], version)
		}

		spec.Values = strings.Replace(spec.Values, "34.5.0", "34.12.0", 1)
		drivertest.ExpectProblem(t, running.Update(spec).Problems, cluster.Blocker, "the hub has no Release aws-34.12.0")
	}
}

func TestAnAppOfACustomCatalogNamesItsVersion(t *testing.T) {
	custom := drivertest.Case{Template: starter(t), Env: env(), Spec: cluster.Spec{Values: onRelease("34.5.0")}}
	custom.Template.Settings = jsonedit.Set(custom.Template.Settings, map[string]any{"catalog": "mirror"})
	expectVersion := func(c drivertest.Case, want string) {
		t.Helper()
		_, app := rendered(t, drivertest.Build(d, c))
		if got := driver.Field[string](app.Object, "spec", "version"); got != want || len(d.ControllerFields(app)) > 0 {
			t.Errorf("the version is %q, want %q; controllers may change %v", got, want, d.ControllerFields(app))
		}
	}
	expectVersion(custom, "7.7.3")

	custom.Template.Settings = jsonedit.Set(custom.Template.Settings, map[string]any{"version": nil})
	drivertest.ExpectProblem(t, drivertest.Build(d, custom).Problems, cluster.Blocker, "fills in none for the catalog mirror")

	custom.Env = env(release(t, "aws-34.5.0", "7.7.4", "active"))
	expectVersion(custom, "7.7.4")
}

func TestACatalogThatTheHubWillReplaceIsPointedOut(t *testing.T) {
	hub := rig.Objects(t, `{apiVersion: release.giantswarm.io/v1alpha1, kind: Release, metadata: {name: aws-34.5.0},
  spec: {state: active, components: [{name: cluster-aws, version: 7.7.3, catalog: cluster-test}]}}`)
	drivertest.ExpectProblem(t, order(t, cluster.Spec{}, hub...).Problems, cluster.Warning, "from the catalog cluster-test")
}

func TestAPoolsMinimumMayNotBeAboveItsMaximum(t *testing.T) {
	for sizes, want := range map[string]string{
		"minSize: 6, maxSize: 5": "global.nodePools.general.minSize: the minimum, 6, must not be above the maximum, 5",
		"minSize: 4":             "must not be above the maximum, 3",
		"minSize: 5, maxSize: 5": "",
	} {
		problems := order(t, cluster.Spec{Values: "global: {nodePools: {general: {instanceType: m6i.xlarge, " + sizes + "}}}"}).Problems
		if want != "" {
			drivertest.ExpectProblem(t, problems, cluster.Blocker, want)
		} else if problems.HasBlocker() {
			t.Error(problems)
		}
	}
}

func TestARunningClusterKeepsItsLoadBalancerAndProvider(t *testing.T) {
	other := starter(t)
	other.Name = "azure"
	other.Settings = jsonedit.Set(other.Settings, map[string]any{"chart": "cluster-azure"})
	life := drivertest.Deliver(t, d, drivertest.Case{Template: starter(t), Env: env(), Spec: cluster.Spec{Values: starter(t).Starter}}, other)
	spec := life.Spec
	spec.Values = strings.Replace(spec.Values, "global:\n", "global:\n  controlPlane: {apiMode: private}\n", 1)
	drivertest.ExpectProblem(t, life.Update(spec).Problems, cluster.Blocker, "apiMode: must stay public")

	spec = life.Spec
	spec.Template = other.Name
	drivertest.ExpectProblem(t, life.Update(spec).Problems, cluster.Blocker, "cannot move to another provider")
}
