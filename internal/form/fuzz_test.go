package form_test

import (
	"net/url"
	"strings"
	"testing"

	"slipway.dev/slipway/internal/cluster"
	"slipway.dev/slipway/internal/form"
	"slipway.dev/slipway/internal/values"
)

const everyKindOfField = `{"properties": {
	"region": {"type": "string"}, "size": {"type": "integer"}, "on": {"type": "boolean"}, "tier": {"enum": ["a", ""]}, "free": {},
	"pin": {"type": "string", "writeOnly": true},
	"zones": {"type": "array", "items": {"type": "string"}},
	"pools": {"type": "object", "additionalProperties": {"properties": {"min": {"type": "number"}, "zone": {"type": "string"}}}},
	"disk": {"oneOf": [{"properties": {"gb": {"type": "integer"}}, "required": ["gb"]}, {"properties": {"class": {"type": "string"}}, "required": ["class"]}]}
}}`

func FuzzAPostLeavesReadableValuesAndLockedFieldsAlone(f *testing.F) {
	for _, seed := range []string{
		"", "values:size=x&values:on=false&values:on=true", "values:region=other", "do=reset values:region", "values:pin=hunter2",
		"do=add values:zones", "do=remove values:zones[1]", "do=up values:zones[0]", "do=down values:zones[1]", "do=reset values:", "do=remove values:a[",
		"values-new:pools=a.b&do=add values:pools", "values-key:pools.x=<<&values:pools.x.min=1e400", "values-key:pools.x=y",
		"values-branch:disk=1", "values-branch:disk=-1", "values-branch:disk=0 99", "values:free=%26a [*a]", "values:free=a: 1%0A---%0Ab: 2",
		"view=open values:pools&editing=values:size", "values:zones[0]=%FF%00%0D",
	} {
		f.Add(seed)
	}
	f.Fuzz(func(t *testing.T, query string) {
		post, _ := url.ParseQuery(query)
		p := open(t, everyKindOfField, "on: true\nzones: [a]\n", "# kept\nregion: eu\nzones: [a, b]\npools:\n  x: &x {min: 1}\n  y: *x\ndisk: {gb: 1}\n")
		p.Locked = []cluster.Path{"region"}
		post.Set(p.Name, p.Text)
		post.Set(p.BaseName(), p.Text)
		after := p.Build(p.Apply(post))

		document, problems := values.Parse("", after.Text)
		if document == nil || !strings.HasPrefix(after.Text, "# kept\n") || document.Has("pin") {
			t.Fatalf("the values became %q: %v", after.Text, problems)
		}
		// Resetting is how a value that a lock refuses is taken out.
		if document.Scalar("region") != "eu" && post.Get(form.ActionName) != p.field("region").Action(form.Reset) {
			t.Fatalf("a locked field changed:\n%s", after.Text)
		}
		if again := after.Apply(url.Values{p.Name: {after.Text}}); again.Text != after.Text {
			t.Fatalf("posting %q unchanged gave %q", after.Text, again.Text)
		}
	})
}
