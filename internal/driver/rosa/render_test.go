package rosa_test

import (
	"fmt"
	"slices"
	"strings"
	"testing"
	"testing/fstest"

	"slipway.dev/slipway/internal/catalog"
	"slipway.dev/slipway/internal/cluster"
	"slipway.dev/slipway/internal/driver"
	"slipway.dev/slipway/internal/driver/clusterapi"
	"slipway.dev/slipway/internal/driver/drivertest"
	"slipway.dev/slipway/internal/e2e/rig"
	"slipway.dev/slipway/internal/plan"
)

func TestReplicasGoOnTheMachinePoolUnlessItAutoscales(t *testing.T) {
	result := change(starter(t), gpu("replicas: 3"))
	expectField(t, result, "MachinePool", "spec.replicas", int64(3))
	expectField(t, result, "MachinePool", "spec.template.spec.bootstrap.dataSecretName", "")
	expectField(t, result, "MachinePool", "spec.template.spec.infrastructureRef.name", "c1-gpu")
	expectField(t, result, "ROSAMachinePool", "spec.replicas", nil)
	expectField(t, result, "ROSAMachinePool", "spec.nodePoolName", "gpu")
	expectField(t, change(starter(t), gpu("autoscaling: {minReplicas: 0, maxReplicas: 2}")), "MachinePool", "spec.replicas", nil)
}

func TestDerivedRolesAreThoseOfTheProvidersTemplate(t *testing.T) {
	upstream := objectOf(t, importCorpus(t, "cluster-template-rosa.yaml"), "ROSAControlPlane")
	derived := drivertest.MustBuild(t, d, withExisting(t))
	for key, arn := range driver.Field[map[string]any](upstream.Object, "spec", "rolesRef") {
		expectField(t, derived, "ROSAControlPlane", cluster.Path("spec.rolesRef").Key(key), arn)
	}
	for _, key := range []string{"installerRoleARN", "supportRoleARN", "workerRoleARN"} {
		expectField(t, derived, "ROSAControlPlane", cluster.Path("spec").Key(key), driver.Field[string](upstream.Object, "spec", key))
	}
}

func TestADerivedRoleNameIsCutToWhatIAMAllows(t *testing.T) {
	c := withExisting(t)
	c.Spec.Options = strings.Replace(roleNaming, "ops", "storefront", 1)
	expectField(t, drivertest.MustBuild(t, d, c), "ROSAControlPlane", "spec.rolesRef.networkARN",
		"arn:aws:iam::012345678901:role/storefront-openshift-cloud-network-config-controller-cloud-crede")
}

func TestEachClusterHasItsOwnNamespaceStackAndRoles(t *testing.T) {
	seen := map[string]bool{}
	for _, name := range []string{"default", "kube-system", "org-globex", strings.Repeat("n", 53) + "a", strings.Repeat("n", 53) + "b"} {
		c := starter(t)
		c.Spec.Name = name
		result := drivertest.MustBuild(t, d, c)
		namespace := objectOf(t, result, "Namespace").GetName()
		prefix := driver.Field[string](objectOf(t, result, "ROSARoleConfig").Object, "spec", "operatorRoleConfig", "prefix")
		if !strings.HasPrefix(namespace, "rosa-acme-") || seen[namespace] || seen[prefix] {
			t.Errorf("%s gets the namespace %s and the prefix %s", name, namespace, prefix)
		}
		seen[namespace], seen[prefix] = true, true
		expectField(t, result, "ROSANetwork", "spec.stackName", namespace)
	}
}

func TestLabelsReachTheClusterAndNotTheNamespaceThatIdentitiesSelect(t *testing.T) {
	c := starter(t)
	c.Spec.Labels = map[string]string{"tier": "gold"}
	result := drivertest.MustBuild(t, d, c)
	expectField(t, result, "Cluster", "metadata.labels.tier", "gold")
	expectField(t, result, "Namespace", "metadata.labels.tier", nil)
}

