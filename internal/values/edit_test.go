package values_test

import (
	"strings"
	"testing"

	"slipway.dev/slipway/internal/cluster"
	"slipway.dev/slipway/internal/values"
)

type (
	object = map[string]any
	list   = []any
	edit   = func(*values.Document) error
)

func parse(t testing.TB, text string) *values.Document {
	t.Helper()
	d, problems := values.Parse("in.yaml", text)
	if d == nil {
		t.Fatalf("parsing %q: %v", text, problems)
	}
	return d
}

func set(path cluster.Path, value any) edit {
	return func(d *values.Document) error { return d.Set(path, value) }
}

func del(path cluster.Path) edit { return func(d *values.Document) error { return d.Delete(path) } }

func move(from, to cluster.Path) edit {
	return func(d *values.Document) error { return d.Move(from, to) }
}

func TestEditsChangeOnlyTheEditedBytes(t *testing.T) {
	const shared = "base: &b\n  size: 1 # small\n  zone: a\n\n# the second\nmore:\n  <<: *b\n  name: x\nsame: *b\n"
	overlay := func(text string) edit { return func(d *values.Document) error { return d.Overlay(parse(t, text)) } }
	for name, c := range map[string]struct {
		before string
		edit   edit
		after  string
	}{
		"a scalar":                {"# top\na:   1   # one\n\nb: 2\n", set("a", 5), "# top\na:   5   # one\n\nb: 2\n"},
		"quotes are kept":         {"a: 'x'\nb: \"y\"\n", set("a", "it's"), "a: 'it''s'\nb: \"y\"\n"},
		"after wide characters":   {"é: {ü: ö, b: 1}\n", set("é.b", 2), "é: {ü: ö, b: 2}\n"},
		"a blank value":           {"a: # why\nb: 1\n", set("a", "x"), "a: x # why\nb: 1\n"},
		"a string like a number":  {"a: x\n", set("a", "1.40"), "a: \"1.40\"\n"},
		"missing parents":         {"a:\n  b: 1\nz: 1", set("a.c.d[0].e", true), "a:\n  b: 1\n  c:\n    d:\n      - e: true\nz: 1"},
		"only comments":           {"# hello", set("a", 1), "# hello\na: 1\n"},
		"an empty root":           {"{}\n", set("a.b", 1), "a:\n  b: 1\n"},
		"an empty map":            {"a: {} # none\n", set("a.b", 1), "a: # none\n  b: 1\n"},
		"a dotted key":            {"", set(`example\.com/team\.name`, "x"), "example.com/team.name: x\n"},
		"an unindented list":      {"a:\n- 1\nb: 2\n", set("a[1]", 3), "a:\n- 1\n- 3\nb: 2\n"},
		"a flow list":             {"a: [x, z] # c\n", set("a[2]", "p,q"), "a: [x, z, \"p,q\"] # c\n"},
		"JSON":                    {"{\n\t\"a\": 1\n}\n", set("b.c", "x"), "{\n\t\"a\": 1,\n\t\"b\": {\"c\": \"x\"}\n}\n"},
		"CRLF":                    {"a: 1\r\nb: 2\r\n", set("a", list{1}), "a:\r\n  - 1\r\nb: 2\r\n"},
		"a block scalar":          {"a: | # c\n  x\n  # y\n\nb: 1\n", set("a", "z"), "a: z # c\n\nb: 1\n"},
		"a folded plain scalar":   {"a: one\n  two\nb: 1\n", set("a", "z"), "a: z\nb: 1\n"},
		"to several lines":        {"a:\n  b: x\nc: 1\n", set("a.b", "p\n\nq\n"), "a:\n  b: |\n    p\n\n    q\nc: 1\n"},
		"above a deeper comment":  {"a: x\n    # c\n", set("a", "p\nq"), "a: \"p\\nq\"\n    # c\n"},
		"after kept blank lines":  {"a: |+\n  x\n\n", set("b", 1), "a: |+\n  x\n\nb: 1\n"},
		"beside an anchor":        {shared, set("more.name", "z"), strings.Replace(shared, "name: x", "name: z", 1)},
		"at an anchor":            {shared, set("base.size", 2), strings.Replace(shared, "size: 1", "size: 2", 1)},
		"a merged key":            {shared, set("more.size", 2), strings.Replace(shared, "name: x\n", "name: x\n  size: 2\n", 1)},
		"through an alias":        {shared, set("same.size", 2), strings.Replace(shared, "same: *b\n", "same:\n  <<: *b\n  size: 2\n", 1)},
		"delete a merged key":     {shared, del("more.size"), strings.Replace(shared, "<<: *b", "zone: a", 1)},
		"delete an anchor":        {"a: &x [1.40]\nb: *x\n", del("a"), "b:\n  - 1.40\n"},
		"delete keeps comments":   {"# top\na: 1 # one\n# two\nb: 2\n", del("a"), "# top\n# two\nb: 2\n"},
		"delete the last key":     {"a: # c\n  b: 1\nz: 1\n", del("a.b"), "a: {} # c\nz: 1\n"},
		"delete the only key":     {"# c\na: 1\n", del("a"), "# c\n"},
		"delete beside a dash":    {"l:\n- a: 1\n  b: 2\n", del("l[0].a"), "l:\n- b: 2\n"},
		"delete the last of JSON": {`{"a": 1, "b": 2}`, del("b"), `{"a": 1}`},
		"move":                    {"old:\n  x:\n    # why\n    v: 1.40\nnew:\n  k: 1\n", move("old.x", "new.x"), "new:\n  k: 1\n  x:\n    # why\n    v: 1.40\n"},
		"move below itself":       {"a:\n  b: 1\nz: 1\n", move("a", "a.values"), "a:\n  values:\n    b: 1\nz: 1\n"},
		"move within a map":       {"a: 1 # c\nz: 1\n", move("a", "b"), "b: 1 # c\nz: 1\n"},
		"overlay":                 {"# c\na:\n  b: 1 # one\n  l: [1]\n", overlay("a:\n  b: null\n  l: [2]\n  v: 1.40 # new\nz: 1\n"), "# c\na:\n  b: null # one\n  l: [2]\n  v: 1.40 # new\nz: 1\n"},
		"overlay on an anchor":    {"a: &x 1\nb: *x\n", overlay("a: 2\n"), "a: &x 2\nb: 1\n"},
		"swap":                    {"l:\n- a: 1 # one\n  b: 2\n- x\n", func(d *values.Document) error { return d.Swap("l", 0, 1) }, "l:\n- x\n- a: 1 # one\n  b: 2\n"},
	} {
		t.Run(name, func(t *testing.T) {
			d := parse(t, c.before)
			if err := c.edit(d); err != nil || d.Text() != c.after {
				t.Errorf("got %q, %v\nwant %q", d.Text(), err, c.after)
			}
		})
	}
}

