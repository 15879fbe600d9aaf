package rosa_test

import (
	"strings"
	"testing"

	"slipway.dev/slipway/internal/cluster"
	"slipway.dev/slipway/internal/driver/drivertest"
	"slipway.dev/slipway/internal/plan"
	"slipway.dev/slipway/internal/values"
)

var variables = map[string]string{
	"CLUSTER_NAME": "c1", "OPENSHIFT_VERSION": "4.19.2", "AWS_REGION": "us-west-2", "AWS_AVAILABILITY_ZONE": "us-west-2a",
	"AWS_ACCOUNT_ID": "012345678901", "ACCOUNT_ROLES_PREFIX": "acct", "OPERATOR_ROLES_PREFIX": "ops", "OIDC_CONFIG_ID": "23soa1b",
	"PUBLIC_SUBNET_ID": "subnet-public", "PRIVATE_SUBNET_ID": "subnet-private", "AWS_CREATOR_ARN": "arn:aws:iam::012345678901:user/ci",
	"ROSA_NETWORK_NAME": "shop-vpc", "AVAILABILITY_ZONE_COUNT": "2", "CIDR_BLOCK": "10.0.0.0/16",
}

// corpus also fills in the placeholders that cut the cluster's name short.
func corpus(t *testing.T, file string) values.Source {
	t.Helper()
	source := drivertest.CorpusValues(t, "rosa/"+file, variables)
	source.Bytes = []byte(strings.NewReplacer("${CLUSTER_NAME:0:54}", "c1", "${CLUSTER_NAME:0:15}", "c1").Replace(string(source.Bytes)))
	return source
}

func paste(t *testing.T, sources ...values.Source) plan.Result {
	t.Helper()
	c := starter(t)
	c.Spec.Values = ""
	return drivertest.Build(d, c, sources...)
}

func text(manifests string) values.Source {
	return values.Source{Name: "paste.yaml", Bytes: []byte(manifests)}
}

func importCorpus(t *testing.T, file string) plan.Result { return paste(t, corpus(t, file)) }

func TestTheProvidersTemplatesImport(t *testing.T) {
	const pods = "notice: Cluster/c1 loses spec.clusterNetwork"
	const renamed = "gets another metadata.name: "
	t.Run("plain", func(t *testing.T) {
		result := importCorpus(t, "cluster-template-rosa.yaml")
		expectProblems(t, result.Problems, pods)
		expectField(t, result, "ROSAControlPlane", "spec.oidcID", "23soa1b")
	})
	t.Run("with a pool", func(t *testing.T) {
		result := importCorpus(t, "cluster-template-rosa-machinepool.yaml")
		expectProblems(t, result.Problems, pods, "ROSAMachinePool/c1-pool-0 "+renamed+"c1-nodepool-0", " MachinePool/c1-pool-0 "+renamed)
		expectField(t, result, "MachinePool", "spec.replicas", int64(3))
		expectField(t, result, "ROSAMachinePool", "spec.nodePoolName", "nodepool-0")
		expectField(t, result, "ROSAMachinePool", "spec.subnet", "subnet-private")
	})
	t.Run("from 2024", func(t *testing.T) {
		result := importCorpus(t, "cluster-template-rosa-machinepool-2024.yaml")
		expectProblems(t, result.Problems, pods, "accountID: notice: was removed", "creatorARN: notice: was removed", renamed, renamed)
		expectField(t, result, "MachinePool", "spec.replicas", int64(1))
	})
	t.Run("with a role config", func(t *testing.T) {
		result := importCorpus(t, "cluster-template-rosa-role-config.yaml")
		expectProblems(t, result.Problems, pods, "credentialsSecretRef: notice: was removed")
		expectField(t, result, "ROSARoleConfig", "metadata.name", "c1-role-config")
		expectField(t, result, "ROSARoleConfig", "spec.accountRoleConfig.version", "4.19.2")
		expectField(t, result, "ROSARoleConfig", "spec.operatorRoleConfig.prefix", "ops")
	})
	t.Run("a network alone is no cluster", func(t *testing.T) {
		expectProblems(t, importCorpus(t, "rosa-network.yaml").Problems, "ROSANetwork/shop-vpc is only a part of a cluster")
	})
	t.Run("a network with its control plane", func(t *testing.T) {
		result := paste(t, corpus(t, "rosa-network.yaml"), text(bare("c1", "shop-vpc")))
		expectProblems(t, result.Problems, "ROSANetwork/shop-vpc loses spec.identityRef", "refers to the ROSARoleConfig roles, which is not in the input")
		expectField(t, result, "ROSANetwork", "spec.availabilityZoneCount", int64(2))
		expectField(t, result, "ROSANetwork", "spec.identityRef.name", "prod")
	})
}

