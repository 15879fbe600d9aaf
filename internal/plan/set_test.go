package plan_test

import (
	"context"
	"strings"
	"testing"
	"unicode/utf8"

	"slipway.dev/slipway/internal/plan"
	"slipway.dev/slipway/internal/values"
)

const beforeSet = "# kept\nname: dev\nzones: &z [a, b]\nfree:\n  same: *z # too\n"

func FuzzSetGivesAPlanOrAProblemAndKeepsComments(f *testing.F) {
	for _, seed := range []string{
		"", "size=3", `free.a\.b=x\,y=z,free.list={1,true,010}`, "zones={", "zones={a}b", "zones[2]=c", "zones[2147483647]=c", "free={}", "free=null",
		"=", ",", `a=\`, "[0]=1", "free.same[0].x=1", "free.<<=x", "free.a=\n---\n", "free.a=\xff", "free." + strings.Repeat("a.", 70) + "a=1",
	} {
		f.Add(seed)
	}
	f.Fuzz(func(t *testing.T, set string) {
		in := input(beforeSet)
		in.Set = []string{set}
		result := plan.Build(in)
		if result.Problems.HasBlocker() == (len(result.Plan.Objects) > 0) {
			t.Fatalf("%d objects with the problems %v", len(result.Plan.Objects), result.Problems)
		}
		if document, problems := values.Parse("", result.Spec.Values); document == nil || !strings.HasPrefix(result.Spec.Values, "# kept\n") {
			t.Fatalf("the values became %q: %v", result.Spec.Values, problems)
		}
	})
}

func FuzzSetCarriesAnyEscapedText(f *testing.F) {
	for _, seed := range []string{"1.40", "a,b=c", `\`, "{x}", "[]", "true", " padded ", "two\nlines", "# c", "*z", "é\u2028"} {
		f.Add(seed)
	}
	f.Fuzz(func(t *testing.T, text string) {
		if text == "null" || !utf8.ValidString(text) {
			return
		}
		in := input(beforeSet)
		in.Set = []string{"version=" + strings.NewReplacer(`\`, `\\`, ",", `\,`, "{", `\{`).Replace(text) + ",size=2"}
		result := plan.Build(in)
		if result.Merged["version"] != text || result.Merged["size"] != int64(2) {
			t.Errorf("got %v, with the problems %v", result.Merged, result.Problems)
		}
	})
}

func TestCanceledWorkEndsWithNoPlan(t *testing.T) {
	in := input(beforeSet)
	in.Canceled = func() error { return context.Canceled }
	result := plan.Build(in)
	if len(result.Plan.Objects) > 0 || result.Merged != nil || !result.Problems.HasBlocker() {
		t.Errorf("got %+v", result)
	}
}
