package e2e

import (
	"testing"

	"github.com/chromedp/chromedp/kb"

	"slipway.dev/slipway/internal/demo"
	"slipway.dev/slipway/internal/demo/demotest"
	"slipway.dev/slipway/internal/e2e/browser"
)

func TestAROSAClusterGoesFromTheFormToItsOutcome(t *testing.T) {
	d := demotest.Start(t, demo.Options{})
	tab := browser.Open(t)
	for _, c := range []struct{ outcome, phase, summary string }{
		{"succeed", "Ready", "The cluster is available"},
		{"fail", "Failed", "too little vCPU quota"},
	} {
		signIn(tab, d.URL, "acme-dev")
		tab.Visit(d.URL + "/orgs/acme/new/rosa")
		tab.Type("#name", c.outcome)
		tab.Type(`[name="labels-new:"]`, "demo/outcome"+kb.Enter)
		tab.Await(`document.activeElement.name === "labels:demo/outcome"`)
		tab.Type(`[name="labels:demo/outcome"]`, c.outcome)
		review(tab, "kind: ROSAControlPlane", "namespace: rosa-acme-"+c.outcome, "demo/outcome: "+c.outcome)
		tab.Follow("button", "Submit request")
		tab.Follow("button", "Sign out")

		signIn(tab, d.URL, "acme-admin")
		approveFromInbox(tab, "Create "+c.outcome)
		tab.See("#phase", c.phase)
		tab.See("main", c.summary)
		tab.Follow("button", "Sign out")
	}
}
