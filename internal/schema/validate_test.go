package schema_test

import (
	"encoding/json"
	"math"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"slipway.dev/slipway/internal/cluster"
	"slipway.dev/slipway/internal/e2e/need"
	"slipway.dev/slipway/internal/schema"
	"slipway.dev/slipway/internal/values"
)

func compile(t testing.TB, text string) *schema.Schema {
	t.Helper()
	s, err := schema.Compile(json.RawMessage(text))
	if err != nil {
		t.Fatal(err)
	}
	return s
}

func data(t *testing.T, text string) (object map[string]any) {
	t.Helper()
	if err := json.Unmarshal([]byte(text), &object); err != nil {
		t.Fatal(err)
	}
	return object
}

func expect(t *testing.T, problems cluster.Problems, want ...string) {
	t.Helper()
	var got []string
	for _, problem := range problems {
		got = append(got, problem.String())
	}
	if !slices.Equal(got, want) {
		t.Errorf("got  %q\nwant %q", got, want)
	}
}

func TestProblemsAreInPlainWordsAtTheirPath(t *testing.T) {
	for name, c := range map[string]struct{ schema, value, want string }{
		"missing key":     {`{"required":["a.b/c"]}`, `{}`, `x.a\.b/c: is required`},
		"unknown key":     {`{"additionalProperties":false,"properties":{"replicas":{}}}`, `{"replcias":1}`, "x.replcias: is not a known setting; did you mean replicas?"},
		"list item":       {`{"items":{"minimum":1.5}}`, `[2,1]`, "x[1]: must be at least 1.5"},
		"odd key":         {`{"properties":{"a b/~%":{"type":"integer"}}}`, `{"a b/~%":"1"}`, "x.a b/~%: must be a whole number"},
		"numeric key":     {`{"additionalProperties":{"type":"boolean"}}`, `{"0":1}`, "x.0: must be true or false"},
		"key pattern":     {`{"additionalProperties":false,"patternProperties":{"^[a-z0-9][-a-z0-9]{3,18}[a-z0-9]$":{}}}`, `{"p":1}`, "x.p: has a name that must be 5 to 20 lower-case letters, digits or dashes, starting and ending with a lower-case letter or digit"},
		"property names":  {`{"propertyNames":{"maxLength":2}}`, `{"abc":1}`, "x.abc: has a name that must be at most 2 characters"},
		"DNS label":       {`{"pattern":"^[a-z]([-a-z0-9]*[a-z0-9])?$"}`, `"-"`, "x: must be made of lower-case letters, digits or dashes, starting with a lower-case letter and ending with a lower-case letter or digit"},
		"hard pattern":    {`{"pattern":"^([0-9]+(s|m))+$","examples":["3m"]}`, `"x"`, "x: must look like 3m (pattern ^([0-9]+(s|m))+$)"},
		"scalar choice":   {`{"oneOf":[{"pattern":"^\\d{12}$"},{"const":""}]}`, `"1"`, "x: must be 12 digits or empty"},
		"one of two keys": {`{"oneOf":[{"required":["a"]},{"required":["b"]}]}`, `{"a":1,"b":1}`, "x: must have only one of a and b"},
		"dependency":      {`{"dependentRequired":{"a":["b"]}}`, `{"a":1}`, "x.b: is required when a is set"},
		"condition":       {`{"if":{"required":["a"]},"then":{"properties":{"b":false}}}`, `{"a":1,"b":1}`, "x.b: is not allowed here"},
		"exclusive keys":  {`{"not":{"required":["a","b"]}}`, `{"a":1,"b":1}`, "x: must not have a and b together"},
		"boolean bound":   {`{"minimum":0,"exclusiveMinimum":true}`, `0`, "x: must be more than 0"},
		"int or string":   {`{"x-kubernetes-int-or-string":true}`, `true`, "x: must be a whole number or text"},
		"nullable":        {`{"items":{"type":"string","nullable":true}}`, `[null,1]`, "x[1]: must be text"},
		"format":          {`{"format":"cidr"}`, `"hunter2"`, "x: must be an address range, such as 10.0.0.0/16"},
		"tuple":           {`{"items":[{"enum":["a","b"]}]}`, `["hunter2"]`, "x[0]: must be a or b"},
		"beside a $ref":   {`{"$ref":"#/properties/x/$defs/n","maximum":1,"$defs":{"n":{"type":"integer"}}}`, `2`, "x: must be at most 1"},
		"later keyword":   {`{"allOf":[{"properties":{"a":{}}}],"unevaluatedProperties":false}`, `{"a":1,"b":1}`, "x.b: is not allowed here"},
		"recursion":       {`{"properties":{"n":{"maximum":1},"next":{"$ref":"#/properties/x"}}}`, `{"next":{"next":{"n":2}}}`, "x.next.next.n: must be at most 1"},
	} {
		t.Run(name, func(t *testing.T) {
			expect(t, compile(t, `{"properties":{"x":`+c.schema+`}}`).Validate(data(t, `{"x":`+c.value+`}`)), c.want)
		})
	}
}

