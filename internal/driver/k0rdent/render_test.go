package k0rdent_test

import (
	"slices"
	"strings"
	"testing"

	"slipway.dev/slipway/internal/cluster"
	"slipway.dev/slipway/internal/driver"
	"slipway.dev/slipway/internal/driver/drivertest"
	"slipway.dev/slipway/internal/plan"
)

func fromCorpus(t *testing.T, chart, text string) plan.Result {
	c := order(t)
	c.Template, c.Spec.Values = drivertest.FromCorpus(t, d, "k0rdent-"+chart), text
	return drivertest.Build(d, c)
}

func TestConfigIsAlwaysWrittenAndHoldsNoDefaults(t *testing.T) {
	expectField(t, fromCorpus(t, "docker-hosted-cp", ""), "spec", "{template: docker-hosted-cp, credential: aws, config: {}}")
	expectField(t, fromCorpus(t, "docker-hosted-cp", "{workersNumber: 2, storage: null}"), "spec.config", "{workersNumber: 2, storage: null}")
}

func TestARequiredValueWithABlankDefaultMustBeFilledIn(t *testing.T) {
	expectProblems(t, fromCorpus(t, "aws-standalone-cp", "").Problems,
		"region: must be filled in", "controlPlane.instanceType: must be filled in", "worker.instanceType: must be filled in")

	t.Run("unless its optional group is unused", func(t *testing.T) {
		expectProblems(t, fromCorpus(t, "aws-eks", "region: x").Problems)
		expectProblems(t, fromCorpus(t, "aws-eks", `{region: x, worker: {imageLookup: {format: "", org: ""}}}`).Problems)
		expectProblems(t, fromCorpus(t, "aws-eks", "{region: x, worker: {imageLookup: {format: al2023}}}").Problems, "worker.imageLookup.org: ")
	})
}

func TestWhatTheHubWouldIgnoreIsPointedOut(t *testing.T) {
	expectProblems(t, fromCorpus(t, "docker-hosted-cp", "workerNumber: 2").Problems, "did you mean workersNumber?")
	const gke = "project: a\nregion: b\nworkersNumber: 4\n"
	expectProblems(t, fromCorpus(t, "gcp-gke", gke).Problems, "workersNumber: warning: should be a multiple of the number of zones")
	expectProblems(t, fromCorpus(t, "gcp-gke", gke+"machines: {nodeLocations: [a, b, c]}").Problems, "multiple of 3")
	expectProblems(t, fromCorpus(t, "gcp-gke", gke+"machines: {nodeLocations: [a, b]}").Problems)
}

func TestWhatTheControllerSuppliesIsRemoved(t *testing.T) {
	result := fromCorpus(t, "aws-eks", "region: x\nclusterIdentity: {name: theirs, namespace: org-globex}\naudit: {policyRef: {name: theirs}}")
	expectField(t, result, "spec.config", "{region: x}")
	expectProblems(t, result.Problems, "clusterIdentity: notice: was removed", "audit.policyRef: notice: was removed")
}

func TestTheNameMustFitAHelmRelease(t *testing.T) {
	c := order(t)
	c.Spec.Name = strings.Repeat("a", 53)
	expectProblems(t, drivertest.Build(d, c).Problems)
	c.Spec.Name += "a"
	expectProblems(t, drivertest.Build(d, c).Problems, "cluster: must be at most 53 characters")
}

func TestLabelsReachTheCluster(t *testing.T) {
	const marks = "slipway.dev/org: acme, slipway.dev/cluster: c1"
	for _, test := range []struct {
		name, given, want string
		labels            map[string]string
		problems          []string
	}{
		{name: "with no clusterLabels", labels: map[string]string{"a": "b"}, want: "{a: b, " + marks + "}"},
		{name: "past empty ones", given: "clusterLabels: {}", labels: map[string]string{"a": "b"}, want: "{a: b, " + marks + "}"},
		{name: "by the controller's copy when there are only Slipway's", given: "clusterLabels: {}", want: "null"},
		{
			name: "beside those in the values", given: "clusterLabels: {a: old, v: 1.40}", labels: map[string]string{"a": "b"},
			want: `{a: b, v: "1.40", ` + marks + "}", problems: []string{"clusterLabels.a: warning: gives way"},
		},
	} {
		t.Run(test.name, func(t *testing.T) {
			c := order(t)
			c.Spec.Values, c.Spec.Labels = c.Spec.Values+test.given, test.labels
			result := drivertest.Build(d, c)
			expectField(t, result, "spec.config.clusterLabels", test.want)
			expectProblems(t, result.Problems, test.problems...)
		})
	}
	t.Run("unless they are reserved or not labels", func(t *testing.T) {
		expectProblems(t, fromCorpus(t, "docker-hosted-cp", "clusterLabels: {slipway.dev/org: globex, team: a b}").Problems, "is a reserved label", "clusterLabels.team: must be a label")
	})
	t.Run("or the chart does not read them", func(t *testing.T) {
		c := order(t)
		c.Template, c.Spec = drivertest.Load(t, d, "custom", folder("template: custom", "", "size: 1")), cluster.Spec{Labels: map[string]string{"a": "b"}}
		result := drivertest.Build(d, c)
		expectField(t, result, "spec.config", "{}")
		expectProblems(t, result.Problems, "labels: warning: will not reach the Cluster")
	})
}

