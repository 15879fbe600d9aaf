package store

import (
	"context"
	"time"

	"slipway.dev/slipway/internal/cluster"
)

// Login is a run of `slipway login` that is waiting for its API token.
type Login struct {
	Machine string
	// UserID is empty until someone has confirmed the code.
	UserID string
}

func loginFields(l *Login) []any { return []any{&l.Machine, &l.UserID} }

// BeginLogin stores a command-line login under the hashes of its secret and its confirmation code, and deletes expired ones.
func (tx *Tx) BeginLogin(ctx context.Context, secret, code, machine string, lifetime time.Duration) error {
	if err := tx.exec(ctx, `DELETE FROM logins WHERE expires_at <= $1`, millis{&tx.Now}); err != nil {
		return err
	}
	return tx.exec(ctx, `INSERT INTO logins (secret_hash, code_hash, machine, user_id, expires_at) VALUES ($1, $2, $3, '', $4)`,
		hashed(secret), hashed(code), machine, millis{new(tx.Now.Add(lifetime))})
}

// ConfirmLogin assigns the command-line login with a confirmation code to a user, unless another user has confirmed it.
func (tx *Tx) ConfirmLogin(ctx context.Context, code, userID string) (Login, error) {
	return one(ctx, tx.Queries, "login", loginFields, `UPDATE logins SET user_id = $2
		WHERE code_hash = $1 AND user_id IN ('', $2) AND expires_at > $3 RETURNING machine, user_id`, hashed(code), userID, millis{&tx.Now})
}

// Login returns the unexpired command-line login with a secret.
func (q Queries) Login(ctx context.Context, secret string) (Login, error) {
	return one(ctx, q, "login", loginFields, `SELECT machine, user_id FROM logins WHERE secret_hash = $1 AND expires_at > $2`,
		hashed(secret), millis{new(q.Now())})
}

// TakeLogin returns the user who confirmed a command-line login and deletes the login, so that it yields only one token.
func (tx *Tx) TakeLogin(ctx context.Context, secret string) (cluster.User, error) {
	id, err := one(ctx, tx.Queries, "login", single[string], `DELETE FROM logins WHERE secret_hash = $1 RETURNING user_id`, hashed(secret))
	if err != nil {
		return cluster.User{}, err
	}
	return tx.User(ctx, id)
}

// TokenID returns the id of the API token with a secret.
func (q Queries) TokenID(ctx context.Context, secret string) (string, error) {
	return one(ctx, q, "token", single[string], `SELECT id FROM grants WHERE secret_hash = $1 AND kind = $2`, hashed(secret), Token)
}
