package identity_test

import (
	"strings"
	"testing"
	"time"

	"slipway.dev/slipway/internal/cluster"
	"slipway.dev/slipway/internal/identity"
	"slipway.dev/slipway/internal/store"
)

func TestATerminalGetsOneTokenOnceItsCodeIsConfirmed(t *testing.T) {
	run(t, func(t *testing.T, p portal) {
		ctx := t.Context()
		ann, _ := p.signIn("ann")
		bob, _ := p.signIn("bob")
		secret, code, err := p.BeginLogin(ctx, "laptop")
		must(t, err)
		token, err := p.RedeemLogin(ctx, secret)
		must(t, err)
		equal(t, "the token before the code is confirmed", token, "")

		machine, err := p.ConfirmLogin(ctx, ann, code)
		must(t, err)
		equal(t, "the machine", machine, "laptop")
		refused(t, "a code that is another's", errOf(p.ConfirmLogin(ctx, bob, code)), cluster.Invalid)
		token, err = p.RedeemLogin(ctx, secret)
		must(t, err)
		refused(t, "redeeming twice", errOf(p.RedeemLogin(ctx, secret)), cluster.NotFound)
		terminal, err := p.ByToken(ctx, token)
		must(t, err)
		equal(t, "the owner", terminal.ID, ann.ID)
		tokens, err := p.Tokens(ctx, ann)
		must(t, err)
		equal(t, "the token's life", time.Until(tokens[0].ExpiresAt), identity.LoginDays*day)

		must(t, p.Logout(ctx, terminal))
		refused(t, "after logging out", errOf(p.ByToken(ctx, token)), cluster.Unauthenticated)
		p.wantAudit("TokenRevoked", "slipway login on laptop")
	})
}

func TestACodeIsReadAsItWasMeant(t *testing.T) {
	run(t, func(t *testing.T, p portal) {
		ann, _ := p.signIn("ann")
		// BeginLogin's random code may have none of the letters that get mistyped.
		must(t, p.Store.Write(t.Context(), func(tx *store.Tx) error {
			return tx.BeginLogin(t.Context(), "secret", "OIBAWXYZ", "laptop", time.Minute)
		}))
		machine, err := p.ConfirmLogin(t.Context(), ann, " 018a - wxyz ")
		must(t, err)
		equal(t, "the machine", machine, "laptop")
	})
}

func TestALoginIsRefused(t *testing.T) {
	run(t, func(t *testing.T, p portal) {
		ctx := t.Context()
		ann, _ := p.signIn("ann")
		_, _, err := p.BeginLogin(ctx, strings.Repeat("m", 81))
		refused(t, "a long name", err, cluster.Invalid)
		secret, code, err := p.BeginLogin(ctx, "laptop")
		must(t, err)
		script, err := p.ByToken(ctx, p.newToken(ann, false))
		must(t, err)
		refused(t, "confirming with a token", errOf(p.ConfirmLogin(ctx, script, code)), cluster.Forbidden)
		must(t, errOf(p.ConfirmLogin(ctx, ann, code)))
		pass(identity.LoginTime)
		refused(t, "confirming late", errOf(p.ConfirmLogin(ctx, ann, code)), cluster.Invalid)
		refused(t, "redeeming late", errOf(p.RedeemLogin(ctx, secret)), cluster.NotFound)
	})
}
