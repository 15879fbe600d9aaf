package hive_test

import (
	"cmp"
	"fmt"
	"slices"
	"strings"
	"testing"
	"testing/fstest"

	"slipway.dev/slipway/internal/catalog"
	"slipway.dev/slipway/internal/cluster"
	"slipway.dev/slipway/internal/driver"
	"slipway.dev/slipway/internal/driver/drivertest"
	"slipway.dev/slipway/internal/e2e/rig"
	"slipway.dev/slipway/internal/plan"
)

func TestWhatCannotWorkIsAProblemAtItsField(t *testing.T) {
	type labels = map[string]string
	for _, c := range []struct {
		template string
		spec     cluster.Spec
		want     string
	}{
		{spec: cluster.Spec{Name: strings.Repeat("a", 59)}, want: "cluster: is too long"},
		{spec: cluster.Spec{Name: "org"}, want: "cluster: would give the namespace org-acme"},
		{spec: cluster.Spec{Name: "kube-x"}, want: "cluster: would give the namespace kube-x-acme"},
		{template: pool, spec: cluster.Spec{Name: "openshift", Values: onAWS + "size: 1"}, want: "cluster: would give the namespace openshift-acme"},
		{spec: cluster.Spec{Options: "group: globex"}, want: "options.group: must be one of the org's groups: acme, region-one"},
		{spec: cluster.Spec{Options: "group: global"}, want: "options.group: cannot be global"},
		{spec: cluster.Spec{Options: "group: Region One"}, want: "options.group: must be at most 63"},
		{spec: cluster.Spec{Labels: labels{"clusterGroup": "globex"}}, want: "labels.clusterGroup: must be one of the org's groups"},
		{spec: cluster.Spec{Labels: labels{"cluster.open-cluster-management.io/clusterset": "globex"}}, want: "clusterset: is set by Slipway"},
		{spec: cluster.Spec{Labels: labels{"local-cluster": "true"}}, want: "labels.local-cluster: is set by Slipway or the hub"},
		{spec: cluster.Spec{Values: onAWS + "awsKeyPath: secret/data/globex/aws"}, want: "4: awsKeyPath: selects a credential"},
		{spec: cluster.Spec{Values: common + "platform: {aws: {region: us-east-1}, gcp: {region: us-east1, projectID: a}}"}, want: "3: platform"},
		{spec: cluster.Spec{Values: common + "platform: {aws: {}}"}, want: "platform.aws.region: is required"},
		{spec: cluster.Spec{Values: common + "platform: {azure: {region: eastus}}"}, want: "baseDomainResourceGroupName: is required"},
		{spec: cluster.Spec{Values: strings.Replace(onAzure, "eastus", "East US", 1)}, want: "region: is not a known region of Azure; did you mean eastus?"},
		{spec: cluster.Spec{Values: strings.Replace(onAWS, "4.20.24", "4.20", 1)}, want: "1: openshiftVersion: must be a full version"},
		{spec: cluster.Spec{Values: strings.Replace(onAWS, "example.com", "https://example.com", 1)}, want: "2: baseDomain: must be a DNS name"},
		{spec: cluster.Spec{Values: onAWS + "controlPlane: {count: 2}"}, want: "controlPlane.count: cannot be 2"},
		{spec: cluster.Spec{Values: onAWS + "workers: {count: -1}"}, want: "workers.count: must be"},
		{spec: cluster.Spec{Values: onAWS + "workers: {platform: {azure: {type: a}}}"}, want: "workers.platform.azure: is for Azure, and the cluster runs on AWS"},
		{spec: cluster.Spec{Values: onAWS + "workers: {platform: {aws: {iamRole: a}}}"}, want: "workers.platform.aws.iamRole: warning: reaches only the installer's workers"},
		{spec: cluster.Spec{Values: onAWS + "installConfig: {arbiter: {replicas: 9}}"}, want: "installConfig.arbiter: cannot be set here"},
		{spec: cluster.Spec{Values: onAWS + "installConfig: {networking: {machineNetwork: [{cidr: ten}]}}"}, want: "machineNetwork[0].cidr: must be an address range"},
		{spec: cluster.Spec{Values: onAWS + "installConfig: {networking: {machineNetwork: [{cidr: 172.30.0.0/20}]}}"}, want: "cidr: warning: overlaps 172.30.0.0/16"},
		{spec: cluster.Spec{Values: onAWS + "workers: {architecture: arm64}"}, want: "workers.platform.aws.amiID: warning: is needed"},
		{spec: cluster.Spec{Values: common + "platform: {aws: {region: us-east-1, subnets: [a, b]}}"}, want: "workers.platform.aws.zones: warning: must name the zones"},
		{spec: cluster.Spec{Values: common + "platform: {aws: {region: us-east-1, defaultMachinePlatform: {iamRole: a}}}"}, want: "defaultMachinePlatform.iamRole: warning: reaches only"},
		{template: pool, spec: cluster.Spec{Values: onAWS + "clusters: [One, one]"}, want: "clusters[1]: is in the list twice"},
		{template: pool, spec: cluster.Spec{Values: onAWS + "clusters: [a_b]"}, want: "clusters[0]: must be letters"},
		{template: pool, spec: cluster.Spec{Values: onAWS + "clusters: [" + strings.Repeat("a", 59) + "]"}, want: "clusters[0]: is too long"},
		{template: pool, want: "size: warning: leaves the pool with no cluster"},
	} {
		t.Run(c.want, func(t *testing.T) {
			c.spec.Values = cmp.Or(c.spec.Values, onAWS)
			expectProblems(t, serious(drivertest.Build(d, order(t, cmp.Or(c.template, deployment), c.spec)).Problems), c.want)
		})
	}
}

