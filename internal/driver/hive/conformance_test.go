package hive_test

import (
	"testing"

	"slipway.dev/slipway/internal/cluster"
	"slipway.dev/slipway/internal/driver"
	"slipway.dev/slipway/internal/driver/drivertest"
)

const tuned = onAWS + `awsKeyPath: secret/data/acme/aws
controlPlane: {count: 1, platform: {aws: {type: m6i.2xlarge}}}
workers:
  count: 0
  platform:
    aws: {type: m6i.xlarge, zones: [us-east-1a], rootVolume: {size: 200, iops: 4000}}
`

func TestConformance(t *testing.T) {
	named := func(name string, c drivertest.Case) drivertest.Case {
		c.Name = name
		return c
	}
	labels := map[string]string{"tier": "1", "live": "true"}
	const claims = "clusters: [one, two]\n"
	drivertest.Run(t, drivertest.Suite{
		Driver: d,
		Cases: []drivertest.Case{
			named("the deployment's starter", order(t, deployment, cluster.Spec{Values: drivertest.BuiltIn(t, d, deployment).Starter})),
			named("a tuned deployment", order(t, deployment, cluster.Spec{
				Values: tuned, Labels: labels, Options: "group: region-one\npowerState: Hibernating\ninstallAttemptsLimit: 2\n",
			})),
			named("Azure with a store of its own", withCredential(
				order(t, deployment, cluster.Spec{Values: onAzure + "workers: {platform: {azure: {osDisk: {diskType: Premium_LRS}}}}"}),
				`{"secretStore": {"name": "acme-vault"}}`)),
			named("a private cluster in a VPC", order(t, deployment, cluster.Spec{Values: inAWSNetwork + private})),
			named("a cluster in a virtual network", order(t, deployment, cluster.Spec{Values: inAzureNetwork})),
			named("a cluster in a shared network", order(t, deployment, cluster.Spec{Values: inGCPNetwork})),
			named("Google Cloud", order(t, deployment, cluster.Spec{Values: onGCP})),
			named("existing secrets", withCredential(order(t, deployment, cluster.Spec{Values: onAWS}), `{"existingSecrets": {"cloud": "aws", "pullSecret": "pull"}}`)),
			named("the pool's starter with claims", order(t, pool, cluster.Spec{Values: drivertest.BuiltIn(t, d, pool).Starter + claims})),
			named("a tuned pool", order(t, pool, cluster.Spec{Values: tuned + claims + "size: 0\n", Labels: labels, Options: "group: region-one\n"})),
			named("a pool on Azure", order(t, pool, cluster.Spec{Values: onAzure + claims})),
			named("a pool on Google Cloud", order(t, pool, cluster.Spec{Values: onGCP + claims})),
		},
		Catalogs: []driver.HubSnapshot{offering(t, "4.19.1"), offering(t, "4.19.1", "4.19.2"), offering(t, "4.19.1", "4.20.24")},
		Hubs:     []drivertest.Hub{{CRDs: []string{"hive"}}},
		ClusterScoped: []driver.GroupKind{
			{Group: "cluster.open-cluster-management.io", Kind: "ManagedCluster"},
			{Group: "cluster.open-cluster-management.io", Kind: "ManagedClusterSet"},
		},
		Success: success, SlowStart: slowStart, Failure: failure, Deletion: deletion,
	})
}
