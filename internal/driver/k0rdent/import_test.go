package k0rdent_test

import (
	"fmt"
	"os"
	"regexp"
	"strings"
	"testing"

	"slipway.dev/slipway/internal/cluster"
	"slipway.dev/slipway/internal/driver"
	"slipway.dev/slipway/internal/driver/drivertest"
	"slipway.dev/slipway/internal/e2e/need"
	"slipway.dev/slipway/internal/plan"
	"slipway.dev/slipway/internal/values"
)

// offline plans a paste as `slipway render` does.
func offline(template cluster.Template, source values.Source) plan.Result {
	env := driver.Env{Org: "acme", Namespace: "org-acme"}
	return plan.Build(plan.Input{Driver: d, Template: d.ResolveTemplate(template, env), Env: env, Sources: []values.Source{source}, Offline: true})
}

func paste(t *testing.T, text string) plan.Result {
	return offline(drivertest.FromCorpus(t, d, "k0rdent-docker-hosted-cp"), values.Source{Name: "paste", Bytes: []byte(text)})
}

func TestEveryClusterInTheCorpusImports(t *testing.T) {
	const identity = "clusterIdentity: notice: was removed"
	expected := map[string]struct {
		chart    string
		problems []string
	}{
		"hmc-v0.0.5-aws-managedcluster.yaml":   {chart: "aws-standalone-cp"},
		"kcm-aks-clusterdeployment.yaml":       {chart: "azure-aks"},
		"kcm-aws-clusterdeployment.yaml":       {chart: "aws-standalone-cp"},
		"kcm-azure-clusterdeployment.yaml":     {chart: "azure-standalone-cp"},
		"kcm-docker-clusterdeployment.yaml":    {chart: "docker-hosted-cp"},
		"kcm-eks-clusterdeployment.yaml":       {chart: "aws-eks"},
		"kcm-gke-clusterdeployment.yaml":       {chart: "gcp-gke"},
		"kcm-openstack-clusterdeployment.yaml": {chart: "openstack-standalone-cp"},
		"kcm-vsphere-clusterdeployment.yaml":   {"vsphere-standalone-cp", []string{"vsphere.password: warning: is a secret", "vsphere.username: warning: is not a known setting"}},
		"kof-aws-eks-child.yaml":               {"aws-eks", []string{identity}},
		"kof-aws-standalone-child.yaml":        {"aws-standalone-cp", []string{identity}},
		"kof-aws-standalone-regional.yaml":     {"aws-standalone-cp", []string{identity}},
		"kof-azure-standalone-child.yaml":      {"azure-standalone-cp", []string{identity}},
	}
	files, err := os.ReadDir(need.Corpus(t, "values", "k0rdent"))
	if err != nil {
		t.Fatal(err)
	}
	for _, file := range files {
		t.Run(file.Name(), func(t *testing.T) {
			content, err := os.ReadFile(need.Corpus(t, "values", "k0rdent", file.Name()))
			if err != nil {
				t.Fatal(err)
			}
			filled := strings.Replace(string(content), "${VSPHERE_PASSWORD}", "hunter2", 1)
			filled = regexp.MustCompile(`\$\{\w+\}`).ReplaceAllString(filled, "x1")
			source := values.Source{Name: file.Name(), Bytes: []byte(filled)}
			want, isCluster := expected[file.Name()]
			if !isCluster {
				expectProblems(t, offline(builtIn(t), source).Problems, "manifest of kind ClusterTemplate")
				return
			}
			result := offline(drivertest.FromCorpus(t, d, "k0rdent-"+want.chart), source)
			expectProblems(t, result.Problems, append(want.problems, "loses metadata.namespace", "template: warning: the input was written for "+want.chart+"-")...)
			expectField(t, result, "spec.template", want.chart)
			if all := fmt.Sprintf("%+v", result); strings.Contains(all, "hunter2") || strings.Contains(result.Plan.Manifests(), "kcm-system") {
				t.Errorf("a secret or another namespace is in %s", all)
			}
			if strings.Contains(filled, "kof-cluster-role: child") {
				expectField(t, result, `spec.config.clusterLabels.k0rdent\.mirantis\.com/kof-cluster-role`, "child")
				expectField(t, result, "spec.cleanupOnDeletion", "true")
			}
		})
	}
}

const header = "apiVersion: k0rdent.mirantis.com/v1beta1\nkind: ClusterDeployment\nmetadata: {name: c1}\nspec:\n  template: docker-hosted-cp\n  credential: stub\n"

func TestAnImportKeepsCommentsAndLines(t *testing.T) {
	result := paste(t, header+"  config:\n    workersNumber: many # for the launch\n")
	expectProblems(t, result.Problems, "workersNumber: must be a")
	if result.Problems[0].Line != 8 || result.Spec.Values != "workersNumber: many # for the launch\n" {
		t.Errorf("got line %d and the values %q", result.Problems[0].Line, result.Spec.Values)
	}
}

func TestAnImportListsWhatItLeavesOut(t *testing.T) {
	result := paste(t, header+`  dryRun: true
  serviceSpec:
    templateResourceRefs: [{identifier: a, resource: {kind: Secret, namespace: org-globex, name: theirs}}]
status: {observedGeneration: 1}
---
{apiVersion: k0rdent.mirantis.com/v1beta1, kind: Credential, metadata: {name: stub}}
`)
	expectProblems(t, result.Problems, "warning: ClusterDeployment/c1 loses spec.dryRun", "loses spec.serviceSpec", "loses what the hub set: status", "Credential/stub is left out")
	expectField(t, result, "spec", "{template: docker-hosted-cp, credential: stub, config: {}}")
}

func TestAConfigThatIsNoMapIsRefused(t *testing.T) {
	expectProblems(t, paste(t, header+"  config: |\n    workersNumber: 2\n").Problems, "must have a map of the chart's values")
}

func TestOnlyK0rdentsOwnKindsImport(t *testing.T) {
	old := strings.NewReplacer("k0rdent.mirantis.com/v1beta1", "hmc.mirantis.com/v1alpha1", "ClusterDeployment", "ManagedCluster").Replace(header)
	expectField(t, paste(t, old+"  services: [{name: a, template: b}]\n"), "spec.serviceSpec.services", "[{name: a, template: b}]")
	expectProblems(t, paste(t, strings.Replace(header, "k0rdent.mirantis.com", "hive.openshift.io", 1)).Problems, "holds neither values nor a cluster")
	expectProblems(t, paste(t, strings.Replace(old, "hmc.mirantis.com", "cluster.open-cluster-management.io", 1)).Problems, "holds neither values nor a cluster")
}

func TestAPasteSuggestsTheTemplateOfItsChart(t *testing.T) {
	templates := []cluster.Template{builtIn(t), drivertest.FromCorpus(t, d, "k0rdent-aws-standalone-cp"), drivertest.FromCorpus(t, d, "k0rdent-aws-eks")}
	suggestions, _ := plan.SuggestTemplates(templates, driver.NewSet(d), []values.Source{drivertest.CorpusValues(t, "k0rdent/kof-aws-eks-child.yaml", nil)})
	if len(suggestions) == 0 || suggestions[0].Template.Name != "k0rdent-aws-eks" {
		t.Errorf("got %v", suggestions)
	}
}
