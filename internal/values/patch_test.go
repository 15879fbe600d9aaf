package values_test

import (
	"reflect"
	"testing"

	"slipway.dev/slipway/internal/values"
)

var patches = []struct{ name, text, from, to, want string }{
	{"a value", "# why\na: 1 # one\nmine: x\n", "a: 1", "a: 2", "# why\na: 2 # one\nmine: x\n"},
	{"a map that goes", "m:\n  a: 1\n  mine: x\nn:\n  a: 1\n", "{m: {a: 1}, n: {a: 1}}", "{}", "m:\n  mine: x\n"},
	{"items by name", "l:\n- name: b # two\n  n: 1\n  mine: x\n- name: a\n", "l: [{name: a}, {name: b, n: 1}]", "l: [{name: b, n: 2}]", "l:\n- name: b # two\n  n: 2\n  mine: x\n"},
	{"plain items", "l:\n- a\n- mine\n- b # two\n", "l: [a, b]", "l: [b, c]", "l:\n- mine\n- b # two\n- c\n"},
	{"an anchor", "a: &x 1\nb: *x\n", "{a: 1, b: 1}", "{a: 2, b: 1}", "a: &x 2\nb: 1\n"},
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
