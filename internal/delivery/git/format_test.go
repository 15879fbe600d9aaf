package git

import (
	"bytes"
	"fmt"
	"maps"
	"math/rand/v2"
	"slices"
	"sort"
	"strings"
	"testing"

	"github.com/go-git/go-git/v5/plumbing"
	"github.com/go-git/go-git/v5/plumbing/filemode"
	"github.com/go-git/go-git/v5/plumbing/format/packfile"
	"github.com/go-git/go-git/v5/plumbing/object"

	"slipway.dev/slipway/internal/values"
)

func pick[T any](random *rand.Rand, among ...T) T { return among[random.IntN(len(among))] }

func TestAnEditedTreeIsInGitsOrder(t *testing.T) {
	random := rand.New(rand.NewPCG(1, 1))
	var edited tree
	model := map[string]object.TreeEntry{}
	for range 2000 {
		name := pick(random, "a", "b") + pick(random, "", "-", ".", "0", " a", "-a", "a")
		if random.IntN(3) == 0 {
			edited = edited.without(name)
			delete(model, name)
		} else {
			// The hash looks like the start of another entry.
			entry := object.TreeEntry{Name: name, Mode: pick(random, filemode.Dir, filemode.Regular, filemode.Submodule), Hash: plumbing.Hash{' ', 'a', 0, byte(random.Int())}}
			edited, model[name] = edited.with(entry), entry
		}
		want := slices.Collect(maps.Values(model))
		sort.Sort(object.TreeEntrySorter(want))
		if got, err := edited.entries(); err != nil || !slices.Equal(got, want) {
			t.Fatalf("got %v, %v, want %v", got, err, want)
		}
		if found, err := edited.find("a"); err != nil || (found != nil) != (model["a"].Name != "") {
			t.Fatalf("found %v, %v in %v", found, err, want)
		}
	}
}

func TestADeltaGivesTheNewContent(t *testing.T) {
	random := rand.New(rand.NewPCG(2, 2))
	piece := func() []byte {
		return bytes.Repeat([]byte(pick(random, "a", "b", "ab")), pick(random, 0, 1, maxInsert, maxInsert+1, maxCopy, maxCopy+1))
	}
	for range 60 {
		front, middle, back := append(piece(), 'a'), piece(), piece()
		old, next := slices.Concat(front, piece(), middle, piece(), back), slices.Concat(front, piece(), middle, piece(), back)
		if got, err := packfile.PatchDelta(old, delta(old, next)); err != nil || !bytes.Equal(got, next) {
			t.Fatalf("from %d bytes to %d: got %d, %v", len(old), len(next), len(got), err)
		}
	}
}

func TestFoldingAnIndexChangesNoResult(t *testing.T) {
	random := rand.New(rand.NewPCG(3, 3))
	folds := 0
	for range 400 {
		dash := pick(random, "- ", "  - ")
		items := func(dash string) (lines string) {
			for range random.IntN(40) {
				item := fmt.Sprint("c", 2+random.IntN(50))
				if random.IntN(15) == 0 {
					item = pick(random, "c1", "./c1/", "x/../c1", "c1/.", "x/c1", `"c1"`, "c9 # Theirs.", "c9\n", "c9\n# Theirs.", "c9\n     c1", "&a c1", "-", "...")
				}
				lines += dash + item + "\n"
			}
			return lines
		}
		text := pick(random, "", "components:\n"+items(dash), "note: |\n"+items("  - ")) + pick(random,
			"resources:\n"+items(dash), "resources:\n"+items(dash)+"labels: []\n", "all: &all\n"+items(dash)+"resources: *all\n", "resources: [\n"+items("  - ")+"  ]\n")
		text = strings.ReplaceAll(strings.TrimSuffix(text, pick(random, "", "\n")), "\n", pick(random, "\n", "\r\n"))
		folds += len(fold(text, "c1").runs)

		adds, x := random.IntN(2) == 0, &index{path: "org/kustomization.yaml", text: text}
		change := func(document *values.Document, at []int, length int) error {
			if adds && len(at) == 0 {
				return document.Set(resourcesKey.Index(length), "c1")
			} else if len(at) > 0 {
				return document.Delete(resourcesKey.Index(at[len(at)-1]))
			}
			return nil
		}
		want, wantErr := x.editText(text, "org/c1", change)
		if err := x.edit("org/c1", change); fmt.Sprint(err) != fmt.Sprint(wantErr) || err == nil && x.text != want {
			t.Fatalf("from:\n%s\ngot (%v):\n%s\nwant (%v):\n%s", text, err, x.text, wantErr, want)
		}
	}
	if folds < 200 {
		t.Errorf("only %d runs were folded", folds)
	}
}
