package drift_test

import (
	"fmt"
	"strings"
	"testing"

	"sigs.k8s.io/yaml"

	"slipway.dev/slipway/internal/cluster"
	"slipway.dev/slipway/internal/drift"
	"slipway.dev/slipway/internal/driver"
)

func object(t *testing.T, kind, fields, manager, held string) *driver.Object {
	t.Helper()
	o := &driver.Object{}
	text := fmt.Sprintf("{apiVersion: v1, kind: %s, metadata: {managedFields: [{manager: %q, fieldsV1: {%s}}]}, %s}", kind, manager, held, fields)
	if err := yaml.Unmarshal([]byte(text), o); err != nil {
		t.Fatal(err)
	}
	return o
}

func TestOnlyChangesToWhatWasWrittenAreDrift(t *testing.T) {
	const size, list, values = `"f:spec": {"f:size": {}}`, `"f:spec": {"f:pools": {}}`, `"f:data": {"f:v": {}}`
	for name, c := range map[string]struct{ kind, wrote, live, manager, held, want string }{
		"a changed value":              {"Thing", "spec: {size: 1}", "spec: {size: 2}", "edit", size, "{spec.size 1 2 edit}"},
		"a removed value":              {"Thing", "spec: {size: 1}", "spec: {other: 2}", "edit", `"f:spec": {"f:other": {}}`, "{spec.size 1  }"},
		"a removal from a held map":    {"Thing", "spec: {size: 1}", "spec: {}", "slipway", `"f:spec": {}`, "{spec.size 1  }"},
		"a webhook's change":           {"Thing", "spec: {size: 1}", "spec: {size: 2}", "slipway", size, ""},
		"a controller's own field":     {"Thing", "spec: {gate: a}", "spec: {gate: b}", "controller", size, ""},
		"a round trip through Go":      {"Thing", "spec: {wait: 1h, paused: false, l: []}", "spec: {wait: 1h0m0s}", "controller", size, ""},
		"a default inside an item":     {"Thing", "spec: {pools: [{name: a}]}", "spec: {pools: [{name: a, size: 1}]}", "flux", list, ""},
		"an item in a list held whole": {"Thing", "spec: {pools: [{name: a}]}", "spec: {pools: [{name: a}, {name: b}]}", "edit", list, "{spec.pools.b  (hidden) edit}"},
		"a Secret as it is stored":     {"Secret", "stringData: {v: hi}", "data: {v: aGk=}", "flux", values, ""},
		"a changed Secret":             {"Secret", "stringData: {v: hi}", "data: {v: aG8=}", "edit", values, "{data.v (hidden) (hidden) edit}"},
		"a comment in values":          {"ConfigMap", `data: {v: "a: 1\n"}`, `data: {v: "a: 1 # one\n"}`, "edit", values, ""},
		"values in text in text":       {"ConfigMap", `data: {v: "a: |\n  b: 1\n"}`, `data: {v: "a: |\n  b: 2\n"}`, "edit", values, "{data.v.a.b 1 2 edit}"},
		"values in text":               {"ConfigMap", `data: {v: "a: 1\n"}`, `data: {v: "a: 2\npassword: x\n"}`, "edit", values, "{data.v.a 1 2 edit} {data.v.password  (hidden) edit}"},
	} {
		fields, _ := drift.Compare(object(t, c.kind, c.wrote, "", ""), object(t, c.kind, c.live, c.manager, c.held), drift.Options{TrustSelf: true, ByDesign: []cluster.Path{"spec.gate"}})
		if got := strings.ReplaceAll(strings.Trim(fmt.Sprint(fields), "[]"), " false}", "}"); got != c.want {
			t.Errorf("%s: got %s, want %s", name, got, c.want)
		}
	}
}
