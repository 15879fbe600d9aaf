package store_test

import (
	"fmt"
	"path/filepath"
	"strings"
	"testing"
	"time"

	"slipway.dev/slipway/internal/cluster"
	"slipway.dev/slipway/internal/store"
)

// timelineOf stores one entry for each "kind object type", an hour apart and ending an hour ago.
func timelineOf(t *testing.T, lines ...string) *store.Store {
	t.Helper()
	db, err := store.Open(t.Context(), filepath.Join(t.TempDir(), "slipway.db"))
	if err != nil {
		t.Fatal(err)
	}
	t.Cleanup(func() { db.Close() })
	err = db.Write(t.Context(), func(tx *store.Tx) error {
		if err := tx.LockOrg(t.Context(), "acme"); err != nil {
			return err
		}
		err := tx.SaveCluster(t.Context(), cluster.Cluster{ID: "c", Org: "acme"})
		for i := 0; err == nil && i < len(lines); i++ {
			words := strings.Split(lines[i], " ")
			entry := cluster.Entry{Kind: cluster.EntryKind(words[0]), Object: words[1], Type: words[2], Time: tx.Now.Add(time.Duration(i-len(lines)) * time.Hour)}
			if entry.Kind == cluster.ConditionEntry {
				entry.Status = "True"
			}
			err = tx.Append(t.Context(), "c", entry)
		}
		return err
	})
	if err != nil {
		t.Fatal(err)
	}
	return db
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
		db := timelineOf(t, story...)
		for range 2 {
			if err := db.Prune(t.Context(), time.Now().Add(-c.age), c.entries); err != nil {
				t.Fatal(err)
			}
			if got := idsOf(t)(db.EntriesAfter(t.Context(), "c", 0, 100)); got != c.want {
				t.Errorf("%s: kept %s, want %s", name, got, c.want)
			}
		}
	}
}

func TestAStretchOfHistoryKnowsTheStatesBeforeIt(t *testing.T) {
	if got := idsOf(t)(timelineOf(t, story...).StatesBefore(t.Context(), "c", 9, 11)); got != "6 7" {
		t.Errorf("got entries %s, want the last phase and the last Ready, 6 7", got)
	}
}
