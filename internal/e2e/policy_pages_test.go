package e2e

import (
	"net/http"
	"testing"

	"slipway.dev/slipway/internal/e2e/browser"
)

// account signs in to the demo, in a browser and with a token.
type account func(t *testing.T, name string) (*browser.Tab, user)

func (as account) reviewForProduction(t *testing.T) {
	devTab, dev := as(t, "acme-dev")
	adminTab, _ := as(t, "acme-admin")
	r := dev.submit(having(starter("checkout", "hub", workers(9)), "labels", fields{"env": "prod"}))
	page := dev.url + "/orgs/acme/requests/" + r.ID
	devTab.Visit(page)
	adminTab.Visit(page)
	adminTab.See("#decision", "It has 0 of 2 approvals")
	adminTab.See(".facts", "takes two admins")

	devTab.Type("[name=comment]", "For the <b>sale</b>")
	devTab.ClickThrough("#comment", "")
	adminTab.See("#history", "For the <b>sale</b>")
	adminTab.Click("summary", "ask for changes")
	adminTab.Type("[name=reason]", "Six nodes will do")
	adminTab.Inspect("policy-request")
	adminTab.ClickThrough("#request-changes", "")
	devTab.See("#decision", "Six nodes will do")
	devTab.Emulate(390, "dark")
	devTab.Inspect("policy-changes-requested")

	devTab.ClickThrough("a", "Edit and resubmit")
	devTab.See("#needs", "2 approvals")
	review(devTab)
	devTab.ClickThrough("button", "Submit request")
	adminTab.See("#decision", "Waiting for approval")
}

func (as account) serveOneselfWithinAQuota(t *testing.T) {
	tab, dev := as(t, "globex-dev")
	dev.org = "globex"
	tab.Visit(dev.url + "/orgs/globex/new/capi-starter?name=lab")
	tab.See("#needs", "0 → 1 of 3")
	tab.See("#needs", "needs no approval")
	tab.Type("#lifetime", "2 weeks")
	tab.See("#lifetime_field", "a number of days")
	tab.Type("#lifetime", "14d")
	tab.See("#needs", "10.208.0.0/18")
	tab.Inspect("policy-editor")
	review(tab, "10.208.0.0/18")
	tab.Inspect("policy-review")
	tab.ClickThrough("button", "Submit request")

	tab.Visit(dev.url + "/orgs/globex/clusters/lab")
	tab.See("#expiry button", "Extend")
	tab.Inspect("policy-cluster")
	tab.Emulate(390, "dark")
	tab.Screenshot("policy-cluster-phone")
	tab.Emulate(1280, "dark")
	tab.ClickThrough("#expiry button", "Extend")
	tab.See("#summary", "lifetime: 14d -> 15d")
	tab.ClickThrough("button", "Submit request")
	tab.See("#quota", "1 of 3")
	tab.Inspect("policy-extension")

	dev.submit(starter("second", "hub", ""))
	dev.submit(starter("third", "git", ""))
	dev.post("/requests", starter("fourth", "hub", "")).expect(http.StatusConflict, "Over quota")
	tab.Visit(dev.url + "/orgs/globex/catalog")
	tab.See("#quota", "3 of 3")
	tab.Inspect("policy-catalog")
	tab.Visit(dev.url + "/orgs/globex/new/capi-starter?name=fourth")
	tab.See("#findings", "Over quota")
	tab.Inspect("policy-over-quota")
}
