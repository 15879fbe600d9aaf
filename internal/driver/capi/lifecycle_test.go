package capi_test

import (
	"fmt"
	"strings"
	"testing"

	"slipway.dev/slipway/internal/cluster"
	"slipway.dev/slipway/internal/driver"
	"slipway.dev/slipway/internal/driver/capi"
	"slipway.dev/slipway/internal/driver/drivertest"
	"slipway.dev/slipway/internal/e2e/rig"
	"slipway.dev/slipway/internal/plan"
)

// lifeAmongClasses delivers a cluster of the class own/a, on a hub that has it and three others.
func lifeAmongClasses(t *testing.T, settings, text string) drivertest.TestCluster {
	class := func(namespace, name, infrastructure, variables string) *driver.Object {
		return rig.Objects(t, fmt.Sprintf(`{apiVersion: cluster.x-k8s.io/v1beta2, kind: ClusterClass, metadata: {namespace: %s, name: %s},
  spec: {infrastructure: {templateRef: {kind: %s}}, workers: {machineDeployments: [{class: general}]}, variables: [%s]},
  status: {conditions: [{type: VariablesReady, status: "True"}]}}`, namespace, name, infrastructure, variables))[0]
	}
	const site = `{name: site, schema: {openAPIV3Schema: {type: string, default: shop, x-kubernetes-validations: [{rule: self == oldSelf, message: machines do not move}]}}}`
	env := driver.Env{Org: "acme", Namespace: "own", TemplateNamespaces: []string{"shared"}, Settings: []byte(settings), Hub: drivertest.Snapshot(
		class("own", "a", "Dev", site), class("own", "b", "Dev", ""), class("own", "cloud", "AWS", ""), class("shared", "c", "Dev", site),
	)}
	templates := capi.Driver{}.Discover(env)
	for i := range templates {
		templates[i].Name = templates[i].Upstream.Name
	}
	return drivertest.Deliver(t, capi.Driver{}, drivertest.Case{Template: templates[0], Env: env, Spec: cluster.Spec{Values: "version: v1.33.0\n" + text}}, templates[1:]...)
}

func TestARebaseStaysInItsNamespaceUnlessTheOperatorAllowsOtherwise(t *testing.T) {
	const text = "variables: {site: factory}\n"
	life := lifeAmongClasses(t, "", text)
	for to, want := range map[string]string{"c": "rebaseAcrossNamespaces", "cloud": "must be one of: b"} {
		if got := fmt.Sprint(life.Take("rebase", plan.Answers{"to": to}).Problems); !strings.Contains(got, want) {
			t.Errorf("a rebase to %s gives %s", to, got)
		}
	}
	if got := fmt.Sprint(life.Take("rebase", nil).Plan.Changes); got != "[{template: a -> b, which can replace every machine true} {variables: {\"site\":\"factory\"} -> unset false}]" {
		t.Errorf("the summary is %s", got)
	}
	allowed := lifeAmongClasses(t, `{"rebaseAcrossNamespaces": true}`, text).Take("rebase", plan.Answers{"to": "c"})
	if !strings.Contains(allowed.Plan.Manifests(), "namespace: shared") {
		t.Errorf("got %v\n%s", allowed.Problems, allowed.Plan.Manifests())
	}
}

func TestAVariableThatTheClassFreezesKeepsItsDefault(t *testing.T) {
	life := lifeAmongClasses(t, "", "")
	for site, want := range map[string]string{"shop": "[]", "factory": "[variables.site: must stay shop: machines do not move]"} {
		spec := life.Spec
		spec.Values += "variables: {site: " + site + "}\n"
		if got := fmt.Sprint(life.Update(spec).Problems); got != want {
			t.Errorf("%s gives %s", site, got)
		}
	}
}

func TestAnAutoscaledPoolIsScaledByItsAnnotations(t *testing.T) {
	const prefix = "cluster.x-k8s.io/cluster-api-autoscaler-node-group-"
	life := lifeAmongClasses(t, "", `workers: {machineDeployments: [{name: web, class: general, metadata: {annotations: {`+prefix+`min-size: "1", `+prefix+`max-size: "4"}}}]}`)
	if result := life.Take("scale", plan.Answers{"web.max": "9"}); !strings.Contains(result.Plan.Manifests(), `max-size: "9"`) {
		t.Errorf("got %v\n%s", result.Problems, result.Plan.Manifests())
	}
	for answer, want := range map[string]string{"5": "must be at most 4", "-1": "must be a whole number", "": "is required"} {
		if got := fmt.Sprint(life.Take("scale", plan.Answers{"web.min": answer}).Problems); !strings.Contains(got, want) {
			t.Errorf("%q gives %s", answer, got)
		}
	}
}
