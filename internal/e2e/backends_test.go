package e2e

import (
	"net/http"
	"path"
	"slices"
	"strings"
	"testing"

	"github.com/chromedp/chromedp/kb"

	"slipway.dev/slipway/internal/apitypes"
	"slipway.dev/slipway/internal/demo/demotest"
	"slipway.dev/slipway/internal/e2e/browser"
)

const hiveEntry = "{openshiftVersion: 4.20.24, baseDomain: example.com, platform: {aws: {region: us-east-1}}}"

// patternWithPools is a Validated Patterns values file with two pools.
const patternWithPools = `clusterGroup:
  name: hub
  managedClusterGroups:
    - name: region-one
      acmlabels: [{name: clusterGroup, value: region-one}]
      clusterPools:
        aws:
          name: aws-ap
          size: 1
          openshiftVersion: 4.20.24
          baseDomain: example.com
          platform: {aws: {region: ap-southeast-2}}
          clusters: [one]
        azure:
          name: azure-us
          size: 4
          openshiftVersion: 4.20.24
          baseDomain: example.com
          platform: {azure: {baseDomainResourceGroupName: dns-zones, region: eastus}}
          clusters: [two, three]
`

// journey is one cluster's way from its form to its outcome.
type journey struct {
	name, template string
	// fill does what is particular to the form, once the name is typed.
	fill func(*testing.T, *browser.Tab)
	// manifests are texts of the review page, and shown those of the cluster's page in its last phase.
	manifests []string
	phase     string
	shown     []string
}

var journeys = []journey{
	{name: "classy", template: "capi-starter", manifests: []string{"kind: Cluster"}, phase: "Ready", shown: []string{"InfrastructureReady"}},
	{name: "swarm", template: "giantswarm-starter", manifests: []string{"name: swarm-userconfig", "kind: App"}, phase: "Ready", shown: []string{"App/swarm", "Cluster/swarm"}},
	{
		name: "shop", template: "hive-deployment", fill: moveToGCP,
		manifests: []string{"name: shop-acme-worker", "replicas: 5", "osServiceAccount.json"}, phase: "Ready", shown: []string{"console-openshift-console"},
	},
	{
		name: "azure-us", template: "hive-deployment", fill: pickAPool,
		manifests: []string{"name: three-region-one", "name: azure-us-region-one"}, phase: "Ready", shown: []string{"two-region-one has the cluster azure-us-region-one-"},
	},
	{
		name: "with-add-on", template: "k0rdent-aws", fill: addKyverno,
		manifests: []string{"region: us-east-2", "credential: demo", "template: kyverno-3-4-4"}, phase: "Ready", shown: []string{"CAPIClusterSummary"},
	},
	{
		name: "discovered", fill: pasteIntoADiscoveredTemplate,
		manifests: []string{"template: lab-hosted-cp-1-2-0", "demo/outcome: fail"}, phase: "Failed", shown: []string{"The Helm release failed: Helm install failed"},
	},
	{name: "hosted", template: "rosa", manifests: []string{"kind: ROSAControlPlane", "namespace: rosa-acme-hosted"}, phase: "Ready", shown: []string{"The cluster is available"}},
	{name: "over-quota", template: "rosa", fill: labelToFail, manifests: []string{"demo/outcome: fail"}, phase: "Failed", shown: []string{"too little vCPU quota"}},
}

func moveToGCP(_ *testing.T, tab *browser.Tab) {
	tab.Type(`[name="values:workers.count"]`, "5")
	const cloud = `[name="values-branch:platform"]`
	tab.Choose(cloud, tab.Eval(`document.querySelector('`+cloud+`').options[2].value`))
	tab.Type(`[name="values:platform.gcp.region"]`, "europe-west4")
	tab.Type(`[name="values:platform.gcp.projectID"]`, "shop")
	tab.Await(`document.querySelector("#values").value.includes("projectID: shop")`)
}

func pickAPool(t *testing.T, tab *browser.Tab) {
	tab.Paste("#values", patternWithPools)
	tab.See("#found", "aws-ap")
	tab.Inspect("hive-found")
	// The test has one tab, so the pick opens in that.
	equal(t, "where a pick opens", tab.Eval(`((e) => { const was = e.formTarget; e.formTarget = ""; return was })(`+browser.Find("#found button", "azure-us")+`)`), "_blank")
	tab.ClickThrough("#found button", "azure-us")
	tab.See("#settings", "keeps 4 clusters running")
}