func TestEveryDraftIsRead(t *testing.T) {
	for draft, bound := range map[string]string{
		"http://json-schema.org/draft-04/schema#":      `"minimum":0,"exclusiveMinimum":true`,
		"http://json-schema.org/draft-06/schema#":      `"exclusiveMinimum":0`,
		"http://json-schema.org/draft-07/schema#":      `"exclusiveMinimum":0`,
		"http://json-schema.org/schema#":               `"exclusiveMinimum":0`,
		"https://json-schema.org/draft/2019-09/schema": `"exclusiveMinimum":0`,
		"https://json-schema.org/draft/2020-12/schema": `"exclusiveMinimum":0`,
	} {
		s := compile(t, `{"$schema":"`+draft+`","$id":"https://example.com/s","definitions":{"n":{`+bound+`}},"properties":{"n":{"$ref":"#/definitions/n"}}}`)
		expect(t, s.Validate(data(t, `{"n":0}`)), "n: must be more than 0")
	}
}

func TestInfinityIsAProblem(t *testing.T) {
	expect(t, compile(t, `{"properties":{"n":{"minimum":0}}}`).Validate(map[string]any{"n": math.Inf(1)}), "n: must be a finite number")
}

func TestBrokenSchemasAreRefused(t *testing.T) {
	for text, want := range map[string]string{
		`{"$schema":"file:///other.json"}`:   "outside the schema",
		`{"pattern":"(?!a)"}`:                "not valid",
		`{"patternProperties":{"(?!a)":{}}}`: "not valid",
		`{"type":"text"}`:                    "not valid",
		`{} {}`:                              "not JSON",
	} {
		if _, err := schema.Compile(json.RawMessage(text)); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("%s: got %v, want %q", text, err, want)
		}
	}
}

func TestAReferenceToAnotherFileIsNotLoadedAndAffectsOnlyItsField(t *testing.T) {
	other := filepath.Join(t.TempDir(), "other.json")
	if err := os.WriteFile(other, []byte(`{"type":"boolean"}`), 0o600); err != nil {
		t.Fatal(err)
	}
	for _, rule := range []string{
		`{"$ref":"file://` + other + `"}`, `{"$ref":"other.json#/definitions/x"}`, `{"$ref":"#/definitions/far"}`,
		`{"oneOf":[{"$ref":"a.json"},{"$ref":"b.json"}]}`, `{"not":{"$ref":"a.json"}}`,
		`{"oneOf":[{"$ref":"#/definitions/far"},{"allOf":[{"$ref":"#/definitions/far"}]}]}`, `{"not":{"$ref":"#/definitions/far"}}`,
		`{"if":{"$ref":"#/definitions/far"},"then":false}`,
	} {
		s := compile(t, `{"definitions":{"far":{"$ref":"far.json"}},"properties":{"n":{"maximum":1},"x":`+rule+`}}`)
		data := map[string]any{"n": int64(2), "x": "text"}
		expect(t, s.Validate(data), "n: must be at most 1")
		if got := s.UnknownKeys(data); len(got) != 1 || got[0].Path != "x" || !strings.Contains(got[0].Message, "another file") {
			t.Errorf("%s: got %v", rule, got)
		}
		if got := s.UnknownKeys(map[string]any{"n": int64(1)}); len(got) > 0 {
			t.Errorf("%s: a field that is not set gives %v", rule, got)
		}
	}
}

func TestTheRulesAroundAReferenceToAnotherFileRefuseOnlyWhatIsSurelyWrong(t *testing.T) {
	const deep = `{"oneOf":[{"type":"object","properties":{"k":{"$ref":"a.json"}}},{"type":"object","properties":{"k":{"$ref":"b.json"}}}]}`
	for _, c := range []struct{ fields, valid, invalid string }{
		{`"x":{"$ref":"a.json","unevaluatedProperties":false,"required":["k"]}`, `{"x":{"k":1}}`, `{"x":{}}`},
		{`"x":{"allOf":[{"$ref":"a.json"}],"unevaluatedItems":false,"maxItems":1}`, `{"x":[1]}`, `{"x":[1,2]}`},
		{`"x":{"properties":{"k":{"$ref":"a.json"}},"unevaluatedProperties":false}`, `{"x":{"k":1}}`, `{"x":{"other":1}}`},
		{`"x":{"oneOf":[{"$ref":"a.json"},{"type":"string"}]},"z":{"$ref":"#/properties/x/oneOf/1"}`, `{"x":"a","z":"b"}`, `{"z":[]}`},
		{`"x":` + deep, `{"x":{"k":1}}`, `{"x":[]}`},
	} {
		s := compile(t, `{"$schema":"https://json-schema.org/draft/2020-12/schema","properties":{`+c.fields+`}}`)
		expect(t, s.Validate(data(t, c.valid)))
		if !s.Validate(data(t, c.invalid)).HasBlocker() {
			t.Errorf("%s accepts %s", c.fields, c.invalid)
		}
	}
}

