package capi_test

import (
	"slices"
	"testing"

	"slipway.dev/slipway/internal/cluster"
	"slipway.dev/slipway/internal/driver/drivertest"
)

type (
	story = drivertest.Story
	step  = drivertest.Step
)

var created = step{Want: cluster.Provisioning, Summary: "Waiting for Cluster API", Version: "v1.33.5", Changes: `
apiVersion: cluster.x-k8s.io/v1beta2
kind: Cluster
metadata: {name: c1, namespace: org-acme, generation: 1}
spec: {topology: {version: v1.33.5}}
`}

var building = step{Want: cluster.Provisioning, Summary: "Waiting for the infrastructure: creating the load balancer", Changes: `
kind: Cluster
status:
  observedGeneration: 1
  phase: Provisioning
  conditions:
    - {type: Available, status: "False", reason: NotAvailable}
    - {type: InfrastructureReady, status: "False", reason: NotReady, message: creating the load balancer}
    - {type: RemoteConnectionProbe, status: "False", reason: ProbeFailed}
    - {type: TopologyReconciled, status: "False", reason: ClusterCreating}
    - {type: Deleting, status: "False", reason: NotDeleting}
---
apiVersion: controlplane.cluster.x-k8s.io/v1beta2
kind: KubeadmControlPlane
metadata: {name: any-name, namespace: org-acme, labels: {cluster.x-k8s.io/cluster-name: c1}}
status:
  conditions:
    - {type: Available, status: "False", reason: NotAvailable}
    - {type: MachinesReady, status: "False", reason: NotReady, message: "* Machine m1:\n  * InfrastructureReady: no capacity\n  * NodeHealthy: waiting"}
---
apiVersion: cluster.x-k8s.io/v1beta2
kind: MachineDeployment
metadata: {name: md, namespace: org-acme}
spec: {clusterName: c1, template: {spec: {version: v1.33.5}}}
status:
  conditions: [{type: Available, status: "False", reason: NotAvailable, message: "0 available replicas, at least 2 required"}]
`}

var infrastructureUp = step{Want: cluster.Provisioning, Summary: "KubeadmControlPlane any-name: Machine m1: InfrastructureReady: no capacity", Changes: `
kind: Cluster
status:
  phase: Provisioned
  conditions: [{type: InfrastructureReady, status: "True"}]
`}

var controlPlaneUp = step{Want: cluster.Provisioning, Summary: "MachineDeployment md: 0 available replicas", Changes: `
kind: KubeadmControlPlane
status:
  version: v1.33.5
  conditions: [{type: Available, status: "True"}, {type: MachinesReady, status: "True"}]
---
kind: Cluster
status:
  conditions:
    - {type: ControlPlaneInitialized, status: "True"}
    - {type: RemoteConnectionProbe, status: "True"}
    - {type: TopologyReconciled, status: "True"}
`}

var available = step{Want: cluster.Ready, Changes: `
kind: MachineDeployment
status: {conditions: [{type: Available, status: "True"}]}
---
kind: Cluster
status: {conditions: [{type: Available, status: "True"}]}
`}

func clusterCondition(condition string) string {
	return "kind: Cluster\nstatus: {conditions: [" + condition + "]}"
}

var (
	success = story{created, building, infrastructureUp, controlPlaneUp, available}

	slowStart = story{
		created,
		{Want: cluster.Provisioning, Changes: clusterCondition(`{type: Available, status: "True"}, {type: ControlPlaneInitialized, status: "False"}`)},
		building,
		{Want: cluster.Provisioning, Summary: "retrying", Changes: clusterCondition(`{type: InfrastructureReady, status: "False", reason: Failed, message: retrying}`)},
		infrastructureUp, controlPlaneUp, available,
	}

	failure = story{created, {
		Want: cluster.Failed, Summary: "DevClusterTemplate starter not found",
		Changes: clusterCondition(`{type: TopologyReconciled, status: "False", reason: ReconcileFailed, message: DevClusterTemplate starter not found}`),
	}}

	deletion = slices.Concat(success, story{
		{Delivered: cluster.Delete, Want: cluster.Deleting, Changes: "kind: Cluster\nmetadata: {generation: 2, deletionTimestamp: '2030-01-01T00:00:00Z'}"},
		{Want: cluster.Deleting, Summary: "WaitingForWorkersDeletion", Changes: clusterCondition(`{type: Deleting, status: "True", reason: WaitingForWorkersDeletion}`)},
	})
)

