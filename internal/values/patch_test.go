package values_test

import (
	"maps"
	"math/rand/v2"
	"reflect"
	"slices"
	"strings"
	"testing"

	"slipway.dev/slipway/internal/cluster"
	"slipway.dev/slipway/internal/values"
)

var patches = []struct{ name, text, from, to, want string }{
	{"a value", "# why\na: 1 # one\nmine: x\n", "a: 1", "a: 2", "# why\na: 2 # one\nmine: x\n"},
	{"a map that goes", "m:\n  a: 1\n  mine: x\nn:\n  a: 1\n", "{m: {a: 1}, n: {a: 1}}", "{}", "m:\n  mine: x\n"},
	{"items by name", "l:\n- name: b # two\n  n: 1\n  mine: x\n- name: a\n", "l: [{name: a}, {name: b, n: 1}]", "l: [{name: b, n: 2}]", "l:\n- name: b # two\n  n: 2\n  mine: x\n"},
	{"plain items", "l:\n- a\n- mine\n- b # two\n", "l: [a, b]", "l: [b, c]", "l:\n- mine\n- b # two\n- c\n"},
	{"an anchor", "a: &x 1\nb: *x\n", "{a: 1, b: 1}", "{a: 2, b: 1}", "a: &x 2\nb: 1\n"},
	{"a null", "a: 1\n", "a: 1", "{a: 1, b: null}", "a: 1\nb: null\n"},
	{"a new item in front", "l:\n- name: b # two\n", "l: [{name: b}]", "l: [{count: 1, name: a}, {name: b}]", "l:\n- name: a\n  count: 1\n- name: b # two\n"},
	{"a nameless item", "l:\n- a: 1 # one\n  mine: x\n", "l: [{a: 1}]", "l: [{a: 2}]", "l:\n- a: 2 # one\n  mine: x\n"},
	{"a variable in a name", "l:\n- name: ${v}\n  a: 1\n", "l: [{name: x, a: 1}]", "l: [{name: x, a: 2}]", "l:\n- name: ${v}\n  a: 2\n"},
	{"only what changes in a missing map", "a: 1\n", "m: {b: 1, c: 1}", "m: {b: 1, c: 2}", "a: 1\nm:\n  c: 2\n"},
	{"an added item that is there", "l:\n- name: a\n  count: 2\n", "l: []", "l: [{name: a, count: 5}]", "l:\n- name: a\n  count: 5\n"},
	{"a new order beside an item of its own", "l: [a, mine]\n", "l: [a]", "l: [c, a]", "l: [c, mine, a]\n"},
	{"a new order", "l: [a, b]\n", "l: [a, b]", "l: [b, a]", "l: [b, a]\n"},
}

func TestAPatchKeepsWhatItDoesNotChange(t *testing.T) {
	for _, c := range patches {
		d, _ := values.Parse("", c.text)
		from, _ := values.Parse("", c.from)
		to, _ := values.Parse("", c.to)
		if err := d.Patch(from.Data(nil), to.Data(nil)); err != nil || d.Text() != c.want {
			t.Errorf("%s: got %v and:\n%s", c.name, err, d.Text())
		}
	}
}

func TestAPatchLeadsToTheNewDataAndKeepsUnrelatedLines(t *testing.T) {
	for seed := range uint64(1000) {
		g := generator{rand.New(rand.NewPCG(seed, 1))}
		text := g.document(t)
		d, _ := values.Parse("", text)
		from, to := d.Data(nil), d.Data(nil)
		keys := d.Keys("")
		if len(keys) == 0 {
			continue
		}
		edited := keys[g.IntN(len(keys))]
		to[edited] = g.vary(to[edited])
		if err := d.Patch(from, to); err != nil || !reflect.DeepEqual(d.Data(nil), to) {
			t.Fatalf("seed %d: got %v and\n%s\nfrom\n%s\nwant %v", seed, err, d.Text(), text, to)
		}
		original, _ := values.Parse("", text)
		if strings.Contains(text, "*x") || strings.HasPrefix(text, "{") {
			continue // Aliases may be written out, and keys in braces share their lines.
		}
		lines := strings.SplitAfter(text, "\n")
		above := strings.Join(lines[:original.Line(cluster.Path("").Key(edited))-1], "")
		below := ""
		if next := slices.Index(keys, edited) + 1; next < len(keys) {
			below = strings.Join(lines[original.Line(cluster.Path("").Key(keys[next]))-1:], "")
		}
		if !strings.ContainsRune(text, '\u2028') && (!strings.HasPrefix(d.Text(), above) || !strings.HasSuffix(d.Text(), below)) {
			t.Fatalf("seed %d: a change of %q gives\n%s\nfrom\n%s", seed, edited, d.Text(), text)
		}
	}
}

// vary adds, removes, reorders and replaces parts of a value.
func (g generator) vary(value any) any {
	switch value := value.(type) {
	case object:
		for _, key := range slices.Sorted(maps.Keys(value)) {
			value[key] = g.vary(value[key])
			if g.IntN(4) == 0 {
				delete(value, key)
			}
		}
		value[list{"name", g.word()}[g.IntN(2)].(string)] = g.value(1)
		return value
	case list:
		value = append(value, g.value(1))
		value[0] = g.vary(value[0])
		g.Shuffle(len(value), reflect.Swapper(value))
		return value[g.IntN(2):]
	}
	return list{value, g.value(2)}[g.IntN(2)]
}

// A patch from a document's own data is refused, or leads to the other's.
func FuzzPatch(f *testing.F) {
	for _, c := range patches {
		f.Add(c.text, c.to)
	}
	f.Fuzz(func(t *testing.T, text, other string) {
		d, _ := values.Parse("", text)
		to, _ := values.Parse("", other)
		if d == nil || to == nil || !reflect.DeepEqual(to.Data(nil), to.Data(nil)) { // NaN equals nothing.
			return
		}
		if err := d.Patch(d.Data(nil), to.Data(nil)); err != nil {
			if d.Text() != text {
				t.Fatalf("a refused patch left %q", d.Text())
			}
		} else if got, want := values.Merge(nil, d.Data(nil)), values.Merge(nil, to.Data(nil)); !reflect.DeepEqual(got, want) {
			t.Fatalf("got %v from %q, want %v", got, d.Text(), want)
		}
	})
}
