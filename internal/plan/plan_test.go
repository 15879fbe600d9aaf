package plan_test

import (
	"os"
	"slices"
	"strings"
	"testing"

	"slipway.dev/slipway/internal/cluster"
	"slipway.dev/slipway/internal/driver"
	"slipway.dev/slipway/internal/e2e/need"
	"slipway.dev/slipway/internal/plan"
	"slipway.dev/slipway/internal/values"
)

func TestTheUsersTextIsStoredAsItIsAndWrittenSoThatReadersAgree(t *testing.T) {
	const text = "---\n# mine\nname: dev\n\nversion:  1.40 # pinned\n"
	result := plan.Build(input(text))
	expect(t, result)
	expectValues(t, result, text)
	if manifests := result.Plan.Manifests(); !strings.Contains(manifests, `version:  "1.40" # pinned`) || strings.Contains(manifests, "size") {
		t.Errorf("got\n%s", manifests)
	}
}

func TestObjectsCarrySlipwaysMarks(t *testing.T) {
	in := input("")
	in.Operation, in.BaseRevision = cluster.Update, 4
	objects := plan.Build(in).Plan.Objects
	for mark, want := range map[string][2]bool{"slipway.dev/org: acme": {true, true}, "slipway.dev/cluster: dev": {false, true}, `slipway.dev/revision: "5"`: {false, true}} {
		if got := [2]bool{strings.Contains(objects[0].Manifest, mark), strings.Contains(objects[1].Manifest, mark)}; got != want {
			t.Errorf("%s is on the shared and the main object: %v", mark, got)
		}
	}
	in.Spec.Name = "shared"
	expect(t, plan.Build(in), ":0: the input gives two objects the identity ConfigMap/shared")
}

func TestAllProblemsComeAtOnceEachOnceAndAtItsSource(t *testing.T) {
	in := input("")
	in.Sources = []values.Source{file("a.yaml", "size: 2\nverison: x\nzones: 5\n"), file("b.yaml", "\nsize: ${SIZE}\nfree: {labels: {tier: gold}}\n")}
	in.Spec.Name, in.Spec.Labels = "much-too-long", map[string]string{"slipway.dev/org": "x", "corp/a": "x", "team": "a b", "fine": "yes"}
	in.SetOptions, in.ReservedLabels = []string{"keep=maybe"}, []string{"tier", "corp/"}
	expect(t, plan.Build(in),
		"a.yaml:2: verison: warning: is not a known setting; did you mean version?", "a.yaml:3: zones: must be",
		"b.yaml:2: size: still holds the placeholder", "b.yaml:3: free.labels.tier: is a reserved label",
		":0: cluster: must be", ":0: labels.corp/a: is reserved", `:0: labels.slipway\.dev/org: is reserved`, ":0: labels.team: must be",
		"--option:0: options.keep: must be")
}

func TestSetFollowsHelmAndTheSchema(t *testing.T) {
	in := input("name: dev\nzones: &z [a, b]\nfree: {same: *z}\n")
	in.Set = []string{`version=1.40,size=3,zones[1]=007`, `free.a\.b=x\,y=z,free.list={1,true,010},free.gone=null`}
	result := plan.Build(in)
	expect(t, result)
	expectValues(t, result, "name: dev\nzones: &z [a, \"007\"]\nfree: {same: [a, b], a.b: \"x,y=z\", list: [1, true, \"010\"], gone: null}\nversion: \"1.40\"\nsize: 3\n")
	in.Set = []string{"hunter2", "zones={a", "zones[9]=x", "size=big"}
	expect(t, plan.Build(in), "--set:0: size: must be", "--set:0: write path=value", "--set:0: zones: is a list that lacks", "--set:0: zones[9]: editing")
}

func TestPresetsAreWrittenButHubValuesAreNotAndLocksHold(t *testing.T) {
	build := func(text string) plan.Result {
		in := input("name: dev\n" + text)
		in.HubValues, in.Presets, in.Locked = "free: {domain: example.com}", "size: 5\nversion: v1\n", []cluster.Path{"size", "free", "zones"}
		return plan.Build(in)
	}
	allowed := build("version: v2\nzones: [a]\n")
	expect(t, allowed)
	expectValues(t, allowed, "name: dev\nversion: v2\nzones: [a]\nsize: 5\n")
	expect(t, build("size: 6\nfree: null\nzones: [b, c]\n"), "values:2: size: is locked", "values:3: free.domain: is locked", "values:4: zones: is locked")
}

func TestACredentialComesFromTheOrgsList(t *testing.T) {
	if result := plan.Build(input("")); result.Spec.Credential != "demo" {
		t.Errorf("the sole credential was not chosen: %v", result.Problems)
	}
	expect(t, plan.Build(input("identity: globex\n")), "values:1: identity: selects a credential")

	in := input("identity: ''\n")
	in.Env.Credentials = append(in.Env.Credentials, driver.Credential{Name: "other"})
	for name, want := range map[string]string{"": ":0: credential: must be one of", "globex": ":0: credential: must be one of", "other": "values:1: identity: selects"} {
		in.Spec.Credential = name
		expect(t, plan.Build(in), want)
	}
	in.Offline, in.Env.Credentials, in.Spec.Credential = true, nil, "anything"
	expect(t, plan.Build(in))
	in.Spec.Credential = ""
	expect(t, plan.Build(in), ":0: credential: warning")
}

