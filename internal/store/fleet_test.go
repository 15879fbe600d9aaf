package store_test

import (
	"fmt"
	"maps"
	"math/rand/v2"
	"slices"
	"strings"
	"testing"

	"slipway.dev/slipway/internal/cluster"
	"slipway.dev/slipway/internal/store"
)

func TestTheFleetsPagesAndCountsFollowEverySave(t *testing.T) {
	onBothEngines(t, testFleetFollowsSaves)
}

func testFleetFollowsSaves(t *testing.T, writer, db *store.Store) {
	random := rand.New(rand.NewPCG(1, 2))
	pick := func(choices ...string) string { return choices[random.IntN(len(choices))] }
	saved := map[string]cluster.Cluster{}
	for range 150 {
		id := fmt.Sprint("id", random.IntN(25))
		c, known := saved[id]
		if !known {
			c = cluster.Cluster{ID: id, Org: pick("globex", "initech"), CreatedBy: pick("Åsa", "bo_100%")}
		}
		before := c
		c.Name, c.Template, c.Target, c.Version = pick("web-", "db-")+id, pick("small", "large", ""), pick("hub", "git"), pick("v1", "v2", "")
		c.Phase, c.Revision = cluster.Phase(pick("Ready", "Failed", "Deleted")), random.IntN(2)
		saved[id] = c
		if err := writer.Write(t.Context(), func(tx *store.Tx) error {
			if known {
				return tx.UpdateCluster(t.Context(), before, c)
			}
			return tx.AddCluster(t.Context(), c)
		}); err != nil {
			t.Fatal(err)
		}

		query := store.FleetQuery{
			Orgs: strings.Fields(pick("globex", "globex initech", "")), Search: pick("", "", "åSA", "WEB small", "0%", "_", "none"), Limit: 3,
			Phase: cluster.Phase(pick("", "", "Ready", "Deleted")), Template: pick("", "", "small"), Target: pick("", "", "git"), Version: pick("", "", "v2", "v9"),
		}
		if got, want := readFleet(t, db, query), expectedFleet(slices.Collect(maps.Values(saved)), query); got != want {
			t.Fatalf("%+v:\n got %s\nwant %s", query, got, want)
		}
	}
}

func readFleet(t *testing.T, db *store.Store, query store.FleetQuery) string {
	t.Helper()
	var names []string
	for {
		fleet, err := db.SearchFleet(t.Context(), query)
		if err != nil || len(fleet.Items) > query.Limit {
			t.Fatalf("got %d clusters, %v", len(fleet.Items), err)
		}
		for _, c := range fleet.Items {
			names = append(names, c.Name)
		}
		query.After = fleet.Next
		if query.After == "" {
			return fmt.Sprint(names, fleet.Phases, fleet.Templates, fleet.Versions)
		}
	}
}

func expectedFleet(clusters []cluster.Cluster, query store.FleetQuery) string {
	var names, templates, versions []string
	phases := map[cluster.Phase]int{}
	fits := func(wanted, value string) bool { return wanted == "" || wanted == value }
	for _, c := range clusters {
		deleted := c.Phase == cluster.Deleted
		if !slices.Contains(query.Orgs, c.Org) || deleted && c.Revision == 0 {
			continue
		}
		templates = append(templates, c.Template)
		if !deleted {
			versions = append(versions, c.Version)
		}
		lacks := func(word string) bool {
			return !strings.Contains(strings.ToLower(fmt.Sprintln(c.Name, c.Template, c.Version, c.CreatedBy)), strings.ToLower(word))
		}
		if fits(query.Template, c.Template) && fits(query.Target, c.Target) && fits(query.Version, c.Version) && !slices.ContainsFunc(strings.Fields(query.Search), lacks) {
			phases[c.Phase]++
			if c.Phase == query.Phase || query.Phase == "" && !deleted {
				names = append(names, c.Name)
			}
		}
	}
	set := func(texts []string) []string {
		return slices.Compact(slices.Sorted(strings.FieldsSeq(strings.Join(texts, " "))))
	}
	return fmt.Sprint(set(names), phases, set(templates), set(versions))
}