const deadMachine = `apiVersion: cluster.x-k8s.io/v1beta2
kind: Machine
metadata: {name: cp1, namespace: org-acme, labels: {cluster.x-k8s.io/control-plane: ""}}
spec: {clusterName: c1}
status: {conditions: [{type: NodeHealthy, status: Unknown, message: kubelet stopped}]}`

func TestAfterReady(t *testing.T) {
	for name, steps := range map[string]story{
		"an upgrade is Updating until the new version is reported": {
			{Delivered: cluster.Update, Want: cluster.Updating, Changes: "kind: Cluster\nmetadata: {generation: 2}\nspec: {topology: {version: v1.34.1}}"},
			{Want: cluster.Updating, Summary: "control plane from v1.33.5 to v1.34.1", Version: "v1.33.5", Changes: "kind: Cluster\nstatus: {observedGeneration: 2}"},
			{Want: cluster.Updating, Summary: "MachineDeployment md from v1.33.5", Changes: "kind: KubeadmControlPlane\nstatus: {version: v1.34.1}"},
			{Want: cluster.Updating, Summary: "2 to go", Changes: "kind: MachineDeployment\nspec: {template: {spec: {version: v1.34.1}}}\nstatus: {conditions: [{type: RollingOut, status: 'True', message: 2 to go}]}"},
			{Want: cluster.Ready, Version: "v1.34.1", Changes: "kind: MachineDeployment\nstatus: {conditions: [{type: RollingOut, status: 'False'}]}"},
		},
		"the Cluster's own list of versions counts": {
			{Want: cluster.Updating, Changes: "kind: Cluster\nstatus: {controlPlane: {versions: [{version: v1.33.5}, {version: v1.32.9}]}}"},
		},
		"a managed control plane may report a shorter or longer version": {
			{Want: cluster.Ready, Changes: "kind: KubeadmControlPlane\nstatus: {version: '1.33'}"},
			{Want: cluster.Ready, Changes: "kind: KubeadmControlPlane\nstatus: {version: v1.33.5-gke.100}"},
		},
		"a condition from an earlier generation counts for nothing": {
			{Delivered: cluster.Update, Want: cluster.Updating, Changes: "kind: Cluster\nmetadata: {generation: 2}\nstatus: {observedGeneration: 2, conditions: [{type: Available, status: 'True', observedGeneration: 1}]}"},
		},
		"a scaled group is Updating until it has read the change": {
			{Delivered: cluster.Update, Want: cluster.Updating, Changes: "kind: MachineDeployment\nmetadata: {generation: 2}\nstatus: {observedGeneration: 1}"},
			{Want: cluster.Ready, Changes: "kind: MachineDeployment\nstatus: {observedGeneration: 2}"},
		},
		"losing availability is Degraded": {
			{Want: cluster.Degraded, Summary: "timed out", Changes: clusterCondition(`{type: Available, status: "False"}, {type: RemoteConnectionProbe, status: "False", message: timed out}`)},
		},
		"a broken topology is Degraded, and a pending upgrade is not": {
			{Want: cluster.Degraded, Changes: clusterCondition(`{type: TopologyReconciled, status: "False", reason: ReconcileFailed}`)},
			{Want: cluster.Degraded, Changes: clusterCondition(`{type: TopologyReconciled, status: "False", reason: ClusterClassNotReconciled}`)},
			{Want: cluster.Updating, Changes: clusterCondition(`{type: TopologyReconciled, status: "False", reason: MachineDeploymentsUpgradeDeferred}`)},
		},
		"a paused Cluster is not Ready, though its status stays as it was": {
			{Want: cluster.Degraded, Summary: "paused", Changes: "kind: Cluster\nmetadata: {generation: 2}\nspec: {paused: true}"},
			{Want: cluster.Ready, Changes: "kind: Cluster\nspec: {paused: false}\nstatus: {observedGeneration: 2}"},
			{Want: cluster.Degraded, Summary: "paused", Changes: clusterCondition(`{type: Paused, status: "True"}`)},
			{Want: cluster.Ready, Changes: clusterCondition(`{type: Paused, status: "False"}`)},
			{Want: cluster.Degraded, Summary: "paused", Changes: "kind: Cluster\nmetadata: {annotations: {cluster.x-k8s.io/paused: ''}}"},
			{Want: cluster.Deleting, Summary: "paused", Changes: "kind: Cluster\nmetadata: {deletionTimestamp: '2030-01-01T00:00:00Z'}"},
		},
		"a paused group of workers is named": {
			{Want: cluster.Degraded, Summary: "MachineDeployment md is paused", Changes: "kind: MachineDeployment\nspec: {paused: true}"},
		},
		"a dead control plane machine is named while the Cluster is still available": {
			{Want: cluster.Degraded, Summary: "machine cp1 has no healthy node (kubelet stopped)", Changes: deadMachine},
			{Want: cluster.Ready, Changes: "kind: Machine\nstatus: {conditions: [{type: NodeHealthy, status: 'True'}]}"},
		},
		"workers that scale do not hide a dead control plane machine": {
			{Want: cluster.Updating, Changes: "kind: MachineDeployment\nstatus: {conditions: [{type: ScalingUp, status: 'True'}]}"},
			{Want: cluster.Updating, Summary: "machine cp1", Changes: deadMachine},
			{Want: cluster.Degraded, Summary: "machine cp1", Changes: "kind: Machine\nstatus: {conditions: [{type: NodeReady, status: Unknown, reason: NodeReadyUnknown}]}"},
		},
		"the Cluster's or the control plane's word on its machines is enough": {
			{Want: cluster.Degraded, Summary: "Machine cp2: no node", Changes: clusterCondition(`{type: ControlPlaneMachinesReady, status: Unknown, message: "* Machine cp2: no node"}`)},
			{Want: cluster.Ready, Changes: clusterCondition(`{type: ControlPlaneMachinesReady, status: "True"}`)},
			{Want: cluster.Degraded, Summary: "member lost", Changes: "kind: KubeadmControlPlane\nstatus: {conditions: [{type: EtcdClusterHealthy, status: 'False', message: member lost}]}"},
		},
		"a machine that joins in a rollout is no fault": {
			{Want: cluster.Updating, Changes: deadMachine + "\n---\nkind: KubeadmControlPlane\nstatus: {conditions: [{type: RollingOut, status: 'True'}]}"},
			{Want: cluster.Updating, Changes: "kind: KubeadmControlPlane\nstatus: {conditions: [{type: RollingOut, status: 'False'}]}"},
		},
		"a pool that is being deleted is not done": {
			{Delivered: cluster.Update, Want: cluster.Updating, Summary: "Removing MachineDeployment md", Changes: "kind: MachineDeployment\nmetadata: {deletionTimestamp: '2030-01-01T00:00:00Z'}"},
		},
		"nor is one that the topology no longer lists": {
			{Want: cluster.Ready, Changes: "kind: Cluster\nspec: {topology: {workers: {machineDeployments: [{name: web}]}}}\n---\n" +
				"kind: MachineDeployment\nmetadata: {labels: {topology.cluster.x-k8s.io/deployment-name: web}}"},
			{Delivered: cluster.Update, Want: cluster.Updating, Summary: "Removing MachineDeployment md", Changes: "kind: Cluster\nspec: {topology: {workers: null}}"},
		},
		"nor is one whose Machines outlive it": {
			{Delivered: cluster.Update, Want: cluster.Updating, Summary: "Removing Machine w9", Changes: `{apiVersion: cluster.x-k8s.io/v1beta2, kind: Machine, spec: {clusterName: c1},
  metadata: {name: w9, namespace: org-acme, deletionTimestamp: "2030-01-01T00:00:00Z", labels: {cluster.x-k8s.io/deployment-name: gone}}}`},
		},
		"a deletion from outside shows": {
			{Want: cluster.Deleting, Changes: "kind: Cluster\nmetadata: {deletionTimestamp: '2030-01-01T00:00:00Z'}"},
		},
	} {
		t.Run(name, func(t *testing.T) { drivertest.Play(t, d, slices.Concat(success, steps)) })
	}
}

