package k0rdent_test

import (
	"strings"
	"testing"

	"slipway.dev/slipway/internal/cluster"
	"slipway.dev/slipway/internal/driver"
	"slipway.dev/slipway/internal/driver/drivertest"
)

const twoMachines = "region: us-east-2\ncontrolPlane: {instanceType: t3.small}\nworker: {instanceType: t3.large}\n"

func TestAnEditThatWouldNotHappenIsRefused(t *testing.T) {
	c := order(t)
	c.Spec = cluster.Spec{Values: twoMachines, Options: "dataSource: shared\n"}
	life := drivertest.Deliver(t, d, c)
	for want, change := range map[string]cluster.Spec{
		"worker.instanceType: must stay t3.large": {Values: strings.Replace(twoMachines, "large", "xlarge", 1), Options: c.Spec.Options},
		"publicIP: must stay false":               {Values: twoMachines + "publicIP: true\n", Options: c.Spec.Options},
		"dataSource: must stay shared":            {Values: twoMachines, Options: "dataSource: other\n"},
		"ipamClaim: must stay":                    {Values: twoMachines, Options: c.Spec.Options + "ipamClaim: {ref: addresses}\n"},
	} {
		spec := life.Spec
		spec.Values, spec.Options = change.Values, change.Options
		expectProblems(t, life.Update(spec).Problems, want)
	}
	spec := life.Spec
	spec.Values += "workersNumber: 4\n"
	spec.Options += "cleanupOnDeletion: true\nservices: [{template: velero-1-0-0}]\n"
	expectProblems(t, life.Update(spec).Problems)
}

func TestADefaultThatOnlyTheHubShowsIsNoChange(t *testing.T) {
	c := order(t)
	c.Spec.Values = twoMachines
	c.Env.Hub = drivertest.Snapshot(credential(t, "aws", "AWSClusterStaticIdentity"), object(t, "ClusterTemplate", c.Template.Upstream.Name,
		`status: {valid: true, providers: [infrastructure-aws], config: {worker: {imageLookup: {org: "1", baseOS: ""}}}}`))
	fuller := builtIn(t)
	fuller.Name = "fuller"
	fuller.Defaults = strings.Replace(fuller.Defaults, "worker:\n", "worker:\n  imageLookup: {org: '1', baseOS: ''}\n", 1)
	life := drivertest.Deliver(t, d, c, fuller)
	spec := life.Spec
	spec.Template = fuller.Name
	expectProblems(t, life.Update(spec).Problems.Where(cluster.Problem.Blocks))
}

func TestACredentialMayNotLeadToAnotherCluster(t *testing.T) {
	c := order(t)
	c.Spec.Credential = "aws"
	c.Env.Credentials = []driver.Credential{{Name: "aws"}, {Name: "rotated"}, {Name: "regional"}}
	regional := object(t, "Credential", "regional", "spec: {region: west, identityRef: {kind: AWSClusterStaticIdentity}}, status: {ready: true}")
	c.Env.Hub = hubFor(t, c, regional, credential(t, "rotated", "AWSClusterStaticIdentity"))
	changeTo := func(name string) cluster.Problems {
		life := drivertest.Deliver(t, d, c)
		spec := life.Spec
		spec.Credential = name
		return life.Update(spec).Problems
	}
	expectProblems(t, changeTo("rotated"))
	expectProblems(t, changeTo("regional"), "must be in the same k0rdent Region")

	c.Template = drivertest.Load(t, d, "adopt", folder("template: adopted-cluster-1-0-2", "", "clusterLabels: {}"))
	c.Spec.Values = ""
	c.Env.Hub = driver.HubSnapshot{}
	expectProblems(t, changeTo("rotated"), "must stay aws")
}

func TestAPoolsMinimumMayNotBeAboveItsMaximum(t *testing.T) {
	c := order(t)
	c.Template = drivertest.Load(t, d, "any", folder("template: any", `{"type": "object"}`, ""))
	for text, want := range map[string][]string{
		"machinePools: {user: {autoscaling: {enabled: true, minCount: 5, maxCount: 2}}}":  {"machinePools.user.autoscaling.minCount: the minimum, 5, must not be above the maximum, 2"},
		"machinePools: {user: {autoscaling: {enabled: false, minCount: 5, maxCount: 2}}}": nil,
		"machines: {scaling: {minCount: 3, maxCount: 1}}":                                 {"machines.scaling.minCount: the minimum, 3"},
		"machines: {scaling: {minCount: 3, maxCount: 3}}":                                 nil,
		"nodeGroups: [{minSize: 2, maxSize: 1}]":                                          {"nodeGroups[0].minSize: the minimum, 2"},
	} {
		c.Spec.Values = text
		expectProblems(t, drivertest.Build(d, c).Problems.Where(cluster.Problem.Blocks), want...)
	}
}

func TestAnImportAsksBeforeALabelReachesTheCluster(t *testing.T) {
	const pasted = `{apiVersion: k0rdent.mirantis.com/v1beta1, kind: ClusterDeployment, metadata: {name: c1, labels: {cni: calico}},
  spec: {template: any, credential: aws, config: {clusterLabels: {}}}}`
	c := order(t)
	c.Template = drivertest.Load(t, d, "any", folder("template: any", "", "clusterLabels: {}"))
	c.Spec.Values = pasted
	expectProblems(t, drivertest.Build(d, c).Problems.Where(cluster.Problem.IsLostSetting), "passes its label cni on to the Cluster")
	c.Spec.Values = strings.Replace(pasted, "clusterLabels: {}", "", 1)
	expectProblems(t, drivertest.Build(d, c).Problems)
}
