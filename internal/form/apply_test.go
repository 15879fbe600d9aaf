package form_test

import (
	"strings"
	"testing"

	"slipway.dev/slipway/internal/cluster"
	"slipway.dev/slipway/internal/form"
)

func TestSwitchingBackToABranchRestoresItsDefault(t *testing.T) {
	const storage = `{"properties":{"storage":{"type":"object","oneOf":[
		{"properties":{"size":{"type":"integer","default":10}}},
		{"properties":{"bucket":{"type":"string"}},"required":["bucket"]}]}}}`
	for _, defaults := range []string{"", "storage: {size: 10}"} {
		p := open(t, storage, defaults, "")
		p.pick("storage", 1)
		p.set("storage.bucket", "logs")
		if p.Field("storage.size") != nil {
			t.Error("the first branch's field is still shown")
		}
		p.pick("storage", 0)
		p.expect("")
		if p.field("storage.size").Default != "10" || p.Field("storage.bucket") != nil {
			t.Error("the form is not back at the first branch")
		}
	}
}

func TestAChoiceBetweenTextAndAMap(t *testing.T) {
	p := open(t, `{"properties":{"image":{"oneOf":[{"type":"string"},{"type":"object","properties":{"tag":{"type":"string"}}}]}}}`, "", "image: nginx\n")
	p.pick("image", 1)
	p.set("image.tag", "1.40")
	p.expect("image:\n  tag: \"1.40\"\n")
	p.pick("image", 0)
	p.set("image", "caddy")
	p.expect("image: caddy\n")
}

func TestDependantsLeaveWithWhatRevealedThem(t *testing.T) {
	p := open(t, `{"properties":{"mode":{"enum":["direct","proxy"]}},"allOf":[
		{"if":{"required":["mode"],"properties":{"mode":{"const":"proxy"}}},"then":{"properties":{"auth":{"type":"boolean"}}}},
		{"if":{"required":["auth"],"properties":{"auth":{"const":true}}},"then":{"properties":{"user":{"type":"string"}}}}]}`, "", "other: kept\n")
	p.set("mode", "proxy")
	p.set("auth", "true")
	p.set("user", "me")
	p.set("mode", "direct")
	p.expect("other: kept\nmode: direct\n")
	if p.Field("auth") != nil || p.Field("user") != nil {
		t.Error("a dependant is still on the form")
	}
}

func TestAnOptionalObjectLeftBlankIsAbsent(t *testing.T) {
	p := open(t, `{"properties":{"proxy":{"required":["url"],"properties":{"url":{"type":"string"},"note":{"type":"string"}}}}}`, "", "")
	p.post()
	p.expect("")
	p.set("proxy.note", "x")
	p.AttachProblems(p.problems())
	if len(p.field("proxy.url").Problems) != 1 {
		t.Error("the required child is not flagged")
	}
	p.set("proxy.note", "")
	p.expect("")
}

func TestADefaultEntryDoesNotComeBack(t *testing.T) {
	for name, c := range map[string]struct{ keyword, defaults, renamed, removed string }{
		"from the defaults": {"", "tags: {team: a}", "tags:\n  owner: a\n  team: null\n", "tags:\n  team: null\n"},
		"from the schema":   {`"default":{"team":"a"},`, "", "tags:\n  owner: a\n", "tags: {}\n"},
	} {
		t.Run(name, func(t *testing.T) {
			tags := `{"properties":{"tags":{` + c.keyword + `"type":"object","additionalProperties":{"type":"string"}}}}`
			p := open(t, tags, c.defaults, "")
			p.enter("tags.team", form.KeyRole, "owner")
			p.expect(c.renamed)
			if entries := p.field("tags").Children; len(entries) != 1 || entries[0].Key != "owner" {
				t.Error("want one renamed entry")
			}
			p = open(t, tags, c.defaults, "")
			p.press(form.Remove, "tags.team")
			p.expect(c.removed)
			if len(p.field("tags").Children) != 0 {
				t.Error("the entry came back")
			}
			p.press(form.Reset, "tags")
			p.expect("")
		})
	}
}

