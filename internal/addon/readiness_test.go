package addon_test

import (
	"testing"

	"sigs.k8s.io/yaml"

	"slipway.dev/slipway/internal/addon"
	"slipway.dev/slipway/internal/driver"
	"slipway.dev/slipway/internal/expect"
	"slipway.dev/slipway/internal/values"
)

func object(t *testing.T, kind driver.GroupKind, fields string) *driver.Object {
	t.Helper()
	if fields == "" {
		return nil
	}
	text, err := yaml.YAMLToJSON([]byte("{apiVersion: " + kind.Group + "/v1, kind: " + kind.Kind + ", metadata: {name: a, generation: 2}, " + fields + "}"))
	expect.NoError(t, err)
	var read driver.Object
	expect.NoError(t, read.UnmarshalJSON(text))
	return &read
}

func TestAReadyConditionAloneDoesNotMakeAnAddOnReady(t *testing.T) {
	const ready = `conditions: [{type: Ready, status: "True", reason: SecretSynced}]`
	const selects = `status: {observedGeneration: 2, matchingClusters: [{name: c1}], ` + ready + `}`
	const set = `spec: {resources: [{kind: ConfigMap, name: x}]}, status: {conditions: [{type: ResourcesApplied, status: "True"}]}`
	for _, c := range []struct {
		kind               driver.GroupKind
		own, state, wanted string
	}{
		{addon.HelmChartProxy, `status: {observedGeneration: 2, ` + ready + `}`, "", "Failed"},
		{addon.HelmChartProxy, selects, "", "Waiting"},
		{addon.HelmChartProxy, selects, `status: {observedGeneration: 2, ` + ready + `}`, "Ready"},
		{addon.HelmChartProxy, selects, `status: {observedGeneration: 2, conditions: [{type: Ready, status: "False", reason: HelmInstallOrUpgradeFailed}]}`, "Failed"},
		{addon.ResourceSet, set, "", "Waiting"},
		{addon.ResourceSet, set, `spec: {bindings: [{clusterResourceSetName: a, resources: [{kind: ConfigMap, name: x, applied: true}]}]}`, "Ready"},
		{addon.HelmRelease, `status: {observedGeneration: 1, ` + ready + `}`, "", "Waiting"},
		{addon.HelmRelease, `spec: {suspend: true}, status: {observedGeneration: 2, ` + ready + `}`, "", "Suspended"},
		{addon.HelmRelease, `status: {observedGeneration: 1, conditions: [{type: Ready, status: "False"}]}`, "", "Failed"},
		{addon.Kustomization, `status: {observedGeneration: 2, conditions: [{type: Ready, status: Unknown}]}`, "", "Ready"},
		{addon.ExternalSecret, `status: {conditions: [{type: Ready, status: "True", reason: SecretMissing}]}`, "", "Failed"},
		{addon.ExternalSecret, `status: {syncedResourceVersion: 1-abc, ` + ready + `}`, "", "Waiting"},
		{addon.ExternalSecret, `status: {syncedResourceVersion: 2-abc, ` + ready + `}`, "", "Ready"},
	} {
		got := addon.ReadinessOf(object(t, c.kind, c.own), object(t, addon.PerClusterKinds[c.kind], c.state), "c1")
		expect.Equal(t, c.kind.Kind+" with "+c.own+" "+c.state, got.State, c.wanted)
	}
}

func TestAFileOfAddOnsIsRefusedWithItsLine(t *testing.T) {
	for text, want := range map[string]string{
		"apiVersion: v1\nkind: Secret\nmetadata: {name: a}\n":                                  "cannot be Secret",
		"apiVersion: v1\nkind: ConfigMap\nmetadata: {name: a}\ndata: {a: '${CLUSTER_NAME}'}\n": "must hold ${CLUSTER_NAME}",
		"apiVersion: v1\nkind: ConfigMap\n":                                                    "is required",
		"# nothing\n":                                                                          "holds no object",
	} {
		_, problems := addon.Read(values.Source{Name: "a.yaml", Bytes: []byte(text)})
		expect.Contains(t, problems, want)
	}
}
