package identity_test

import (
	"testing"
	"time"

	"slipway.dev/slipway/internal/cluster"
	"slipway.dev/slipway/internal/identity"
)

func TestAChangeOfGroupsReachesASessionAtTheNextRenewal(t *testing.T) {
	run(t, func(t *testing.T, p portal) {
		ann, _ := p.signIn("ann")
		p.renew()
		pass(refreshEvery)
		p.wantAudit("GroupsChanged")
		p.issuer.set(func() { p.issuer.groups["ann"] = []string{"leads"} })
		pass(refreshEvery)
		ann, err := p.Refresh(t.Context(), ann)
		must(t, err)
		equal(t, "the role", roleOf(ann), "admin")
		equal(t, "the name, which a renewal lacks", ann.Name, "Dr ann")
		equal(t, "renewals", p.issuer.renewalCount(), 2)
		p.wantAudit("GroupsChanged", "Dr ann")
	})
}

func TestARefusalEndsSessionsAndSuspendsTokensUntilASignIn(t *testing.T) {
	run(t, func(t *testing.T, p portal) {
		ann, session := p.signIn("ann")
		bob, _ := p.signIn("bob")
		token := p.newToken(ann, false)
		feed := p.newToken(ann, true)
		p.issuer.set(func() { delete(p.issuer.groups, "ann") })
		p.renew()
		pass(refreshEvery)
		failsWith(t, "the token", errOf(p.ByToken(t.Context(), token)), identity.ErrUnconfirmed)
		failsWith(t, "the feed token", errOf(p.ByFeedToken(t.Context(), feed)), identity.ErrUnconfirmed)
		must(t, errOf(p.Refresh(t.Context(), bob)))
		p.wantAudit("AccessEnded", "Dr ann")

		p.issuer.set(func() { p.issuer.groups["ann"] = []string{"devs"} })
		p.signIn("ann")
		must(t, errOf(p.ByToken(t.Context(), token)))
		refused(t, "the old session", errOf(p.BySession(t.Context(), session)), cluster.Unauthenticated)
	})
}

func TestAnOutageSuspendsAccessAfterTheGraceUntilTheProviderAnswers(t *testing.T) {
	run(t, func(t *testing.T, p portal) {
		ann, _ := p.signIn("ann")
		p.issuer.set(func() { p.issuer.down = true })
		p.renew()
		pass(refreshEvery + outageGrace)
		must(t, errOf(p.Refresh(t.Context(), ann)))
		equal(t, "tries, one every half minute", p.issuer.renewalCount(), 5)
		pass(time.Second)
		failsWith(t, "after the grace", errOf(p.Refresh(t.Context(), ann)), identity.ErrUnconfirmed)
		p.issuer.set(func() { p.issuer.down = false })
		pass(30 * time.Second)
		must(t, errOf(p.Refresh(t.Context(), ann)))
		p.wantAudit("AccessEnded")
	})
}

func TestNobodyAsksAboutAUserWhoseGrantsHaveExpired(t *testing.T) {
	run(t, func(t *testing.T, p portal) {
		p.signIn("ann")
		pass(sessionLifetime)
		p.renew()
		pass(time.Second)
		equal(t, "renewals", p.issuer.renewalCount(), 0)
		kept, _, err := p.Store.RenewalBacklog(t.Context())
		must(t, err)
		equal(t, "refresh tokens kept", kept, 0)
	})
}

func TestTwoWorkersDoNotSpendOneRefreshTokenTwice(t *testing.T) {
	run(t, func(t *testing.T, p portal) {
		ann, _ := p.signIn("ann")
		p.issuer.set(func() { p.issuer.delay = 3 * time.Second })
		p.renew()
		p.renew()
		pass(refreshEvery + 5*time.Second)
		equal(t, "renewals", p.issuer.renewalCount(), 1)
		must(t, errOf(p.Refresh(t.Context(), ann)))
	})
}

func TestAWorkerThatIsStoppedKeepsTheTokenThatIsOnItsWay(t *testing.T) {
	run(t, func(t *testing.T, p portal) {
		ann, _ := p.signIn("ann")
		p.issuer.set(func() { p.issuer.delay = 3 * time.Second })
		stop := p.renew()
		pass(refreshEvery + time.Second)
		stop()
		p.renew()
		pass(refreshEvery + 5*time.Second)
		equal(t, "renewals", p.issuer.renewalCount(), 2)
		must(t, errOf(p.Refresh(t.Context(), ann)))
	})
}

func TestALateRefusalDoesNotUndoANewerSignIn(t *testing.T) {
	run(t, func(t *testing.T, p portal) {
		p.signIn("ann")
		p.issuer.set(func() {
			clear(p.issuer.grants)
			p.issuer.delay = 3 * time.Second
		})
		p.renew()
		pass(refreshEvery + time.Second)
		equal(t, "renewals under way", p.issuer.renewalCount(), 1)
		p.issuer.set(func() { p.issuer.delay = 0 })
		ann, _ := p.signIn("ann")
		pass(5 * time.Second)
		must(t, errOf(p.Refresh(t.Context(), ann)))
		p.wantAudit("AccessEnded")
	})
}
