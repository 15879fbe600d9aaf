package k0rdent_test

import (
	"slices"
	"strings"
	"testing"

	"slipway.dev/slipway/internal/cluster"
	"slipway.dev/slipway/internal/driver/drivertest"
)

// reports is a change to the ClusterDeployment's conditions.
func reports(conditions ...string) string {
	return "kind: ClusterDeployment\nstatus:\n  conditions:\n  - {" + strings.Join(conditions, "}\n  - {") + "}\n"
}

const (
	ready     = `type: Ready, status: "True", reason: Succeeded`
	installed = `type: HelmReleaseReady, status: "True", reason: InstallSucceeded`
	clusterUp = `type: CAPIClusterSummary, status: "True", reason: InfoReported`
	starting  = `type: CAPIClusterSummary, status: "False", reason: IssuesReported, message: "* WorkersAvailable:\n  * MachineDeployment c1-md: 0 available replicas"`
	failed    = `type: Ready, status: "False", reason: Failed, message: something`

	sveltosCluster = `
apiVersion: lib.projectsveltos.io/v1beta1
kind: SveltosCluster
metadata: {namespace: org-acme, name: c1, labels: {helm.toolkit.fluxcd.io/name: c1}}
spec: {kubeconfigName: imported}
`
	controller = `
apiVersion: cluster.x-k8s.io/v1beta2
kind: Machine
metadata: {namespace: org-acme, name: cp1, labels: {cluster.x-k8s.io/cluster-name: c1, cluster.x-k8s.io/control-plane: ""}}
status: {conditions: [{type: NodeHealthy, status: "False"}]}
`
	innerCluster = `
apiVersion: cluster.x-k8s.io/v1beta2
kind: Cluster
metadata: {namespace: org-acme, name: c1, labels: {helm.toolkit.fluxcd.io/name: c1}}
status: {conditions: [{type: Available, status: "True"}]}
---
apiVersion: controlplane.cluster.x-k8s.io/v1beta1
kind: K0sControlPlane
metadata: {namespace: org-acme, name: c1-cp, labels: {cluster.x-k8s.io/cluster-name: c1}}
spec: {version: v1.35.1+k0s.0}
status: {version: v1.35.1+k0s.0}
`
)

var (
	created = drivertest.Step{Want: cluster.Provisioning, Summary: "Waiting for k0rdent", Changes: `
apiVersion: k0rdent.mirantis.com/v1beta1
kind: ClusterDeployment
metadata: {namespace: org-acme, name: c1, generation: 1}
status: {observedGeneration: 1, k8sVersion: v1.35.0}
`}
	running = drivertest.Story{created, {Changes: reports(installed, clusterUp, ready), Want: cluster.Ready, Version: "v1.35.0"}}

	success = drivertest.Story{
		created,
		{Changes: reports(`type: TemplateReady, status: "True"`, ready), Want: cluster.Provisioning},
		{Changes: reports(installed), Want: cluster.Provisioning},
		{Changes: reports(starting, `type: Ready, status: "False", reason: Progressing`), Want: cluster.Provisioning, Summary: "c1-md: 0 available replicas"},
		{Changes: reports(clusterUp, `type: ServicesInReadyState, status: "False", reason: Progressing, message: 1/2`), Want: cluster.Provisioning, Summary: "add-ons: 1/2 ready"},
		{Changes: reports(`type: ServicesInReadyState, status: "True"`, ready) + "---" + innerCluster, Want: cluster.Ready, Version: "v1.35.1+k0s.0"},
	}
	slowStart = drivertest.Story{
		created,
		{Changes: reports(failed), Want: cluster.Provisioning, Summary: "something"},
		{Changes: reports(installed, starting), Want: cluster.Provisioning, Summary: "0 available replicas"},
		{Changes: reports(clusterUp, ready), Want: cluster.Ready},
	}
	failure = drivertest.Story{
		created,
		{Changes: reports(`type: HelmChartReady, status: "False", reason: Failed, message: "region:\n is required"`, failed), Want: cluster.Failed, Summary: "cannot be rendered: region: is required"},
		{Changes: reports(`type: HelmChartReady, status: "True"`, `type: HelmReleaseReady, status: Unknown, reason: Progressing, message: installing`), Want: cluster.Provisioning, Summary: "installing"},
		{Changes: reports(`type: HelmReleaseReady, status: "False", reason: InstallFailed, message: exceeded quota`), Want: cluster.Failed, Summary: "exceeded quota"},
	}
	deletion = slices.Concat(running, drivertest.Story{{
		Delivered: cluster.Delete, Want: cluster.Deleting, Summary: "Waiting for the HelmRelease",
		Changes: reports(`type: Deleting, status: "True", message: Waiting for the HelmRelease`) + "metadata: {deletionTimestamp: '2026-01-01T00:00:00Z'}",
	}})
)

