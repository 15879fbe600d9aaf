package store_test

import (
	"database/sql"
	"errors"
	"fmt"
	"net/netip"
	"slices"
	"strings"
	"testing"
	"time"

	"slipway.dev/slipway/internal/cluster"
	"slipway.dev/slipway/internal/cost"
	"slipway.dev/slipway/internal/expect"
	"slipway.dev/slipway/internal/store"
)

const sampleValues = "# Zoë's ⛵\nversion: '1.40'\n"

// sample returns a SQLite file that nobody has open, in which the store's own methods have put a row in every table.
func sample(t *testing.T) string {
	t.Helper()
	ctx, path := t.Context(), newFile(t)
	db, ann := openSQLite(t, path), cluster.User{Person: cluster.Person{ID: "ann", Name: "Ann"}, Groups: []string{"devs"}}
	ref := cluster.Ref{Kind: "Cluster", Namespace: "acme", Name: "web"}
	plan := cluster.Plan{Operation: cluster.Create, Target: "git", Objects: []cluster.Object{{Ref: ref, Main: true}}, EffectSummary: cluster.EffectSummary{Ranges: []cluster.AddressRange{{Prefix: netip.MustParsePrefix("10.0.0.0/16")}}}}
	write(t, db, func(tx *store.Tx) error {
		c, err := addCluster(ctx, tx, "acme", "web")
		must(t, err)
		must(t, tx.SaveUser(ctx, ann))
		_, _, leaseErr := tx.LeaseAccount(ctx, cluster.Account{ClusterID: c.ID, User: ann.Person}, time.Minute)
		snapshot, err := tx.PutSnapshot(ctx, cluster.Template{Name: "small"})
		must(t, err)
		r := cluster.Request{
			ID: "r", ClusterID: c.ID, State: cluster.Approved, Requester: ann.Person, Plan: plan, CreatedAt: tx.Now,
			Spec: cluster.Spec{Org: "acme", Name: "web", Values: sampleValues}, Approvals: []cluster.Approval{{Person: ann.Person, At: tx.Now}},
		}
		must(t, errors.Join(
			tx.SaveUser(ctx, ann), tx.AddGrant(ctx, "ann", store.Token, "script", "secret", time.Hour), tx.StartRenewals(ctx, "ann", "sealed"),
			tx.BeginSignIn(ctx, "state", store.SignIn{}, time.Hour), tx.BeginLogin(ctx, "secret", "code", "laptop", time.Hour),
			tx.Reserve(ctx, c, plan), tx.PutRequest(ctx, r, cluster.Template{Name: "small"}),
			tx.RecordTransition(store.WithIdempotencyKey(ctx, store.IdempotencyKey{UserID: "ann", Name: "key", Lifetime: time.Hour}), &r, cluster.Approve, ann.Person, "Fine."),
			tx.RecordEvent(ctx, r, cluster.Comment, ann.Person, "Why?"), tx.KeepVersion(ctx, r),
			expect.Err(tx.SaveDraft(ctx, store.Draft{UserID: "ann", ID: "draft"})),
			tx.AddRevision(ctx, r), tx.AddClosedPullRequest(ctx, r), tx.SaveDeletionProgress(ctx, c, cluster.DeletionProgress{}),
			tx.SaveObjectStatus(ctx, c.ID, cluster.ObjectStatus{Ref: ref, UID: "uid"}), tx.SaveWarningCount(ctx, c.ID, "uid", 3),
			tx.NoteWatched(ctx, "hub"), tx.AddGap(ctx, "other", cluster.WatchGap{From: tx.Now, To: tx.Now}),
			tx.SetCursors(ctx, []store.NotificationCursor{{Receiver: "chat", Org: "acme"}}, tx.Now),
			tx.AddRevocation(ctx, c, cluster.Revocation{User: ann.Person}), tx.SaveAccessRequest(ctx, cluster.AccessRequest{ID: "more", Requester: ann.Person}, ""),
			leaseErr,
			tx.SaveRollout(ctx, cluster.Rollout{ID: "roll"}), tx.SaveMember(ctx, "roll", cluster.Member{ClusterID: c.ID}),
			tx.AddRolloutPlan(ctx, "roll", c.ID, store.StoredPlan{Snapshot: snapshot}), tx.AddRolloutCost(ctx, "roll", "acme", cost.Change{}),
			tx.AppendEntries(ctx, c.ID, cluster.Entry{Kind: cluster.ExpiryEntry, Type: cluster.Expiring}),
		))
		c.Revision, c.Progress = 1, cluster.Progress{Phase: cluster.Provisioning, Since: tx.Now, Limit: time.Hour}
		must(t, tx.SyncCluster(ctx, c, cluster.Request{State: cluster.Withdrawn}))
		return tx.UpdateCluster(ctx, c, c.WithHealth(cluster.Health{Phase: cluster.Ready, Summary: "Up."}, tx.Now))
	})
	_, err := db.Elect(ctx, "hub", nil)
	must(t, errors.Join(err, db.Close()))

	raw := connect(t, "sqlite", path)
	defer raw.Close()
	for _, table := range tablesOf(t, raw) {
		if len(read(t, raw, `SELECT * FROM `+table)) == 0 {
			t.Fatalf("give the sample a row in table %s", table)
		}
	}
	return path
}

