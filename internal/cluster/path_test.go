package cluster_test

import (
	"math/rand/v2"
	"slices"
	"testing"

	"slipway.dev/slipway/internal/cluster"
)

func TestAnyKeySurvivesBeingWrittenInAPath(t *testing.T) {
	pieces := []string{"", "a", ".", "[", "]", `\`, "_", "0", "/", "é", " "}
	random := rand.New(rand.NewPCG(1, 2))
	for range 2000 {
		var steps []cluster.PathSegment
		for range 1 + random.IntN(4) {
			step := cluster.PathSegment{Index: random.IntN(12), IsIndex: true}
			if random.IntN(4) > 0 {
				step = cluster.PathSegment{Key: pieces[random.IntN(len(pieces))] + pieces[random.IntN(len(pieces))]}
			}
			steps = append(steps, step)
		}
		path := cluster.Path("").Join(steps...)
		if got := path.Segments(); !slices.Equal(got, steps) {
			t.Fatalf("%q splits into %+v, want %+v", path, got, steps)
		}
		for n := range steps {
			if prefix := cluster.Path("").Join(steps[:n]...); !path.Within(prefix) || !path.Within(prefix.Key(cluster.AnySegment)) ||
				!prefix.IsAtOrAbove(path) || path.IsAtOrAbove(prefix) || prefix.Within(path) || path.Within(prefix.Key("other")) {
				t.Fatalf("Within is wrong for %q and %q", path, prefix)
			}
		}
	}
}

func TestParsePathRefusesMalformedText(t *testing.T) {
	for _, text := range []string{"a..b", ".a", "a.", "a[", "a[x]", "a[-1]", "a[0]b", `a\`} {
		if path, err := cluster.ParsePath(text); err == nil {
			t.Errorf("ParsePath(%q) = %q, want an error", text, path)
		}
	}
}

func TestWithin(t *testing.T) {
	for _, c := range []struct {
		path, pattern cluster.Path
		want          bool
	}{
		{"a.b", "a", true},
		{"a", "a", true},
		{"ab", "a", false},
		{"a", "a.b", false},
		{"pools[2].size", "pools.*.size", true},
		{"pools.x.name", "pools.*.size", false},
		{`a\.b`, "a", false},
	} {
		if got := c.path.Within(c.pattern); got != c.want {
			t.Errorf("%q.Within(%q) = %v", c.path, c.pattern, got)
		}
	}
}

func FuzzAPathIsCanonicalAndKnowsItsAncestors(f *testing.F) {
	for _, seed := range []string{"", "a.b[0].c", `a\.b`, `\_`, `a.\_.b`, `\\_`, "[1][02]", "a[", `a\`, "a..b", "*.x", "a]", "\xff.é", "a[2147483648]"} {
		f.Add(seed)
	}
	f.Fuzz(func(t *testing.T, text string) {
		if steps := cluster.Path("").Key(text).Segments(); !slices.Equal(steps, []cluster.PathSegment{{Key: text}}) {
			t.Errorf("the key %q comes back as %+v", text, steps)
		}
		path, err := cluster.ParsePath(text)
		if err != nil {
			return
		}
		if again, err := cluster.ParsePath(string(path)); again != path || !slices.Equal(path.Segments(), cluster.Path(text).Segments()) {
			t.Errorf("%q is read as %q, and that as %q (%v)", text, path, again, err)
		}
		if parent := path.Parent(); !path.Within(parent) || !parent.IsAtOrAbove(path) || parent.Within(path) != (path == "") {
			t.Errorf("%q and its parent %q disagree", path, parent)
		}
	})
}