func TestStatus(t *testing.T) {
	const deployment = "kind: ClusterDeployment\n"
	for name, story := range map[string]drivertest.Story{
		"a dry run that says Ready is not": {created, {Changes: reports(ready) + "spec: {dryRun: true}", Want: cluster.Failed, Summary: "dryRun"}},
		"an adopted cluster needs no Cluster": {created,
			{Changes: reports(installed, ready, `type: SveltosClusterReady, status: "True"`), Want: cluster.Ready}},
		"an adopted cluster is Ready once the hub has reached it": {created,
			{Changes: reports(installed, ready) + "---" + sveltosCluster, Want: cluster.Provisioning, Summary: "reach the adopted cluster"},
			{Changes: "{kind: SveltosCluster, status: {connectionStatus: Down, failureMessage: no route}}", Want: cluster.Failed, Summary: "no route"},
			{Changes: "{kind: SveltosCluster, status: {connectionStatus: Healthy, ready: true, version: v1.33.1}}", Want: cluster.Ready, Version: "v1.33.1"},
			{Changes: "{kind: SveltosCluster, spec: {paused: true}}", Want: cluster.Degraded, Summary: "paused"},
			{Changes: "{kind: SveltosCluster, status: {connectionStatus: Down}}", Want: cluster.Degraded, Summary: "cannot reach"}},
		"an adopted cluster on a regional hub goes by k0rdent's word": {created,
			{Changes: reports(ready) + "spec: {template: adopted-cluster-1-0-2}", Want: cluster.Provisioning},
			{Changes: reports(installed), Want: cluster.Ready}},
		"a paused Cluster is not Ready": slices.Concat(running, drivertest.Story{
			{Changes: innerCluster + "---\n{kind: Cluster, spec: {paused: true}}", Want: cluster.Degraded, Summary: "paused"}}),
		"a k0s controller is judged only if it is a node": slices.Concat(running, drivertest.Story{
			{Changes: innerCluster + "---" + controller, Want: cluster.Ready},
			{Changes: "{kind: Machine, status: {nodeRef: {name: cp1}}}", Want: cluster.Degraded, Summary: "machine cp1 has no healthy node"}}),
		"a hub with no summary is judged by the Cluster": {created,
			{Changes: reports(installed, ready), Want: cluster.Provisioning},
			{Changes: innerCluster, Want: cluster.Ready}},
		"a Cluster that was deleted by hand is a failure": slices.Concat(running, drivertest.Story{
			{Changes: reports(`type: CAPIClusterSummary, status: "False", reason: CAPIClusterMissing`), Want: cluster.Failed, Summary: "was deleted"}}),
		"a fault degrades a running cluster, and can clear": slices.Concat(running, drivertest.Story{
			{Changes: reports(`type: CredentialReady, status: "False", reason: Failed, message: gone`, failed), Want: cluster.Degraded, Summary: "gone"},
			{Changes: reports(`type: CredentialReady, status: "True"`, ready), Want: cluster.Ready}}),
		"a failed add-on is named": slices.Concat(running, drivertest.Story{
			{Changes: deployment + "status: {services: [{name: kyverno, state: Failed, failureMessage: timed out}]}", Want: cluster.Degraded, Summary: "kyverno failed: timed out"}}),
		"a pause is not Ready": slices.Concat(running, drivertest.Story{
			{Changes: reports(`type: Paused, status: "True"`, failed), Want: cluster.Degraded, Summary: "paused"}}),
		"an upgrade lasts until the new version is reported": slices.Concat(running, drivertest.Story{
			{Changes: innerCluster, Want: cluster.Ready},
			{Delivered: cluster.Update, Changes: deployment + "metadata: {generation: 2}", Want: cluster.Updating, Summary: "latest change"},
			{Changes: deployment + "status: {observedGeneration: 2}\n---\nkind: K0sControlPlane\nspec: {version: v1.36.3+k0s.2}", Want: cluster.Updating, Summary: "Upgrading"},
			{Changes: "kind: K0sControlPlane\nstatus: {version: v1.36.3+k0s.2}", Want: cluster.Ready}}),
	} {
		t.Run(name, func(t *testing.T) { drivertest.Play(t, d, story) })
	}
}

func TestOnlyAFaultLooksBad(t *testing.T) {
	for conditions, want := range map[string][]cluster.Tone{
		"{" + starting + "}, {" + failed + "}":                                     {cluster.Busy, cluster.Busy},
		`{type: TemplateReady, status: "False", reason: Failed}, {` + failed + "}": {cluster.Bad, cluster.Bad},
		`{type: Paused, status: "False"}, {type: Deleting, status: "True"}`:        {cluster.Good, cluster.Busy},
		`{type: HelmChartNameChanged, status: "True"}, {` + ready + "}":            {cluster.Bad, cluster.Good},
	} {
		var got []cluster.Tone
		for _, c := range d.Conditions(object(t, "ClusterDeployment", "c1", "status: {conditions: ["+conditions+"]}")) {
			got = append(got, c.Tone)
		}
		if !slices.Equal(got, want) {
			t.Errorf("%s: got %v, want %v", conditions, got, want)
		}
	}
}
