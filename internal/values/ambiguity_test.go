package values_test

import (
	"strings"
	"testing"

	"slipway.dev/slipway/internal/values"
)

func TestOnlyWhatReadersDisagreeOnIsAmbiguous(t *testing.T) {
	for text, want := range map[string]string{
		`!!merge "<<": {lock: 99}`:      "tag on its key",
		`! "<<": {lock: 99}`:            "tag on its key",
		`&k !<!> "<<": {lock: 99}`:      "tag on its key",
		"!!binary bG9jaw==: 99":         "tag on its key",
		"!!merge a: {lock: 99}":         "tag on its key",
		"a: ! 5":                        "has a tag",
		"a: [&x ! 5]":                   "has a tag",
		"a: !\nb: 1":                    "has a tag",
		"a: !!foo true":                 "has a tag",
		"a: !!binary eA==":              "!!binary",
		"m: &m \"<<\"\n*m : {k: 1}":     "alias of <<",
		"l: &l [{a: 1}]\nx: {<<: *l}":   "alias of a list",
		"a: &a {k: 1}\n!!merge <<: *a":  "",
		"a: &a {k: 1}\n<<: [*a]":        "",
		"a: &a\n!!str 5: !!int '3'":     "",
		"a: '! 5'\nb: x ! y\n'<<': [1]": "",
	} {
		d := parse(t, text)
		problems := d.Lint(nil)
		if want != "" && (len(problems) != 1 || !problems.HasBlocker() || !strings.Contains(problems[0].Message, want)) {
			t.Errorf("%q: got %v, want %q", text, problems, want)
		}
		problems = append(problems, values.CheckHelmReads(text, d.Data(nil))...)
		if want == "" && len(problems) > 0 {
			t.Errorf("%q: got %v", text, problems)
		}
	}
}

func TestTextIsRefusedUnlessHelmReadsWhatWasValidated(t *testing.T) {
	for text, want := range map[string]string{
		"m: {lock: 1, ! '<<': {lock: 99}}": "would be read differently",
		"m: {a: ! 5}":                      "m.a: would be read differently",
		"m: {!!binary bG9jaw==: 99}":       "would be read differently",
		"l: &l [{a: 1}]\nx: {<<: *l}":      "Helm cannot read",
	} {
		problems := values.CheckHelmReads(text, parse(t, text).Data(nil))
		if !problems.HasBlocker() || !strings.Contains(problems[0].String(), want) {
			t.Errorf("%q: got %v, want %q", text, problems, want)
		}
	}
}

func TestDefaultsAreHeldToTheLimitsHoweverTheyAreRead(t *testing.T) {
	anchor := "a: &a " + strings.Repeat("x", 20_000) + "\n"
	aliases := func(count int) string { return anchor + "b: [" + strings.Repeat("*a,", count) + "]\n" }
	// The last key replaces the aliases, so only a check before they are expanded can refuse these.
	for name, text := range map[string]string{
		"a duplicate key":     aliases(200) + "b: 1\n",
		"a later document":    "c: 1\n---\n" + aliases(200) + "---\nb: 1\n",
		"documents, together": strings.Repeat(aliases(40)+"---\n", 5) + "b: 1\n",
	} {
		if d, problems := values.ParseDefaults("values.yaml", text); d != nil || !strings.Contains(problems[0].Message, "limit") {
			t.Errorf("%s: got %v", name, problems)
		}
	}
}
