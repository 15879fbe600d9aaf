package request_test

import (
	"fmt"
	"testing"
	"time"

	"slipway.dev/slipway/internal/cluster"
	"slipway.dev/slipway/internal/expect"
	"slipway.dev/slipway/internal/store"
)

// headlines pages through a person's notifications.
func headlines(t *testing.T, p *Portal, person string) (all []string) {
	t.Helper()
	for after := ""; ; {
		page, err := p.Requests.Notifications(t.Context(), p.As(person), after, 2)
		expect.NoError(t, err)
		for _, n := range page.Items {
			all = append(all, n.Headline)
		}
		if page.Next == "" {
			return all
		}
		after = page.Next
	}
}

// receive returns what a receiver is sent now.
func receive(t *testing.T, p *Portal) (sent []string) {
	t.Helper()
	ctx := t.Context()
	expect.NoError(t, p.Store.ReleaseHeldNotifications(ctx))
	for {
		due, err := p.Store.DueCursors(ctx, "chat")
		expect.NoError(t, err)
		if len(due) == 0 {
			return sent
		}
		expect.NoError(t, p.Store.WriteRows(ctx, func(tx *store.Tx) error {
			n, err := tx.LeaseNotifications(ctx, due[0], time.Minute)
			expect.NoError(t, err)
			sent, due[0].Sent = append(sent, n.Headline), n.Number
			return tx.ReleaseCursor(ctx, due[0], 0)
		}))
	}
}

func TestAFlappingClusterIsOneNotificationAndReceiversHearItsLastState(t *testing.T) {
	run(t, func(t *testing.T, p *Portal) {
		p.Apply(p.Create("c", hub))
		expect.NoError(t, p.Store.Write(t.Context(), func(tx *store.Tx) error {
			return tx.SetCursors(t.Context(), []store.NotificationCursor{{Receiver: "chat", Org: acme}}, time.Now())
		}))
		var sent []string
		id := p.Cluster("c").ID
		for i := range 99 {
			entry := cluster.Entry{Kind: cluster.PhaseEntry, Type: "Phase", Reason: []string{"Degraded", "Ready"}[i%2]}
			expect.NoError(t, p.Store.Write(t.Context(), func(tx *store.Tx) error { return tx.AppendEntries(t.Context(), id, entry) }))
			sent = append(sent, receive(t, p)...)
			p.Tick()
		}
		const last = "c is now Degraded, and flapping: 100 changes in a row"
		expect.Equal(t, "in the portal", headlines(t, p, dev), []string{last, "admin approved the request to create c"})
		expect.Equal(t, "sent at once", len(sent), 3)
		p.Restart(11 * time.Minute)
		expect.Equal(t, "sent after the pause", receive(t, p), []string{last})
	})
}

func TestACommentNotifiesThoseConcernedButNotItsAuthor(t *testing.T) {
	run(t, func(t *testing.T, p *Portal) {
		r := p.Submit(p.Create("c", hub))
		comment := func(by string) {
			expect.NoError(t, p.Requests.Comment(t.Context(), p.As(by), acme, r.ID, "Why?"))
			p.Tick()
		}
		by := func(person string) string { return fmt.Sprintf("%s commented on the request to create c", person) }
		comment(dev2)
		expect.Equal(t, "for an approver", headlines(t, p, admin2), []string{by(dev2), "dev's request to create c needs approval"})
		p.Approve(r)
		comment(dev)
		expect.Equal(t, "for the one who asked", headlines(t, p, dev2), []string{by(dev)})
		expect.Equal(t, "for the one who approved", headlines(t, p, admin), []string{by(dev)})
		expect.Equal(t, "for the requester", headlines(t, p, dev), []string{"admin approved the request to create c", by(dev2)})
		expect.Equal(t, "for a viewer", headlines(t, p, viewer), nil)
	})
}