func TestARefusedEditChangesNothing(t *testing.T) {
	const text = "a: &x [1]\nb: *x\nc: 1\n"
	for name, refused := range map[string]edit{
		"past the end of a list": set("b[5]", 1),
		"a key that is taken":    func(d *values.Document) error { return d.Rename("a", "c") },
		"a missing item":         func(d *values.Document) error { return d.Swap("a", 0, 1) },
		"a missing value":        move("nowhere", "d"),
		"past the size limit":    set("c", strings.Repeat("x", values.MaxBytes)),
	} {
		if d := parse(t, text); refused(d) == nil || d.Text() != text {
			t.Errorf("%s: the edit was not refused cleanly: %.80q", name, d.Text())
		}
	}
}

func TestSavingAnotherFieldLeavesAMultiLineStringAlone(t *testing.T) {
	const rest = "\n\nscript: >\n  one\n\n    two  \n\n\nlast: x\n"
	d := parse(t, "count: 0"+rest)
	for i := range 10 {
		if err := d.Set("count", i+1); err != nil {
			t.Fatal(err)
		}
	}
	if d.Text() != "count: 10"+rest {
		t.Errorf("got %q", d.Text())
	}
}

func TestCopiesKeepTheirTextAndTheirLines(t *testing.T) {
	from := parse(t, "x: &x 1.40\nspec:\n  config:\n    # why\n    v: *x\n    w: 012 # id\nother: 1\n")
	sub := from.Subtree("spec.config")
	if want := "# why\nv: 1.40\nw: 012 # id\n"; sub.Text() != want || sub.Line("w") != 6 {
		t.Errorf("Sub gave %q with w on line %d", sub.Text(), sub.Line("w"))
	}
	d, _ := values.Parse("base.yaml", "a: 1\nb: 2\n")
	if err := d.CopyFrom("a", sub, ""); err != nil {
		t.Fatal(err)
	}
	if source, line := d.Locate("a.w.missing"); source != "in.yaml" || line != 6 {
		t.Errorf("a grafted value is at %s:%d", source, line)
	}
	if source, line := d.Locate("b"); source != "base.yaml" || line != 2 {
		t.Errorf("a value below the edit is at %s:%d", source, line)
	}
}

func TestEraseLeavesNoCopyOfAValue(t *testing.T) {
	d := parse(t, "base: &b\n  key: &s hunter2\n  user: me\nuse:\n  <<: *b\nnote: [*s, x]\nown: {<<: {key: hunter2}, key: hunter2}\n")
	paths, err := d.Erase(func(path cluster.Path, _ string) bool { return path == "use.key" || path == "own.key" })
	if want := "base: &b\n  user: me\nuse:\n  <<: *b\nnote: [x]\nown: {<<: {}}\n"; err != nil || len(paths) != 2 || d.Text() != want {
		t.Errorf("got %q, %v, %v", d.Text(), paths, err)
	}
}
