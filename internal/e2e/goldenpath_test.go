package e2e

import (
	"net/http"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	apierrors "k8s.io/apimachinery/pkg/api/errors"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"sigs.k8s.io/yaml"

	"slipway.dev/slipway/internal/app"
	"slipway.dev/slipway/internal/cluster"
	"slipway.dev/slipway/internal/config"
	"slipway.dev/slipway/internal/demo/demotest"
	"slipway.dev/slipway/internal/driver"
	"slipway.dev/slipway/internal/e2e/browser"
	"slipway.dev/slipway/internal/e2e/rig"
	"slipway.dev/slipway/internal/expect"
	"slipway.dev/slipway/internal/rbac"
)

// fitsOnALaptop is true if the form ends above its bar of buttons in a window that is 768 pixels high.
const fitsOnALaptop = `document.querySelector("#basics").getBoundingClientRect().bottom + scrollY + document.querySelector(".editor-bar").offsetHeight < 768`

func goldenPathInTheDemo(t *testing.T, d demotest.Demo) {
	tab := browser.Open(t)
	tab.Emulate(1366, "light")
	signIn(tab, d.URL, "globex-dev")
	tab.ClickThrough("nav a", "Catalog")
	tab.See(".offer:first-child", "110 USD a month")
	tab.ClickThrough(".offer:first-child h2 a", "Standard cluster")
	equal(t, "the form fits", tab.Eval(fitsOnALaptop), "true")
	tab.Type("#name", "golden")
	tab.Click(`[name="choice.size"][value=large]`, "")
	tab.See("#price", "913 USD")
	tab.Click(`[name="choice.size"][value=medium]`, "")
	tab.See("#price", "256 USD")
	tab.Inspect("golden-form")
	review(tab, "example.large", "replicas: 3", "kind: ClusterResourceSet")
	tab.See("form.card", "256 USD a month")
	tab.ClickThrough("button", "Submit request")
	tab.ClickThrough("a", "Watch the cluster")
	tab.See("#phase", "Ready")
	tab.See("#add-ons", "have been applied")
	tab.Visit(d.URL + "/orgs/globex/templates/standard")
	tab.See("#clusters", "golden")
	tab.Inspect("golden-template")
}

func writeFiles(t *testing.T, folder string, files map[string]string) {
	t.Helper()
	must(t, os.MkdirAll(folder, 0o700))
	for name, text := range files {
		must(t, os.WriteFile(filepath.Join(folder, name), []byte(text), 0o600))
	}
}

const awsPath = `title: AWS
driver: giantswarm
settings: {chart: cluster-aws, releases: [34.5.0]}
objects: [logging.yaml]
values:
  global:
    managementCluster: main
    connectivity: {baseDomain: example.com}
    release: {version: 34.5.0}
    providerSpecific: {region: eu-west-1}
expose:
  - {path: global.metadata.description, title: Purpose, help: In a few words.}
  - {path: global.providerSpecific.region, title: Region, help: For good., enum: [eu-west-1, us-east-1]}
  - {path: global.release.version, title: Release, help: Of Giant Swarm., enum: [34.5.0]}
  - {path: global.nodePools.general.minSize, title: Fewest nodes, help: " ", minimum: 1, maximum: 20}
  - {path: global.nodePools.general.maxSize, title: Most nodes, help: " ", minimum: 1, maximum: 20}
choices:
  - name: size
    title: Size
    default: small
    options:
      - {name: small, values: {global: {nodePools: {general: {instanceType: m6i.xlarge, minSize: 1, maxSize: 3}}}}}
      - {name: medium, values: {global: {nodePools: {general: {instanceType: m6i.2xlarge, minSize: 3, maxSize: 6}}}}}
      - {name: large, values: {global: {nodePools: {general: {instanceType: m6i.4xlarge, minSize: 6, maxSize: 20}}}}}
`

const loggingAddOn = `apiVersion: addons.cluster.x-k8s.io/v1alpha1
kind: HelmChartProxy
metadata: {name: "${CLUSTER_NAME}-logging"}
spec:
  clusterSelector: {matchLabels: {cluster.x-k8s.io/cluster-name: "${CLUSTER_NAME}"}}
  repoURL: https://charts.example.com
  chartName: logging
`