func TestARenameKeepsOtherInputAndRefusesATakenName(t *testing.T) {
	p := open(t, `{"properties":{"tags":{"additionalProperties":{"type":"string"}}}}`, "", "tags:\n  a: x # why\n  b: z\n")
	a := p.field("tags.a")
	p.post(a.Name(form.KeyRole), "c", a.Name(form.ValueRole), "new")
	p.expect("tags:\n  c: new # why\n  b: z\n")
	p.enter("tags.c", form.KeyRole, "b")
	if shown, unsaved := p.field("tags.c").ShownValue(form.KeyRole); shown != "b" || !unsaved || len(p.Problems) != 1 {
		t.Errorf("the key shows %q, with problems %v", shown, p.Problems)
	}
}

func TestAKeyWithDotsIsOneKey(t *testing.T) {
	p := open(t, `{"properties":{"example.com/team.name":{"type":"string"}}}`, "", "")
	p.set(cluster.Path("").Key("example.com/team.name"), "ops")
	p.expect("example.com/team.name: ops\n")
}

func TestTurningOffADefaultWritesFalse(t *testing.T) {
	p := open(t, `{"properties":{"lb":{"properties":{"on":{"type":"boolean"},"ha":{"type":"boolean","default":true}}}}}`, "lb: {\"on\": true}", "")
	p.set("lb.ha", "false")
	p.set("lb.on", "false")
	p.set("lb.on", "true")
	p.expect("lb:\n  ha: false\n")
}

func TestOneEditChangesOneLine(t *testing.T) {
	const text = "# mine\nextra: &x\n  deep: [1, 2]\n\ncopy: *x\nscript: |\n  one\n\n  two\nid: 012345678901\nbox: false # tick\n"
	p := open(t, `{"properties":{"box":{"type":"boolean"},"script":{"type":"string"},"id":{"type":"string"}}}`, "", text)
	p.post("values:box", "true", "values:script", "one\r\n\r\ntwo\r\n", "values", strings.ReplaceAll(text, "\n", "\r\n"))
	p.expect(strings.Replace(text, "false", "true", 1))
}

func TestEditingADefaultListWritesItWhole(t *testing.T) {
	p := open(t, `{"properties":{"zones":{"type":"array","items":{"type":"string"}}}}`, "zones: [a, b]", "")
	p.press(form.MoveDown, "zones[0]")
	p.press(form.Add, "zones")
	p.set("zones[2]", "c")
	p.expect("zones:\n  - b\n  - a\n  - \"c\"\n")
	for range 3 {
		p.press(form.Remove, "zones[0]")
	}
	p.expect("zones: []\n")
}

func TestTypedTextTakesTheSchemasType(t *testing.T) {
	for _, c := range []struct{ schema, typed, want string }{
		{`{"type":"integer"}`, " 5000000", "5000000"},
		{`{"type":"integer"}`, "many", "many"},
		{`{"type":"number"}`, "0.5", "0.5"},
		{`{"type":"string"}`, "012345678901", `"012345678901"`},
		{`{"x-kubernetes-int-or-string":true}`, "25", "25"},
		{`{"x-kubernetes-int-or-string":true}`, "25%", "25%"},
		{`{"enum":[1,3]}`, "3", "3"},
		{`{"enum":["","a"]}`, `""`, `""`},
		{`{}`, "1.40", "1.40"},
	} {
		p := open(t, `{"properties":{"x":`+c.schema+`}}`, "", "")
		p.set("x", c.typed)
		p.expect("x: " + c.want + "\n")
	}
}

func TestTextAndControlsMayBothChangeInOnePost(t *testing.T) {
	p := open(t, `{"properties":{"a":{"type":"integer"},"b":{"type":"integer"}}}`, "", "a: 1\nb: 1\n")
	p.post("values", "a: 2\nb: 1\n", "values:b", "3")
	p.expect("a: 2\nb: 3\n")
}

