package rosa_test

import (
	"slices"
	"testing"

	"slipway.dev/slipway/internal/cluster"
	"slipway.dev/slipway/internal/driver/drivertest"
	"slipway.dev/slipway/internal/e2e/rig"
)

type story = drivertest.Story

// The ROSACluster is no part of these stories, since its status says nothing of the install.
var written = drivertest.Step{Want: cluster.Provisioning, Summary: "Red Hat credentials", Version: "4.19.2", Changes: `
apiVersion: cluster.x-k8s.io/v1beta2
kind: Cluster
metadata: {name: c1, namespace: rosa-acme-c1}
status: {phase: Provisioned, conditions: [{type: InfrastructureReady, status: "True"}]}
---
apiVersion: controlplane.cluster.x-k8s.io/v1beta2
kind: ROSAControlPlane
metadata: {name: c1-control-plane, namespace: rosa-acme-c1, labels: {slipway.dev/org: acme}}
spec: {version: 4.19.2}
---
apiVersion: infrastructure.cluster.x-k8s.io/v1beta2
kind: ROSAMachinePool
metadata: {name: c1-gpu, namespace: rosa-acme-c1, labels: {slipway.dev/org: acme}}
spec: {nodePoolName: gpu}
`}

const machinePool = `apiVersion: cluster.x-k8s.io/v1beta2
kind: MachinePool
metadata: {name: c1-gpu, namespace: rosa-acme-c1, labels: {slipway.dev/org: acme}}
spec: {replicas: 2, template: {spec: {infrastructureRef: {name: c1-gpu}}}}`

func controlPlane(status string) string { return "{kind: ROSAControlPlane, status: {" + status + "}}" }

func pool(condition string) string {
	return "{kind: ROSAMachinePool, metadata: {name: c1-gpu}, status: {conditions: [{" + condition + "}]}}"
}

func network(condition string) string {
	return `{apiVersion: infrastructure.cluster.x-k8s.io/v1beta2, kind: ROSANetwork, metadata: {name: network, labels: {slipway.dev/org: acme}},
  status: {conditions: [{type: ROSANetworkReady, ` + condition + "}]}}"
}

var (
	installing = drivertest.Step{Want: cluster.Provisioning, Summary: "as installing", Changes: controlPlane(
		`conditions: [{type: ROSAControlPlaneValid, status: "True"}, {type: ROSAControlPlaneReady, status: "False", severity: Info, reason: installing}]`)}
	installed = drivertest.Step{Want: cluster.Provisioning, Summary: "Pool gpu", Changes: controlPlane(
		`ready: true, version: 4.19.2, conditions: [{type: ROSAControlPlaneReady, status: "True"}, {type: ROSAControlPlaneUpgrading, status: "False", severity: Info, reason: upgraded}]`)}
	poolReady = drivertest.Step{Want: cluster.Ready, Changes: pool(`type: RosaMachinePoolReady, status: "True"`)}
	invalid   = controlPlane(`conditions: [{type: ROSAControlPlaneValid, status: "False", severity: Error, reason: InvalidConfiguration, message: version 4.19.2 is not supported}]`)

	success = story{
		written, installing,
		{Want: cluster.Provisioning, Changes: pool(`type: RosaMachinePoolReady, status: "False", severity: Info, reason: WaitingForRosaControlPlane`)},
		installed, poolReady,
	}
	slowStart = story{
		written,
		{Want: cluster.Provisioning, Summary: "Waiting for the VPC", Changes: network(`status: "False", severity: Info, reason: Creating`)},
		{Want: cluster.Provisioning, Changes: network(`status: "True", reason: Created`)},
		{Want: cluster.Provisioning, Summary: "Trying again after an error: status is 503", Changes: controlPlane(
			`conditions: [{type: ROSAControlPlaneReady, status: "False", severity: Error, reason: ReconciliationFailed, message: status is 503}]`)},
		installing, installed, poolReady,
	}
	failure = story{written, installing, {Want: cluster.Failed, Summary: "too little quota", Changes: controlPlane(
		`failureMessage: too little quota, conditions: [{type: ROSAControlPlaneReady, status: "False", severity: Error, reason: error, message: OCM3999}]`)}}
	deletion = slices.Concat(success, story{
		{Delivered: cluster.Delete, Want: cluster.Deleting, Changes: `{kind: Cluster, metadata: {deletionTimestamp: "2026-01-01T00:00:00Z"}}`},
		{Want: cluster.Deleting, Summary: "uninstalling", Changes: `{kind: ROSAControlPlane, metadata: {deletionTimestamp: "2026-01-01T00:00:00Z"}}`},
		{Want: cluster.Deleting, Summary: "asked again: denied", Changes: controlPlane(
			`conditions: [{type: ROSAControlPlaneReady, status: "False", severity: Error, reason: DeletionFailed, message: denied}]`)},
	})
)