// expectSample uses a database that holds the sample.
func expectSample(t *testing.T, db *store.Store) {
	t.Helper()
	ctx := t.Context()
	bearer, err := db.Bearer(ctx, store.Token, "secret")
	must(t, err)
	equal(t, "the token's groups", fmt.Sprint(bearer.Groups), "[devs]")
	equal(t, "the fleet", fleetNames(t, db, "web"), "web")
	c, err := db.Cluster(ctx, "acme", "web")
	must(t, err)
	r, err := db.Revision(ctx, c.ID, c.Revision)
	must(t, err)
	equal(t, "the values", r.Spec.Values, sampleValues)
	write(t, db, func(tx *store.Tx) error {
		leases, err := tx.LeaseDeliveries(ctx, "git", "", 5, time.Hour)
		equal(t, "queued deliveries", len(leases), 1)
		return errors.Join(err, tx.UpdateCluster(ctx, c, c.WithHealth(cluster.Health{Phase: cluster.Degraded, Summary: "Down."}, tx.Now)))
	})
	equal(t, "the timeline", idsOf(t)(db.EntriesAfter(ctx, c.ID, 0, 100)), "1 2 3 4 5")
	audit, err := db.AuditRows(ctx, store.AuditQuery{Orgs: []string{"acme"}, Cluster: "web", Search: "commented create why?", Limit: 5})
	must(t, err)
	equal(t, "audit rows with the comment", len(audit.Items), 1)
}

func connect(t *testing.T, driver, source string) *sql.DB {
	t.Helper()
	db, err := sql.Open(driver, source)
	must(t, err)
	t.Cleanup(func() { db.Close() })
	return db
}

func tablesOf(t *testing.T, sqlite *sql.DB) (names []string) {
	t.Helper()
	for _, row := range read(t, sqlite, `SELECT name FROM sqlite_schema WHERE type = 'table' AND name NOT IN ('goose_db_version', 'sqlite_sequence') ORDER BY rowid`) {
		names = append(names, row[0].(string))
	}
	return names
}

// read gives each cell as text or nil, and a boolean as 0 or 1, which both engines take for any column.
func read(t *testing.T, db *sql.DB, query string) (records [][]any) {
	t.Helper()
	rows, err := db.QueryContext(t.Context(), query)
	must(t, err)
	defer rows.Close()
	columns, err := rows.Columns()
	must(t, err)
	for rows.Next() {
		record, cells := make([]any, len(columns)), make([]any, len(columns))
		for i := range cells {
			cells[i] = &record[i]
		}
		must(t, rows.Scan(cells...))
		for i, cell := range record {
			if truth, ok := cell.(bool); ok {
				record[i] = map[bool]string{false: "0", true: "1"}[truth]
			} else if cell != nil {
				record[i] = fmt.Sprint(cell)
			}
		}
		records = append(records, record)
	}
	must(t, rows.Err())
	return records
}

func dump(t *testing.T, db *sql.DB, query string) string {
	t.Helper()
	var lines []string
	for _, record := range read(t, db, query) {
		lines = append(lines, fmt.Sprintf("%q", record))
	}
	slices.Sort(lines)
	return strings.Join(lines, "\n")
}

func expectError(t *testing.T, err error, text string) {
	t.Helper()
	if err == nil || !strings.Contains(err.Error(), text) {
		t.Fatalf("got %v, want an error that says %q", err, text)
	}
}
