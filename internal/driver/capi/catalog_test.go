package capi_test

import (
	"slices"
	"strings"
	"testing"

	"slipway.dev/slipway/internal/catalog"
	"slipway.dev/slipway/internal/cluster"
	"slipway.dev/slipway/internal/driver"
	"slipway.dev/slipway/internal/driver/drivertest"
	"slipway.dev/slipway/internal/e2e/rig"
	"slipway.dev/slipway/internal/schema"
	"slipway.dev/slipway/internal/values"
)

// liveClass returns strictClass as a hub holds it once it is reconciled, with changes.
func liveClass(t *testing.T, namespace, changes string) *driver.Object {
	return &driver.Object{Object: values.Merge(rig.Objects(t, strictClass)[0].Object, data(t, `
metadata: {namespace: `+namespace+`, generation: 1}
status: {observedGeneration: 1, conditions: [{type: VariablesReady, status: "True"}]}
`), data(t, changes))}
}

func TestOnlyUsableClassesInTheOrgsNamespacesAreDiscovered(t *testing.T) {
	env := driver.Env{
		Namespace: "org-acme", TemplateNamespaces: []string{"shared", "older", "changed", "broken", "new"},
		Hub: drivertest.Snapshot(
			liveClass(t, "org-acme", ""), liveClass(t, "org-globex", ""), liveClass(t, "shared", ""),
			liveClass(t, "older", `status: {conditions: [{type: VariablesReconciled, status: "True"}]}`),
			liveClass(t, "changed", "metadata: {generation: 2}"),
			liveClass(t, "broken", `status: {conditions: [{type: VariablesReady, status: "False"}]}`),
			liveClass(t, "new", "status: {conditions: []}"),
		),
	}
	var got []string
	for _, template := range d.Discover(env) {
		got = append(got, template.Upstream.Namespace)
	}
	if want := []string{"org-acme", "shared", "older"}; !slices.Equal(got, want) {
		t.Errorf("discovered classes in %v, want %v", got, want)
	}
}

func TestDiscoveredVariablesComeFromTheStatus(t *testing.T) {
	template := d.Discover(driver.Env{Namespace: "org-acme", Hub: drivertest.Snapshot(liveClass(t, "org-acme", `
status:
  variables:
    - {name: fromExtension, definitions: [{required: true, schema: {openAPIV3Schema: {type: integer}}}, {schema: {openAPIV3Schema: {type: string}}}]}
    - {name: zone, definitions: [{required: false, schema: {openAPIV3Schema: {type: string}}}]}
`))})[0]
	if got := nodeAt(t, template, "variables").Keys(); !slices.Equal(got, []string{"zone", "fromExtension"}) {
		t.Errorf("the variables are %v", got)
	}
	drivertest.ExpectProblem(t, build(template, template.Starter).Problems, cluster.Blocker, "variables.fromExtension")
	drivertest.ExpectText(t, build(template, template.Starter+"variables: {fromExtension: '3'}").Plan.Manifests(), "value: 3\n", "version: v1.34.1")
}

func nodeAt(t *testing.T, template cluster.Template, path cluster.Path) *schema.Node {
	t.Helper()
	compiled, err := schema.Compile(template.Schema)
	if err != nil {
		t.Fatal(err)
	}
	node := compiled.Root()
	for _, step := range path.Segments() {
		node = node.Child(step)
	}
	return node
}

func TestFieldsKeepTheAuthorsOrder(t *testing.T) {
	if got := nodeAt(t, load(t, "", strictClass), "variables.proxy").Keys(); !slices.Equal(got, []string{"port", "host"}) {
		t.Errorf("got %v", got)
	}
}

func TestAFolderTemplateOffersTheVersionsOfItsClassOnTheHub(t *testing.T) {
	env := driver.Env{Namespace: "org-acme", Hub: drivertest.Snapshot(liveClass(t, "org-acme", "metadata: {name: starter}\nspec: {kubernetesVersions: [v1.35.0, v1.35.1]}"))}
	resolved := d.ResolveTemplate(starter(t), env)
	drivertest.ExpectText(t, resolved.Starter, "version: v1.35.1")
	drivertest.ExpectText(t, string(resolved.Schema), `"x-suggestions":["v1.35.1","v1.35.0"]`)
	drivertest.ExpectProblem(t, drivertest.Build(d, drivertest.Case{Template: starter(t), Env: env}).Problems, cluster.Blocker, "v1.35.0, v1.35.1")
}

