package form_test

import (
	"maps"
	"math/rand/v2"
	"os"
	"path/filepath"
	"reflect"
	"slices"
	"strings"
	"testing"

	"slipway.dev/slipway/internal/cluster"
	"slipway.dev/slipway/internal/e2e/need"
	"slipway.dev/slipway/internal/form"
	"slipway.dev/slipway/internal/values"
)

var awkwardTexts = []string{"1.40", "012345678901", "no", "null", "a: b", "# c", " padded ", "two\nlines\n", "'", `"\`, "*x", "[", "é✓", "-"}

// Each round edits the text that the last one left, so the values grow more tangled as it goes.
func TestAnEditChangesItsValueAndNothingElse(t *testing.T) {
	for _, chart := range []string{"cluster-aws", "cluster-azure", "cluster-vsphere"} {
		files, _ := filepath.Glob(need.Corpus(t, "values", "giantswarm", chart+".*values.yaml"))
		for _, file := range files {
			t.Run(filepath.Base(file), func(t *testing.T) {
				t.Parallel()
				text, err := os.ReadFile(file)
				if err != nil {
					t.Fatal(err)
				}
				p, _ := openChart(t, "giantswarm-"+chart)
				p.Tree = p.Build(form.NewState(string(text)))
				p.post()
				p.expect(string(text))
				random := rand.New(rand.NewPCG(1, uint64(len(text))))
				for range 12 {
					editAtRandom(p, random)
				}
			})
		}
	}
}

func editAtRandom(p *page, random *rand.Rand) {
	fields := slices.DeleteFunc(slices.Collect(p.Root.All()), func(f *form.Field) bool {
		return f.Kind != form.Text || strings.Contains(string(f.Path), "[") || f.Parent.Inherited
	})
	path, typed := fields[random.IntN(len(fields))].Path, awkwardTexts[random.IntN(len(awkwardTexts))]
	before, want := p.Text, maps.Collect(values.Walk(p.data()))
	p.set(path, typed)

	got := maps.Collect(values.Walk(p.data()))
	maps.DeleteFunc(want, func(leaf cluster.Path, _ any) bool { return path.Within(leaf) })
	want[path] = typed
	if !reflect.DeepEqual(got, want) {
		p.t.Fatalf("entering %q at %s turned\n%s\ninto\n%s", typed, path, before, p.Text)
	}
	for line := range strings.Lines(before) {
		if strings.HasPrefix(strings.TrimSpace(line), "#") && !strings.Contains(p.Text, line) {
			p.t.Fatalf("entering %q at %s lost the comment %q", typed, path, line)
		}
	}
	edited := p.Text
	p.post()
	p.expect(edited)
}
