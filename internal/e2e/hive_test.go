package e2e

import (
	"net/http"
	"os"
	"path"
	"slices"
	"strings"
	"testing"

	"slipway.dev/slipway/internal/demo"
	"slipway.dev/slipway/internal/demo/demotest"
	"slipway.dev/slipway/internal/e2e/browser"
	"slipway.dev/slipway/internal/e2e/need"
	"slipway.dev/slipway/web/api"
)

func TestHiveInTheDemo(t *testing.T) {
	d := demotest.Start(t, demo.Options{})
	as := func(t *testing.T, account string) user {
		return user{t: t, url: d.URL, token: d.Token(t, account), org: "acme"}
	}
	page := browser.Open(t)
	signIn(page, d.URL, "acme-dev")
	submitAndApprove := func(t *testing.T, tab *browser.Tab, name string) {
		tab.Follow("button", "Submit request")
		admin := as(t, "acme-admin")
		admin.deliver(admin.request(path.Base(tab.Eval("location.pathname"))).Request)
		tab.Visit(d.URL + "/orgs/acme/clusters/" + name)
	}
	const entry = "{openshiftVersion: 4.20.24, baseDomain: example.com, platform: {aws: {region: us-east-1}}}"

	t.Run("a deployment goes from the form to Ready, and is deleted", func(t *testing.T) {
		tab := page.For(t)
		tab.Visit(d.URL + "/orgs/acme/new/hive-deployment")
		tab.Type("#name", "shop")
		tab.Type(`[name="values:workers.count"]`, "5")
		const cloud = `[name="values-branch:platform"]`
		tab.Choose(cloud, tab.Eval(`document.querySelector('`+cloud+`').options[2].value`))
		tab.Type(`[name="values:platform.gcp.region"]`, "europe-west4")
		tab.Type(`[name="values:platform.gcp.projectID"]`, "shop")
		tab.Await(`document.querySelector("#values").value.includes("projectID: shop")`)
		tab.Screenshot("hive-deployment-form")
		review(tab, "name: shop-acme-worker", "replicas: 5", "osServiceAccount.json")
		tab.Screenshot("hive-deployment-review")
		submitAndApprove(t, tab, "shop")
		tab.See("#phase", "Ready")
		tab.See("main", "console-openshift-console")
		tab.Screenshot("hive-deployment-ready")

		dev := as(t, "acme-dev")
		dev.post("/requests", fields{"kind": "update", "cluster": "shop", "baseRevision": 1, "values": entry, "options": fields{"group": "region-one"}}).
			expect(http.StatusUnprocessableEntity, "must stay acme")
		as(t, "acme-admin").deliver(dev.submit(fields{"kind": "delete", "cluster": "shop", "baseRevision": 1}))
		dev.awaitPhase("shop", "Deleted")
	})

	t.Run("a pool is picked from a hub's values, and its claims get clusters", func(t *testing.T) {
		tab := page.For(t)
		hubValues, err := os.ReadFile(need.Corpus(t, "values", "hive", "common-acm-test-values.yaml"))
		must(t, err)
		tab.Visit(d.URL + "/orgs/acme/new/hive-pool")
		tab.Paste("#values", string(hubValues))
		tab.See("#name_field", "aws-ap, azure-us")
		tab.Screenshot("hive-pool-found")
		tab.Type("#name", "azure-us")
		tab.See("#settings", "keeps 4 clusters running")
		tab.Screenshot("hive-pool-form")
		review(tab, "name: three-region-one", "name: azure-us-region-one")
		submitAndApprove(t, tab, "azure-us")
		tab.See("#phase", "Ready")
		tab.See("main", "two-region-one has the cluster azure-us-region-one-")
		tab.Screenshot("hive-pool-ready")

		dev := as(t, "acme-dev")
		followed := slices.ContainsFunc(dev.timeline("azure-us", "Provisioned"), func(e api.Entry) bool { return strings.Contains(e.Object, "azure-us-region-one-") })
		equal(t, "the timeline has the conditions of the pool's clusters", followed, true)
		as(t, "acme-admin").deliver(dev.submit(fields{"kind": "delete", "cluster": "azure-us", "baseRevision": 1}))
		dev.awaitPhase("azure-us", "Deleted")
	})

	t.Run("through Git, one comes up and one fails with its cause", func(t *testing.T) {
		dev := as(t, "acme-dev")
		for name, outcome := range map[string]string{"sound": "pass", "doomed": "fail"} {
			as(t, "acme-admin").deliver(dev.submit(fields{
				"kind": "create", "cluster": name, "template": "hive-deployment", "target": "git", "values": entry, "labels": fields{"demo/outcome": outcome},
			}))
		}
		dev.awaitPhase("sound", "Ready")
		tab := page.For(t)
		tab.Visit(d.URL + "/orgs/acme/clusters/doomed")
		tab.See("#phase", "Failed")
		tab.See("main", "The install failed: The account's quota")
		tab.Screenshot("hive-deployment-failed")
	})
}
