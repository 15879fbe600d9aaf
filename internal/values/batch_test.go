package values_test

import (
	"fmt"
	"maps"
	"math/rand/v2"
	"slices"
	"strings"
	"testing"

	"slipway.dev/slipway/internal/cluster"
	"slipway.dev/slipway/internal/values"
)

func TestABatchWritesWhatItsEditsWouldOneByOne(t *testing.T) {
	for seed := range uint64(400) {
		g := generator{rand.New(rand.NewPCG(seed, 9))}
		text := g.document(t)
		single, batched := parse(t, text), parse(t, text)
		batch, story := batched.NewBatch(""), ""
		for range 8 {
			path := cluster.Path("").Key(g.word())
			if paths := slices.Sorted(maps.Keys(maps.Collect(values.Walk(single.Data(nil))))); len(paths) > 0 && g.IntN(4) > 0 {
				path = paths[g.IntN(len(paths))]
				path = []cluster.Path{path, path.Parent().Key(g.word()), path.Key(g.word()), path.Parent().Index(g.IntN(4)), path.Index(0)}[g.IntN(5)]
			}
			value := g.value(1)
			story += fmt.Sprintf("%s = %#v\n", path, value)
			if want, got := single.SetHere(path, value), batch.Set(path, value); (want == nil) != (got == nil) {
				t.Fatalf("seed %d: got %v, want %v\n%s\n%s", seed, got, want, text, story)
			}
		}
		err := batch.Flush()
		if err != nil || meaning(t, batched.Text()) != meaning(t, single.Text()) {
			t.Fatalf("seed %d: %v\n%s\n%s\ngot\n%s\nwant\n%s", seed, err, text, story, batched.Text(), single.Text())
		}
	}
}

func TestOnlyABatchTakesManyEditsOfALargeText(t *testing.T) {
	text := "# " + strings.Repeat("x", 900<<10) + "\na: 1\n"
	single, batched := parse(t, text), parse(t, text)
	batch := batched.NewBatch("")
	var refusal error
	for i := range 50 {
		path := cluster.Path(fmt.Sprint("key", i))
		refusal = single.Set(path, "x")
		if err := batch.Set(path, "x"); err != nil {
			t.Fatal(err)
		}
	}
	if refusal == nil || !strings.Contains(refusal.Error(), "too many separate changes") {
		t.Errorf("the fiftieth edit gave %v", refusal)
	}
	if err := batch.Flush(); err != nil || !strings.HasSuffix(batched.Text(), "key48: x\nkey49: x\n") {
		t.Errorf("the batch gave %v", err)
	}
}

func TestManyEditsBelowAnAnchorInALargeTextAreRefused(t *testing.T) {
	batch := parse(t, "# "+strings.Repeat("x", 900<<10)+"\na: &shared {b: 1}\n").NewBatch("")
	var refusal error
	for i := range 50 {
		refusal = batch.Set(cluster.Path(fmt.Sprint("a.key", i)), "x")
	}
	if refusal == nil || !strings.Contains(refusal.Error(), "too many separate changes") {
		t.Errorf("the fiftieth edit gave %v", refusal)
	}
}
