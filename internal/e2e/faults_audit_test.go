package e2e

import (
	"fmt"
	"slices"
	"strconv"
	"strings"

	"github.com/jackc/pgx/v5"
	apierrors "k8s.io/apimachinery/pkg/api/errors"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"slipway.dev/slipway/internal/apitypes"
	"slipway.dev/slipway/internal/cluster"
)

func (l *life) deleted() bool { return slices.Contains(l.steps, cluster.Delete) }

// awaitObserver waits until the last state of the hub is in each timeline. Changes during a gap may be missing.
func (run *faultRun) awaitObserver(lives []*life) {
	dev := run.replicas[0].as("dev")
	for _, l := range lives {
		if l.deleted() {
			dev.awaitPhase(l.name, "Deleted")
		} else if l.conditions > 0 {
			var entries []apitypes.Entry
			eventually(run.t, &entries, func() bool {
				entries = dev.timeline(l.name, "Available")
				return len(entries) > 0 && entries[len(entries)-1].Message == strconv.Itoa(l.conditions)
			})
		}
	}
}

type complaints []string

func (c *complaints) unless(ok bool, format string, args ...any) {
	if !ok {
		*c = append(*c, fmt.Sprintf(format, args...))
	}
}

// audit compares what clients were told with the timelines, Git, the hub and the database.
func (run *faultRun) audit(lives []*life) (found complaints) {
	commits := map[string][]string{}
	for line := range strings.Lines(runGit(run.t, run.bare, "log", "--format=%H %(trailers:key=Slipway-Request,valueonly,separator=)", "main")) {
		if commit, request, _ := strings.Cut(strings.TrimSpace(line), " "); request != "" {
			commits[request] = append(commits[request], commit)
		}
	}
	index, acknowledged := runGit(run.t, run.bare, "show", "main:clusters/acme/kustomization.yaml")+"\n", 0
	for i, l := range lives {
		dev := run.replicas[i%len(run.replicas)].as("dev")
		entries := dev.timeline(l.name, "")
		auditTimeline(&found, l, entries)
		found.unless(len(l.acknowledged) == len(l.steps), "%s took %d of its %d steps", l.name, len(l.acknowledged), len(l.steps))
		for _, r := range l.acknowledged {
			acknowledged++
			want := "Submitted Approved Delivered"
			if l.doomed {
				want = "Submitted Approved DeliveryFailed"
				found.unless(strings.Contains(r.Outcome, "already exists on hub"), "%s ended with the cause %q", l.name, r.Outcome)
			}
			var story []string
			for _, entry := range entries {
				if entry.Kind == cluster.RequestEntry && entry.RequestID == r.ID && entry.Type != string(cluster.Arrive) && entry.Type != string(cluster.Miss) {
					story = append(story, entry.Type)
				}
			}
			// A deletion that was held up across a restart is approved again.
			found.unless(strings.ReplaceAll(strings.Join(story, " "), " SentBack Approved", "") == want, "the %s of %s went %v (%s)", r.Kind, l.name, story, r.Outcome)
			found.unless(strings.Join(commits[r.ID], " ") == r.Commit && (r.Commit != "") == (l.target == "git"),
				"the %s of %s has the commits %v, and reports %q", r.Kind, l.name, commits[r.ID], r.Commit)
			delete(commits, r.ID)
		}
		live, err := run.hub.Resource(run.t, run.clusterObject(l.name)).Get(run.t.Context(), l.name, metav1.GetOptions{})
		switch {
		case l.target == "git":
			found.unless(strings.Contains(index, "- "+l.name+"\n") != l.deleted(), "the index is wrong about %s", l.name)
		case l.deleted():
			found.unless(apierrors.IsNotFound(err), "%s is still on the hub", l.name)
		default:
			found.unless(err == nil && live.GetGeneration() == int64(len(l.steps)), "after %d steps, the hub has %v (%v)", len(l.steps), live, err)
		}
	}
	found.unless(len(commits) == 0, "commits that nobody was told of: %v", commits)
	stored := run.count(`requests r JOIN clusters c ON c.id = r.cluster_id WHERE c.name LIKE 'life-%' OR c.name = 'witness'`)
	queued := run.count(`deliveries`)
	found.unless(stored == acknowledged && queued == 0, "%d requests were acknowledged, but %d are stored and %d queued", acknowledged, stored, queued)
	return found
}