const publishedClass = `apiVersion: v1
kind: ConfigMap
data: {${KEY}
---
apiVersion: cluster.x-k8s.io/v1beta1
kind: ClusterClass
metadata:
  name: ${CLASS_NAME:=${FLAVOR:-small}}
  namespace: ${NAMESPACE}
spec:
  kubernetesVersions: [${KUBERNETES_VERSION}]
  variables:
    - name: disks
      required: true
      schema: {openAPIV3Schema: {type: integer, default: ${DISKS}, minimum: ${MIN_DISKS:=2}, maximum: ${MAX_DISKS}}}
`

func TestAClassFileMayHoldPlaceholders(t *testing.T) {
	for _, content := range []string{publishedClass, "\uFEFF---\r\n" + strings.ReplaceAll(publishedClass, "\n", "\r\n")} {
		template := load(t, "", content)
		if template.Upstream != (cluster.TemplateSource{Name: "small"}) {
			t.Errorf("the upstream is %+v", template.Upstream)
		}
		if problems := build(template, strictStart).Problems; len(problems) > 0 {
			t.Errorf("a variable whose default only the hub knows: %v", problems)
		}
		drivertest.ExpectProblem(t, build(template, strictStart+"variables: {disks: 1}").Problems, cluster.Blocker, "at least 2")
	}
}

func TestSettingsPickOneOfSeveralClasses(t *testing.T) {
	template := load(t, "class: strict, versions: [1.33.5]", publishedClass+"---"+strictClass)
	drivertest.ExpectText(t, template.Starter, "version: v1.33.5", "class: elastic")
	if strings.Contains(template.Starter, "replicas") {
		t.Errorf("the starter sizes an autoscaled group, or a control plane without machines:\n%s", template.Starter)
	}
}

func TestABrokenTemplateSaysWhy(t *testing.T) {
	for _, test := range []struct{ settings, class, want string }{
		{"Namespace: a", strictClass, `unknown field "Namespace"`},
		{"namespace: Not OK", strictClass, "settings.namespace"},
		{"versions: [v1.33]", strictClass, "settings.versions[0] must be a full version"},
		{"versions: [v1.20.0]", strictClass, "not among the class's kubernetesVersions"},
		{"", "kind: Secret", "holds no ClusterClass"},
		{"", "kind: ClusterClass\nspec: [", "document 1"},
		{"", publishedClass + "---" + strictClass, "several classes (small, strict)"},
		{"", strings.Replace(strictClass, "{name: strict}", "{name: ${NAME}}", 1), "set settings.class"},
	} {
		if _, err := catalog.Load("test", folder(test.settings, test.class), driver.NewSet(d)); err == nil || !strings.Contains(err.Error(), test.want) {
			t.Errorf("got %v, want %q", err, test.want)
		}
	}
}

func TestTheFirstPageFeaturesWhatTheClassInsistsOn(t *testing.T) {
	for name, want := range map[string][]cluster.Path{
		"capi-aws-ci-default-v1beta1":     {"variables.region", "variables.sshKeyName", "variables.controlPlaneMachineType", "variables.workerMachineType"},
		"capi-docker-quick-start-v1beta2": nil,
	} {
		got := slices.DeleteFunc(drivertest.FromCorpus(t, d, name).Featured, func(path cluster.Path) bool { return !path.Within("variables") })
		if !slices.Equal(got, want) {
			t.Errorf("%s features %v, want %v", name, got, want)
		}
	}
}

func TestADefaultShowsForAVariableAndNotForItsOverride(t *testing.T) {
	if got := nodeAt(t, starter(t), "variables.environment").Default; got != "development" {
		t.Errorf("the variable's default is %v", got)
	}
	override := nodeAt(t, starter(t), "controlPlane.variables.overrides[0]").WithBranch(0).Child(cluster.PathSegment{Key: "value"})
	if override.Default != nil || len(override.Options) != 3 {
		t.Errorf("the override has the default %v and the options %v", override.Default, override.Options)
	}
}

func TestExternalEtcdIsStillSeenInATrimmedTemplate(t *testing.T) {
	template := rig.Objects(t, externalEtcdTemplate)[0]
	template.SetNamespace("org-acme")
	for _, read := range d.Info().Reads {
		if read.GroupKind == driver.KindOf(template) {
			read.Trim(template)
		}
	}
	found := d.Discover(driver.Env{Namespace: "org-acme", Hub: drivertest.Snapshot(liveClass(t, "org-acme", ""), template)})
	if problems := build(found[0], twoControlPlaneMachines).Problems; problems.HasBlocker() || strings.Contains(values.Marshal(template.Object), "endpoints") {
		t.Errorf("got %v with %v", problems, template)
	}
}