func TestTheSummaryGoesDownToAMachine(t *testing.T) {
	machine := func(name, label, conditions string) string {
		return "apiVersion: cluster.x-k8s.io/v1beta2\nkind: Machine\nmetadata: {name: " + name + ", namespace: org-acme, labels: {cluster.x-k8s.io/" + label +
			"}}\nspec: {clusterName: c1}\nstatus: {conditions: [" + conditions + "]}"
	}
	drivertest.Play(t, d, story{
		created, building, infrastructureUp,
		{
			Changes: machine("w1", "deployment-name: md", `{type: NodeHealthy, status: Unknown, message: no node yet}`),
			Want:    cluster.Provisioning, Summary: "Waiting for the control plane: KubeadmControlPlane",
		},
		{
			Changes: machine("cp1", "control-plane: ''", `{type: NodeHealthy, status: "False"}, {type: InfrastructureReady, status: "False", message: no capacity}`),
			Want:    cluster.Provisioning, Summary: "Waiting for the control plane: machine cp1 has no running server (no capacity)",
		},
		{Changes: controlPlaneUp.Changes, Want: cluster.Provisioning, Summary: "Waiting for workers: machine w1 has no healthy node (no node yet)"},
		{
			Changes: machine("w2", "deployment-name: md", `{type: InfrastructureReady, status: "False", reason: ProvisionFailed}`),
			Want:    cluster.Provisioning, Summary: "machine w2 has no running server (ProvisionFailed); 2 machines are not ready",
		},
	})
}

