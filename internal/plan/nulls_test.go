package plan_test

import (
	"testing"

	"slipway.dev/slipway/internal/plan"
)

func TestANullThatHelmWouldRefuseIsNotWritten(t *testing.T) {
	for text, want := range map[string]string{
		"zones: null\nversion:\n":                              "zones: null\n",
		"free: {gone: null}\n":                                 "free: {gone: null}\n",
		"apps:\n  web:\n    extra: ~\n":                        "apps:\n  web: {}\n",
		"apps:\n  a: &a {extra: x}\n  b: {<<: *a, extra: ~}\n": "apps:\n  a: &a {extra: x}\n  b: {}\n",
	} {
		result := plan.Build(input("name: dev\n" + text))
		if result.Problems.HasBlocker() || result.Written != "name: dev\n"+want || result.Spec.Values != "name: dev\n"+text {
			t.Errorf("%q is written as %q and kept as %q: %v", text, result.Written, result.Spec.Values, result.Problems)
		}
	}
}
