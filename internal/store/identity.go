package store

import (
	"context"
	"crypto/sha256"
	"fmt"
	"time"

	"slipway.dev/slipway/internal/cluster"
)

// GrantKind tells sessions from API tokens, so that the secret of one cannot be used as the other.
type GrantKind string

// The kinds of Grant.
const (
	Session GrantKind = "session"
	Token   GrantKind = "token"
	// FeedToken is an API token that travels in a URL, and so reads only the Backstage feed.
	FeedToken GrantKind = "feed"
)

// Grant is a session or an API token.
type Grant struct {
	ID        string
	Kind      GrantKind
	Name      string
	CreatedAt time.Time
	ExpiresAt time.Time
}

// FeedOnly reports whether the grant is a token that can read only the Backstage feed.
func (g Grant) FeedOnly() bool { return g.Kind == FeedToken }

// SignIn is a sign-in that has gone to the identity provider and not come back yet.
type SignIn struct {
	Nonce    string
	Verifier string
	ReturnTo string
}

// hashed needs no salt or slow hash, because the secrets that it is given are long and random.
func hashed(secret string) string { return fmt.Sprintf("%x", sha256.Sum256([]byte(secret))) }

// SaveUser stores a user's name and groups. They apply at once to all of the user's sessions and tokens.
func (tx *Tx) SaveUser(ctx context.Context, user cluster.User) error {
	tx.notify(UserTopic(user.ID))
	return tx.exec(ctx, `INSERT INTO users (id, name, email, idp_groups, email_verified, seen_at) VALUES ($1, $2, $3, $4, $5, $6)
		ON CONFLICT (id) DO UPDATE SET name = $2, email = $3, idp_groups = $4, email_verified = $5, seen_at = $6`,
		append(userFields(&user), millis{&tx.Now})...)
}

// User returns a user with the groups that were last seen.
func (q Queries) User(ctx context.Context, id string) (cluster.User, error) {
	return one(ctx, q, "user", userFields, `SELECT `+userColumns+` FROM users u WHERE id = $1`, id)
}

const userColumns = `u.id, u.name, u.email, u.idp_groups, u.email_verified`

func userFields(u *cluster.User) []any {
	return []any{&u.ID, &u.Name, &u.Email, asJSON{&u.Groups}, &u.EmailVerified}
}

// AddGrant stores a session or an API token under the hash of its secret, and deletes expired ones.
func (tx *Tx) AddGrant(ctx context.Context, userID string, kind GrantKind, name, secret string, lifetime time.Duration) error {
	if err := tx.exec(ctx, `DELETE FROM grants WHERE expires_at <= $1`, millis{&tx.Now}); err != nil {
		return err
	}
	return tx.exec(ctx,
		`INSERT INTO grants (id, kind, secret_hash, user_id, name, created_at, expires_at) VALUES ($1, $2, $3, $4, $5, $6, $7)`,
		NewID(), kind, hashed(secret), userID, name, millis{&tx.Now}, millis{new(tx.Now.Add(lifetime))})
}

// Bearer is the user whom a session or an API token belongs to.
type Bearer struct {
	cluster.User
	// Renewed is true if Slipway refreshes the user's groups from the identity provider. ConfirmedAt is when that last succeeded.
	Renewed     bool
	ConfirmedAt time.Time
}

// Bearer returns the user whom a session's or token's secret belongs to, or NotFound if it is unknown or has expired.
func (q Queries) Bearer(ctx context.Context, kind GrantKind, secret string) (Bearer, error) {
	return one(ctx, q, "grant", func(b *Bearer) []any { return append(userFields(&b.User), &b.Renewed, millis{&b.ConfirmedAt}) },
		`SELECT `+userColumns+`, r.user_id IS NOT NULL, r.confirmed_at FROM grants g JOIN users u ON u.id = g.user_id
			LEFT JOIN renewals r ON r.user_id = u.id
		WHERE g.secret_hash = $1 AND g.kind = $2 AND g.expires_at > $3`, hashed(secret), kind, millis{new(q.Now())})
}

