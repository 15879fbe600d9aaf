package portal

import (
	"context"
	"crypto/rand"
	"time"

	"slipway.dev/slipway/internal/cluster"
	"slipway.dev/slipway/internal/store"
)

// MaxTokenDays bounds how long a token can outlive a change in its user's groups, where the provider gives no refresh token.
const MaxTokenDays = 90

// Token is an API token without its secret.
type Token = store.Grant

// Tokens lists the caller's API tokens.
func (p *Portal) Tokens(ctx context.Context, caller Caller) ([]Token, error) {
	return p.parts.Store.Tokens(ctx, caller.ID)
}

// CreateToken returns the secret of a new API token. It cannot be read again.
func (p *Portal) CreateToken(ctx context.Context, caller Caller, name string, days int) (string, error) {
	if caller.kind != store.Session {
		return "", cluster.Refuse(cluster.Forbidden, "A token cannot make another token. Sign in with a browser.")
	}
	name, problem := tidy(name, 100)
	switch {
	case name == "":
		return "", cluster.Refuse(cluster.Invalid, "Name the token after what will use it.")
	case problem != "":
		return "", cluster.Refuse(cluster.Invalid, "The name %s.", problem)
	case days < 1 || days > MaxTokenDays:
		return "", cluster.Refuse(cluster.Invalid, "A token lasts from 1 to %d days.", MaxTokenDays)
	}
	return p.addToken(ctx, caller.Person, name, time.Duration(days)*24*time.Hour)
}

// IssueToken makes a token for a user whom the calling code vouches for, with no provider behind them. No route leads here.
func (p *Portal) IssueToken(ctx context.Context, user cluster.User, name string, lifetime time.Duration) (string, error) {
	if err := p.parts.Store.Write(ctx, func(tx *store.Tx) error { return tx.SaveUser(ctx, user) }); err != nil {
		return "", err
	}
	return p.addToken(ctx, user.Person, name, lifetime)
}

func (p *Portal) addToken(ctx context.Context, owner cluster.Person, name string, lifetime time.Duration) (string, error) {
	// The prefix lets secret scanners know a leaked token.
	secret := "slipway_" + rand.Text()
	return secret, p.parts.Store.Write(ctx, func(tx *store.Tx) error {
		if err := tx.Audit(ctx, store.AuditRow{Actor: owner, Action: "TokenCreated", Subject: name}); err != nil {
			return err
		}
		return tx.AddGrant(ctx, owner.ID, store.Token, name, secret, lifetime)
	})
}

// RevokeToken ends one of the caller's tokens.
func (p *Portal) RevokeToken(ctx context.Context, caller Caller, id string) error {
	return p.parts.Store.Write(ctx, func(tx *store.Tx) error {
		name, err := tx.RevokeToken(ctx, caller.ID, id)
		if err != nil {
			return err
		}
		return tx.Audit(ctx, store.AuditRow{Actor: caller.Person, Action: "TokenRevoked", Subject: name})
	})
}