func TestACloudThatTheChartWouldRenderAsNoneIsRefused(t *testing.T) {
	result := drivertest.Build(d, order(t, deployment, cluster.Spec{Values: common + "platform: {openstack: {cloud: a}}"}))
	if !strings.Contains(fmt.Sprint(result.Problems), "platform: must hold exactly one of aws, azure and gcp") || len(result.Plan.Objects) > 0 {
		t.Errorf("got %v", result.Problems)
	}
}

func TestAPoolSaysHowManyClustersItKeepsRunning(t *testing.T) {
	for text, want := range map[string]string{
		"clusters: [a, b]":          "4 clusters running: 2 claimed and 2 spare",
		"clusters: [a]\nsize: 0":    "1 cluster running: 1 claimed and 0 spare",
		"clusters: [a]\nsize: 5":    "2 clusters running: 1 claimed and 1 spare, with 4 more installed and hibernating",
		"clusters: [a, b]\nsize: 1": "3 clusters running: 2 claimed and 1 spare",
	} {
		expectProblems(t, drivertest.Build(d, order(t, pool, cluster.Spec{Values: onAWS + text})).Problems, "size: notice: adds to the claims, so the pool keeps "+want)
	}
	expectFields(t, objectsOf(t, order(t, pool, cluster.Spec{Values: onAWS + "clusters: [a]\nsize: 0"})),
		"ClusterPool spec.size", "0", "ClusterClaim spec", "map[clusterPoolName:c1-acme]", "ClusterClaim metadata.namespace", "org-acme")
}

func TestADeploymentHasAllItsPartsAndGoesInASafeOrder(t *testing.T) {
	c := order(t, deployment, cluster.Spec{Values: onGCP + "workers: {platform: {gcp: {type: n2-standard-8}}}"})
	expectFields(t, objectsOf(t, c),
		"ClusterDeployment spec.installed", "<nil>", "ManagedClusterSet spec", "<nil>", "ManagedClusterSet metadata.name", "acme",
		"MachinePool metadata.name", "c1-acme-worker", "MachinePool spec.replicas", "3", "MachinePool spec.platform.gcp.type", "n2-standard-8",
		"ExternalSecret metadata.namespace", "c1-acme", `ExternalSecret spec.target.template.data.osServiceAccount\.json`, "{{ .gcpOsServiceAccount | toString }}")

	stages := make([][]string, 4)
	for _, object := range drivertest.MustBuild(t, d, c).Plan.Objects {
		stages[object.Teardown] = slices.Compact(append(stages[object.Teardown], object.Kind))
	}
	if got := fmt.Sprint(stages); got != "[[ManagedCluster] [ClusterDeployment] [Secret ExternalSecret MachinePool KlusterletAddonConfig] [Namespace ManagedClusterSet]]" {
		t.Errorf("the teardown is %s", got)
	}
}

func TestTheCredentialSaysWhereSecretsComeFrom(t *testing.T) {
	with := func(settings string) drivertest.Case {
		return withCredential(order(t, deployment, cluster.Spec{Values: onAWS}), settings)
	}
	expectFields(t, objectsOf(t, with(`{"secretStore": {"name": "own", "version": "v1beta1"}}`)),
		"ExternalSecret apiVersion", "external-secrets.io/v1beta1", "ExternalSecret spec.secretStoreRef.name", "own")

	oldHub := with("")
	oldHub.Env.Hub = drivertest.Snapshot(rig.Objects(t, "{apiVersion: external-secrets.io/v1beta1, kind: ExternalSecret}")...)
	expectFields(t, objectsOf(t, oldHub), "ExternalSecret apiVersion", "external-secrets.io/v1beta1")

	existing := objectsOf(t, with(`{"existingSecrets": {"cloud": "aws", "pullSecret": "pull"}}`))
	expectFields(t, existing, cd+" spec.platform.aws.credentialsSecretRef.name", "aws", cd+" spec.pullSecretRef.name", "pull", cd+" spec.provisioning.sshPrivateKeySecretRef", "<nil>")
	if fetched := ofKind(existing, "ExternalSecret"); len(fetched) > 0 {
		t.Errorf("still fetches %s", names(fetched))
	}

	expectProblems(t, drivertest.Build(d, with(`{"existingSecrets": {"cloud": "aws"}}`)).Problems, "needs both cloud and pullSecret")
	expectProblems(t, drivertest.Build(d, with(`{"store": {}}`)).Problems, `unknown field "store"`)

	narrow := with("")
	narrow.Env.Credentials[0].Allows = slices.DeleteFunc(narrow.Env.Credentials[0].Allows, func(key string) bool { return key == "secret/data/hub/aws" })
	expectProblems(t, drivertest.Build(d, narrow).Problems, "awsKeyPath: needs a path that the credential vault allows")
}

