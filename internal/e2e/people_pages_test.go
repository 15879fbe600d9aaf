package e2e

import (
	"net/http"
	"testing"

	"slipway.dev/slipway/internal/apitypes"
	"slipway.dev/slipway/internal/e2e/browser"
)

func TestAnApproverSeesWhatARequestWouldChangeAndWhatChangedInIt(t *testing.T) {
	t.Parallel()
	s, tab := startSite(t, bareHub(t)), browser.Open(t)
	dev, admin := s.as("dev"), s.as("admin")
	rejected := dev.submit(starter("shop", "hub", "controlPlane: {replicas: 5}\n"))
	admin.send(http.MethodPost, "/orgs/acme/requests/"+rejected.ID+"/reject", "reason=+++").expect(http.StatusUnprocessableEntity, "must not be empty")
	admin.post("/requests/"+rejected.ID+"/reject", fields{"reason": "Three are enough"}).expect(http.StatusOK)

	tab.UseToken(dev.token)
	tab.Visit(dev.url + "/orgs/acme/requests/" + rejected.ID)
	tab.ClickThrough("a", "Edit and resubmit")
	tab.Type(control("values:controlPlane.replicas"), "3")
	tab.See("#editor-status", "Draft saved")
	tab.Navigate("location.reload()")
	tab.See("#feedback", "Three are enough")
	tab.Inspect("editor-resubmit")

	tab.ClickThrough("nav a", "Catalog")
	tab.Type("[name=q]", "starter CLUSTER api")
	tab.Await(`document.querySelectorAll(".offer").length === 1`)
	tab.Inspect("catalog-search")
	tab.ClickThrough("#drafts a", "shop")
	review(tab, "replicas: 3")
	tab.ClickThrough("button", "Submit request")

	tab.UseToken(admin.token)
	tab.Visit(dev.url + "/inbox")
	tab.See("td", "control plane: 3 nodes")
	tab.Screenshot("inbox")
	tab.ClickThrough("td a", "Create shop")
	tab.See("#versions", "Three are enough")
	tab.See("#versions .removed", "replicas: 5")
	tab.Inspect("request-resubmitted")

	tab.Visit(dev.url + "/audit?cluster=shop")
	tab.See("td", "Three are enough")
	tab.Screenshot("audit")
	admin.send(http.MethodGet, "/audit.csv?cluster=shop", "").expect(http.StatusOK, ",shop,create,Three are enough")
	equal(t, "rows for part of a name", len(decode[apitypes.List[fields]](admin.get("/audit?cluster=sho")).Items), 0)
}

func TestASharedBrowserKeepsNoPageAndMakesATokenOnce(t *testing.T) {
	t.Parallel()
	d, _ := startFormsDemo(t)
	tab := browser.Open(t)
	signIn(tab, d.URL, "acme-dev")
	tab.Visit(d.URL + "/account")
	tab.Type("[name=name]", "deploy script")
	tab.ClickThrough("button", "Create token")
	tab.See("#new-token", "slipway_")
	tab.Navigate("location.reload()")
	tab.See(".notice", "already made the token deploy script")
	equal(t, "tokens of that name", tab.Eval(`[...document.querySelectorAll(".rows strong")].filter((e) => e.textContent === "deploy script").length`), "1")

	tab.ClickThrough("nav a", "Requests")
	tab.ClickThrough("button", "Sign out")
	tab.Navigate("history.back()")
	tab.See("button", "acme-dev")
	equal(t, "the page is back", tab.Eval(`!!document.querySelector(".sidebar")`), "false")
}
