package plan_test

import (
	"reflect"
	"strings"
	"testing"

	"slipway.dev/slipway/internal/cluster"
	"slipway.dev/slipway/internal/driver"
	"slipway.dev/slipway/internal/plan"
	"slipway.dev/slipway/internal/values"
)

func TestANullAmongTheDefaultsIsNoDefault(t *testing.T) {
	in := input("")
	in.Template.Defaults += "version:\napps:\n  web: {extra: null}\n"
	expect(t, plan.Build(in))
}

func TestAnEntryAddedToARemovedMapIsItsOnlyOne(t *testing.T) {
	in := input("apps: null # none\n")
	in.Template.Defaults += "apps: {dns: {extra: a}}\n"
	in.Presets = "apps: {logs: {extra: b}}\n"
	revision := plan.Revision{Spec: in.Spec, Template: in.Template, Presets: in.Presets}
	spec, err := revision.WithEdits([]driver.Edit{{FieldRef: driver.ValueField("apps.web.extra"), Value: "c"}})
	if err != nil {
		t.Fatal(err)
	}
	byAction, byFlag := in, in
	byAction.Spec = spec
	byFlag.Set = []string{"apps.web.extra=c"}
	for _, edited := range []plan.Input{byAction, byFlag} {
		result := plan.Build(edited)
		expect(t, result)
		if want := map[string]any{"web": map[string]any{"extra": "c"}}; !reflect.DeepEqual(result.Merged["apps"], want) {
			t.Errorf("got %v from\n%s", result.Merged["apps"], result.Spec.Values)
		}
	}
}

func TestSettingAnItemOfADefaultListSaysHowToKeepTheRest(t *testing.T) {
	in := input("")
	in.Template.Defaults += "free:\n  pools:\n    - {name: 'a,b', size: 1}\n    - {name: c}\n"
	in.Set = []string{"free.pools[0].size=5"}
	result := plan.Build(in)
	expect(t, result, "--set:0: free.pools: warning: is a list, so as in Helm, setting one item replaces the whole default list")

	_, suggested, _ := strings.Cut(result.Problems[0].Message, "--set ")
	in.Set = []string{strings.Trim(suggested, "'"), in.Set[0]}
	result = plan.Build(in)
	expect(t, result)
	want := []any{map[string]any{"name": "a,b", "size": int64(5)}, map[string]any{"name": "c"}}
	if got := driver.Field[[]any](result.Merged, "free", "pools"); !reflect.DeepEqual(got, want) {
		t.Errorf("%s gives %v", suggested, got)
	}
}

func TestAnActionRemovesAnItemWithItsComments(t *testing.T) {
	in := input("zones:\n  # first\n  - a\n  # second\n  - b\napps:\n  # ours\n  web: {extra: x}\n  dns: {extra: x}\n")
	spec, err := plan.Revision{Spec: in.Spec, Template: in.Template}.WithEdits([]driver.Edit{
		{FieldRef: driver.ValueField("zones[0]")}, {FieldRef: driver.ValueField("apps.web")},
	})
	if want := "zones:\n  # second\n  - b\napps:\n  dns: {extra: x}\n"; err != nil || spec.Values != want {
		t.Errorf("got %q, %v", spec.Values, err)
	}
}

func TestAKeyThatALaterMergeKeyContestsIsRefusedInAnyLayer(t *testing.T) {
	in := input("")
	in.Sources = []values.Source{file("a.yaml", "size: 2\n"), file("b.yaml", "apps:\n  a: &a {extra: x}\n  b:\n    extra: z\n    <<: *a\n")}
	expect(t, plan.Build(in), "b.yaml:4: apps.b.extra: is also set by the merge key")
}

func TestAnEntryAddedToAMapThatAPresetRemovesIsItsOnlyOne(t *testing.T) {
	for _, text := range []string{"", "apps: null\n"} {
		in := input(text)
		in.Template.Defaults += "apps: {dns: {extra: a}}\n"
		in.Presets = "apps: null\n"
		revision := plan.Revision{Spec: in.Spec, Template: in.Template, Presets: in.Presets}
		spec, err := revision.WithEdits([]driver.Edit{{FieldRef: driver.ValueField("apps.web.extra"), Value: "c"}})
		if err != nil {
			t.Fatal(err)
		}
		byAction, byFlag := in, in
		byAction.Spec = spec
		byFlag.Set = []string{"apps.web.extra=c"}
		for _, edited := range []plan.Input{byAction, byFlag} {
			result := plan.Build(edited)
			expect(t, result)
			if want := map[string]any{"web": map[string]any{"extra": "c"}}; !reflect.DeepEqual(result.Merged["apps"], want) {
				t.Errorf("got %v from\n%s", result.Merged["apps"], result.Spec.Values)
			}
		}
	}
}

func TestOnlyASetThatKeepsTheDefaultsExactlyIsSuggested(t *testing.T) {
	const useAFile = "write the whole list in a values file"
	for field, want := range map[string]string{
		"'a,b=c': x": `--set 'free.pools[0].a\,b\=c=x'`, "l: []": "--set 'free.pools[0].l=[]'",
		"s: 'true'": useAFile, "s: '12'": useAFile, "s: 'null'": useAFile, "m: {}": useAFile, "f: 1.5": useAFile, `s: "a\nb"`: useAFile,
	} {
		in := input("")
		in.Template.Defaults += "free: {pools: [{size: 1, " + field + "}]}\n"
		in.Set = []string{"free.pools[0].size=5"}
		if problems := plan.Build(in).Problems; len(problems) != 1 || !strings.HasSuffix(problems[0].Message, want) {
			t.Errorf("%s: got %v, want %s", field, problems, want)
		}
	}
}

func TestATaggedKeyCannotChangeALockedValue(t *testing.T) {
	for _, line := range []string{`!!merge "<<": {lock: 99}`, `! "<<": {lock: 99}`, "!!binary bG9jaw==: 99"} {
		in := input("free:\n  " + line + "\n")
		in.Template.Defaults += "free: {lock: 1}\n"
		in.Locked = []cluster.Path{"free.lock"}
		result := plan.Build(in)
		if len(result.Plan.Objects) > 0 || len(result.Problems) != 1 || !strings.Contains(result.Problems[0].Message, "tag on its key") {
			t.Errorf("%s: got %v", line, result.Problems)
		}
	}
}

func TestTextThatHelmCannotReadIsNotSentToIt(t *testing.T) {
	result := plan.Build(input("free: {a: !!int text}\n"))
	if len(result.Plan.Objects) > 0 || len(result.Problems) != 1 || !strings.Contains(result.Problems[0].Message, "Helm cannot read") {
		t.Errorf("got %v", result.Problems)
	}
}