func TestConformance_AGoldenPathOverClusterAWSIsShortAndStaysClosed(t *testing.T) {
	t.Parallel()
	chart, folder := corpus(t, "templates", "giantswarm-cluster-aws"), filepath.Join(t.TempDir(), "aws")
	writeFiles(t, folder, map[string]string{"template.yaml": awsPath, "logging.yaml": loggingAddOn})
	for _, name := range []string{"values.yaml", "values.schema.json"} {
		must(t, os.Symlink(filepath.Join(chart, name), filepath.Join(folder, name)))
	}
	equal(t, "under 50 lines", strings.Count(awsPath+loggingAddOn, "\n") < 50, true)
	s := startSite(t, bareHub(t), "hubs:", "templates: ["+folder+"]\nhubs:", "{name: git, hub: hub,", "{name: git,",
		"    approvals: 1", "    approvals: 1\n    credentials: [{name: default, driver: giantswarm}]")
	dev := s.as("dev")

	tab := browser.Open(t)
	tab.Emulate(1366, "light")
	tab.UseToken(dev.token)
	tab.Visit(dev.url + "/orgs/acme/new/aws")
	equal(t, "fields", tab.Eval(`document.querySelectorAll("#values_essentials .setting").length`), "5")
	equal(t, "the form fits", tab.Eval(fitsOnALaptop), "true")
	tab.Inspect("golden-aws")

	order := fields{"kind": "create", "cluster": "one", "template": "aws", "target": "git", "choices": fields{"size": "medium"}}
	dev.post("/requests/preview", order).expect(http.StatusOK, "m6i.2xlarge", "one-logging")

	schema, err := os.ReadFile(filepath.Join(chart, "values.schema.json"))
	must(t, err)
	var next fields
	must(t, yaml.Unmarshal(schema, &next))
	next["properties"].(map[string]any)["newInThisVersion"] = fields{"type": "boolean"}
	schema, err = yaml.Marshal(next)
	must(t, err)
	schema, err = yaml.YAMLToJSON(schema)
	must(t, err)
	s.reloading(func() error {
		must(t, os.Remove(filepath.Join(folder, "values.schema.json")))
		return os.WriteFile(filepath.Join(folder, "values.schema.json"), schema, 0o600)
	})
	order["values"] = "newInThisVersion: true"
	dev.post("/requests/preview", order).expect(http.StatusUnprocessableEntity, "newInThisVersion", "is closed")
}

const resourceSet = `{apiVersion: v1, kind: ConfigMap, metadata: {name: "${CLUSTER_NAME}-cni"}, data: {cni.yaml: ""}}
---
apiVersion: addons.cluster.x-k8s.io/v1beta2
kind: ClusterResourceSet
metadata: {name: "${CLUSTER_NAME}-cni"}
spec:
  clusterSelector: {matchLabels: {slipway.dev/cluster: "${CLUSTER_NAME}"}}
  resources: [{kind: ConfigMap, name: "${CLUSTER_NAME}-cni"}]
`

// addOnsWithClusterAPI needs the class quick-start in the namespace shared-classes.
func addOnsWithClusterAPI(t *testing.T, hub *rig.RealHub) {
	folder := filepath.Join(t.TempDir(), "with-cni")
	writeFiles(t, folder, map[string]string{
		"template.yaml": "driver: capi\nsettings: {namespace: shared-classes}\nobjects: [cni.yaml]\n", "cni.yaml": resourceSet,
	})
	must(t, os.Symlink(corpus(t, "templates", "capi-docker-quick-start-v1beta2", "clusterclass.yaml"), filepath.Join(folder, "clusterclass.yaml")))
	s := startSite(t, hub, "hubs:", "templates: ["+folder+"]\nhubs:")
	var report strings.Builder
	app.Doctor(t.Context(), s.configFile()).Print(&report)
	expect.Contains(t, report.String(), "Add-ons cannot be delivered", "clusterresourcesets.addons.cluster.x-k8s.io")
	hub.Account(t).Grant(t, s.namespace, "hub", s.changedConfig("{name: hub, kubeconfig", "{name: hub, drivers: [capi], kubeconfig"), "ConfigMap", "ClusterResourceSet")

	dev, admin := s.as("dev"), s.as("admin")
	r := dev.submit(fields{"kind": "create", "cluster": "cni", "template": "with-cni", "target": "hub", "values": "version: v1.34.0"})
	equal(t, "not checked", r.Unchecked, "")
	admin.deliver(r)
	set := rig.Objects(t, "{apiVersion: addons.cluster.x-k8s.io/v1beta2, kind: ClusterResourceSet, metadata: {name: cni-cni, namespace: "+s.namespace+"}}")[0]
	live := hub.Await(t, set, func(live *driver.Object) bool { return len(live.GetFinalizers()) > 0 })
	equal(t, "the strategy that the webhook gives", driver.Field[string](live.Object, "spec", "strategy"), "ApplyOnce")
	dev.send(http.MethodGet, "/orgs/acme/clusters/cni", "").expect(http.StatusOK, "Not applied to this cluster yet: ConfigMap/cni-cni")

	admin.deliver(dev.submit(fields{"kind": "delete", "cluster": "cni"}))
	dev.awaitPhase("cni", "Deleted")
	_, err := hub.Resource(t, set).Get(t.Context(), "cni-cni", metav1.GetOptions{})
	equal(t, "the set is gone", apierrors.IsNotFound(err), true)
}

