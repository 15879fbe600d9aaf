package e2e

import (
	"net/http"
	"net/http/cookiejar"
	"net/url"
	"strings"
	"testing"

	"slipway.dev/slipway/internal/demo"
	"slipway.dev/slipway/internal/demo/demotest"
	"slipway.dev/slipway/internal/e2e/browser"
)

func TestPages(t *testing.T) {
	t.Parallel()
	d := startDemo(t, demo.Options{})
	as := func(t *testing.T, account string) (*browser.Tab, user) {
		tab := browser.Open(t)
		signIn(tab, d.URL, account)
		return tab, user{t: t, url: d.URL, token: d.Token(t, account), org: "acme"}
	}

	t.Run("a rejected request is edited and resubmitted, and an edit never slips under an approver", func(t *testing.T) {
		devTab, dev := as(t, "acme-dev")
		adminTab, _ := as(t, "acme-admin")
		adminTab.ClickThrough("nav a", "Inbox")
		r := dev.submit(starter("second-try", "hub", "controlPlane: {replicas: 5}\n"))
		devTab.Visit(d.URL + "/orgs/acme/requests/" + r.ID)
		adminTab.ClickThrough("td a", "Create second-try")
		adminTab.Click("summary", "Reject")
		adminTab.Type("[name=reason]", "Five is <b>too many</b>")
		adminTab.ClickThrough("#reject button", "Reject")
		devTab.See("#decision", "Five is <b>too many</b>")
		devTab.Inspect("rejected")

		devTab.ClickThrough("a", "Edit and resubmit")
		devTab.Type(`[name="values:controlPlane.replicas"]`, "3")
		review(devTab, "replicas: 3")
		devTab.ClickThrough("button", "Back to the form")
		review(devTab, "replicas: 3")
		devTab.ClickThrough("button", "Submit request")
		adminTab.Visit(devTab.Eval("location.href"))
		adminTab.See("#approve", "")

		devTab.ClickThrough("a", "Edit and resubmit")
		devTab.Type(`[name="values:controlPlane.replicas"]`, "7")
		review(devTab, "replicas: 7")
		devTab.ClickThrough("button", "Submit request")
		adminTab.See("#decision", "has changed")
		equal(t, "an Approve button beside the old manifests", adminTab.Eval(`!!document.querySelector("#approve")`), "false")
		devTab.ClickThrough("button", "Withdraw")
		devTab.See("#request-head", "Withdrawn")
	})

	t.Run("the fleet is live and searches as one types", func(t *testing.T) {
		tab, dev := as(t, "acme-dev")
		tab.Type("[name=q]", "arriv")
		tab.See("#fleet", "No cluster matches")
		dev.submit(starter("arrival", "hub", ""))
		tab.See("#fleet tbody", "arrival")
		equal(t, "rows", tab.Eval(`document.querySelectorAll("tbody tr").length`), "1")
		equal(t, "focus", tab.Eval("document.activeElement.name"), "q")
	})

	t.Run("a cluster is changed and then deleted", func(t *testing.T) {
		devTab, _ := as(t, "acme-dev")
		adminTab, _ := as(t, "acme-admin")
		devTab.ClickThrough("td a", "payments-staging")
		devTab.ClickThrough(".actions a", "Edit")
		devTab.Type(`[name="values:controlPlane.replicas"]`, "5")
		review(devTab)
		devTab.See(".code .added", "replicas: 5")
		devTab.Inspect("update")
		devTab.ClickThrough("button", "Submit request")
		approveFromInbox(adminTab, "Update payments-staging")
		adminTab.See("#picture .phase", "Updating for")
		adminTab.See("#phase", "Ready")

		devTab.ClickThrough("a", "Watch the cluster")
		devTab.ClickThrough(".actions a", "Delete")
		devTab.Type("[name=confirm]", "payments")
		devTab.ClickThrough("button", "Request deletion")
		devTab.See(".notice", "to confirm")
		devTab.Inspect("delete")
		devTab.Type("[name=confirm]", "payments-staging")
		devTab.ClickThrough("button", "Request deletion")
		approveFromInbox(adminTab, "Delete payments-staging")
		adminTab.See("#phase", "Deleted")
	})

	t.Run("someone in no org sees the groups that arrived", func(t *testing.T) {
		tab, _ := as(t, "outsider")
		tab.See("h1", "not in any org")
		tab.See(".tags li", "")
		tab.Inspect("no-org")
	})

	t.Run("someone in several orgs chooses one", func(t *testing.T) {
		tab, _ := as(t, "platform-admin")
		tab.ClickThrough("nav a", "Catalog")
		tab.ClickThrough(".choice", "Globex")
		equal(t, "page", tab.Eval("location.pathname"), "/orgs/globex/catalog")
		tab.ClickThrough("nav a", "Clusters")
		tab.See("#fleet", "No clusters yet")
		tab.Click(".org summary", "")
		tab.Inspect("org-switcher")
		tab.ClickThrough(".org a", "Acme")
		tab.See("#fleet", "storefront")
	})

	t.Run("a token works until it is revoked", func(t *testing.T) {
		tab, script := as(t, "acme-admin2")
		tab.ClickThrough(".user a", "")
		tab.Type("[name=name]", "pipeline")
		tab.ClickThrough("button", "Create token")
		tab.Inspect("account")
		script.token = strings.TrimSpace(tab.See("#new-token", ""))
		script.get("/clusters").expect(http.StatusOK)
		tab.ClickThrough("button", "Revoke pipeline")
		script.get("/clusters").expect(http.StatusUnauthorized)
	})

	t.Run("no page is wider than a phone", func(t *testing.T) {
		tab, admin := as(t, "acme-admin")
		r := admin.submit(starter("a-rather-long-name-that-someone-will-surely-choose-one-day", "git", ""))
		for name, path := range map[string]string{
			"fleet": "/clusters", "catalog": "/orgs/acme/catalog", "form": "/orgs/acme/new/capi-starter", "requests": "/requests",
			"request": "/orgs/acme/requests/" + r.ID, "cluster": "/orgs/acme/clusters/load-test", "account": "/account",
			"notifications": "/notifications", "audit": "/audit",
		} {
			tab.Emulate(1360, "light")
			tab.Visit(d.URL + path)
			tab.Inspect(name + "-light")
			tab.Emulate(1360, "dark")
			tab.Screenshot(name + "-dark")
			tab.Emulate(375, "light")
			equal(t, "the width of "+path, tab.Eval("document.documentElement.scrollWidth"), "375")
			tab.Screenshot(name + "-phone")
		}
	})

	t.Run("a rule asks for two approvals, and an admin for changes", account(as).reviewForProduction)
	t.Run("an org serves itself within its quota", account(as).serveOneselfWithinAQuota)
}

