package hive_test

import (
	"fmt"
	"slices"
	"strings"
	"testing"

	"slipway.dev/slipway/internal/cluster"
	"slipway.dev/slipway/internal/driver/drivertest"
	"slipway.dev/slipway/internal/e2e/rig"
)

// says changes an object's conditions, each given as "Type Status Reason message".
func says(kind string, conditions ...string) string {
	for i, condition := range conditions {
		words := append(strings.SplitN(condition, " ", 4), "")
		conditions[i] = fmt.Sprintf("{type: %s, status: %q, reason: %s, message: %q}", words[0], words[1], words[2], words[3])
	}
	return fmt.Sprintf("---\n{kind: %s, status: {conditions: [%s]}}\n", kind, strings.Join(conditions, ", "))
}

const (
	cd          = "ClusterDeployment"
	isInstalled = "---\n{kind: ClusterDeployment, metadata: {labels: {hive.openshift.io/version: 4.20.24}}, spec: {installed: true}}\n"
	delivered   = `
{apiVersion: hive.openshift.io/v1, kind: ClusterDeployment, metadata: {name: c1-acme, namespace: c1-acme}}
---
{apiVersion: cluster.open-cluster-management.io/v1, kind: ManagedCluster, metadata: {name: c1-acme}}
---
{apiVersion: hive.openshift.io/v1, kind: MachinePool, metadata: {name: c1-acme-worker, namespace: c1-acme, labels: {slipway.dev/org: acme}}, spec: {replicas: 3}}
---
{apiVersion: external-secrets.io/v1, kind: ExternalSecret, metadata: {name: c1-acme-creds, namespace: c1-acme, labels: {slipway.dev/org: acme}}}
`
)

var (
	start = drivertest.Story{
		{Changes: delivered, Want: cluster.Provisioning},
		{Changes: says(cd, "Ready Unknown Initialized", "ProvisionStopped Unknown Initialized", "RequirementsMet Unknown Initialized"), Want: cluster.Provisioning, Summary: "to start the install"},
	}
	installing = drivertest.Story{
		{Changes: says(cd, "RequirementsMet True AllRequirementsMet", "Provisioned False Provisioning"), Want: cluster.Provisioning, Summary: "installing OpenShift"},
	}
	comingUp = drivertest.Story{
		{Changes: isInstalled + says(cd, "Provisioned True Provisioned", "ProvisionFailed False ProvisionSucceeded"), Want: cluster.Provisioning, Version: "4.20.24"},
		{Changes: says(cd, "Ready True Running", "Hibernating False ResumingOrRunning"), Want: cluster.Ready, Summary: "yet to join the hub"},
		{Changes: says("ManagedCluster", "ManagedClusterJoined True ManagedClusterJoined"), Want: cluster.Ready, Summary: "not reporting"},
		{Changes: says("ManagedCluster", "ManagedClusterConditionAvailable True ManagedClusterAvailable"), Want: cluster.Ready, Summary: "The cluster is running."},
	}
	failedAttempt = drivertest.Story{
		{Changes: says(cd, "ProvisionFailed True VcpuLimitExceeded too few vCPUs"), Want: cluster.Provisioning, Summary: "still trying: too few vCPUs"},
	}

	success   = slices.Concat(start, installing, comingUp)
	slowStart = slices.Concat(start, drivertest.Story{
		{Changes: says("ExternalSecret", "Ready False SecretSyncedError no such key"), Want: cluster.Provisioning, Summary: "c1-acme-creds: no such key"},
		{Changes: says("ExternalSecret", "Ready True SecretSynced"), Want: cluster.Provisioning},
	}, installing, failedAttempt, comingUp)
	failure = slices.Concat(start, installing, failedAttempt, drivertest.Story{
		{Changes: says(cd, "ProvisionStopped True InstallAttemptsLimitReached"), Want: cluster.Failed, Summary: "The install failed: too few vCPUs"},
	})
	deletion = slices.Concat(success, drivertest.Story{
		{Delivered: cluster.Delete, Changes: `{kind: ClusterDeployment, metadata: {deletionTimestamp: "2026-01-01T00:00:00Z"}}`, Want: cluster.Deleting, Summary: "is destroying"},
		{Changes: says(cd, "Provisioned False DeprovisionFailed access denied"), Want: cluster.Deleting, Summary: "could not destroy the cloud resources: access denied"},
	})
)

func workersReady(asked, ready int, failure string) string {
	return fmt.Sprintf("---\n{kind: MachinePool, status: {replicas: %d, machineSets: [{readyReplicas: %d, errorMessage: %q}]}}\n", asked, ready, failure)
}