func bare(name, network string) string {
	return `apiVersion: controlplane.cluster.x-k8s.io/v1beta2
kind: ROSAControlPlane
metadata: {name: ` + name + `-control-plane}
spec:
  rosaClusterName: ` + name + `
  version: 4.19.2
  region: us-west-2
  rosaRoleConfigRef: {name: roles}
  rosaNetworkRef: {name: ` + network + "}\n"
}

func TestTheOlderPlaceOfTheDefaultWorkersIsMoved(t *testing.T) {
	result := paste(t, text(bare("c1", "vpc")+"  instanceType: r5.xlarge\n  autoscaling: {minReplicas: 2, maxReplicas: 3}\n"))
	expectField(t, result, "ROSAControlPlane", "spec.defaultMachinePoolSpec.instanceType", "r5.xlarge")
	expectField(t, result, "ROSAControlPlane", "spec.defaultMachinePoolSpec.autoscaling.maxReplicas", int64(3))
}

func TestAProblemPointsAtTheLineOfThePaste(t *testing.T) {
	problems := paste(t, text(bare("c1", "vpc")+"  etcdEncryptionKMSARN: key\n")).Problems.Where(cluster.Problem.Blocks)
	if len(problems) != 1 || problems[0].Source != "paste.yaml" || problems[0].Line != 10 {
		t.Errorf("got %#v, want one at paste.yaml:10", problems)
	}
}

func TestWhatControllersWroteIsLeftOutAndListed(t *testing.T) {
	live := strings.NewReplacer(
		"  nodePoolName: gpu\n", "  nodePoolName: gpu\n  providerIDList: [aws:///i-1]\n",
		"\n  clusterName: c1\n", "\n  clusterName: c1\n  replicas: 2\n",
		"  rosaClusterName: c1\n", "  rosaClusterName: c1\n  controlPlaneEndpoint: {host: api.example.com, port: 443}\n",
	)
	manifests := change(starter(t), gpu("autoscaling: {minReplicas: 1, maxReplicas: 3}")).Plan.Manifests()
	result := paste(t, text(live.Replace(manifests)+"---\n{apiVersion: v1, kind: Secret, metadata: {name: ocm}}\n"))
	expectProblems(t, result.Problems, "spec.providerIDList", "spec.controlPlaneEndpoint", "loses spec.replicas: the pool autoscales", "Secret/ocm is left out")
	if result.Plan.Manifests() != manifests {
		t.Errorf("got:\n%s\nwant:\n%s", result.Plan.Manifests(), manifests)
	}
}

func TestSeveralClustersKeepTheirOwnPools(t *testing.T) {
	other := starter(t)
	other.Spec.Name = "c2"
	own := change(starter(t), gpu("replicas: 1")).Plan.Manifests()
	result := paste(t, text(change(other, gpu("replicas: 2")).Plan.Manifests()+"---\n"+own))
	if result.Plan.Manifests() != own {
		t.Errorf("got:\n%s%v\nwant:\n%s", result.Plan.Manifests(), result.Problems, own)
	}
}

func TestACopyGetsItsOwnStack(t *testing.T) {
	original := starter(t)
	original.Spec.Name = "original"
	result := paste(t, text(drivertest.MustBuild(t, d, original).Plan.Manifests()))
	expectField(t, result, "ROSANetwork", "spec.stackName", "rosa-acme-c1")
}

func TestTwoPoolsOfOneNameAreRefused(t *testing.T) {
	const pool = "---\n{apiVersion: infrastructure.cluster.x-k8s.io/v1beta2, kind: ROSAMachinePool, metadata: {name: NAME}, spec: {nodePoolName: gpu, instanceType: a}}\n"
	manifests := bare("c1", "vpc") + strings.Replace(pool, "NAME", "a", 1) + strings.Replace(pool, "NAME", "b", 1)
	expectProblems(t, paste(t, text(manifests)).Problems.Where(cluster.Problem.Blocks), "ROSAMachinePool/b needs a spec.nodePoolName that no other pool has")
}