func TestSignInReturnsOnlyToOwnPagesAndWorksOnce(t *testing.T) {
	t.Parallel()
	d := demotest.Start(t, demo.Options{Assets: t.TempDir()})
	newBrowser := func() *http.Client {
		jar, _ := cookiejar.New(nil)
		return &http.Client{Jar: jar, CheckRedirect: noRedirects.CheckRedirect}
	}
	next := func(reply *http.Response, err error) string {
		t.Helper()
		must(t, err)
		must(t, reply.Body.Close())
		if location := reply.Header.Get("Location"); location != "" {
			return location
		}
		return reply.Status
	}
	callback := func(client *http.Client, returnTo string) string {
		issuer := next(client.Get(d.URL + "/auth/login?next=" + url.QueryEscape(returnTo)))
		return next(client.PostForm(issuer, url.Values{"account": {"acme-dev"}}))
	}
	visit := func(client *http.Client, address string) string { return next(client.Get(address)) }

	for returnTo, want := range map[string]string{
		"/clusters?q=a+b": "/clusters?q=a+b", "https://example.com/clusters": "/", "//example.com/clusters": "/", `/\example.com`: "/",
		"/static/../..//example.com": "/", "/auth/login": "/", "javascript:alert(1)": "/",
	} {
		client := newBrowser()
		equal(t, "return from "+returnTo, visit(client, callback(client, returnTo)), want)
	}

	client := newBrowser()
	firstTab, secondTab := callback(client, "/inbox"), callback(client, "/requests")
	equal(t, "the first of two tabs that sign in at once", visit(client, firstTab), "/inbox")
	equal(t, "the second", visit(client, secondTab), "/requests")

	address := callback(client, "")
	equal(t, "the callback in another browser", visit(newBrowser(), address), "401 Unauthorized")
	equal(t, "the callback", visit(client, address), "/")
	equal(t, "the callback again", visit(client, address), "401 Unauthorized")

	site, _ := url.Parse(d.URL)
	copied := newBrowser()
	copied.Jar.SetCookies(site, client.Jar.Cookies(site))
	equal(t, "the API with the cookie", visit(copied, d.URL+"/api/v1/orgs/acme/clusters"), "200 OK")
	next(client.PostForm(d.URL+"/auth/logout", nil))
	equal(t, "the same cookie after signing out", visit(copied, d.URL+"/api/v1/orgs/acme/clusters"), "401 Unauthorized")
}