// auditTimeline wants every entry once. Only a phase may come back, and not straight after itself.
func auditTimeline(found *complaints, l *life, entries []apitypes.Entry) {
	seen, lastPhase, lastChange := map[apitypes.Entry]bool{}, apitypes.Entry{}, 0
	for _, entry := range entries {
		said := apitypes.Entry{Kind: entry.Kind, Object: entry.Object, Type: entry.Type, Status: entry.Status, Reason: entry.Reason, Message: entry.Message, RequestID: entry.RequestID}
		if entry.Kind == cluster.PhaseEntry {
			found.unless(said != lastPhase, "%s has a doubled phase: %+v", l.name, entry)
			lastPhase = said
			continue
		}
		// A deletion may be sent back and approved again. The audit of its request checks that these take turns.
		mayRecur := entry.Kind == cluster.RequestEntry && (entry.Type == "Approved" || entry.Type == "SentBack")
		found.unless(mayRecur || !seen[said], "%s has a doubled entry: %+v", l.name, entry)
		seen[said] = true
		if entry.Type == "Available" {
			change, _ := strconv.Atoi(entry.Message)
			found.unless(change > lastChange, "%s has change %d after change %d", l.name, change, lastChange)
			lastChange = change
		}
	}
}

func (run *faultRun) connect() *pgx.Conn {
	conn, err := pgx.Connect(run.t.Context(), run.databaseURL)
	must(run.t, err)
	run.t.Cleanup(func() { _ = conn.Close(run.t.Context()) })
	return conn
}

func (run *faultRun) count(from string, args ...any) (rows int) {
	must(run.t, run.connect().QueryRow(run.t.Context(), `SELECT count(*) FROM `+from, args...).Scan(&rows))
	return rows
}

func (run *faultRun) tally(lives []*life) string {
	ended, witness := map[cluster.State]int{}, lives[len(lives)-1]
	for _, l := range lives[:len(lives)-1] {
		for _, r := range l.acknowledged {
			ended[r.State]++
		}
	}
	dev := run.replicas[0].as("dev")
	return fmt.Sprintf("requests %v; of %d changes of one cluster's status, %d were recorded, around %d gaps",
		ended, witness.conditions, len(dev.timeline(witness.name, "Available")), len(dev.gaps(witness.name)))
}

// showThatTheAuditCanFail does to the database, Git and the hub what a faulty Slipway would.
func (run *faultRun) showThatTheAuditCanFail(witness *life, audit func() complaints) {
	_, err := run.connect().Exec(run.t.Context(), `CREATE TEMPORARY TABLE copies AS SELECT * FROM timeline WHERE type IN ('Delivered', 'Available');
		UPDATE copies SET id = id + 1000000; INSERT INTO timeline SELECT * FROM copies;
		DELETE FROM access_requests`)
	must(run.t, err)
	again := runGit(run.t, run.bare, "-c", "user.name=Slipway", "-c", "user.email=slipway@example.com",
		"commit-tree", "main^{tree}", "-p", "main", "-m", runGit(run.t, run.bare, "log", "-1", "--format=%B", "main"))
	runGit(run.t, run.bare, "update-ref", "refs/heads/main", again)
	run.patch(witness.name, "", `{"spec":{"paused":true}}`)
	found := strings.Join(audit(), "\n")
	for _, want := range []string{"Delivered Delivered", "doubled entry", "after change", "has the commits [" + again, "the hub has", "the rollouts opened", "requests for access"} {
		if !strings.Contains(found, want) {
			run.t.Errorf("the audit does not notice %q", want)
		}
	}
}