func annotated(annotation string) string {
	return "{kind: ClusterDeployment, metadata: {annotations: {hive.openshift.io/" + annotation + "}}}"
}

func TestADeploymentsLaterLife(t *testing.T) {
	for name, story := range map[string]drivertest.Story{
		"a missing image set fails until it is there": slices.Concat(start, drivertest.Story{
			{Changes: says(cd, "RequirementsMet False ClusterImageSetNotFound"), Want: cluster.Failed, Summary: "cannot start: ClusterImageSetNotFound"},
		}, installing),
		"hibernation is no fault, and neither is waking": slices.Concat(success, drivertest.Story{
			{Changes: "{kind: ClusterDeployment, spec: {powerState: Hibernating}}\n" + says(cd, "Ready False StoppingOrHibernating", "Hibernating False Stopping"), Want: cluster.Updating, Summary: "to stop the machines"},
			{Changes: says(cd, "Hibernating True Hibernating", "Unreachable True ErrorConnectingToCluster"), Want: cluster.Hibernating},
			{Changes: "{kind: ClusterDeployment, spec: {powerState: Running}}", Want: cluster.Updating},
			{Changes: says(cd, "Ready True Running", "Unreachable False ClusterReachable"), Want: cluster.Ready},
		}),
		"machines that do not stop or start are a fault": slices.Concat(success, drivertest.Story{
			{Changes: "{kind: ClusterDeployment, spec: {powerState: Hibernating}}\n" + says(cd, "Ready False StoppingOrHibernating", "Hibernating False FailedToStop denied"), Want: cluster.Degraded, Summary: "still run: denied"},
			{Changes: "{kind: ClusterDeployment, spec: {powerState: Running}}\n" + says(cd, "Ready False FailedToStartMachines no capacity"), Want: cluster.Degraded, Summary: "cannot resume the cluster: no capacity"},
		}),
		"only ready workers count": slices.Concat(success, drivertest.Story{
			{Changes: workersReady(3, 0, ""), Want: cluster.Degraded, Summary: "0 of 3 workers ready"},
			{Changes: workersReady(3, 2, "no such subnet"), Want: cluster.Degraded, Summary: "2 of 3 workers ready: no such subnet"},
			{Changes: workersReady(3, 3, ""), Want: cluster.Ready},
			{Changes: "{kind: MachinePool, spec: {replicas: null, autoscaling: {minReplicas: 2, maxReplicas: 9}}}\n" + workersReady(6, 4, ""), Want: cluster.Ready},
			{Changes: says("MachinePool", "MachineSetsGenerated False MachineSetGenerationFailed no zones"), Want: cluster.Degraded, Summary: "no zones"},
		}),
		"a machine pool that is being removed is not done": slices.Concat(success, drivertest.Story{
			{Changes: `{apiVersion: hive.openshift.io/v1, kind: MachinePool, spec: {clusterDeploymentRef: {name: c1-acme}},
  metadata: {name: c1-acme-gpu, namespace: c1-acme, deletionTimestamp: "2026-01-01T00:00:00Z"}}`, Want: cluster.Updating, Summary: "removing the machine pool c1-acme-gpu"},
		}),
		"a paused cluster is not ready": slices.Concat(success, drivertest.Story{
			{Changes: annotated("reconcile-pause: 'true'"), Want: cluster.Degraded, Summary: "paused"},
			{Changes: annotated("reconcile-pause: 'false'"), Want: cluster.Ready},
			{Changes: annotated("syncset-pause: 'True'"), Want: cluster.Degraded, Summary: "paused by the annotation hive.openshift.io/syncset-pause"},
		}),
		"a paused install says so": slices.Concat(start, drivertest.Story{
			{Changes: annotated("reconcile-pause: 'true'"), Want: cluster.Provisioning, Summary: "paused"},
		}),
		"an unreachable cluster is degraded": slices.Concat(success, drivertest.Story{
			{Changes: says(cd, "Unreachable True ErrorConnectingToCluster timed out"), Want: cluster.Degraded, Summary: "timed out"},
		}),
		"scaling lasts until Hive has the new number": slices.Concat(success, drivertest.Story{
			{Delivered: cluster.Update, Changes: "{kind: MachinePool, spec: {replicas: 5}, status: {replicas: 3, machineSets: [{name: a}]}}", Want: cluster.Updating, Summary: "5 workers"},
			{Changes: workersReady(5, 3, ""), Want: cluster.Updating, Summary: "3 of 5 workers ready"},
			{Changes: workersReady(5, 5, ""), Want: cluster.Ready},
			{Changes: says("MachinePool", "InvalidSubnets True SubnetsNotFound"), Want: cluster.Degraded, Summary: "SubnetsNotFound"},
		}),
	} {
		t.Run(name, func(t *testing.T) { drivertest.Play(t, d, story) })
	}
}

