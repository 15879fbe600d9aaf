package e2e

import (
	"fmt"
	"net/http"
	"testing"

	"github.com/chromedp/chromedp"
	"github.com/chromedp/chromedp/kb"

	"slipway.dev/slipway/internal/demo"
	"slipway.dev/slipway/internal/demo/demotest"
	"slipway.dev/slipway/internal/e2e/browser"
)

// tabTo presses Tab until an element has the focus.
func tabTo(t *testing.T, tab *browser.Tab, selector, text string) {
	t.Helper()
	tab.See(selector, text)
	for presses := 0; tab.Eval("document.activeElement === "+browser.Find(selector, text)) != "true"; presses++ {
		if presses == 200 {
			t.Fatalf("Tab does not reach %s %q", selector, text)
		}
		tab.Do(chromedp.KeyEvent(kb.Tab))
	}
}

func TestInOneTab(t *testing.T) {
	t.Parallel()
	d, tab := demotest.Start(t, demo.Options{Assets: t.TempDir()}), browser.Open(t)
	dev := func(t *testing.T) user { return user{t: t, url: d.URL, token: d.Token(t, "acme-dev"), org: "acme"} }
	t.Run("the main job needs no mouse", func(t *testing.T) { workByKeyboard(t, tab.For(t), dev(t)) })
	t.Run("a live page recovers from a failed fetch, and notices that its cluster is gone", func(t *testing.T) { loseTouch(tab.For(t), dev(t)) })
}

func workByKeyboard(t *testing.T, tab *browser.Tab, dev user) {
	follow := func(selector, text string) {
		t.Helper()
		tabTo(t, tab, selector, text)
		tab.Eval("window.left = true")
		tab.Do(chromedp.KeyEvent(kb.Enter))
		tab.Await(`!window.left && document.readyState === "complete"`)
	}
	signInAs := func(account string) {
		follow("a", "Sign in")
		follow(fmt.Sprintf("button[value=%q]", account), "")
	}

	tab.Visit(dev.url)
	signInAs("acme-dev")
	follow("a", "New cluster")
	follow(`a[href$="/new/capi-starter"]`, "")
	tabTo(t, tab, "#name", "")
	tab.Do(chromedp.KeyEvent("typed" + kb.Tab))
	tab.See("#editor:not([data-busy])", "")
	follow("button[value=review]", "")
	follow("button", "Submit request")
	follow("button", "Sign out")
	signInAs("platform-admin")
	follow("nav a", "Inbox")
	follow("td a", "Create typed")
	follow("#approve", "")
	tab.See("#phase", "Provisioning")

	tabTo(t, tab, ".org summary", "")
	tab.Do(chromedp.KeyEvent(kb.Enter))
	tabTo(t, tab, ".org a", "Acme")
	tab.Do(chromedp.KeyEvent(kb.Escape))
	equal(t, "a closed menu has the focus", tab.Eval(`document.activeElement.matches(".org:not([open]) summary")`), "true")

	// Withdrawing the only pending request takes away the tab before the focused one.
	pending := dev.cluster("search-preview").LastRequest
	follow("nav a", "Clusters")
	tabTo(t, tab, ".tabs a", "Provisioning")
	dev.post("/requests/"+pending+"/withdraw", fields{}).expect(http.StatusOK)
	tab.Await("!" + browser.Find(".tabs a", "Requested"))
	equal(t, "the focus stays", tab.Eval("document.activeElement === "+browser.Find(".tabs a", "Provisioning")), "true")
}

func loseTouch(tab *browser.Tab, dev user) {
	tab.Visit(dev.url + "/auth/login")
	tab.ClickThrough(`button[value="acme-dev"]`, "")
	r := dev.submit(starter("first", "git", ""))
	tab.See("#fleet", "first")
	tab.Eval(`(window.realFetch = fetch, window.fetch = () => Promise.reject(new Error("offline")), true)`)
	dev.submit(starter("second", "git", ""))
	tab.See("#offline:not([hidden])", "")
	tab.Eval("(window.fetch = realFetch, true)")
	tab.See("#fleet", "second")

	tab.ClickThrough("td a", "first")
	dev.post("/requests/"+r.ID+"/withdraw", fields{}).expect(http.StatusOK)
	tab.See("main", "There is no such cluster")
}
