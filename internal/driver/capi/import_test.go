package capi_test

import (
	"fmt"
	"maps"
	"os"
	"reflect"
	"strings"
	"testing"
	"time"

	"slipway.dev/slipway/internal/cluster"
	"slipway.dev/slipway/internal/driver"
	"slipway.dev/slipway/internal/driver/drivertest"
	"slipway.dev/slipway/internal/e2e/need"
	"slipway.dev/slipway/internal/plan"
	"slipway.dev/slipway/internal/values"
)

func TestEveryClusterInTheCorpusComesBackWithItsMeaning(t *testing.T) {
	templates := map[string]string{
		"aws-ci-default.yaml":                "capi-aws-ci-default-v1beta1",
		"docker-development-mp-v1beta2.yaml": "capi-docker-quick-start-v1beta2",
		"docker-development-v1beta2.yaml":    "capi-docker-quick-start-v1beta2",
		"docker-e2e-v1beta1.yaml":            "capi-docker-e2e-cel-v1beta1",
		"docker-e2e-v1beta2.yaml":            "capi-docker-e2e-cel-v1beta2",
		"hetzner-quick-start-v1beta2.yaml":   "capi-hetzner-quick-start-v1beta2",
		"turtles-azure-aks-v1beta2.yaml":     "capi-turtles-azure-aks-v1beta2",
	}
	files, err := os.ReadDir(need.Corpus(t, "values", "capi"))
	if err != nil {
		t.Fatal(err)
	}
	for _, file := range files {
		t.Run(file.Name(), func(t *testing.T) {
			source := drivertest.CorpusValues(t, "capi/"+file.Name(), drivertest.ClusterctlVariables)
			c := drivertest.Case{Template: drivertest.FromCorpus(t, d, templates[file.Name()])}
			if strings.Contains(file.Name(), "v1beta1") {
				c.Env = olderHub
			}
			result := drivertest.MustBuild(t, d, c, source)
			if strings.Contains(fmt.Sprint(result), "hunter2") {
				t.Error("the pasted Secret shows")
			}
			documents, _ := values.Read(source)
			for _, m := range driver.Manifests(documents) {
				if m.GetKind() != "Cluster" {
					drivertest.ExpectProblem(t, result.Problems, cluster.Notice, driver.RefOf(m.Object).String()+" is left out")
					continue
				}
				if got, want := meaning(data(t, result.Plan.Manifests())), meaning(m.Object.Object); !reflect.DeepEqual(got, want) {
					t.Errorf("got %v\nwant %v", got, want)
				}
				if !maps.Equal(result.Spec.Labels, m.GetLabels()) {
					t.Errorf("got the labels %v, want %v", result.Spec.Labels, m.GetLabels())
				}
			}
		})
	}
}

// meaning flattens a Cluster's spec, ignoring its class, the order of its variables, and how numbers and durations are written.
func meaning(object map[string]any) map[cluster.Path]string {
	spec := values.Merge(driver.Field[map[string]any](object, "spec"))
	variables := map[string]any{}
	for _, variable := range driver.Items[map[string]any](spec, "topology", "variables") {
		variables[driver.Field[string](variable, "name")] = variable["value"]
	}
	leaves := map[cluster.Path]string{}
	for path, value := range values.Walk(values.Merge(spec, map[string]any{"topology": map[string]any{"variables": variables, "class": nil, "classNamespace": nil, "classRef": nil}})) {
		leaves[path] = fmt.Sprint(value)
		if duration, err := time.ParseDuration(leaves[path]); err == nil {
			leaves[path] = duration.String()
		}
	}
	return leaves
}

const pasted = `apiVersion: cluster.x-k8s.io/v1beta1
kind: Cluster
metadata:
  name: c1
  namespace: org-globex
  labels: {release: 1.40, cluster.x-k8s.io/cluster-name: c1}
  annotations: {example.com/owner: ops}
spec:
  paused: true
  topology:
    class: starter
    version: v1.34.1
    rolloutAfter: "2030-01-01T00:00:00Z"
    variables:
      - name: nodeLabels
        definitionFrom: inline
        value:
          # For the invoice.
          account: 012345678901
      - name: environment
        value: staging
status: {phase: Provisioned}
`

func paste(t *testing.T, text string) plan.Result {
	return drivertest.Build(d, drivertest.Case{Template: starter(t)}, values.Source{Name: "cluster.yaml", Bytes: []byte(text)})
}

func TestAnImportListsWhatItLeavesOut(t *testing.T) {
	result := paste(t, pasted)
	// What the hub set shares one notice, at the first such field.
	for field, line := range map[string]int{
		"metadata.namespace": 5, "cluster-name": 6, "metadata.annotations": 7, "spec.paused": 9,
		"spec.topology.rolloutAfter": 13, "spec.topology.variables[0].definitionFrom": 16, "status": 6,
	} {
		if notice := drivertest.ExpectProblem(t, result.Problems, cluster.Notice, field); notice.Source != "cluster.yaml" || notice.Line != line {
			t.Errorf("%s is at %s:%d, want line %d", field, notice.Source, notice.Line, line)
		}
	}
	drivertest.ExpectText(t, result.Spec.Values, "# For the invoice.")
	drivertest.ExpectText(t, result.Plan.Manifests(), `account: "012345678901"`, `release: "1.40"`, "namespace: org-acme")
}

func TestAProblemInAPasteIsAtItsLine(t *testing.T) {
	for _, test := range []struct {
		old, new, want string
		line           int
	}{
		{"value: staging", "value: qa", "variables.environment", 21},
		{"v1.34.1", "${KUBERNETES_VERSION}", "KUBERNETES_VERSION", 12},
		{"name: environment", "name: nodeLabels", "sets the variable nodeLabels twice", 20},
		{"value: staging", "valu: staging", "needs a name and a value", 20},
		{"topology:", "other:", "has no spec.topology", 8},
	} {
		if problem := drivertest.ExpectProblem(t, paste(t, strings.Replace(pasted, test.old, test.new, 1)).Problems, cluster.Blocker, test.want); problem.Line != test.line {
			t.Errorf("%s is at line %d, want %d", problem, problem.Line, test.line)
		}
	}
}

func TestAnImportAddsNoWorkersFromTheTemplate(t *testing.T) {
	if manifests := paste(t, pasted).Plan.Manifests(); manifests == "" || strings.Contains(manifests, "workers") || strings.Contains(manifests, "replicas") {
		t.Errorf("got:\n%s", manifests)
	}
}

func TestAnImportGainsNoDefaultWithoutSayingSo(t *testing.T) {
	template := starter(t)
	template.Defaults = `version: v1.34.1
controlPlane: {metadata: {labels: {tier: gold}}}
clusterNetwork: {pods: {cidrBlocks: [10.0.0.0/16]}}
variables: {environment: staging}
`
	result := build(template, `{apiVersion: cluster.x-k8s.io/v1beta2, kind: Cluster, metadata: {name: c1},
  spec: {topology: {classRef: {name: starter}, version: v1.34.1, controlPlane: {metadata: {labels: {team: web}}}}}}`)
	manifests := result.Plan.Manifests()
	if !strings.Contains(manifests, "team: web") || strings.Contains(manifests, "gold") || strings.Contains(manifests, "clusterNetwork") {
		t.Errorf("got %s%v", manifests, result.Problems)
	}
	if notice := drivertest.ExpectProblem(t, result.Problems, cluster.Notice, "gains variables.environment"); !notice.LostSetting {
		t.Error("the user is not asked about it")
	}
}
