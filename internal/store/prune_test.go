package store_test

import (
	"fmt"
	"strings"
	"testing"
	"time"

	"slipway.dev/slipway/internal/cluster"
	"slipway.dev/slipway/internal/store"
)

// timelineOf stores one entry for each "kind object type", an hour apart and ending an hour ago.
func timelineOf(t *testing.T, db *store.Store, id string, lines ...string) {
	t.Helper()
	err := db.Write(t.Context(), func(tx *store.Tx) error {
		err := tx.AddCluster(t.Context(), cluster.Cluster{ID: id, Name: id, Org: "acme"})
		for i := 0; err == nil && i < len(lines); i++ {
			words := strings.Split(lines[i], " ")
			entry := cluster.Entry{Kind: cluster.EntryKind(words[0]), Object: words[1], Type: words[2], Time: tx.Now.Add(time.Duration(i-len(lines)) * time.Hour)}
			if entry.Kind == cluster.ConditionEntry {
				entry.Status = "True"
			}
			err = tx.AppendEntries(t.Context(), id, entry)
		}
		return err
	})
	if err != nil {
		t.Fatal(err)
	}
}

func idsOf(t *testing.T) func([]cluster.Entry, error) string {
	return func(entries []cluster.Entry, err error) (ids string) {
		if err != nil {
			t.Fatal(err)
		}
		for _, entry := range entries {
			ids += fmt.Sprint(entry.ID, " ")
		}
		return strings.TrimSpace(ids)
	}
}

var story = []string{
	"request  Submitted", "phase  Phase", "condition Cluster/c Ready", "condition Cluster/c Paused", "condition Machine/m Ready",
	"phase  Phase", "condition Cluster/c Ready", "object Machine/m ", "warning Cluster/c ", "condition Cluster/c Ready", "warning Cluster/c ",
}

func TestPruningKeepsRequestsAndTheStateAtTheStartOfEachLane(t *testing.T) {
	onBothEngines(t, testPruning)
}

func testPruning(t *testing.T, a, b *store.Store) {
	for name, c := range map[string]struct {
		age     time.Duration
		entries int
		want    string
	}{
		"within both limits":     {100 * time.Hour, 11, "1 2 3 4 5 6 7 8 9 10 11"},
		"by count":               {100 * time.Hour, 2, "1 4 6 7 10 11"},
		"before an object goes":  {100 * time.Hour, 4, "1 4 5 6 7 8 9 10 11"},
		"by age":                 {150 * time.Minute, 100, "1 4 6 7 10 11"},
		"the newest entry stays": {time.Minute, 100, "1 4 6 10 11"},
	} {
		timelineOf(t, a, name, story...)
		for range 2 {
			if pruned := race(t, a, b, func(db *store.Store, _ int) error {
				return db.PruneTimelines(t.Context(), time.Now().Add(-c.age), c.entries)
			}); pruned != racers {
				t.Errorf("%s: %d of %d prunings at once succeeded", name, pruned, racers)
			}
			if got := idsOf(t)(a.EntriesAfter(t.Context(), name, 0, 100)); got != c.want {
				t.Errorf("%s: kept %s, want %s", name, got, c.want)
			}
		}
	}
}

func TestAStretchOfHistoryKnowsTheStatesBeforeIt(t *testing.T) {
	onBothEngines(t, func(t *testing.T, db, _ *store.Store) {
		timelineOf(t, db, "c", story...)
		equal(t, "the last phase and the last Ready", idsOf(t)(db.StatesBefore(t.Context(), "c", 9, 11)), "6 7")
	})
}