func TestStories(t *testing.T) {
	for name, steps := range map[string]story{
		"invalid configuration needs an edit, and recovers with one": {
			written, {Want: cluster.Failed, Summary: "Needs an edit: version 4.19.2 is not supported", Changes: invalid}, installing,
		},
		"invalid configuration degrades a cluster that runs": slices.Concat(success, story{{Want: cluster.Degraded, Summary: "Needs an edit", Changes: invalid}}),
		"the misspelt conditions of a pool count": {
			written, installed,
			{Want: cluster.Ready, Changes: pool(`type: RosaMchinePoolReady, status: "True"`)},
			{Want: cluster.Updating, Summary: "being upgraded", Changes: pool(`type: RosaMchinePoolUpgrading, status: "True"`)},
			{Want: cluster.Ready, Changes: pool(`type: RosaMchinePoolUpgrading, status: "False", reason: upgraded`)},
		},
		"a network that fails shows, though the control plane is silent": {
			written, {Want: cluster.Failed, Summary: "VPC limit", Changes: network(`status: "False", severity: Error, reason: Failed, message: VPC limit`)},
		},
		"a pause is named": {written, {Want: cluster.Provisioning, Summary: "paused", Changes: controlPlane(`conditions: [{type: Paused, status: "True"}]`)}},
		"a cluster that runs is not ready while it or a pool is paused": slices.Concat(success, story{
			{Want: cluster.Degraded, Summary: "paused", Changes: "{kind: Cluster, spec: {paused: true}}"},
			{Want: cluster.Ready, Changes: "{kind: Cluster, spec: {paused: false}}"},
			{Want: cluster.Degraded, Summary: "Pool gpu is paused", Changes: pool(`type: Paused, status: "True"`)},
			{Want: cluster.Ready, Changes: pool(`type: Paused, status: "False"`)},
			{Want: cluster.Degraded, Summary: "paused", Changes: "{kind: ROSAControlPlane, metadata: {annotations: {cluster.x-k8s.io/paused: ''}}}"},
			{Delivered: cluster.Delete, Want: cluster.Deleting, Summary: "paused", Changes: `{kind: Cluster, metadata: {deletionTimestamp: "2026-01-01T00:00:00Z"}}`},
		}),
		"a pool is being removed while its MachinePool is": slices.Concat(success, story{
			{Want: cluster.Ready, Changes: machinePool},
			{Delivered: cluster.Update, Want: cluster.Updating, Summary: "Pool gpu is being removed",
				Changes: `{kind: MachinePool, metadata: {deletionTimestamp: "2026-01-01T00:00:00Z"}}`},
		}),
		"a new size counts once the pool has it": slices.Concat(success, story{
			{Want: cluster.Ready, Changes: machinePool + "\n---\n{kind: ROSAMachinePool, status: {replicas: 2}}"},
			{Delivered: cluster.Update, Want: cluster.Updating, Summary: "scaling from 2 to 5", Changes: "{kind: MachinePool, spec: {replicas: 5}}"},
			{Want: cluster.Ready, Changes: "{kind: ROSAMachinePool, status: {replicas: 5}}"},
			{Delivered: cluster.Update, Want: cluster.Updating, Summary: "scaling from 5 to 0", Changes: "{kind: MachinePool, spec: {replicas: 0}}"},
			{Want: cluster.Ready, Changes: `{kind: ROSAMachinePool, status: {replicas: 0, conditions: [{type: RosaMachinePoolReady, status: "False", severity: Info}]}}`},
		}),
		"a fixed pool that is still marked as autoscaled says so": slices.Concat(success, story{
			{Want: cluster.Ready, Changes: machinePool},
			{Want: cluster.Updating, Summary: "until you scale it",
				Changes: "{kind: MachinePool, metadata: {annotations: {cluster.x-k8s.io/replicas-managed-by: rosa}}}"},
		}),
		"an upgrade runs until the version is reached": slices.Concat(success, story{
			{Delivered: cluster.Update, Want: cluster.Updating, Version: "4.19.2", Changes: "{kind: ROSAControlPlane, spec: {version: 4.20.0}}"},
			{Want: cluster.Degraded, Summary: "could not be scheduled: gate", Changes: controlPlane(
				`conditions: [{type: ROSAControlPlaneUpgrading, status: "False", severity: Error, reason: failed, message: gate}]`)},
			{Want: cluster.Updating, Changes: controlPlane(`conditions: [{type: ROSAControlPlaneUpgrading, status: "True"}]`)},
			{Want: cluster.Ready, Version: "4.20.0", Changes: controlPlane(`version: 4.20.0, conditions: [{type: ROSAControlPlaneUpgrading, status: "False", reason: upgraded}]`)},
		}),
		"a default pool is found by its label, and counts only once it reports": slices.Concat(success, story{
			{Want: cluster.Ready, Changes: `{apiVersion: infrastructure.cluster.x-k8s.io/v1beta2, kind: ROSAMachinePool,
  metadata: {name: workers-0, namespace: rosa-acme-c1, labels: {cluster.x-k8s.io/cluster-name: c1}}}`},
			{Want: cluster.Degraded, Summary: "Pool workers-0: no capacity", Changes: `{kind: ROSAMachinePool, metadata: {name: workers-0},
  status: {conditions: [{type: RosaMachinePoolReady, status: "False", severity: Error, reason: ReconciliationFailed, message: no capacity}]}}`},
		}),
	} {
		t.Run(name, func(t *testing.T) { drivertest.Play(t, d, steps) })
	}
}

func TestAnUpgradeConditionHasThreeMeanings(t *testing.T) {
	for condition, want := range map[string]cluster.Tone{
		`status: "True"`: cluster.Busy, `status: "False", reason: upgraded`: cluster.Neutral, `status: "False", reason: failed`: cluster.Bad,
	} {
		object := rig.Objects(t, controlPlane("conditions: [{type: ROSAControlPlaneUpgrading, "+condition+"}]"))[0]
		if got := d.Conditions(object)[0].Tone; got != want {
			t.Errorf("%s is %s, want %s", condition, got, want)
		}
	}
}