func TestTheCredentialDecidesTheIdentityAndTheSecret(t *testing.T) {
	result := change(starter(t), "identityRef: {kind: AWSClusterStaticIdentity, name: globex}\ncredentialsSecretRef: {name: globex}\nrosaClusterName: globex")
	expectProblems(t, result.Problems, "identityRef: notice", "credentialsSecretRef: notice", "rosaClusterName: notice")
	if manifests := result.Plan.Manifests(); strings.Contains(manifests, "globex") {
		t.Errorf("the values chose for themselves:\n%s", manifests)
	}
	for _, kind := range []string{"ROSAControlPlane", "ROSANetwork", "ROSARoleConfig"} {
		expectField(t, result, kind, "spec.identityRef.name", "prod")
	}
	for settings, want := range map[string]string{
		`{"identity": "a"}`: "unknown field", `{"identityKind": "Role"}`: "identityKind must be one of", `{"secretStore": "vault"}`: "go together",
	} {
		c := starter(t)
		c.Env = credential(settings)
		expectProblems(t, drivertest.Build(d, c).Problems, want)
	}
}

func TestOfflineAMissingCredentialOnlyWarns(t *testing.T) {
	c := starter(t)
	result := plan.Build(plan.Input{
		Driver: d, Template: c.Template, Env: driver.Env{Org: "acme", Namespace: "org-acme"}, Spec: cluster.Spec{Name: "c1", Values: c.Spec.Values}, Offline: true,
	})
	expectProblems(t, result.Problems, "credential: warning")
	expectField(t, result, "Cluster", "spec.controlPlaneRef.apiGroup", "controlplane.cluster.x-k8s.io")
}

func TestTeardownStartsWithTheClusterAndKeepsTheSecretToTheEnd(t *testing.T) {
	c := starter(t)
	c.Env = credential(`{"secretStore": "vault", "secretPath": "acme/ocm"}`)
	objects := change(c, gpu("")).Plan.Objects
	slices.Reverse(objects)
	slices.SortStableFunc(objects, func(a, b cluster.Object) int { return a.Teardown - b.Teardown })
	var got []string
	for _, object := range objects {
		got = append(got, fmt.Sprint(object.Teardown, ":", object.Kind))
	}
	want := "0:Cluster 0:ROSAControlPlane 1:MachinePool 1:ROSAMachinePool 1:ROSACluster 2:ROSANetwork 2:ROSARoleConfig 3:ExternalSecret 4:Namespace"
	if strings.Join(got, " ") != want {
		t.Errorf("got %v, want %s", got, want)
	}
}

// onHub gives a case a hub that holds the case's own objects, and an identity.
func onHub(t *testing.T, c drivertest.Case, identitySpec string) drivertest.Case {
	t.Helper()
	c.Env.Hub = drivertest.Snapshot(rig.Objects(t, drivertest.MustBuild(t, d, c).Plan.Manifests()+
		"---\n{apiVersion: infrastructure.cluster.x-k8s.io/v1beta2, kind: AWSClusterRoleIdentity, metadata: {name: prod}, spec: {"+identitySpec+"}}")...)
	return c
}

const admitAll = "allowedNamespaces: {}"

func TestAnIdentityThatWouldNotServeTheNamespaceWarns(t *testing.T) {
	for spec, admitted := range map[string]bool{
		"": false, admitAll: true, "allowedNamespaces: {list: [org-acme]}": false, "allowedNamespaces: {list: [rosa-acme-c1]}": true,
		"allowedNamespaces: {selector: {matchLabels: {slipway.dev/org: acme}}}": true, "allowedNamespaces: {selector: {matchLabels: {slipway.dev/org: globex}}}": false,
	} {
		if problems := drivertest.Build(d, onHub(t, starter(t), spec)).Problems; admitted {
			expectProblems(t, problems)
		} else {
			expectProblems(t, problems, "credential: warning: names the AWSClusterRoleIdentity prod, whose allowedNamespaces do not admit rosa-acme-c1")
		}
	}
	c := onHub(t, starter(t), admitAll)
	c.Env.Credentials[0].Name = "gone"
	expectProblems(t, drivertest.Build(d, c).Problems, "which the hub does not have")
}

func TestAnOlderHubGetsWhatItServes(t *testing.T) {
	c := withExisting(t)
	c.Spec.Values += gpu("")
	c = onHub(t, c, admitAll)
	c.Env.Hub.Versions[clusterapi.Cluster] = []string{clusterapi.V1Beta1}
	result := drivertest.MustBuild(t, d, c)
	expectField(t, result, "Cluster", "spec.controlPlaneRef.apiVersion", "controlplane.cluster.x-k8s.io/v1beta2")
	expectField(t, result, "MachinePool", "apiVersion", "cluster.x-k8s.io/v1beta1")
	expectField(t, result, "MachinePool", "spec.template.spec.infrastructureRef.apiGroup", nil)

	newer := starter(t)
	newer.Spec.Name, newer.Env.Hub = "c2", c.Env.Hub
	expectProblems(t, drivertest.Build(d, newer).Problems, "rosaNetworkRef: needs the kind ROSANetwork", "rosaRoleConfigRef: needs the kind ROSARoleConfig")
}

