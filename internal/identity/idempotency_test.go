package identity_test

import (
	"context"
	"errors"
	"testing"

	"slipway.dev/slipway/internal/cluster"
	"slipway.dev/slipway/internal/identity"
	"slipway.dev/slipway/internal/store"
)

func mustNotAct(t *testing.T) func(context.Context) error {
	return func(context.Context) error {
		t.Error("the call was acted on")
		return nil
	}
}

func (p portal) order(subject string) func(context.Context) error {
	return func(ctx context.Context) error {
		return p.Store.Write(ctx, func(tx *store.Tx) error { return tx.Audit(ctx, store.AuditRow{Action: "Ordered", Subject: subject}) })
	}
}

func TestAKeyStandsForOneCallOfOneUserForADay(t *testing.T) {
	run(t, func(t *testing.T, p portal) {
		ctx, call := t.Context(), []byte("web")
		ann, _ := p.signIn("ann")
		bob, _ := p.signIn("bob")
		earlier, err := p.RunIdempotent(ctx, ann, "key", call, p.order("first"))
		must(t, err)
		equal(t, "what came before the first call", earlier, nil)
		earlier, err = p.RunIdempotent(ctx, ann, "key", call, mustNotAct(t))
		if err != nil || earlier == nil || earlier.Subject != "first" {
			t.Errorf("the same call again: got %v, %v", earlier, err)
		}
		refused(t, "another call", errOf(p.RunIdempotent(ctx, ann, "key", []byte("db"), mustNotAct(t))), cluster.Invalid)
		must(t, errOf(p.RunIdempotent(ctx, bob, "key", call, p.order("from bob"))))
		pass(identity.KeyLifetime)
		must(t, errOf(p.RunIdempotent(ctx, ann, "key", call, p.order("next day"))))
		p.wantAudit("Ordered", "first", "from bob", "next day")
	})
}

func TestACallThatFailsLeavesItsKeyUnspent(t *testing.T) {
	run(t, func(t *testing.T, p portal) {
		ann, _ := p.signIn("ann")
		failure := errors.New("over quota")
		_, err := p.RunIdempotent(t.Context(), ann, "key", []byte("large"), func(context.Context) error { return failure })
		failsWith(t, "the first call", err, failure)
		must(t, errOf(p.RunIdempotent(t.Context(), ann, "key", []byte("small"), p.order("small"))))
		p.wantAudit("Ordered", "small")
	})
}

func TestACallThatIsOvertakenByItsTwinGetsTheTwinsEffect(t *testing.T) {
	run(t, func(t *testing.T, p portal) {
		ann, _ := p.signIn("ann")
		earlier, err := p.RunIdempotent(t.Context(), ann, "key", nil, func(ctx context.Context) error {
			must(t, errOf(p.RunIdempotent(t.Context(), ann, "key", nil, p.order("twin"))))
			return p.order("slow")(ctx)
		})
		if err != nil || earlier == nil || earlier.Subject != "twin" {
			t.Errorf("got %v, %v", earlier, err)
		}
		p.wantAudit("Ordered", "twin")
	})
}