func TestABundledSchemaIsCheckedThroughItsOwnAddresses(t *testing.T) {
	s := compile(t, `{"$id":"https://example.com/chart/values.json",
		"$defs":{"part":{"$id":"part.json","maximum":1},"own":{"maximum":2}},
		"properties":{"a":{"$ref":"https://example.com/chart/part.json"},"b":{"$ref":"values.json#/$defs/own"}}}`)
	expect(t, s.Validate(map[string]any{"a": int64(3), "b": int64(3)}), "a: must be at most 1", "b: must be at most 2")
}

func clusterAWS(t testing.TB) string {
	t.Helper()
	raw, err := os.ReadFile(need.Corpus(t, "templates", "giantswarm-cluster-aws", "values.schema.json"))
	if err != nil {
		t.Fatal(err)
	}
	return string(raw)
}

func TestOnlyTheChosenBranchIsReported(t *testing.T) {
	s := compile(t, clusterAWS(t))
	problems := s.Validate(data(t, `{"global":{"nodePools":{
		"pool0":{"minSize":"many"},
		"pool1":{"type":"karpenter","minSize":1}}}}`))
	expect(t, problems.Where(func(p cluster.Problem) bool { return p.Path.Within("global.nodePools") }),
		"global.nodePools.pool0.minSize: must be a whole number",
		"global.nodePools.pool1.minSize: is not a known setting")
	if got := s.TypeAt("global.nodePools.pool0.minSize"); got != values.Integer {
		t.Errorf("the type of minSize is %v", got)
	}
}

func TestOpenSchemasWarnOfUnknownKeys(t *testing.T) {
	s := compile(t, `{"properties":{"region":{},"free":{"type":"object"},"global":{"properties":{"zone":{}}}}}`)
	expect(t, s.UnknownKeys(data(t, `{"regoin":1,"zone":1,"other":1,"free":{"any":1}}`)),
		"other: warning: is not a known setting, and may have no effect",
		"regoin: warning: is not a known setting; did you mean region?",
		"zone: warning: is not a known setting; does it belong at global.zone?")
}

func TestSecretsAreFoundInAnyBranch(t *testing.T) {
	s := compile(t, `{"properties":{"login":{"writeOnly":true},"hosts":{"items":{"oneOf":[{"properties":{"key":{"format":"password"}}}]}}}}`)
	for path, want := range map[cluster.Path]bool{"login.user": true, "hosts[2].key": true, "hosts[2].name": false, "hosts": false} {
		if s.IsSecret(path) != want {
			t.Errorf("IsSecret(%s) is not %v", path, want)
		}
	}
}

func BenchmarkCompileClusterAWS(b *testing.B) {
	text := clusterAWS(b)
	for b.Loop() {
		text += " " // defeats the cache
		compile(b, text)
	}
}

func TestAConstantPicksTheBranchThatTypesAValue(t *testing.T) {
	s := compile(t, `{"properties":{"overrides":{"items":{"oneOf":[
		{"properties":{"name":{"const":"tag"},"value":{"type":"string"}}},
		{"properties":{"name":{"const":"ratio"},"value":{"type":"number"}}},
		{"properties":{"name":{"const":"key"},"value":{"writeOnly":true}}}]}}}}`)
	document, _ := values.Parse("", "overrides:\n- {name: tag, value: 1.40}\n- {name: ratio, value: 1.40}\n- {name: typo}\n")
	read := s.Read(document)
	for path, want := range map[cluster.Path]any{"overrides[0].value": "1.40", "overrides[1].value": 1.4} {
		if got, _ := values.Get(read, path); got != want {
			t.Errorf("%s is %#v, want %#v", path, got, want)
		}
	}
	if given := s.ForValues(read); given.IsSecret("overrides[0].value") || !given.IsSecret("overrides[2].value") {
		t.Error("a value is secret only if its branch may be the secret one")
	}
}
