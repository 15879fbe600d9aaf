package e2e

import (
	"fmt"
	"testing"

	"slipway.dev/slipway/internal/demo/demotest"
	"slipway.dev/slipway/internal/e2e/browser"
)

func changesAfterCreation(t *testing.T, d demotest.Demo) {
	accounts := func(t *testing.T) (dev, admin user) {
		return user{t, d.URL, d.Token(t, "acme-dev"), "acme"}, user{t, d.URL, d.Token(t, "acme-admin"), "acme"}
	}
	type step struct {
		action  string
		answers fields
		phase   string
	}
	for _, life := range []struct {
		name, template, values, version string
		steps                           []step
	}{
		{"giant", "giantswarm-starter", "global: {release: {version: 34.4.0}, providerSpecific: {region: eu-west-1}}", "34.5.0", []step{{"upgrade", nil, "Ready"}}},
		{"kord", "demo.org-acme.lab-hosted-cp-1-2-0", "", "v1.37.0+k0s.0", []step{{"upgrade", nil, "Ready"}}},
		{"bee", "hive-deployment", "{openshiftVersion: 4.20.24, baseDomain: example.com, platform: {aws: {region: us-east-1}}}", "4.20.24",
			[]step{{"hibernate", nil, "Hibernating"}, {"resume", nil, "Ready"}}},
		{"rose", "rosa", "{version: 4.19.0, region: us-east-1, rosaNetworkRef: {name: net}, rosaRoleConfigRef: {name: roles}, machinePools: {web: {instanceType: m5.xlarge}}}", "4.20.0",
			[]step{{"upgrade", nil, "Ready"}, {"upgrade-pools", nil, "Ready"}}},
	} {
		t.Run(life.template+" through Git", func(t *testing.T) {
			t.Parallel()
			dev, admin := accounts(t)
			admin.deliver(dev.submit(ordering(life.name, life.template, "git", life.values)))
			dev.awaitPhase(life.name, "Ready")
			for _, s := range life.steps {
				admin.deliver(dev.act(life.name, s.action, s.answers))
				dev.awaitPhase(life.name, s.phase)
			}
			eventually(t, "another version than "+life.version, func() bool { return dev.cluster(life.name).Version == life.version })
			admin.deliver(dev.submit(dev.deletion(life.name)))
			dev.awaitPhase(life.name, "Deleted")
		})
	}

	t.Run("in a browser without scripts", func(t *testing.T) {
		t.Parallel()
		dev, admin := accounts(t)
		tab := browser.Open(t)
		signIn(tab, d.URL, "acme-dev")
		tab.DisableScripts()
		tab.Visit(d.URL + "/orgs/acme/clusters/storefront")
		tab.Inspect("upkeep-cluster")
		tab.ClickThrough("#upkeep a", "Scale")
		tab.ClickThrough("button", "Review")
		tab.See("#action", "Every pool has that size already")
		tab.Type(`[name="answer:workers.nodes"]`, "1")
		tab.Inspect("upkeep-scale")
		tab.ClickThrough("button", "Review")
		tab.See("#summary li", "pool workers: 2 -> 1 node")
		tab.See("#summary .badge", "Destructive")
		tab.Inspect("upkeep-review")
		tab.ClickThrough("button", "Submit request")
		tab.See("#values-diff", "replicas: 1")
		admin.deliver(dev.request(dev.cluster("storefront").LastRequest).Request)

		tab.Visit(d.URL + "/orgs/acme/clusters/storefront")
		tab.ClickThrough(`[aria-label="Edit pool workers"]`, "")
		equal(t, "the form opens at the pool", tab.Eval(`document.querySelector(":target") !== null`), "true")
		tab.Type(control("values:version"), "v1.33.5")
		tab.ClickThrough("button", "Review")
		tab.See("#editor", "cannot go back from v1.34.1")
		tab.Visit(d.URL + "/orgs/acme/clusters/storefront/edit?open=clusterNetwork")
		tab.See("#editor", "Cannot be changed: a running cluster cannot be given other addresses")
		equal(t, "a fixed field is disabled", tab.Eval(fmt.Sprintf(`document.querySelector(%q).disabled`, control("values:clusterNetwork.serviceDomain"))), "true")
		tab.Inspect("upkeep-locked")

		tab.Visit(d.URL + "/clusters?version=v1.33.5")
		equal(t, "a cluster of another version shows", tab.Eval(`document.querySelector("#fleet").textContent.includes("storefront")`), "false")
		tab.Visit(d.URL + "/clusters")
		tab.Click(`[aria-label="Tick payments-staging"]`, "")
		tab.Click(`[aria-label="Tick storefront"]`, "")
		tab.Inspect("upkeep-fleet")
		tab.ClickThrough("button", "Upgrade the ticked")
		tab.See(".card", "version: v1.33.5 -> v1.34.1")
		tab.See(".card", "no version that can follow v1.34.1")
		tab.Inspect("upkeep-upgrades")
		tab.ClickThrough("button", "Submit 1 request")
		tab.ClickThrough("a", "Open its request")
		admin.deliver(dev.request(dev.cluster("payments-staging").LastRequest).Request)
		equal(t, "version once it is Ready again", dev.awaitPhase("payments-staging", "Ready").Version, "v1.34.1")
	})
}
