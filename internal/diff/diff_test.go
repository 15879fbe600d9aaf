package diff_test

import (
	"fmt"
	"math/rand/v2"
	"reflect"
	"strings"
	"testing"

	"slipway.dev/slipway/internal/diff"
	"slipway.dev/slipway/internal/values"
)

func TestCompareListsEachDifferenceOnce(t *testing.T) {
	for name, c := range map[string]struct {
		before, after string
		identities    []diff.Identity
		want          string
	}{
		"a changed value":        {"a: {b: 1, c: 1}", "a: {b: 2, c: 1}", nil, "~a.b"},
		"whole maps":             {"a: {b: 1}", "c: {d: 1}", nil, "-a +c"},
		"null is a value":        {"a: null", "b: null", nil, "-a +b"},
		"named items that move":  {"l: [{name: a}, {name: b}]", "l: [{name: b}, {name: a}]", nil, ""},
		"named items":            {"l: [{name: b, v: 1}, {name: a}]", "l: [{name: c}, {name: b, v: 2}]", nil, "-l.a ~l.b.v +l.c"},
		"a name twice":           {"l: [{name: a}]", "l: [{name: a}, {name: a}]", nil, "~l"},
		"other lists as a whole": {"l: [a, b]", "l: [b, c]", nil, "~l"},
		"items by index":         {"l: [a, b]", "l: [b, b, c]", []diff.Identity{diff.ByIndex}, "~l[0] +l[2]"},
		"items by value":         {"l: [a, b]", "l: [b, c]", []diff.Identity{diff.ByValue}, "-l[0] +l[1]"},
	} {
		before, _ := values.Parse("", c.before)
		after, _ := values.Parse("", c.after)
		var found []string
		for _, d := range diff.Compare(before.Data(nil), after.Data(nil), c.identities...) {
			found = append(found, map[diff.Kind]string{diff.Changed: "~", diff.Added: "+", diff.Removed: "-"}[d.Kind]+string(d.Path))
		}
		if got := strings.Join(found, " "); got != c.want {
			t.Errorf("%s: got %q, want %q", name, got, c.want)
		}
	}
}

func randomMap(r *rand.Rand, depth int) map[string]any {
	fields := map[string]any{}
	for range r.IntN(4) {
		var value any
		switch r.IntN(2 + 3*min(depth, 1)) {
		case 1:
			value = int64(r.IntN(2))
		case 2, 3:
			value = randomMap(r, depth-1)
		case 4:
			items := []any{}
			for _, i := range r.Perm(r.IntN(3)) {
				item := randomMap(r, depth-1)
				item["name"] = fmt.Sprint("item", i)
				items = append(items, item)
			}
			value = items
		}
		fields[fmt.Sprint("key", r.IntN(3))] = value
	}
	return fields
}

// byName turns lists into maps by name, so that a Difference's Path can be looked up.
func byName(data any) any {
	named := map[string]any{}
	switch data := data.(type) {
	case map[string]any:
		for key, value := range data {
			named[key] = byName(value)
		}
	case []any:
		named["list"] = true
		for _, item := range data {
			named[diff.Name(item)] = byName(item)
		}
	default:
		return data
	}
	return named
}

func TestTheDifferencesLeadFromOneVersionToTheOther(t *testing.T) {
	for seed := range uint64(3000) {
		r := rand.New(rand.NewPCG(seed, 0))
		before, after := randomMap(r, 3), randomMap(r, 3)
		data := byName(before)
		for _, d := range diff.Compare(before, after) {
			was, _ := values.Get(data, d.Path)
			if !reflect.DeepEqual(was, byName(d.Before)) || d.Kind == diff.Changed && reflect.DeepEqual(d.Before, d.After) {
				t.Fatalf("seed %d: %+v is no difference from %v", seed, d, before)
			}
			parent, _ := values.Get(data, d.Path.Parent())
			if d.Kind == diff.Removed {
				delete(parent.(map[string]any), d.Key)
				continue
			}
			parent.(map[string]any)[d.Key] = byName(d.After)
			if now, _ := values.Get(after, d.IndexPath); !reflect.DeepEqual(now, d.After) {
				t.Fatalf("seed %d: %s is %v, want %v", seed, d.IndexPath, now, d.After)
			}
		}
		if !reflect.DeepEqual(data, byName(after)) {
			t.Fatalf("seed %d: got %v, want %v", seed, data, after)
		}
	}
}