func TestAFullQuotaIsSaidPlainly(t *testing.T) {
	drivertest.Play(t, d, story{created, {
		Want: cluster.Failed, Summary: "cannot build the cluster: failed to create X: the namespace has exceeded quota small (4 of 4 used)",
		Changes: clusterCondition(`{type: TopologyReconciled, status: "False", reason: ReconcileFailed, message: 'error reconciling the Cluster topology: ` +
			`failed to create X: xs.example.com "c1" is forbidden: exceeded quota: small, requested: count/xs=1, used: count/xs=4, limited: count/xs=4'}`),
	}})
}

func TestAnOlderHubGoesByReadyAndItsWorkers(t *testing.T) {
	drivertest.Play(t, d, story{
		{Want: cluster.Provisioning, Changes: `
apiVersion: cluster.x-k8s.io/v1beta1
kind: Cluster
metadata: {name: c1, namespace: org-acme}
status: {infrastructureReady: false, controlPlaneReady: false, conditions: [{type: Ready, status: "True"}]}
`},
		{Want: cluster.Provisioning, Summary: "MachinePool mp: Ready is False (WaitingForReplicasReady)", Changes: `
kind: Cluster
status: {infrastructureReady: true, controlPlaneReady: true}
---
apiVersion: cluster.x-k8s.io/v1beta1
kind: MachinePool
metadata: {name: mp, namespace: org-acme, ownerReferences: [{apiVersion: cluster.x-k8s.io/v1beta1, kind: Cluster, name: c1}]}
status: {conditions: [{type: Ready, status: "False", severity: Info, reason: WaitingForReplicasReady}]}
`},
		{Want: cluster.Ready, Changes: "kind: MachinePool\nstatus: {conditions: [{type: Ready, status: 'True'}]}"},
		{Want: cluster.Degraded, Summary: "no quorum", Changes: "kind: Cluster\nstatus: {v1beta2: {conditions: [{type: Available, status: 'False', message: no quorum}]}}"},
		{Want: cluster.Failed, Summary: "the VPC is gone", Changes: "kind: Cluster\nstatus: {phase: Failed, failureMessage: the VPC is gone}"},
	})
}
