package hive_test

import (
	"strings"
	"testing"

	"slipway.dev/slipway/internal/cluster"
	"slipway.dev/slipway/internal/driver"
	"slipway.dev/slipway/internal/driver/drivertest"
	"slipway.dev/slipway/internal/plan"
	"slipway.dev/slipway/internal/values"
)

const hubFile = `clusterGroup:
  name: hub
  managedClusterGroups:
    - name: region-one
      acmlabels:
        - {name: clusterGroup, value: region-one}
        - {name: live, value: true}
        - {name: release, value: 1.40}
      clusterSelector: {matchLabels: {a: b}}
      clusterDeployments:
        first:
          name: shop
          # Near the warehouse.
          openshiftVersion: 4.20.24
          baseDomain: example.com
          platform: {aws: {region: ap-southwest-1}}
        second:
          name: bank
          openshiftVersion: 4.20.24
          baseDomain: example.com
          platform: {azure: {region: westca, baseDomainResourceGroupName: dns}}
      clusterPools:
        third:
          name: ci
          openshiftVersion: 4.20.24
          baseDomain: example.com
          platform: {aws: {region: us-east-1}}
          clusters: [One]
`

func TestThePortalListsAHubsEntriesAndImportsThePickedOne(t *testing.T) {
	build := func(template, name, text string) plan.Result {
		c := order(t, template, cluster.Spec{Name: name, Values: text})
		return plan.Build(plan.Input{Driver: d, Template: c.Template, Env: c.Env, Spec: c.Spec})
	}
	listed := build(deployment, "", hubFile)
	if len(listed.Found) != 3 || listed.Spec.Values != hubFile {
		t.Errorf("found %v, and kept:\n%s", listed.Found, listed.Spec.Values)
	}
	const rest, selector, toPool = "2: notice: only clusters are imported, which leaves out clusterGroup.name", "9: notice: clusterGroup.managedClusterGroups[0].clusterSelector is left out",
		"template: notice: cannot make ci: give the same input to the template hive-pool"
	expectProblems(t, listed.Problems, rest, toPool, "cluster: must be one of the clusters in the input: shop, bank")

	picked := build(deployment, "shop", listed.Spec.Values)
	expectProblems(t, picked.Problems, rest, selector, toPool, `16: platform.aws.region: warning: "ap-southwest-1" is not a known region of AWS; did you mean ap-southeast-1?`)
	if spec := picked.Spec; !strings.HasPrefix(spec.Values, "name: shop\n# Near the warehouse.\n") || spec.Options != "group: region-one\n" || spec.Labels["live"] != "true" || spec.Labels["release"] != "1.40" {
		t.Errorf("imported %+v", spec)
	}
	expectProblems(t, serious(build(deployment, "bank", hubFile).Problems), `21: platform.azure.region: warning: "westca" is not a known region of Azure; did you mean westus?`)
	expectProblems(t, serious(build(deployment, "ci", hubFile).Problems), "template: cannot make ci")
	if all := build(pool, "", hubFile).Found; len(all) != 3 || all[0].Template != deployment || all[2].Pick != 3 || all[2].Options != "group: region-one" {
		t.Errorf("the template for pools lists %+v", all)
	}
}

func TestRenderMakesAllEntriesOrTheNamedOne(t *testing.T) {
	for _, c := range []struct{ template, name, want string }{
		{deployment, "", "shop-region-one region-one bank-region-one ci-region-one"},
		{pool, "unmatched", "region-one ci-region-one shop-region-one bank-region-one"},
		{deployment, "bank", "bank-region-one region-one"},
		{deployment, "ci", "region-one ci-region-one"},
	} {
		objects, problems := renderAll(t, c.template, c.name, file(hubFile))
		if got := names(ofKind(objects, cd, "ClusterPool", "ManagedClusterSet")); got != c.want || problems.HasBlocker() {
			t.Errorf("%s, --name %q: got %s, want %s; %v", c.template, c.name, got, c.want, problems)
		}
	}
}

