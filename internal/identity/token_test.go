package identity_test

import (
	"strings"
	"testing"
	"time"

	"slipway.dev/slipway/internal/cluster"
	"slipway.dev/slipway/internal/identity"
)

func TestATokenActsAsItsOwnerForItsDays(t *testing.T) {
	run(t, func(t *testing.T, p portal) {
		p.sealWith("")
		ann, _ := p.signIn("ann")
		token, err := p.CreateToken(t.Context(), ann, " deploy ", identity.MaxTokenDays, false)
		must(t, err)
		equal(t, "has the prefix", strings.HasPrefix(token, "slipway_"), true)
		p.wantAudit("TokenCreated", "deploy")
		pass(identity.MaxTokenDays*day - time.Second)
		script, err := p.ByToken(t.Context(), token)
		must(t, err)
		equal(t, "the owner", script.ID, ann.ID)
		refused(t, "a token making another", errOf(p.CreateToken(t.Context(), script, "more", 1, false)), cluster.Forbidden)
		pass(time.Second)
		refused(t, "after its days", errOf(p.ByToken(t.Context(), token)), cluster.Unauthenticated)
	})
}

func TestATokenNeedsANameAndALifetimeWithinBounds(t *testing.T) {
	run(t, func(t *testing.T, p portal) {
		ann, _ := p.signIn("ann")
		for _, name := range []string{" ", strings.Repeat("n", 101), "a\x00b"} {
			refused(t, "the name "+name, errOf(p.CreateToken(t.Context(), ann, name, 1, false)), cluster.Invalid)
		}
		for _, days := range []int{0, identity.MaxTokenDays + 1} {
			refused(t, "the days", errOf(p.CreateToken(t.Context(), ann, "script", days, false)), cluster.Invalid)
		}
		p.wantAudit("TokenCreated")
	})
}

func TestEachKindOfSecretWorksOnlyAsThatKind(t *testing.T) {
	run(t, func(t *testing.T, p portal) {
		ann, session := p.signIn("ann")
		secrets := map[string]string{"session": session, "token": p.newToken(ann, false), "feed": p.newToken(ann, true)}
		for kind, secret := range secrets {
			for takenAs, err := range map[string]error{
				"session": errOf(p.BySession(t.Context(), secret)),
				"token":   errOf(p.ByToken(t.Context(), secret)),
				"feed":    errOf(p.ByFeedToken(t.Context(), secret)),
			} {
				if kind == takenAs {
					must(t, err)
				} else {
					refused(t, kind+" as "+takenAs, err, cluster.Unauthenticated)
				}
			}
		}
	})
}

func TestOnlyItsOwnerSeesAndRevokesAToken(t *testing.T) {
	run(t, func(t *testing.T, p portal) {
		ann, _ := p.signIn("ann")
		bob, _ := p.signIn("bob")
		token := p.newToken(ann, false)
		p.newToken(bob, true)
		tokens, err := p.Tokens(t.Context(), ann)
		if err != nil || len(tokens) != 1 || tokens[0].FeedOnly() {
			t.Fatalf("ann's tokens are %v, %v", tokens, err)
		}
		refused(t, "revoking another's", p.RevokeToken(t.Context(), bob, tokens[0].ID), cluster.NotFound)
		must(t, errOf(p.ByToken(t.Context(), token)))
		must(t, p.RevokeToken(t.Context(), ann, tokens[0].ID))
		refused(t, "a revoked token", errOf(p.ByToken(t.Context(), token)), cluster.Unauthenticated)
		p.wantAudit("TokenRevoked", "script")
	})
}

func TestAnIssuedTokenNeedsNoProvider(t *testing.T) {
	run(t, func(t *testing.T, p portal) {
		user := cluster.User{Person: cluster.Person{ID: "robot"}, Groups: []string{"leads"}}
		token, err := p.IssueToken(t.Context(), user, "seed", day)
		must(t, err)
		pass(time.Hour)
		robot, err := p.ByToken(t.Context(), token)
		must(t, err)
		equal(t, "the role", roleOf(robot), "admin")
	})
}
