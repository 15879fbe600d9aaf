package giantswarm_test

import (
	"fmt"
	"strings"
	"testing"

	"slipway.dev/slipway/internal/cluster"
	"slipway.dev/slipway/internal/driver/drivertest"
)

func TestAnUpgradeToAnotherChartMovesTheValues(t *testing.T) {
	hub := env(release(t, "aws-34.5.0", "7.7.3", "active"), release(t, "aws-35.0.0", "7.7.3", "active"))
	old := drivertest.Case{Template: drivertest.FromCorpus(t, d, aws049), Env: hub, Spec: cluster.Spec{
		Values: "baseDomain: example.com\nmanagementCluster: hub\nnodePools:\n  pool0: {minSize: 2, maxSize: 4} # for the shop\n",
	}}
	life := drivertest.Deliver(t, d, old, drivertest.FromCorpus(t, d, aws773), drivertest.FromCorpus(t, d, azure))
	if action, _ := life.Action("upgrade"); len(action.Options()) != 1 {
		t.Errorf("the upgrades are %v", action.Options())
	}
	result := life.Take("upgrade", nil)
	text, _ := rendered(t, result)
	drivertest.ExpectText(t, text, "version: 34.5.0", "  nodePools:\n    pool0: {minSize: 2, maxSize: 4} # for the shop")
	if got, want := fmt.Sprint(result.Plan.Changes), "[{template: "+aws049+" -> "+aws773+" false} {version: unset -> 34.5.0 false}]"; got != want {
		t.Errorf("got %s\nwant %s", got, want)
	}
}

func TestARunningClusterKeepsItsRegionAndSkipsNoMajorRelease(t *testing.T) {
	life := drivertest.Deliver(t, d, drivertest.Case{Template: starter(t), Env: env(), Spec: cluster.Spec{Values: starter(t).Starter}})
	for _, c := range [][3]string{
		{"eu-west-1", "us-east-1", "global.providerSpecific.region: must stay eu-west-1"},
		{"34.5.0", "34.4.0", "cannot go back from 34.5.0"},
		{"34.5.0", "36.0.0", "a major release cannot be skipped"},
	} {
		spec := life.Spec
		spec.Values = strings.Replace(spec.Values, c[0], c[1], 1)
		drivertest.ExpectProblem(t, life.Update(spec).Problems, cluster.Blocker, c[2])
	}
}