func TestMovesMigrateOldValuesOnce(t *testing.T) {
	in := input("name: dev\nold:\n  release: 1.40 # why\n  count: 2\n  bastion: true\nsize: 3\napps:\n  dns: {ttl: 5}\n  cni: {extra: x}\n")
	in.Template.Moves = []cluster.ValueMove{{From: "old.release", To: "version"}, {From: "old.count", To: "size"}, {From: "old.bastion"}, {From: "apps.*", To: "apps.*.values"}}
	result := plan.Build(in)
	expect(t, result, "values:3: version: notice: was moved here from old.release", "values:4: old.count: warning: was removed",
		"values:5: old.bastion: notice: was removed", "values:8: apps.dns.values: notice")
	expectValues(t, result, "name: dev\nsize: 3\napps:\n  dns:\n    values:\n      ttl: 5\n  cni: {extra: x}\nversion: 1.40 # why\n")
	in.Spec = result.Spec
	expect(t, plan.Build(in))
}

func TestTheChosenNameReplacesThePastedOneWhichIsOtherwiseTaken(t *testing.T) {
	in := input("name: prod # old\n")
	result := plan.Build(in)
	expect(t, result, `values:1: name: notice: "prod" was replaced by "dev"`)
	expectValues(t, result, "name: dev # old\n")
	in.Spec.Name = ""
	if plan.Build(in).Plan.Cluster != "prod" {
		t.Error("the pasted name was not taken")
	}
}

const twoClusters = `apiVersion: v1
kind: List
items:
- {apiVersion: v1, kind: Demo, name: one, config: {size: 2}}
- apiVersion: v1
  kind: Demo
  name: two
  org: globex
  chart: large
  credential: theirs
  options: {group: g}
  config:
    size: ${SIZE}
`

func TestManifestsAreImportedWithTheirOwnLines(t *testing.T) {
	in := input(twoClusters)
	in.Spec.Name = "two"
	result := plan.Build(in)
	expect(t, result, `values:13: notice: the org "globex"`, "values:13: size: still holds",
		"values:13: template: warning: the input was written for large", `:0: credential: notice: "theirs" in the input was replaced by "demo"`)
	if result.Spec.Options != "group: g\n" {
		t.Errorf("got options %q", result.Spec.Options)
	}
	in.Spec.Name = "three"
	result = plan.Build(in)
	if len(result.Found) != 2 || result.Found[1].Name != "two" || !result.Problems.HasBlocker() {
		t.Errorf("found %v: %v", result.Found, result.Problems)
	}
	expectValues(t, result, twoClusters)
}

func TestAManifestThatTheDriverDoesNotKnowIsNamed(t *testing.T) {
	expect(t, plan.Build(input("apiVersion: apps/v1\nkind: Deployment\n")), "values:2: the input is a Kubernetes manifest of kind Deployment (apps/v1)")
}

func TestSuggestRanksTheTemplatesThatFit(t *testing.T) {
	small := input("").Template
	large, unrelated := small, small
	large.Name, large.Upstream.Name, large.Schema = "large", "large", []byte(`{"properties": {"size": {"type": "integer"}, "version": {"type": "string"}}}`)
	unrelated.Name, unrelated.Upstream.Name, unrelated.Schema = "unrelated", "unrelated", []byte(`{"properties": {"other": {"type": "string"}}}`)
	for text, want := range map[string][]string{
		"size: 1\nversion: v1\nzones: [a]\n":                            {"small", "large"},
		"{apiVersion: v1, kind: Demo, chart: large, config: {size: 1}}": {"large", "small", "unrelated"},
		"{apiVersion: v1, kind: Pod}":                                   nil,
	} {
		suggestions, _ := plan.SuggestTemplates([]cluster.Template{unrelated, large, small}, driver.NewSet(chartDriver{}), []values.Source{file("paste", text)})
		var got []string
		for _, suggestion := range suggestions {
			got = append(got, suggestion.Template.Name)
		}
		if !slices.Equal(got, want) {
			t.Errorf("%q: got %v, want %v", text, got, want)
		}
	}
}

func BenchmarkBuildWithClusterAWS(b *testing.B) {
	corpus := func(path string) string {
		content, err := os.ReadFile(need.Corpus(b, path))
		if err != nil {
			b.Fatal(err)
		}
		return string(content)
	}
	in := input(corpus("values/giantswarm/cluster-aws.test-karpenter-full-values.yaml"))
	in.Template.Schema = []byte(corpus("templates/giantswarm-cluster-aws/values.schema.json"))
	in.Template.Defaults = corpus("templates/giantswarm-cluster-aws/values.yaml")
	plan.Build(in)
	for b.Loop() {
		plan.Build(in)
	}
}

func TestInputThatWouldTakeLongIsRefused(t *testing.T) {
	long := "free: {text: " + strings.Repeat("x", values.MaxBytes/2) + "}\n"
	expect(t, plan.Build(input(long+strings.Repeat("---\nsize: 1\n", 20))), "values:0: the input is too large to be layered")
	expect(t, plan.Build(input(strings.Repeat("---\nsize: 1\n", 201))), "values:0: the input is over the limit of 200 documents")
	expect(t, plan.Build(input(strings.Repeat("a: ", 20_000))), "values:0: notice: the text was not kept", "values:1: a colon")
}

func TestAnEmptyFileGetsAWarning(t *testing.T) {
	in := input("")
	in.Sources = []values.Source{file("a.yaml", "")}
	expect(t, plan.Build(in), "a.yaml:0: warning: the file is empty")
}

func TestAKeyWithAnOddSpaceAfterItIsNotTakenForText(t *testing.T) {
	expect(t, plan.Build(input("name: dev\nfree:\n  inner:\n    size:\u00a03\n")), "values:3: free.inner: holds a key with a non-breaking")
}

func TestAProblemWithAMapThatAFlagMadeNamesTheFlag(t *testing.T) {
	in := input("name: dev\n")
	in.Set = []string{"size.of.it=1"}
	if problems := plan.Build(in).Problems; len(problems) != 1 || problems[0].Source != "--set" || problems[0].Path != "size" {
		t.Errorf("got %+v", problems)
	}
}