func TestVersionsComeFromTheHubsVisibleImageSets(t *testing.T) {
	c := order(t, deployment, cluster.Spec{Values: onAWS})
	sets := rig.Objects(t, string(corpus(t, "clusterimageset-img4.19.33-multi.yaml").Bytes))
	for name, visible := range map[string]string{"img4.9.1-multi-appsub": "true", "img4.21.0-multi-appsub": "false", "img4.22.0-x86-64-appsub": "true"} {
		set := sets[0].DeepCopy()
		set.SetName(name)
		set.SetLabels(map[string]string{"visible": visible})
		sets = append(sets, set)
	}
	c.Env.Hub = drivertest.Snapshot(sets...)
	if resolved := d.ResolveTemplate(c.Template, c.Env); !strings.Contains(string(resolved.Schema), `["4.19.33","4.9.1"]`) || !strings.Contains(resolved.Starter, "openshiftVersion: 4.19.33") {
		t.Errorf("the starter is:\n%s\nand the schema:\n%s", resolved.Starter, resolved.Schema)
	}
	expectProblems(t, drivertest.Build(d, c).Problems, "openshiftVersion: warning: cannot be installed until the hub has the ClusterImageSet img4.20.24-multi-appsub; it offers 4.19.33, 4.9.1")
	c.Spec.Values = strings.Replace(onAWS, "4.20.24", "4.21.0", 1)
	expectProblems(t, drivertest.Build(d, c).Problems)
}

func TestAnUpdateCannotChangeWhatHiveHoldsFixed(t *testing.T) {
	changed := strings.NewReplacer("4.20.24", "4.20.25", "example.com", "example.org", "us-east-1", "us-east-2").Replace(onAWS)
	for _, c := range []struct {
		template, values, options string
		want                      []string
	}{
		{deployment, onAWS + "workers: {count: 9}", "powerState: Hibernating", nil},
		{deployment, onAWS, "installAttemptsLimit: 2", []string{"options.installAttemptsLimit: must stay 1"}},
		{deployment, changed, "", []string{"1: openshiftVersion: cannot be changed", "2: baseDomain: cannot be changed", "3: platform.aws.region: cannot be changed"}},
		{deployment, onGCP, "", []string{"platform: cannot be changed"}},
		{deployment, onAWS, "group: region-one", []string{"options.group: must stay acme"}},
		{deployment, onAWS + "workers: {platform: {aws: {type: big}}}", "", []string{"workers.platform: cannot be changed"}},
		{deployment, onAWS + "controlPlane: {count: 1}", "", []string{"controlPlane: warning: is used only during an install"}},
		{pool, changed + "clusters: [b]", "", []string{"clusters: warning: no longer lists the claim a-acme, so its cluster will be destroyed", "clusters: warning: stay as they were installed"}},
		{pool, onAWS + "clusters: [a, b]", "group: region-one", []string{"options.group: must stay acme"}},
	} {
		first := order(t, c.template, cluster.Spec{Values: onAWS + "clusters: [a, b]"})
		result := plan.Build(plan.Input{
			Driver: d, Template: first.Template, Env: first.Env, Spec: cluster.Spec{Name: "c1", Values: c.values, Options: c.options},
			Operation: cluster.Update, BaseRevision: 1, Current: &plan.Revision{Spec: drivertest.MustBuild(t, d, first).Spec, Template: first.Template},
		})
		expectProblems(t, serious(result.Problems), c.want...)
	}
}

func TestTheHubsComplaintsFindTheirValues(t *testing.T) {
	objects := objectsOf(t, order(t, deployment, cluster.Spec{Values: onAWS}))
	for field, want := range map[string]cluster.Path{
		cd + " spec.platform.aws.region":         "platform.aws.region",
		cd + " spec.provisioning.imageSetRef":    "openshiftVersion",
		cd + " spec.pullSecretRef":               "",
		"MachinePool spec.replicas":              "workers.count",
		"MachinePool spec.platform.aws.zones[0]": "workers.platform.aws.zones[0]",
	} {
		kind, path, _ := strings.Cut(field, " ")
		if got, found := d.Locate(ofKind(objects, kind)[0], path); got != want || found != (want != "") {
			t.Errorf("%s leads to %q, want %q", field, got, want)
		}
	}
}

func TestATemplatesSettingsAreChecked(t *testing.T) {
	for settings, want := range map[string]string{"{}": "kind must be ClusterDeployment or ClusterPool", "{kind: ClusterPool, size: 1}": `unknown field "size"`} {
		folder := fstest.MapFS{"template.yaml": {Data: []byte("driver: hive\nsettings: " + settings)}}
		if _, err := catalog.Load("own", folder, driver.NewSet(d)); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("%s gives %v, want %s", settings, err, want)
		}
	}
}
