package identity

import (
	"context"
	"crypto/rand"
	"errors"
	"time"

	"slipway.dev/slipway/internal/cluster"
	"slipway.dev/slipway/internal/store"
)

// MaxTokenDays bounds how long a token can outlive a change in its user's groups, where the provider gives no refresh token.
const MaxTokenDays = 90

// Token is an API token without its secret.
type Token = store.Grant

// Tokens lists the caller's API tokens.
func (s *Service) Tokens(ctx context.Context, caller Caller) ([]Token, error) {
	return s.Store.Tokens(ctx, caller.ID)
}

var errTokenFromToken = cluster.Refuse(cluster.Forbidden, "A token cannot make another token. Sign in with a browser.")

// CreateToken returns the secret of a new API token. It cannot be read again.
func (s *Service) CreateToken(ctx context.Context, caller Caller, name string, days int, feedOnly bool) (string, error) {
	if caller.kind != store.Session {
		return "", errTokenFromToken
	}
	name, problem := cluster.CleanText(name, 100)
	switch {
	case name == "":
		return "", cluster.Refuse(cluster.Invalid, "Name the token after what will use it.")
	case problem != "":
		return "", cluster.Refuse(cluster.Invalid, "The name %s.", problem)
	case days < 1 || days > MaxTokenDays:
		return "", cluster.Refuse(cluster.Invalid, "A token lasts from 1 to %d days.", MaxTokenDays)
	}
	kind := store.Token
	if feedOnly {
		kind = store.FeedToken
	}
	return s.addToken(ctx, caller.Person, kind, name, time.Duration(days)*24*time.Hour)
}

// IssueToken makes an API token for a user without asking the identity provider. It is for the demo and tests, and no HTTP route calls
// it.
func (s *Service) IssueToken(ctx context.Context, user cluster.User, name string, lifetime time.Duration) (string, error) {
	if err := s.Store.Write(ctx, func(tx *store.Tx) error { return tx.SaveUser(ctx, user) }); err != nil {
		return "", err
	}
	return s.addToken(ctx, user.Person, store.Token, name, lifetime)
}

func (s *Service) addToken(
	ctx context.Context, owner cluster.Person, kind store.GrantKind, name string, lifetime time.Duration,
) (secret string, err error) {
	err = s.Store.Write(ctx, func(tx *store.Tx) (err error) {
		secret, err = grantToken(ctx, tx, owner, kind, name, lifetime)
		return err
	})
	return secret, err
}

func grantToken(
	ctx context.Context, tx *store.Tx, owner cluster.Person, kind store.GrantKind, name string, lifetime time.Duration,
) (string, error) {
	if err := tx.Audit(ctx, store.AuditRow{Actor: owner, Action: "TokenCreated", Subject: name}); err != nil {
		return "", err
	}
	// The prefix lets secret scanners know a leaked token.
	secret := "slipway_" + rand.Text()
	return secret, tx.AddGrant(ctx, owner.ID, kind, name, secret, lifetime)
}

// ByFeedToken returns the user whom a feed-only token belongs to. Only the Backstage feed's handler may call it.
func (s *Service) ByFeedToken(ctx context.Context, secret string) (Caller, error) {
	caller, err := s.authenticate(ctx, store.FeedToken, secret)
	if cluster.CodeOf(err) != "" && !errors.Is(err, ErrUnconfirmed) {
		err = cluster.Refuse(cluster.Unauthenticated, "Send a feed-only token as ?token=TOKEN, or any other as Authorization: Bearer TOKEN.")
	}
	return caller, err
}

// RevokeToken ends one of the caller's tokens.
func (s *Service) RevokeToken(ctx context.Context, caller Caller, id string) error {
	return s.Store.Write(ctx, func(tx *store.Tx) error {
		name, err := tx.RevokeToken(ctx, caller.ID, id)
		if err != nil {
			return err
		}
		return tx.Audit(ctx, store.AuditRow{Actor: caller.Person, Action: "TokenRevoked", Subject: name})
	})
}
