package e2e

import (
	"net/http"
	"strings"
	"testing"

	"slipway.dev/slipway/internal/demo/demotest"
	"slipway.dev/slipway/internal/e2e/browser"
)

func statesOfClusterAPIBackEnds(t *testing.T, d demotest.Demo) {
	accounts := func(t *testing.T) (dev, admin user) {
		return user{t, d.URL, d.Token(t, "acme-dev"), "acme"}, user{t, d.URL, d.Token(t, "acme-admin"), "acme"}
	}
	awaitSummary := func(t *testing.T, dev user, name, phase, summary string) {
		t.Helper()
		eventually(t, name+" is not "+phase+" with "+summary, func() bool {
			c := dev.cluster(name)
			return string(c.Phase) == phase && strings.Contains(c.Summary, summary)
		})
	}

	t.Run("an adopted k0rdent cluster is Ready and has its kubeconfig", func(t *testing.T) {
		t.Parallel()
		dev, admin := accounts(t)
		admin.deliver(dev.submit(ordering("taken-in", "demo.org-acme.adopted-cluster-1-0-2", "hub", "")))
		dev.awaitPhase("taken-in", "Ready")
		eventually(t, "no version", func() bool { return dev.cluster("taken-in").Version == "v1.36.1" })
		dev.post("/clusters/taken-in/kubeconfig", nil).expect(http.StatusOK, "kind: Config")
		admin.deliver(dev.submit(dev.deletion("taken-in")))
		dev.awaitPhase("taken-in", "Deleted")
	})

	t.Run("the admin page lists the templates that were found on the hub", func(t *testing.T) {
		t.Parallel()
		platform := user{t, d.URL, d.Token(t, "platform-admin"), "acme"}
		platform.send(http.MethodGet, "/admin", "").expect(http.StatusOK, "Found on hub demo", "demo.org-acme.adopted-cluster-1-0-2")
	})

	t.Run("a pool that will not drain, and a dead machine", func(t *testing.T) {
		t.Parallel()
		dev, admin := accounts(t)
		const plane = "controlPlane: {replicas: 3}\n"
		update := func(outcome string) {
			admin.deliver(dev.submit(fields{
				"kind": "update", "cluster": "ailing", "baseRevision": dev.cluster("ailing").Revision,
				"values": plane + "workers: {machineDeployments: [{name: web, class: general}]}", "labels": fields{"demo/outcome": outcome},
			}))
		}
		admin.deliver(dev.submit(starter("ailing", "hub",
			plane+"workers: {machineDeployments: [{name: web, class: general}, {name: old, class: general}]}")))
		dev.awaitPhase("ailing", "Ready")
		update("slow")
		awaitSummary(t, dev, "ailing", "Updating", "Removing MachineDeployment ailing-old-")
		update("fine")
		dev.awaitPhase("ailing", "Ready")

		update("dead-machine")
		awaitSummary(t, dev, "ailing", "Degraded", "Kubelet stopped")
		tab := browser.Open(t)
		signIn(tab, d.URL, "acme-dev")
		tab.Visit(d.URL + "/orgs/acme/clusters/ailing")
		tab.See("main", "Part of the control plane is not ready")
		tab.See("#trouble", "Kubelet stopped")
		tab.Inspect("cluster-dead-machine")
		equal(t, "the kubeconfig is in view", tab.Eval(`document.querySelector("#kubeconfig").getBoundingClientRect().bottom < 400`), "true")
		tab.ClickThrough("#trouble a", "Go back to revision 3")
		tab.See(`[value="3"]:checked`, "")
		tab.Screenshot("cluster-go-back")
	})
}
