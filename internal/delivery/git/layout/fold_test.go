package layout

import (
	"fmt"
	"math/rand/v2"
	"strings"
	"testing"

	"slipway.dev/slipway/internal/delivery/git/kustomize"
	"slipway.dev/slipway/internal/values"
)

func pick[T any](random *rand.Rand, among ...T) T { return among[random.IntN(len(among))] }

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
		if kustomize.Fold(text, "c1").Text != text {
			folds++
		}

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
		t.Errorf("only %d texts were folded", folds)
	}
}