func TestFaultsInAHubsFileShowAtTheirLines(t *testing.T) {
	for _, c := range []struct{ name, old, new, want string }{
		{"ci", "    - name: region-one", "    - targetRevision: main", "4: the group clusterGroup.managedClusterGroups[0] needs a name"},
		{"ci", "baseDomain: example.com\n          platform: {aws: {region: us-east-1}}", "platform: {aws: {region: us-east-1}}", "23: baseDomain: is required"},
		{"ci", "{name: live, value: true}", "live", "7: clusterGroup.managedClusterGroups[0].acmlabels[1] needs a name and a value"},
		{"", "name: ci", "size: 1", "23: clusterGroup.managedClusterGroups[0].clusterPools.third needs a name"},
		{"", "        third:", "        junk: 7\n        third:", "23: clusterGroup.managedClusterGroups[0].clusterPools.junk needs a name"},
		{"ci", "      clusterDeployments:\n", "      clusterDeployments: none\n      other:\n", "10: clusterGroup.managedClusterGroups[0].clusterDeployments must be a list or a map"},
	} {
		_, problems := renderAll(t, pool, c.name, file(strings.Replace(hubFile, c.old, c.new, 1)))
		_, message, _ := strings.Cut(c.want, " ")
		expectProblems(t, problems.Where(func(p cluster.Problem) bool { return p.Blocks() && strings.Contains(p.String(), message) }), c.want)
	}
}

func TestEveryFileOfTheCorpusImportsOrSaysWhyNot(t *testing.T) {
	const noGroups, noCluster = "the input holds no cluster: no group", "neither values nor a cluster"
	for files, want := range map[string][]string{
		"common-acm-test-values.yaml":            nil,
		"common-acm-chart-output.yaml":           nil,
		"acm-chart-values.yaml":                  {noGroups},
		"multicloud-gitops-values-hub.yaml":      {noGroups},
		"multicluster-devsecops-values-hub.yaml": {noGroups},
		"klusterletaddonconfig-sample.yaml":      {noCluster},
		"clusterimageset-img4.20.24-multi.yaml":  {noCluster},
		"hive-sample-machinepool.yaml":           {noCluster},
		"hive-sample-clusterdeployment.yaml hive-sample-machinepool.yaml": {
			"openshiftVersion: is required", "6: warning: ClusterDeployment/foo does not end in the name of a group", "20: warning: ClusterDeployment/foo comes with no install config",
		},
	} {
		t.Run(files, func(t *testing.T) {
			var sources []values.Source
			for name := range strings.FieldsSeq(files) {
				sources = append(sources, corpus(t, name))
			}
			objects, problems := renderAll(t, deployment, "", sources...)
			expectProblems(t, serious(problems), want...)
			if want == nil && len(ofKind(objects, "ClusterPool")) != 2 {
				t.Errorf("rendered %s", names(objects))
			}
		})
	}
}

func TestHivesOwnSampleImportsOnceItHasAVersion(t *testing.T) {
	result := drivertest.MustBuild(t, d, order(t, deployment, cluster.Spec{Name: "foo"}),
		corpus(t, "hive-sample-clusterdeployment.yaml"), corpus(t, "hive-sample-machinepool.yaml"), file("openshiftVersion: 4.20.24"))
	expectProblems(t, result.Problems, "does not end in the name of a group", "no install config", "loses the image set clusterimageset-sample",
		"delete-after", "spec.preserveOnDelete", "spec.platform.aws.credentialsSecretRef")
	expectFields(t, objectsOf(t, order(t, deployment, result.Spec)), "MachinePool spec.platform.aws", "map[rootVolume:map[iops:100 size:22 type:gp2] type:m4.large]")
}

func TestAnImportListsWhatAnInstallConfigLosesAndKeepsNoSecret(t *testing.T) {
	c := order(t, deployment, cluster.Spec{Values: onAWS})
	manifests := strings.NewReplacer(`pullSecret: ""`, "pullSecret: marker\n    arbiter: {replicas: 1}").Replace(drivertest.MustBuild(t, d, c).Plan.Manifests())
	c.Spec.Values = manifests
	result := drivertest.MustBuild(t, d, c)
	expectProblems(t, result.Problems, "InstallConfig/c1 loses pullSecret", "InstallConfig/c1 loses arbiter")
	if strings.Contains(result.Spec.Values+result.Plan.Manifests(), "marker") {
		t.Error("the pull secret was kept")
	}
}

func TestAPasteOfPoolsSuggestsOnlyThePoolTemplate(t *testing.T) {
	templates := []cluster.Template{drivertest.BuiltIn(t, d, deployment), drivertest.BuiltIn(t, d, pool)}
	suggestions, _ := plan.SuggestTemplates(templates, driver.NewSet(d), []values.Source{corpus(t, "common-acm-test-values.yaml")})
	if len(suggestions) != 1 || suggestions[0].Template.Name != pool {
		t.Errorf("suggested %d templates", len(suggestions))
	}
}