func addKyverno(_ *testing.T, tab *browser.Tab) {
	tab.Click(".fold-head", "Add-ons")
	tab.Click(`[value="add options:services"]`, "")
	tab.Choose(`[name="options:services[0].template"]`, "kyverno-3-4-4")
}

func pasteIntoADiscoveredTemplate(_ *testing.T, tab *browser.Tab) {
	tab.ClickThrough("nav a", "Catalog")
	tab.ClickThrough(".offer a", "lab-hosted-cp 1.2.0")
	tab.Paste("#values", `apiVersion: k0rdent.mirantis.com/v1beta1
kind: ClusterDeployment
metadata: {name: discovered, labels: {demo/outcome: fail}}
spec: {config: {clusterLabels: {}}}
`)
	tab.See("#lost-settings", "passes its label demo/outcome on to the Cluster")
	tab.Await(`document.querySelector("#editor:not([data-busy])")`)
	tab.ClickThrough("button[value=review]", "")
	tab.Click("button", "Go on without these")
	tab.See("#summary", "Ready to review")
}

func labelToFail(_ *testing.T, tab *browser.Tab) {
	tab.Type(`[name="labels-new:"]`, "demo/outcome"+kb.Enter)
	tab.Await(`document.activeElement.name === "labels:demo/outcome"`)
	tab.Type(`[name="labels:demo/outcome"]`, "fail")
}

// All clusters are ordered before any is waited for, so that they come up side by side.
func eachBackEndFromFormToOutcome(t *testing.T, d demotest.Demo) {
	as := func(t *testing.T, account string) user {
		return user{t: t, url: d.URL, token: d.Token(t, account), org: "acme"}
	}
	dev, admin, page := as(t, "acme-dev"), as(t, "acme-admin"), browser.Open(t)
	for name, outcome := range map[string]string{"sound": "pass", "doomed": "fail"} {
		admin.approve(dev.submit(fields{
			"kind": "create", "cluster": name, "template": "hive-deployment", "target": "git", "values": hiveEntry, "labels": fields{"demo/outcome": outcome},
		})).expect(http.StatusOK)
	}
	throughGit := []journey{{name: "sound", phase: "Ready"}, {name: "doomed", phase: "Failed", shown: []string{"The install failed: The account's quota"}}}

	signIn(page, d.URL, "acme-dev")
	for _, j := range journeys {
		t.Run("order "+j.name, func(t *testing.T) {
			tab, admin := page.For(t), as(t, "acme-admin")
			if j.template != "" {
				tab.Visit(d.URL + "/orgs/acme/new/" + j.template)
				tab.Paste("#name", j.name)
			}
			if j.fill != nil {
				j.fill(t, tab)
			}
			tab.Inspect(j.name + "-form")
			review(tab, j.manifests...)
			tab.ClickThrough("button", "Submit request")
			admin.approve(admin.request(path.Base(tab.Eval("location.pathname"))).Request).expect(http.StatusOK)
		})
	}
	if t.Failed() {
		return
	}
	for _, j := range slices.Concat(throughGit, journeys) {
		t.Run(j.name+" is "+j.phase, func(t *testing.T) {
			tab := page.For(t)
			tab.Visit(d.URL + "/orgs/acme/clusters/" + j.name)
			tab.See("#phase", j.phase)
			for _, text := range j.shown {
				tab.See("main", text)
			}
			tab.Inspect(j.name + "-outcome")
		})
	}

	t.Run("Hive follows a pool's clusters, keeps a group, and deletes both kinds", func(t *testing.T) {
		dev, admin := as(t, "acme-dev"), as(t, "acme-admin")
		followed := slices.ContainsFunc(dev.timeline("azure-us", "Provisioned"), func(e apitypes.Entry) bool { return strings.Contains(e.Object, "azure-us-region-one-") })
		equal(t, "the timeline has the conditions of the pool's clusters", followed, true)
		dev.post("/requests", fields{"kind": "update", "cluster": "shop", "baseRevision": 1, "values": hiveEntry, "options": fields{"group": "region-one"}}).
			expect(http.StatusUnprocessableEntity, "must stay acme")
		for _, name := range []string{"shop", "azure-us"} {
			admin.approve(dev.submit(fields{"kind": "delete", "cluster": name, "baseRevision": 1})).expect(http.StatusOK)
		}
		dev.awaitPhase("shop", "Deleted")
		dev.awaitPhase("azure-us", "Deleted")
	})
}