// Tokens returns a user's unexpired API tokens, newest first.
func (q Queries) Tokens(ctx context.Context, userID string) ([]Grant, error) {
	return all(ctx, q, func(g *Grant) []any {
		return []any{&g.ID, &g.Kind, &g.Name, millis{&g.CreatedAt}, millis{&g.ExpiresAt}}
	}, `SELECT id, kind, name, created_at, expires_at FROM grants WHERE user_id = $1 AND kind <> $2 AND expires_at > $3
		ORDER BY created_at DESC`,
		userID, Session, millis{new(q.Now())})
}

// RevokeToken removes one of a user's tokens and returns its name.
func (tx *Tx) RevokeToken(ctx context.Context, userID, id string) (string, error) {
	tx.notify(UserTopic(userID))
	return one(ctx, tx.Queries, "token", single[string], `DELETE FROM grants WHERE user_id = $1 AND id = $2 AND kind <> $3 RETURNING name`,
		userID, id, Session)
}

// EndSession removes a session, if it exists.
func (tx *Tx) EndSession(ctx context.Context, secret string) error {
	owners, err := all(ctx, tx.Queries, single[string], `DELETE FROM grants WHERE secret_hash = $1 AND kind = $2 RETURNING user_id`,
		hashed(secret), Session)
	if err != nil {
		return err
	}
	if len(owners) == 0 {
		return nil
	}
	tx.notify(UserTopic(owners[0]))
	_, err = tx.DropIdleRenewal(ctx, owners[0])
	return err
}

// BeginSignIn stores a sign-in under its OIDC state, and clears out abandoned ones.
func (tx *Tx) BeginSignIn(ctx context.Context, state string, signIn SignIn, lifetime time.Duration) error {
	if err := tx.exec(ctx, `DELETE FROM sign_ins WHERE expires_at <= $1`, millis{&tx.Now}); err != nil {
		return err
	}
	return tx.exec(ctx, `INSERT INTO sign_ins (state_hash, nonce, verifier, return_to, expires_at) VALUES ($1, $2, $3, $4, $5)`,
		hashed(state), signIn.Nonce, signIn.Verifier, signIn.ReturnTo, millis{new(tx.Now.Add(lifetime))})
}

// TakeSignIn returns the unfinished sign-in with an OIDC state and deletes it, so that a callback cannot be replayed.
func (tx *Tx) TakeSignIn(ctx context.Context, state string) (SignIn, error) {
	return one(ctx, tx.Queries, "sign-in", func(s *SignIn) []any { return []any{&s.Nonce, &s.Verifier, &s.ReturnTo} },
		`DELETE FROM sign_ins WHERE state_hash = $1 AND expires_at > $2 RETURNING nonce, verifier, return_to`, hashed(state), millis{&tx.Now})
}

// UsersKnownAs returns the users whose id, name or email address is a text.
func (q Queries) UsersKnownAs(ctx context.Context, text string) ([]string, error) {
	return all(ctx, q, single[string], `SELECT id FROM users WHERE id = $1 OR name = $1 OR LOWER(email) = LOWER($1) LIMIT 20`, text)
}

// KeepIDToken stores the encrypted ID token that a session began with.
func (tx *Tx) KeepIDToken(ctx context.Context, secret, sealed string) error {
	return tx.exec(ctx, `UPDATE grants SET id_token = $2 WHERE secret_hash = $1`, hashed(secret), sealed)
}

// IDToken returns what KeepIDToken stored, or "".
func (q Queries) IDToken(ctx context.Context, secret string) (string, error) {
	return oneOrZero(ctx, q, single[string], `SELECT id_token FROM grants WHERE secret_hash = $1`, hashed(secret))
}

// UsersWithEmail returns the users who have a verified email address, and whom the identity provider has confirmed since a time.
func (q Queries) UsersWithEmail(ctx context.Context, since time.Time) ([]cluster.User, error) {
	return all(ctx, q, userFields, `SELECT `+userColumns+` FROM users u WHERE email_verified AND seen_at > $1 ORDER BY id`, millis{&since})
}