func TestAnEditIsComparedWithTheHub(t *testing.T) {
	c := starter(t)
	c.Spec.Values += gpu("")
	c = onHub(t, c, admitAll)
	live := c.Env.Hub.Get(driver.GroupKind{Group: clusterapi.ControlPlaneGroup, Kind: "ROSAControlPlane"}, "rosa-acme-c1", "c1-control-plane")
	driver.Field[map[string]any](live.Object, "spec")["fips"] = "Disabled"
	const resize = "defaultMachinePoolSpec: {instanceType: r5.xlarge}"
	expectProblems(t, change(c, resize).Problems)

	live.Object["status"] = map[string]any{"id": "2a", "version": "4.20.0", "availableUpgrades": []any{"4.20.1", "4.21.0"}, "availableChannels": []any{"stable-4.20"}}
	for text, want := range map[string][]string{
		"version: 4.20.1":        nil,
		gpu("replicas: 9"):       nil,
		resize:                   {"defaultMachinePoolSpec.instanceType: cannot be changed"},
		"region: us-east-2":      {"region: cannot be changed"},
		"additionalTags: {a: b}": {"additionalTags: cannot be changed"},
		"domainPrefix: shop":     {"domainPrefix: cannot be changed"},
		gpu("volumeSize: 100"):   {"machinePools.gpu.volumeSize: cannot be changed"},
		"channel: fast-4.20":     {"channel: must be one that the cluster is offered: stable-4.20"},
		"version: 4.19.0":        {"version: cannot go back from 4.20.0"},
		"version: 4.20.7":        {"version: warning: is not among the upgrades that the cluster is offered: 4.20.1, 4.21.0"},
		"version: 4.21.0":        {"versionGate: warning: must be Acknowledge"},
	} {
		t.Run(text, func(t *testing.T) { expectProblems(t, change(c, text).Problems, want...) })
	}
	zones := c
	zones.Spec.Options = "network: {availabilityZoneCount: 3}"
	expectProblems(t, drivertest.Build(d, zones).Problems, "options.network.availabilityZoneCount: cannot be changed")

	live.SetLabels(map[string]string{cluster.OrgLabel: "globex", cluster.ClusterLabel: "c1"})
	expectProblems(t, change(c, "version: 4.19.0").Problems)
}

func TestTheHubsComplaintsFindTheirValues(t *testing.T) {
	result := change(starter(t), gpu(""))
	for _, c := range []struct {
		kind, field string
		want        cluster.Path
	}{
		{"ROSAControlPlane", "spec.network.podCIDR", "network.podCIDR"},
		{"ROSAMachinePool", ".spec.taints[0].key", "machinePools.gpu.taints[0].key"},
		{"ROSAMachinePool", "spec.nodePoolName", "machinePools.gpu"},
		{"MachinePool", "spec.replicas", "machinePools.gpu.replicas"},
		{"ROSANetwork", "spec.region", "region"},
		{"ROSANetwork", "spec.stackName", ""},
		{"ROSAControlPlane", "metadata.name", ""},
	} {
		if got, found := d.Locate(objectOf(t, result, c.kind), c.field); got != c.want || found != (c.want != "") {
			t.Errorf("%s of a %s is at %q, want %q", c.field, c.kind, got, c.want)
		}
	}
}

func TestTemplateSettingsAreCheckedAndOffered(t *testing.T) {
	for settings, want := range map[string]string{"version: [4.19.0]": "unknown field", "versions: [v4.19.0]": "three numbers"} {
		folder := fstest.MapFS{"template.yaml": {Data: []byte("driver: rosa\nsettings: {" + settings + "}\n")}}
		if _, err := catalog.Load("own", folder, driver.NewSet(d)); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("%s gives %v, want %q", settings, err, want)
		}
	}
	if schema := string(starter(t).Template.Schema); !strings.Contains(schema, `"x-suggestions":["4.20.0"`) {
		t.Errorf("the versions are not offered in %s", schema)
	}
}