func TestTheChartGrantsWhatAddOnsNeedToOrgsWithDefaults(t *testing.T) {
	t.Parallel()
	const common = `hubs: [{name: edge, drivers: [rosa]}], targets: [{name: hub, hub: edge}]`
	var cfg config.Config
	must(t, yaml.Unmarshal([]byte(`{`+common+`, orgs: [{name: a, namespace: team-a, targets: [hub], templates: ["*"]}]}`), &cfg))
	template := cluster.Template{Name: "t", Fixed: cluster.Layer{Objects: []string{loggingAddOn}}}
	manifests, err := rig.HelmTemplate(t, "portal", `{rbac: {only: true, addOns: [{kind: HelmChartProxy}]}, config: {`+common+
		`, orgDefaults: {namespace: "team-{org}", targets: [hub]}, orgs: [{name: a}]}}`)
	must(t, err)
	var granted []rbac.Permission
	for _, role := range rig.Roles(t, rig.Objects(t, manifests)) {
		for _, rule := range role.Rules {
			for _, verb := range rule.Verbs {
				if strings.HasPrefix(rule.APIGroups[0], "addons.") {
					granted = append(granted, rbac.Permission{RBACRight: driver.RBACRight{Verb: verb, Group: rule.APIGroups[0], Resource: rule.Resources[0]}, Namespace: role.Namespace})
				}
			}
		}
	}
	slices.SortFunc(granted, rbac.Compare)
	equal(t, "rights", len(granted), 6)
	expect.Equal(t, "rights", granted, rbac.AddOnPermissions(&cfg, "edge", []cluster.Template{template}))
}

func TestAnOwnerChecksATemplateAndSeesItsImpactFromATerminal(t *testing.T) {
	t.Parallel()
	s := startSite(t, bareHub(t))
	s.as("admin").deliver(s.as("dev").submit(starter("old", "hub", "version: v1.32.9")))
	s.as("admin").deliver(s.as("dev").submit(starter("new", "hub", "")))
	owner := s.as("admin").shell(install(t))
	folder := filepath.Join(owner.dir, "capi-starter")
	must(t, os.CopyFS(folder, os.DirFS("../../schemas/capi-starter")))
	publish := func(text string) { writeFiles(t, folder, map[string]string{"template.yaml": "driver: capi\n" + text}) }

	publish("expose: [{path: verison}]\n")
	owner.run("slipway template check capi-starter", 1, "template.yaml:2", "did you mean version")
	publish("choices: [{name: size, options: [{name: a}, {name: b, values: {variables: {environment: moon}}}]}]\n")
	owner.run("slipway template check capi-starter", 1, "variables.environment", "with size=b")
	publish("labels: {cni: cilium}\n")
	owner.run("slipway template check capi-starter", 0)
	owner.run("slipway template impact capi-starter", 0, "acme/old would change", "+    cni: cilium", "Changed: 2")
	publish("choices: [{name: size, options: [{name: a}]}]\n")
	owner.run("slipway template impact capi-starter", 1, "acme/new would be invalid", "Invalid: 2")
	owner.run("slipway config check --org acme --config "+s.configFile(), 0, "approvals: 1", "lapseAfter: 14d")
}
