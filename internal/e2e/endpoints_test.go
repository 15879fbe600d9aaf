package e2e

import (
	"fmt"
	"testing"

	"slipway.dev/slipway/internal/app"
	"slipway.dev/slipway/internal/e2e/rig"
)

const (
	endpointCluster     = "{apiVersion: cluster.x-k8s.io/v1beta2, kind: Cluster, metadata: {name: c, namespace: ns}, spec: {controlPlaneEndpoint: {host: api.example, port: 443}}}"
	rosaConsole         = "{apiVersion: controlplane.cluster.x-k8s.io/v1beta2, kind: ROSAControlPlane, metadata: {name: p, namespace: ns}, status: {consoleURL: 'https://console.example'}, spec: {%s}}"
	installedDeployment = `{apiVersion: hive.openshift.io/v1, kind: ClusterDeployment, metadata: {name: d, namespace: own},
  spec: {clusterPoolRef: {%s}, clusterMetadata: {adminKubeconfigSecretRef: {name: d-0-admin}}}, status: {apiURL: 'https://api.example', webConsoleURL: 'https://console.example'}}`
	eksControlPlane   = "{apiVersion: controlplane.cluster.x-k8s.io/v1beta2, kind: AWSManagedControlPlane, metadata: {name: p, namespace: ns}}"
	k0rdentDeployment = "{apiVersion: k0rdent.mirantis.com/v1beta1, kind: ClusterDeployment, metadata: {name: c, namespace: ns}, spec: {template: %s-1-0-2}}"
	sveltosCluster    = "{apiVersion: lib.projectsveltos.io/v1beta1, kind: SveltosCluster, metadata: {name: c, namespace: ns}, spec: {kubeconfigName: imported}, status: {ready: %t}}"
	nextDocument      = "\n---\n"
)

func TestEachBackEndKnowsItsEndpoints(t *testing.T) {
	t.Parallel()
	const plain = "[{ https://api.example:443  {ns c-kubeconfig value}}]"
	for _, c := range []struct{ driver, objects, want string }{
		{"capi", endpointCluster, plain},
		{"k0rdent", "{apiVersion: k0rdent.mirantis.com/v1beta1, kind: ClusterDeployment, metadata: {name: c, namespace: ns}}" + nextDocument + endpointCluster, plain},
		{"giantswarm", "{apiVersion: application.giantswarm.io/v1alpha1, kind: App, metadata: {name: c, namespace: ns}}" + nextDocument + endpointCluster, plain},
		{"capi", endpointCluster + nextDocument + eksControlPlane, "[{ https://api.example:443  {ns c-user-kubeconfig value}}]"},
		{"giantswarm", "{kind: App, metadata: {name: c, namespace: ns}}" + nextDocument + "{kind: Cluster, spec: {controlPlaneRef: {kind: AWSManagedControlPlane}}}", "[{   {ns c-user-kubeconfig value}}]"},
		{"k0rdent", fmt.Sprintf(k0rdentDeployment, "aws-eks") + nextDocument + eksControlPlane, "[{   {ns c-user-kubeconfig value}}]"},
		{"k0rdent", fmt.Sprintf(k0rdentDeployment, "adopted-cluster") + nextDocument + fmt.Sprintf(sveltosCluster, true), "[{   {ns imported }}]"},
		// Until it has reached a cluster, the Credential's Secret may hold anything.
		{"k0rdent", fmt.Sprintf(k0rdentDeployment, "adopted-cluster") + nextDocument + fmt.Sprintf(sveltosCluster, false), "[]"},
		{"rosa", endpointCluster + nextDocument + fmt.Sprintf(rosaConsole, ""), "[{ https://api.example:443 https://console.example {ns c-kubeconfig value}}]"},
		{"rosa", endpointCluster + nextDocument + fmt.Sprintf(rosaConsole, "enableExternalAuthProviders: true"), "[{ https://api.example:443 https://console.example {ns c-bootstrap-kubeconfig value}}]"},
		{"hive", fmt.Sprintf(installedDeployment, ""), "[{ https://api.example https://console.example {own d-0-admin kubeconfig}}]"},
		{
			"hive", "{apiVersion: hive.openshift.io/v1, kind: ClusterPool}" + nextDocument + fmt.Sprintf(installedDeployment, "poolName: p") + nextDocument + fmt.Sprintf(installedDeployment, "claimName: mine"),
			"[{mine https://api.example https://console.example {own d-0-admin kubeconfig}}]",
		},
	} {
		objects := rig.Objects(t, c.objects)
		if got := fmt.Sprint(app.Drivers()[c.driver].Endpoints(objects[0], objects[1:])); got != c.want {
			t.Errorf("%s: got %s, want %s", c.driver, got, c.want)
		}
	}
}
