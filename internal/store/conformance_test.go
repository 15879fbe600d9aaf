package store_test

import (
	"errors"
	"fmt"
	"math"
	"strings"
	"testing"
	"time"

	"slipway.dev/slipway/internal/cluster"
	"slipway.dev/slipway/internal/store"
)

func fleetNames(t *testing.T, db *store.Store, search string) string {
	t.Helper()
	var names []string
	for query := (store.FleetQuery{Orgs: []string{"acme"}, Search: search, Limit: 2}); ; {
		page, err := db.SearchFleet(t.Context(), query)
		must(t, err)
		for _, c := range page.Items {
			names = append(names, c.Name)
		}
		query.After = page.Next
		if page.Next == "" {
			return strings.Join(names, " ")
		}
	}
}

func TestTextIsSortedSearchedAndKeptAlike(t *testing.T) {
	onBothEngines(t, func(t *testing.T, db, _ *store.Store) {
		ctx := t.Context()
		withClusters(t, db, "ab", "a-c", "aa", "a1", "a-a")
		equal(t, "the order", fleetNames(t, db, ""), "a-a a-c a1 aa ab")
		for search, want := range map[string]string{"A-": "a-a a-c", "ÉMILE ab": "ab", "a_": "", "%": "", `\`: "", "\x00": "", "\xff": ""} {
			equal(t, "a search for "+search, fleetNames(t, db, search), want)
		}

		write(t, db, func(tx *store.Tx) error {
			return errors.Join(tx.AppendEntries(ctx, "ab", cluster.Entry{Message: "a\x00b\xffc ⛵"}),
				tx.Audit(ctx, store.AuditRow{Org: "acme", Actor: cluster.Person{Name: "Émile"}, Subject: "50%"}))
		})
		entries, err := db.EntriesBefore(ctx, "ab", 0, 1)
		must(t, err)
		equal(t, "a message", entries[0].Message, "a\uFFFDb\uFFFDc ⛵")
		for search, want := range map[string]int{"ÉMILE": 1, "émile": 1, "emile": 0, "0%": 1, "5%": 0, "\x00": 0} {
			rows, err := db.AuditRows(ctx, store.AuditQuery{Orgs: []string{"acme"}, Search: search, Limit: 1})
			must(t, err)
			equal(t, "audit rows with "+search, len(rows.Items), want)
		}

		_, err = db.Cluster(ctx, "acme", "ab\x00\xff")
		equal(t, "a name that is no text", cluster.CodeOf(err), cluster.NotFound)
		_, err = db.Revision(ctx, "ab", math.MaxInt)
		equal(t, "a huge revision", cluster.CodeOf(err), cluster.NotFound)
	})
}

func TestAFailedWriteLeavesNothing(t *testing.T) {
	onBothEngines(t, func(t *testing.T, a, b *store.Store) {
		err := a.Write(t.Context(), func(tx *store.Tx) error {
			_, err := addCluster(t.Context(), tx, "acme", "half")
			must(t, err)
			return tx.AddCluster(t.Context(), cluster.Cluster{ID: "twin", Org: "acme", Name: "half"})
		})
		if _, outage := errors.AsType[*cluster.Outage](err); err == nil || outage {
			t.Errorf("a second cluster of one name gave %v", err)
		}
		withClusters(t, a, "whole")
		equal(t, "the fleet", fleetNames(t, b, ""), "whole")
	})
}

func TestWhatAWriteHasReadStaysTrueUntilItCommits(t *testing.T) {
	onBothEngines(t, func(t *testing.T, a, b *store.Store) {
		ctx := t.Context()
		equal(t, "orgs that got one hub-wide name", race(t, a, b, func(db *store.Store, i int) error {
			return db.Write(ctx, func(tx *store.Tx) error {
				org := fmt.Sprint("org", i)
				c, err := addCluster(ctx, tx, org, org)
				if err != nil {
					return err
				}
				// No index covers this clash. The pause leaves the others time to pass the same check.
				defer time.Sleep(20 * time.Millisecond)
				return tx.Reserve(ctx, c, cluster.Plan{Objects: []cluster.Object{{Ref: cluster.Ref{Kind: "Cluster", Namespace: org, Name: "one"}, HubWide: true}}})
			})
		}), 1)

		withClusters(t, a, "counted")
		race(t, a, b, func(db *store.Store, _ int) error {
			return db.Write(ctx, func(tx *store.Tx) error {
				c, err := tx.ClusterByID(ctx, "acme", "counted")
				time.Sleep(5 * time.Millisecond)
				next := c
				next.Revision++
				return errors.Join(err, tx.UpdateCluster(ctx, c, next))
			})
		})
		c, err := b.ClusterByID(ctx, "acme", "counted")
		must(t, err)
		equal(t, "changes that were kept", c.Revision, racers)
	})
}

func TestAReaderThatFollowsTheBellMissesNoEntry(t *testing.T) {
	onBothEngines(t, func(t *testing.T, a, b *store.Store) {
		const each = 10
		withClusters(t, a, "c")
		changed, stop := b.Listen(store.ClusterTopic("c"))
		defer stop()
		go func() {
			race(t, a, b, func(db *store.Store, _ int) (err error) {
				for range each {
					err = errors.Join(err, db.Write(t.Context(), func(tx *store.Tx) error { return tx.AppendEntries(t.Context(), "c", cluster.Entry{}) }))
				}
				return err
			})
			// The last notification has to come from the other replica.
			_ = a.Write(t.Context(), func(tx *store.Tx) error { return tx.AppendEntries(t.Context(), "c", cluster.Entry{}) })
		}()
		var last cluster.Entry
		for last.ID <= racers*each {
			awaitNotification(t, changed)
			entries, err := b.EntriesAfter(t.Context(), "c", last.ID, 1000)
			must(t, err)
			for _, entry := range entries {
				if entry.ID != last.ID+1 || entry.Time.Before(last.Time) {
					t.Fatalf("%+v follows %+v", entry, last)
				}
				last = entry
			}
		}
	})
}

func TestASignInAndANoticeAreEachTakenOnce(t *testing.T) {
	onBothEngines(t, func(t *testing.T, a, b *store.Store) {
		ctx := t.Context()
		withClusters(t, a, "c")
		write(t, a, func(tx *store.Tx) error {
			return errors.Join(tx.BeginSignIn(ctx, "state", store.SignIn{}, time.Hour),
				tx.SetCursors(ctx, []store.NotificationCursor{{Receiver: "chat", Org: "acme"}}, tx.Now),
				tx.AppendEntries(ctx, "c", cluster.Entry{Kind: cluster.ExpiryEntry, Type: cluster.Expiring}))
		})
		equal(t, "sign-ins", race(t, a, b, func(db *store.Store, _ int) error {
			return db.Write(ctx, func(tx *store.Tx) error {
				_, err := tx.TakeSignIn(ctx, "state")
				return err
			})
		}), 1)
		due, err := b.DueCursors(ctx, "chat")
		if err != nil || len(due) != 1 {
			t.Fatalf("due: %v, %v", due, err)
		}
		equal(t, "notices", race(t, a, b, func(db *store.Store, _ int) error {
			return db.WriteRows(ctx, func(tx *store.Tx) error {
				_, err := tx.LeaseNotifications(ctx, due[0], time.Hour)
				return err
			})
		}), 1)
	})
}
