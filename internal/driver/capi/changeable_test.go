package capi_test

import (
	"fmt"
	"os"
	"testing"

	"slipway.dev/slipway/internal/cluster"
	"slipway.dev/slipway/internal/driver/drivertest"
	"slipway.dev/slipway/internal/e2e/need"
)

func TestARunningClusterKeepsItsNetworkAndMayChangeItsTopology(t *testing.T) {
	life := drivertest.Deliver(t, d, drivertest.Case{Template: starter(t)})
	spec := life.Spec
	spec.Values = "clusterNetwork: {apiServerPort: 443}\n"
	drivertest.ExpectProblem(t, life.Update(spec).Problems, cluster.Blocker, "clusterNetwork.apiServerPort: must stay")

	spec.Values = "controlPlane: {replicas: 3}\nworkers: {machineDeployments: [{name: other, class: batch}]}\nvariables: {environment: staging}\n"
	spec.Labels = map[string]string{"team": "shop"}
	if problems := life.Update(spec).Problems; problems.HasBlocker() {
		t.Error(problems)
	}
}

func TestAnAutoscalersBoundsAreChecked(t *testing.T) {
	const prefix = "cluster.x-k8s.io/cluster-api-autoscaler-node-group-"
	both := func(least, most string) string {
		return fmt.Sprintf("workers: {machineDeployments: [{name: a, class: general, metadata: {annotations: {%smin-size: %q, %smax-size: %q}}}]}",
			prefix, least, prefix, most)
	}
	drivertest.ExpectProblem(t, build(starter(t), both("10", "9")).Problems, cluster.Blocker, "min-size: the minimum, 10, must not be above the maximum, 9")
	drivertest.ExpectProblem(t, build(starter(t), both("1", "0")).Problems, cluster.Blocker, "must not be above the maximum, 0")
	drivertest.ExpectProblem(t, build(starter(t), both("1", "many")).Problems, cluster.Blocker, "max-size: must be a whole number")
	drivertest.ExpectProblem(t, build(starter(t), both("-1", "2")).Problems, cluster.Blocker, "min-size: must be a whole number")
	if problems := build(starter(t), both("9", "10")).Problems; len(problems) > 0 {
		t.Error(problems)
	}
	overClass := "workers: {machineDeployments: [{name: a, class: elastic, metadata: {annotations: {" + prefix + "min-size: '12'}}}]}"
	drivertest.ExpectProblem(t, build(load(t, "", strictClass), overClass).Problems, cluster.Blocker, "must not be above the maximum, 9")
}

func TestTheInputWithAMinimumOverItsMaximumIsRefused(t *testing.T) {
	input, err := os.ReadFile(need.Corpus(t, "..", "inputs", "autoscaler-min-over-max", "input.yaml"))
	if err != nil {
		t.Fatal(err)
	}
	drivertest.ExpectProblem(t, build(starter(t), string(input)).Problems, cluster.Blocker, "must not be above the maximum")
}