func TestInputIsKeptWhileYAMLCannotBeRead(t *testing.T) {
	p := open(t, `{"properties":{"a":{"type":"integer"},"any":{}}}`, "", "a: 1\n")
	p.post("values", "a: [1\n", "values:a", "2")
	if shown, _ := p.field("a").ShownValue(form.ValueRole); !p.Stale || p.Text != "a: [1\n" || shown != "2" {
		t.Fatalf("text %q, control %q", p.Text, shown)
	}
	p.post("values", "a: 1\n")
	p.expect("a: 2\n")
	p.set("any", "k: [")
	if shown, _ := p.field("any").ShownValue(form.ValueRole); shown != "k: [" || len(p.Problems) != 1 {
		t.Fatalf("the box shows %q, with problems %v", shown, p.Problems)
	}
}

func TestLockedSecretAndHiddenFieldsTakeNoInput(t *testing.T) {
	p := open(t, `{"properties":{"a":{"type":"string"},"b":{"type":"string","writeOnly":true},"c":{"type":"string"}}}`, "", "c: kept\n")
	p.Locked, p.Hidden = []cluster.Path{"a"}, []cluster.Path{"c"}
	p.post("values:a", "x", "values:b", "x", "values:c", "x")
	p.expect("c: kept\n")
}

func TestARecursiveSchemaUnfoldsOnRequest(t *testing.T) {
	p := open(t, `{"$defs":{"n":{"properties":{"v":{"type":"integer"},"next":{"$ref":"#/$defs/n"}}}},"properties":{"n":{"$ref":"#/$defs/n","title":"Chain"}}}`, "", "")
	p.press(form.Open, "n.next")
	p.set("n.next.v", "1")
	p.expect("\"n\":\n  next:\n    v: 1\n")
	if label := p.field("n").Label; label != "Chain" {
		t.Errorf("the title beside $ref is lost: %q", label)
	}
}

const poolsAndDisks = `{"properties":{"disks":{"type":"array","items":{"type":"string"}},
	"pools":{"type":"object","additionalProperties":{"properties":{"size":{"type":"integer"}}}}}}`

func TestAnEntryAddedToARemovedMapIsItsOnlyOne(t *testing.T) {
	p := open(t, poolsAndDisks, "pools: {standard: {size: 3}}", "pools: null # none\n")
	p.enter("pools", form.NewKeyRole, "gpu")
	p.expect("pools: # none\n  standard: null\n  gpu: {}\n")
	p.press(form.Remove, "pools.gpu")
	p.expect("pools: # none\n  standard: null\n")
}

func TestAnEntryAddedToAMapThatAPresetRemovesIsItsOnlyOne(t *testing.T) {
	p := open(t, poolsAndDisks, "pools: {standard: {size: 3}}", "pools: null\n")
	p.Underlay.Presets = map[string]any{"pools": nil}
	p.enter("pools", form.NewKeyRole, "gpu")
	p.expect("pools:\n  standard: null\n  gpu: {}\n")
}

func TestCommentsMoveAndGoWithTheirItem(t *testing.T) {
	p := open(t, poolsAndDisks, "", "disks:\n  # boot\n  - root\n  # scratch\n  - tmp\n")
	p.press(form.MoveDown, "disks[0]")
	p.expect("disks:\n  # scratch\n  - tmp\n  # boot\n  - root\n")
	p.press(form.Remove, "disks[0]")
	p.expect("disks:\n  # boot\n  - root\n")
}

func TestAFieldWhoseSchemaIsInAnotherFileIsEditedAsYAML(t *testing.T) {
	p := open(t, `{"properties":{"resources":{"$ref":"other.json#/definitions/Resources"}}}`, "", "")
	p.set("resources", "cpu: 2")
	p.expect("resources:\n  cpu: 2\n")
}
