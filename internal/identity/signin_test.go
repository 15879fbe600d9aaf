package identity_test

import (
	"fmt"
	"strings"
	"testing"
	"time"

	"slipway.dev/slipway/internal/cluster"
	"slipway.dev/slipway/internal/identity"
)

func TestASignInGivesOneSessionWithTheUsersRoles(t *testing.T) {
	run(t, func(t *testing.T, p portal) {
		state, code := p.authorize("ann")
		session, returnTo, err := p.FinishSignIn(t.Context(), state, code)
		must(t, err)
		equal(t, "where to return", returnTo, "/clusters")
		ann, err := p.BySession(t.Context(), session)
		must(t, err)
		equal(t, "the ID", ann.ID, issuerURL+"#ann")
		equal(t, "the role", roleOf(ann), "member")
		equal(t, "renewed", ann.Renewed, true)
		equal(t, "printing shows the secret", strings.Contains(fmt.Sprintf("%+v", ann), session), false)
		equal(t, "the context's caller", identity.CallerFrom(identity.WithCaller(t.Context(), ann)).ID, ann.ID)
		equal(t, "the caller of a bare context", identity.CallerFrom(t.Context()).ID, "")

		_, _, err = p.FinishSignIn(t.Context(), state, code)
		failsWith(t, "the same callback again", err, identity.ErrSignInLapsed)
		p.wantAudit("SignedIn", "")
	})
}

func TestASignInThatGoesWrongGivesNoSession(t *testing.T) {
	run(t, func(t *testing.T, p portal) {
		p.issuer.set(func() { p.issuer.down = true })
		_, _, err := p.BeginSignIn(t.Context(), "/")
		faulty(t, "while the provider is down", err)
		p.issuer.set(func() { p.issuer.down = false })

		state, _ := p.authorize("ann")
		_, code := p.authorize("bob")
		_, _, err = p.FinishSignIn(t.Context(), state, code)
		refused(t, "the code of another sign-in", err, cluster.Unauthenticated)

		state, code = p.authorize("ann")
		pass(identity.SignInTime)
		_, _, err = p.FinishSignIn(t.Context(), state, code)
		failsWith(t, "a late callback", err, identity.ErrSignInLapsed)
		p.wantAudit("SignedIn")
	})
}

func TestASessionEndsAtSignOutOrWithItsLifetime(t *testing.T) {
	run(t, func(t *testing.T, p portal) {
		p.sealWith("")
		onLaptop, laptop := p.signIn("ann")
		onPhone, _ := p.signIn("ann")
		equal(t, "renewed with no key", onPhone.Renewed, false)
		must(t, p.SignOut(t.Context(), laptop))
		refused(t, "after signing out", errOf(p.Refresh(t.Context(), onLaptop)), cluster.Unauthenticated)
		pass(sessionLifetime - time.Second)
		must(t, errOf(p.Refresh(t.Context(), onPhone)))
		pass(time.Second)
		refused(t, "after its lifetime", errOf(p.Refresh(t.Context(), onPhone)), cluster.Unauthenticated)
	})
}

func TestAFormerProvidersSessionsAreRefused(t *testing.T) {
	run(t, func(t *testing.T, p portal) {
		_, session := p.signIn("ann")
		p.Config.OIDC.Realm = "https://new.invalid"
		refused(t, "the session", errOf(p.BySession(t.Context(), session)), cluster.Unauthenticated)
	})
}

// A refusal would tell people to sign in again, or a script that its token is bad.
func TestADatabaseThatFailsIsAFaultAndNoRefusal(t *testing.T) {
	run(t, func(t *testing.T, p portal) {
		ctx := t.Context()
		ann, session := p.signIn("ann")
		state, code := p.authorize("ann")
		must(t, p.Store.Close())
		_, _, err := p.FinishSignIn(ctx, state, code)
		faulty(t, "a callback", err)
		faulty(t, "a session", errOf(p.BySession(ctx, session)))
		faulty(t, "a feed token", errOf(p.ByFeedToken(ctx, "any")))
		faulty(t, "issuing a token", errOf(p.IssueToken(ctx, ann.User, "script", day)))
		faulty(t, "redeeming a login", errOf(p.RedeemLogin(ctx, "any")))
		faulty(t, "logging out", p.Logout(ctx, ann))
		faulty(t, "a keyed call", errOf(p.RunIdempotent(ctx, ann, "key", nil, mustNotAct(t))))
	})
}
