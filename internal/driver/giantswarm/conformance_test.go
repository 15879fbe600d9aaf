package giantswarm_test

import (
	"slices"
	"testing"

	"slipway.dev/slipway/internal/cluster"
	"slipway.dev/slipway/internal/driver"
	"slipway.dev/slipway/internal/driver/drivertest"
)

func TestConformance(t *testing.T) {
	const common = "global:\n  managementCluster: hub\n  release: {version: 34.5.0}\n"
	hub := env(release(t, "aws-34.5.0", "7.7.3", "active"), release(t, "aws-35.0.0", "7.7.3", "active"),
		release(t, "azure-34.5.0", "5.4.2", "active"), release(t, "vsphere-34.5.0", "5.1.4", "active"))
	corpus := func(name, text string) drivertest.Case {
		return drivertest.Case{Template: drivertest.FromCorpus(t, d, name), Env: hub, Spec: cluster.Spec{Values: text}}
	}
	sharing := env(releases(t)...)
	sharing.Settings = []byte(`{"sharedConfigs": ["org-acme/tuning"]}`)
	drivertest.Run(t, drivertest.Suite{
		Driver: d,
		Cases: []drivertest.Case{
			{Name: "the starter with no values", Template: starter(t), Env: env(releases(t)...)},
			{Name: "the starter with labels and options", Template: starter(t), Env: sharing, Spec: cluster.Spec{
				Values: starter(t).Starter + "  metadata:\n    preventDeletion: true\n", Labels: map[string]string{"team": "0123"},
				Options: "extraConfigs: [{name: tuning, priority: 60}, {kind: secret, namespace: default, name: container-registries-configuration}]",
			}},
			{Name: "a release with a chart of its own", Template: starter(t), Env: hub, Spec: cluster.Spec{Values: "global:\n  release:\n    version: 35.0.0\n"}},
			corpus(aws, common+"  connectivity: {baseDomain: example.com}\n"),
			corpus(aws773, common+"  connectivity: {baseDomain: example.com}\n"),
			corpus(aws049, "baseDomain: example.com\n"),
			corpus(azure, common+"  providerSpecific: {subscriptionId: 12345678-abcd-1234-abcd-1234567abcde}\n"),
			corpus(vsphere, common+"  connectivity: {baseDomain: example.com}\n"),
		},
		Catalogs: []driver.HubSnapshot{
			drivertest.Snapshot(releases(t)...),
			drivertest.Snapshot(release(t, "aws-34.20.0", "7.7.3", "active")),
			drivertest.Snapshot(release(t, "aws-34.20.0", "7.7.3", "deprecated")),
		},
		Hubs:    []drivertest.Hub{{CRDs: []string{"giantswarm"}}},
		Success: success, SlowStart: slowStart, Failure: failure, Deletion: deletion,
	})
}

const (
	newApp = `{apiVersion: application.giantswarm.io/v1alpha1, kind: App,
  metadata: {namespace: org-acme, name: c1, annotations: {slipway.dev/release: 34.4.0}}}`
	newCluster = `{apiVersion: cluster.x-k8s.io/v1beta2, kind: Cluster,
  metadata: {namespace: org-acme, name: c1, labels: {release.giantswarm.io/version: 34.4.0}},
  status: {conditions: [{type: Available, status: "False"}, {type: InfrastructureReady, status: "False", message: the VPC is being made}]}}`
	available = `{kind: Cluster, status: {conditions: [{type: Available, status: "True"}, {type: InfrastructureReady, status: "True"}]}}`
)

func helm(status, reason string) string {
	return `{kind: App, status: {release: {status: ` + status + `, reason: "` + reason + `"}}}`
}

var success = drivertest.Story{
	{Changes: newApp, Want: cluster.Provisioning, Summary: "pick up the App", Version: "34.4.0"},
	{Changes: helm("pending-install", ""), Want: cluster.Provisioning, Summary: "Helm is installing"},
	{Changes: helm("deployed", ""), Want: cluster.Provisioning, Summary: "Cluster to appear"},
	{Changes: newCluster, Want: cluster.Provisioning, Summary: "the VPC is being made"},
	{Changes: available, Want: cluster.Ready},
}

var slowStart = drivertest.Story{
	{Changes: newApp, Want: cluster.Provisioning},
	{Changes: helm("some-new-word", "queued"), Want: cluster.Provisioning, Summary: "some-new-word: queued"},
	{Changes: helm("pending-install", "") + "\n---\n" + newCluster, Want: cluster.Provisioning},
	{Changes: available, Want: cluster.Provisioning, Summary: "Helm is installing"},
	{Changes: helm("DEPLOYED", ""), Want: cluster.Ready},
}

var failure = drivertest.Story{
	{Changes: newApp, Want: cluster.Provisioning},
	{Changes: helm("values-schema-violation", `cluster:\n- at '/internal': additional properties`), Want: cluster.Failed, Summary: "cluster: - at '/internal'"},
}

var deletion = slices.Concat(success, drivertest.Story{
	{Delivered: cluster.Delete, Changes: `{kind: App, metadata: {deletionTimestamp: "2026-01-01T00:00:00Z"}}`, Want: cluster.Deleting, Summary: "uninstall"},
	{Changes: `{kind: Cluster, status: {conditions: [{type: Deleting, status: "True", message: Waiting for the workers}]}}`, Want: cluster.Deleting, Summary: "the workers"},
})

func TestAnUpgradeLastsUntilTheClusterHasTheRelease(t *testing.T) {
	drivertest.Play(t, d, slices.Concat(success, drivertest.Story{
		{Delivered: cluster.Update, Changes: `{kind: App, metadata: {annotations: {slipway.dev/release: 34.5.0}}}`, Want: cluster.Updating, Summary: "from release 34.4.0 to 34.5.0", Version: "34.4.0"},
		{Changes: helm("pending-upgrade", ""), Want: cluster.Updating},
		{Changes: helm("deployed", "") + "\n---\n{kind: Cluster, metadata: {labels: {release.giantswarm.io/version: 34.5.0}}}", Want: cluster.Ready, Version: "34.5.0"},
	}))
}

func TestAFailedChangeDegradesAClusterThatStillRuns(t *testing.T) {
	drivertest.Play(t, d, slices.Concat(success, drivertest.Story{
		{Delivered: cluster.Update, Changes: helm("failed", "timed out"), Want: cluster.Degraded, Summary: "timed out"},
		{Changes: helm("cordoned", ""), Want: cluster.Degraded, Summary: "takes no changes"},
	}))
}

func TestAPauseIsNotReady(t *testing.T) {
	drivertest.Play(t, d, slices.Concat(success, drivertest.Story{
		{Changes: `{kind: Cluster, spec: {paused: true}}`, Want: cluster.Degraded, Summary: "The Cluster is paused"},
		{Changes: `{kind: Cluster, spec: {paused: null}}`, Want: cluster.Ready},
		{Changes: `{kind: App, metadata: {annotations: {app-operator.giantswarm.io/paused: "true"}}}`, Want: cluster.Degraded, Summary: "The App is paused"},
	}))
}
