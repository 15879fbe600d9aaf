package giantswarm_test

import (
	"testing"

	"slipway.dev/slipway/internal/cluster"
	"slipway.dev/slipway/internal/driver/drivertest"
)

func withValues(t *testing.T, text string) drivertest.Case {
	return drivertest.Case{Template: starter(t), Env: env(), Spec: cluster.Spec{Values: text}}
}

func TestAPoolCountsTheMostNodesThatItCanHave(t *testing.T) {
	const karpenter, cpus = "type: karpenter, ", "requirements: [{key: karpenter.k8s.aws/instance-cpu, "
	for pool, want := range map[string]string{
		karpenter:                                       "0 to 250",
		karpenter + "limits: {}":                        "0 to 250",
		karpenter + "limits: {cpu: 50000}":              "0 to 12500",
		karpenter + "limits: {cpu: 2k, memory: 4000Mi}": "0 to 10",
		karpenter + "limits: {cpu: 10500m}":             "0 to 3",
		karpenter + "limits: {gpu: 1}":                  "any number",
		karpenter + "limits: {cpu: '1e999999999'}":      "any number",
		karpenter + "limits: {cpu: -1}":                 "any number",

		karpenter + cpus + "operator: In, values: ['16', '8']}]":  "0 to 125",
		karpenter + cpus + "operator: In, values: ['16', many]}]": "0 to 1000",
		karpenter + cpus + "operator: Gt, values: ['9']}]":        "0 to 100",
		karpenter + cpus + "operator: NotIn, values: ['64']}]":    "0 to 1000",

		"":                       "1 to 3",
		"minSize: 1":             "1 to 3",
		"minSize: 0, maxSize: 0": "0 to 3",
		"minSize: 1, maxSize: 2": "1 to 2",
	} {
		drivertest.ExpectPools(t, d, withValues(t, "global: {nodePools: {pool0: {"+pool+"}}}"), "controlPlane: 3, pool0: "+want)
	}
}

func TestKeysOfAnotherProviderDoNotHideReplicas(t *testing.T) {
	c := withValues(t, "global: {nodePools: {pool0: {type: karpenter, limits: {cpu: 1}, maxSize: 1, replicas: 40}}}")
	c.Template.Settings = []byte(`{"chart": "cluster-azure", "metadata": "global.metadata"}`)
	drivertest.ExpectPools(t, d, c, "controlPlane: 3, pool0: 0 to 40")
}

func TestAPoolWithNoLimitPassesNoQuota(t *testing.T) {
	shape := drivertest.Outline(t, d, withValues(t, "global: {nodePools: {pool0: {type: karpenter, limits: {gpu: 1}}}}")).Shape()
	if !shape.Unlimited() || shape.Nodes() < cluster.UnlimitedNodes || shape.Pools[1].Size() != "any number of nodes" {
		t.Errorf("%v has %d nodes", shape, shape.Nodes())
	}
}

func TestLabelsComeFromTheValuesToo(t *testing.T) {
	c := withValues(t, "global: {metadata: {servicePriority: lowest, labels: {env: prod, tier: 1, slipway.dev/org: other}}}")
	c.Spec.Labels = map[string]string{"tier": "2"}
	drivertest.ExpectLabels(t, d, c, map[string]string{"env": "prod", "tier": "2", "giantswarm.io/service-priority": "lowest"})

	c.Template.Settings = []byte(`{"chart": "cluster-vsphere", "metadata": "metadata"}`)
	c.Spec.Values = "metadata: {labels: {env: prod, tier: 1}}"
	drivertest.ExpectLabels(t, d, c, map[string]string{"env": "prod", "tier": "1"})
}

func TestValuesThatSlipwayCannotSeeAreNamedOrRefused(t *testing.T) {
	for _, config := range []string{"{name: mine, priority: 150}", "{name: mine, kind: secret}", "{name: mine, priority: 1}"} {
		built := order(t, cluster.Spec{Options: "extraConfigs: [" + config + "]"})
		drivertest.ExpectProblem(t, d.Outline(built.Rendered).Unseen, cluster.Blocker, "add org-acme/mine to its sharedConfigs")
	}
	problems := order(t, cluster.Spec{Values: "cluster: {global: {controlPlane: {replicas: 9}}}"}).Problems
	drivertest.ExpectProblem(t, problems, cluster.Blocker, "cluster.global: cannot be set")
}

func TestUsage(t *testing.T) {
	drivertest.ExpectUsage(t, d, newApp+`
---
{apiVersion: cluster.x-k8s.io/v1beta2, kind: Cluster, spec: {clusterNetwork: {pods: {cidrBlocks: [100.64.0.0/12]}}}}
---
{apiVersion: controlplane.cluster.x-k8s.io/v1beta2, kind: KubeadmControlPlane, spec: {replicas: 3}}
---
{apiVersion: cluster.x-k8s.io/v1beta2, kind: MachinePool, spec: {replicas: 4}}`, "1 clusters, 7 nodes, [100.64.0.0/12]")
}

func TestConfigFields(t *testing.T) {
	drivertest.ExpectConfigFields(t, d, "---\n"+newApp, map[cluster.Path]bool{
		"spec.extraConfigs.mine": true, "spec.userConfig.secret": true, "spec.config": false, "spec.version": false,
	})
}