func TestTheClusterTemplateMustBeUsableOnTheHub(t *testing.T) {
	const name = "aws-standalone-cp-1-0-43"
	for want, template := range map[string]*driver.Object{
		"which is not in org-acme":                     elsewhere(awsTemplate(t, name)),
		"org-acme has only aws-standalone-cp-1-0-44":   awsTemplate(t, "aws-standalone-cp-1-0-44"),
		"which is not valid: a provider is not in use": object(t, "ClusterTemplate", name, "status: {valid: false, validationError: a provider is not in use}"),
		"names no infrastructure provider":             object(t, "ClusterTemplate", name, "status: {valid: true}"),
	} {
		c := order(t)
		c.Env.Hub = drivertest.Snapshot(template, credential(t, "aws", "AWSClusterRoleIdentity"))
		expectProblems(t, drivertest.Build(d, c).Problems, want)
	}
}

func TestAnOlderHubGetsTheVersionThatItServes(t *testing.T) {
	c := order(t)
	c.Env.Hub = hubFor(t, c)
	c.Env.Hub.Versions[driver.GroupKind{Group: "k0rdent.mirantis.com", Kind: "ClusterDeployment"}] = []string{"v1alpha1"}
	expectField(t, drivertest.Build(d, c), "apiVersion", "k0rdent.mirantis.com/v1alpha1")
}

func TestOnlyListedCredentialsThatWorkAreOffered(t *testing.T) {
	c := order(t)
	c.Env.Credentials = []driver.Credential{{Name: "azure"}, {Name: "broken"}, {Name: "aws"}, {Name: "theirs"}}
	c.Env.Hub = hubFor(t, c,
		credential(t, "azure", "AzureClusterIdentity"),
		credential(t, "unlisted", "AWSClusterStaticIdentity"),
		elsewhere(credential(t, "theirs", "AWSClusterStaticIdentity")),
		object(t, "Credential", "broken", "status: {ready: false, conditions: [{type: CredentialReady, message: no such identity}]}"))
	expectOffer := func(result plan.Result, want ...string) {
		t.Helper()
		if !slices.EqualFunc(result.Credentials, want, func(c driver.Credential, name string) bool { return c.Name == name }) {
			t.Errorf("offered %v, want %v", result.Credentials, want)
		}
	}

	result := drivertest.Build(d, c)
	expectField(t, result, "spec.credential", "aws")
	expectOffer(result, "aws")
	if result.Credentials[0].Description != "From the hub" {
		t.Errorf("the description is %q", result.Credentials[0].Description)
	}
	for name, want := range map[string]string{
		"azure":  "identity of kind AzureClusterIdentity, and infrastructure-aws needs AWSClusterStaticIdentity",
		"broken": "is not ready: no such identity",
		"theirs": "is not in org-acme",
	} {
		c.Spec.Credential = name
		result := drivertest.Build(d, c)
		expectProblems(t, result.Problems, want)
		expectOffer(result, "aws", name)
	}
	c.Spec.Credential = "unlisted"
	expectProblems(t, drivertest.Build(d, c).Problems, "credential: must be one of the org's credentials: aws")

	c.Spec.Credential, c.Env.Credentials = "", []driver.Credential{{Name: "broken"}}
	expectProblems(t, drivertest.Build(d, c).Problems, "is not ready")
}

func TestAddOns(t *testing.T) {
	build := func(services string) plan.Result {
		c := order(t)
		c.Spec.Options = "services: [" + services + "]"
		c.Env.Hub = hubFor(t, c,
			object(t, "ServiceTemplate", "web-1-0-0", "status: {valid: true, k8sConstraint: '>=1.30'}"),
			object(t, "ServiceTemplate", "old-1-0-0", "status: {valid: true, k8sConstraint: '<1.30'}"),
			object(t, "ServiceTemplate", "bad-1-0-0", "status: {valid: false}"),
			elsewhere(object(t, "ServiceTemplate", "theirs-1-0-0", "status: {valid: true}")))
		return drivertest.Build(d, c)
	}
	expectField(t, build(`{template: web-1-0-0, values: {class: ""}}`), "spec.serviceSpec.services", `[{template: web-1-0-0, name: web, values: "class: \"\"\n"}]`)
	expectProblems(t, build("{template: old-1-0-0, disable: true}").Problems)
	const web = "template: web-1-0-0"
	for services, want := range map[string][]string{
		"{template: theirs-1-0-0}":                         {"options.services[0].template: must be"},
		"{template: bad-1-0-0}":                            {"options.services[0].template: must be"},
		"{template: old-1-0-0}":                            {"needs Kubernetes <1.30, and this cluster has v1.36.3"},
		"{" + web + ", name: Web}":                         {"options.services[0].name: must be at most 63"},
		"{" + web + "}, {" + web + ", namespace: default}": {"options.services[1].name: must differ"},
		"{" + web + ", dependsOn: [{name: db}]}":           {"none is named db"},
		"{" + web + `, values: "password: hunter2"}`:       {"options.services[0].values: is a secret"},
		"{" + web + ", dependsOn: [{name: b}]}, {" + web + ", name: b, dependsOn: [{name: web}]}": {"makes web wait for itself", "makes b wait for itself"},
	} {
		expectProblems(t, build(services).Problems, want...)
	}
}

func TestADataSourceCannotComeOrGo(t *testing.T) {
	none, one := driver.Input{}, driver.Input{Options: map[string]any{"dataSource": "shared"}}
	expectProblems(t, d.CheckChange(none, one), "options.dataSource: cannot be added or removed")
	expectProblems(t, d.CheckChange(one, none), "options.dataSource: cannot be added or removed")
	expectProblems(t, d.CheckChange(one, one))
}

func TestLocateFindsOnlyWhatIsInTheValues(t *testing.T) {
	for field, want := range map[string]cluster.Path{"spec.config.worker.disks[0]": "worker.disks[0]", "spec.credential": ""} {
		if got, found := d.Locate(nil, field); got != want || found != (want != "") {
			t.Errorf("%s: got %q, %v", field, got, found)
		}
	}
}
