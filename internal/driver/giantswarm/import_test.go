package giantswarm_test

import (
	"strings"
	"testing"

	"slipway.dev/slipway/internal/cluster"
	"slipway.dev/slipway/internal/driver/drivertest"
)

const gitOpsApp = `apiVersion: application.giantswarm.io/v1alpha1
kind: App
metadata: {name: shop, namespace: org-acme, labels: {team: web, giantswarm.io/managed-by: flux}}
spec:
  catalog: cluster
  name: cluster-aws
  namespace: org-acme
  version: ""
  kubeConfig: {inCluster: true}
  install: {timeout: 10m}
  config: {configMap: {name: shop-config, namespace: org-acme}}
  userConfig: {configMap: {name: shop-user-values, namespace: org-acme}}
status: {release: {status: deployed}}
---
apiVersion: v1
kind: ConfigMap
metadata: {name: shop-config, namespace: org-acme}
data:
  base: |
    global:
      controlPlane:
        apiMode: private
        instanceType: m5.large
---
apiVersion: v1
kind: ConfigMap
metadata: {name: shop-user-values, namespace: org-acme}
data:
  values: |
    global:
      controlPlane:
        instanceType: m6i.large
`

func TestAnImportFollowsTheAppsReferences(t *testing.T) {
	result := offline(starter(t), "acme", "", "", []byte(gitOpsApp))
	text, app := rendered(t, result)
	drivertest.ExpectText(t, text, "apiMode: private", "instanceType: m6i.large", "name: shop", "team: web")
	if _, kept := app.GetLabels()["giantswarm.io/managed-by"]; kept {
		t.Error("Flux's label was kept")
	}
	for _, lost := range []string{"spec.install", "managed-by", "what the hub set: status"} {
		drivertest.ExpectProblem(t, result.Problems, cluster.Notice, lost)
	}
}

func TestProblemsInAConfigMapHaveTheLinesOfThePaste(t *testing.T) {
	for _, c := range []struct {
		old, mistake, want string
		line               int
	}{
		{"apiMode: private", "apiMode: secret", "apiMode", 22},
		{"instanceType: m6i.large", "instanceType: big", "instanceType", 32},
		{"instanceType: m5.large", "apiMode: public", "apiMode", 23},
		{"instanceType: m6i.large", "instanceType: m6i.large\n        <<: {instanceType: m5.large}", "merge key (<<) below it", 32},
		{"instanceType: m6i.large", "!!binary YQ==: 1", "tag on its key", 32},
		{"values: |", "values:", "must hold its values as text", 29},
		{"  base: |", "  other: x\n  base: |", "exactly one key", 18},
		{"name: shop-user-values, namespace: org-acme}\ndata", "name: another, namespace: org-acme}\ndata", "shop-user-values, which is not in the input", 12},
	} {
		problems := offline(starter(t), "acme", "", "", []byte(strings.Replace(gitOpsApp, c.old, c.mistake, 1))).Problems
		if got := drivertest.ExpectProblem(t, problems, cluster.Blocker, c.want); got.Line != c.line || got.Source != "input.yaml" {
			t.Errorf("%s is at %s:%d, want line %d", got, got.Source, got.Line, c.line)
		}
	}
}

func TestAnAppThatIsNoClusterIsNotImported(t *testing.T) {
	result := offline(starter(t), "acme", "", "", []byte(strings.Replace(gitOpsApp, "cluster-aws", "cluster-autoscaler", 1)))
	drivertest.ExpectProblem(t, result.Problems, cluster.Blocker, "holds neither values nor a cluster")
}

func TestAnotherProvidersClusterIsPointedOut(t *testing.T) {
	result := offline(starter(t), "acme", "", "", []byte(strings.Replace(gitOpsApp, "cluster-aws", "cluster-azure", 1)))
	drivertest.ExpectProblem(t, result.Problems, cluster.Warning, "written for cluster-azure")
}

func TestValuesOf049MoveToTodaysLayout(t *testing.T) {
	const old = `metadata:
  description: shop # a comment
baseDomain: example.com
managementCluster: hub
connectivity:
  bastion: {enabled: true}
  vpcMode: private
  containerRegistries:
    docker.io: [{endpoint: mirror.example.com}]
controlPlane:
  containerdVolumeSizeGB: 80
  kubeletVolumeSizeGB: 90
internal:
  kubernetesVersion: 1.24.14
global:
  release: {version: 34.5.0}
`
	for _, name := range []string{aws, aws773} {
		result := offline(drivertest.FromCorpus(t, d, name), "acme", "c1", "", []byte(old))
		text, _ := rendered(t, result)
		drivertest.ExpectText(t, text, "description: shop # a comment", "libVolumeSizeGB: 80", "    vpcMode: private", "    baseDomain: example.com", "  managementCluster: hub")
		drivertest.ExpectProblem(t, result.Problems, cluster.Notice, "global.components.containerd.containerRegistries: notice: was moved here")
		drivertest.ExpectProblem(t, result.Problems, cluster.Notice, "connectivity.bastion: notice: was removed")
		drivertest.ExpectProblem(t, result.Problems, cluster.Warning, "kubeletVolumeSizeGB: warning: was removed")
	}
	for _, name := range []string{aws049, azure, vsphere} {
		if moves := drivertest.FromCorpus(t, d, name).Moves; len(moves) > 0 {
			t.Errorf("%s has the moves %v", name, moves)
		}
	}
}

func TestAllOf049sDefaultsMove(t *testing.T) {
	result := offline(drivertest.FromCorpus(t, d, aws), "acme", "c1", hubValues, append(corpusFile(t, "templates", aws049, "values.yaml"), "---\n"+onRelease("34.5.0")...))
	if blockers := result.Problems.Where(cluster.Problem.Blocks); len(blockers) > 0 {
		t.Error(blockers)
	}
}

func TestAnImportAsksAboutEachSettingThatItChanges(t *testing.T) {
	pasted := strings.NewReplacer(
		"team: web,", "team: web, app-operator.giantswarm.io/version: 7.0.0,",
		"catalog: cluster", "catalog: mirror\n  extraConfigs: [{name: tuning, priority: 60}]",
		"name: cluster-aws", "name: release-aws", `version: ""`, "version: 34.5.0",
		"userConfig: {", "userConfig: {secret: {name: login, namespace: elsewhere}, ",
	).Replace(gitOpsApp)
	asked := offline(starter(t), "acme", "", "", []byte(pasted)).Problems.Where(cluster.Problem.IsLostSetting)
	for _, want := range []string{
		"app-operator.giantswarm.io/version to 0.0.0", "loses the catalog", "extraConfigs[0] no longer wins", "spec.name from release-aws",
		"spec.userConfig.secret.namespace", "from shop-user-values to shop-userconfig", "loses spec.config.configMap", "label team on to the Cluster",
	} {
		drivertest.ExpectProblem(t, asked, cluster.Notice, want)
	}
}
