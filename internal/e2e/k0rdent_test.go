package e2e

import (
	"testing"

	"slipway.dev/slipway/internal/demo"
	"slipway.dev/slipway/internal/demo/demotest"
	"slipway.dev/slipway/internal/e2e/browser"
)

func TestK0rdentFromFormToPhase(t *testing.T) {
	d := demotest.Start(t, demo.Options{})
	dev, admin := browser.Open(t), browser.Open(t)
	signIn(dev, d.URL, "acme-dev")
	signIn(admin, d.URL, "acme-admin")
	open := func(template, name string) {
		dev.Follow("nav a", "Catalog")
		dev.Follow(".offer a", template)
		dev.Type("#name", name)
	}
	deliver := func(name, phase string) {
		dev.Follow("button", "Submit request")
		approveFromInbox(admin, "Create "+name)
		admin.See("#phase", phase)
	}

	open("k0s on AWS", "with-add-on")
	dev.Screenshot("k0rdent-form")
	dev.Click(".fold-head", "Add-ons")
	dev.Click(`[value="add options:services"]`, "")
	dev.Choose(`[name="options:services[0].template"]`, "kyverno-3-4-4")
	dev.Screenshot("k0rdent-add-on")
	review(dev, "region: us-east-2", "credential: demo", "template: kyverno-3-4-4")
	deliver("with-add-on", "Ready")
	admin.See("#timeline", "CAPIClusterSummary")
	admin.Screenshot("k0rdent-ready")

	open("lab-hosted-cp 1.2.0", "discovered")
	dev.Screenshot("k0rdent-discovered")
	dev.Paste("#values", `apiVersion: k0rdent.mirantis.com/v1beta1
kind: ClusterDeployment
metadata: {name: discovered, labels: {demo/outcome: fail}}
spec: {config: {clusterLabels: {}}}
`)
	review(dev, "template: lab-hosted-cp-1-2-0", "demo/outcome: fail")
	deliver("discovered", "Failed")
	admin.See("main", "The Helm release failed: Helm install failed")
	admin.Screenshot("k0rdent-failed")
}