func TestAClaimIsFollowedToItsCluster(t *testing.T) {
	waiting := drivertest.Story{
		{Changes: `{apiVersion: hive.openshift.io/v1, kind: ClusterPool, metadata: {name: p-acme, namespace: org-acme},
  spec: {size: 1, runningCount: 1, imageSetRef: {name: img4.20.24-multi-appsub}}}`, Want: cluster.Provisioning, Summary: "claims to appear", Version: "4.20.24"},
		{Changes: "{apiVersion: hive.openshift.io/v1, kind: ClusterClaim, metadata: {name: one-acme, namespace: org-acme, labels: {slipway.dev/org: acme}}}\n" +
			says("ClusterPool", "MissingDependencies True Missing no pull secret"), Want: cluster.Provisioning, Summary: "no pull secret"},
		{Changes: "{apiVersion: hive.openshift.io/v1, kind: ClusterDeployment, metadata: {name: p-acme-x7k2p, namespace: p-acme-x7k2p}, spec: {clusterPoolRef: {namespace: org-acme, poolName: p-acme}}}\n" +
			says("ClusterPool", "MissingDependencies False Verified"), Want: cluster.Provisioning, Summary: "one-acme is waiting"},
	}
	drivertest.Play(t, d, slices.Concat(waiting, drivertest.Story{
		{Changes: "{kind: ClusterDeployment, spec: {clusterPoolRef: {claimName: one-acme}}}\n---\n{kind: ClusterClaim, spec: {namespace: p-acme-x7k2p}}\n" +
			isInstalled + says(cd, "Ready True Running"), Want: cluster.Provisioning, Summary: "handing the cluster p-acme-x7k2p"},
		{Changes: "{apiVersion: cluster.open-cluster-management.io/v1, kind: ManagedCluster, metadata: {name: p-acme-x7k2p}}\n" +
			says("ClusterClaim", "ClusterRunning True Running"), Want: cluster.Ready, Summary: "one-acme has the cluster p-acme-x7k2p; 0 of 1 spare installed."},
		{Changes: says(cd, "Unreachable True ErrorConnectingToCluster timed out"), Want: cluster.Degraded, Summary: "p-acme-x7k2p. Hive cannot reach"},
		{Changes: says(cd, "Unreachable False ClusterReachable") + says("ClusterPool", "AllClustersCurrent False SomeClustersStale"), Want: cluster.Updating, Summary: "replacing the spares"},
		{Changes: "{kind: ClusterPool, spec: {size: 0, runningCount: 0}}\n---\n{kind: ClusterClaim, metadata: {deletionTimestamp: '2026-01-01T00:00:00Z'}}", Want: cluster.Updating, Summary: "removing the ClusterClaim one-acme"},
	}))
	drivertest.Play(t, d, slices.Concat(waiting, drivertest.Story{
		{Changes: says(cd, "ProvisionFailed True Quota too few vCPUs", "ProvisionStopped False ProvisionNotStopped"), Want: cluster.Failed, Summary: "Hive keeps trying: too few vCPUs"},
		{Changes: says(cd, "ProvisionFailed True Quota too few vCPUs", "ProvisionStopped True InstallAttemptsLimitReached"), Want: cluster.Failed, Summary: "p-acme-x7k2p: The install failed: too few vCPUs"},
	}))
}

func TestConditionsHaveTheirOwnPolarity(t *testing.T) {
	for condition, want := range map[string]cluster.Tone{
		"Ready Unknown Initialized":              cluster.Neutral,
		"Ready False StoppingOrHibernating":      cluster.Neutral,
		"Hibernating True Hibernating":           cluster.Neutral,
		"Hibernating False ResumingOrRunning":    cluster.Neutral,
		"Hibernating False FailedToStop":         cluster.Bad,
		"PrivateLinkReady True Ready":            cluster.Good,
		"Provisioned False Provisioning":         cluster.Busy,
		"Provisioned False ProvisionStopped":     cluster.Bad,
		"ProvisionFailed False Succeeded":        cluster.Good,
		"ProvisionStopped True LimitReached":     cluster.Bad,
		"Pending True NoClusters":                cluster.Busy,
		"HubDeniedManagedCluster True HubDenied": cluster.Bad,
	} {
		if got := d.Conditions(rig.Objects(t, says(cd, condition))[0])[0].Tone; got != want {
			t.Errorf("%s is %s, want %s", condition, got, want)
		}
	}
}
