package store

import (
	"context"
	"time"

	"slipway.dev/slipway/internal/cluster"
)

// Renewal is the means to ask the identity provider about a user again.
type Renewal struct {
	cluster.User
	// Sealed is the refresh token, encrypted.
	Sealed  string
	askedAt int64
}

// UserTopic rings when a user's groups may have changed, or one of their grants has ended.
func UserTopic(id string) Topic { return Topic("user/" + id) }

// StartRenewals records the refresh token of a sign-in. With none, the user is not asked about again.
func (tx *Tx) StartRenewals(ctx context.Context, userID, sealed string) error {
	if err := tx.exec(ctx, `DELETE FROM renewals WHERE user_id = $1`, userID); err != nil || sealed == "" {
		return err
	}
	return tx.exec(ctx, `INSERT INTO renewals (user_id, sealed_token, confirmed_at, asked_at, fault) VALUES ($1, $2, $3, $3, '')`,
		userID, sealed, millis{&tx.Now})
}

// DueRenewals returns those that were last asked about before a time or, if that met a fault, before another.
func (q Queries) DueRenewals(ctx context.Context, before, beforeIfFaulty time.Time) ([]Renewal, error) {
	return all(ctx, q, func(r *Renewal) []any { return append(userFields(&r.User), &r.Sealed, &r.askedAt) },
		`SELECT `+userColumns+`, sealed_token, asked_at FROM renewals JOIN users u ON u.id = user_id
		WHERE sealed_token <> '' AND (asked_at <= $1 OR fault <> '' AND asked_at <= $2) ORDER BY asked_at`, millis{&before}, millis{&beforeIfFaulty})
}

// LeaseRenewal keeps the other replicas off a renewal until Rotate, and reports false if one has it or has done it.
func (tx *Tx) LeaseRenewal(ctx context.Context, due Renewal, length time.Duration) (bool, error) {
	return tx.anyRow(ctx, `UPDATE renewals SET claimed_until = $4
		WHERE user_id = $1 AND sealed_token = $2 AND asked_at = $3 AND claimed_until <= $5 RETURNING user_id`,
		due.ID, due.Sealed, due.askedAt, millis{new(tx.Now.Add(length))}, millis{&tx.Now})
}

// DropIdleRenewal forgets the refresh token of a user who has no session or API token left, and reports whether it did.
func (tx *Tx) DropIdleRenewal(ctx context.Context, userID string) (bool, error) {
	return tx.anyRow(ctx, `DELETE FROM renewals WHERE user_id = $1
		AND NOT EXISTS (SELECT 1 FROM grants WHERE user_id = $1 AND expires_at > $2) RETURNING user_id`, userID, millis{&tx.Now})
}

// Rotate stores the token to ask with next, and the fault if there was one.
// It returns NotFound if a sign-in has replaced the renewal meanwhile.
func (tx *Tx) Rotate(ctx context.Context, old Renewal, sealed, fault string) error {
	return tx.requireRow(ctx, "renewal",
		`UPDATE renewals SET sealed_token = $3, fault = $4, asked_at = $5, claimed_until = 0 WHERE user_id = $1 AND sealed_token = $2 RETURNING user_id`,
		old.ID, old.Sealed, sealed, fault, millis{&tx.Now})
}

// Confirm records what the provider has just said of a user.
func (tx *Tx) Confirm(ctx context.Context, user cluster.User) error {
	if err := tx.SaveUser(ctx, user); err != nil {
		return err
	}
	return tx.exec(ctx, `UPDATE renewals SET confirmed_at = $2 WHERE user_id = $1`, user.ID, millis{&tx.Now})
}

// RevokeUser ends a user's sessions and groups, and leaves their API tokens unconfirmed until they sign in again.
func (tx *Tx) RevokeUser(ctx context.Context, userID string) error {
	tx.notify(UserTopic(userID))
	if err := tx.exec(ctx, `UPDATE renewals SET sealed_token = '', fault = '', confirmed_at = 0 WHERE user_id = $1`, userID); err != nil {
		return err
	}
	if err := tx.exec(ctx, `UPDATE users SET idp_groups = '[]', email_verified = FALSE WHERE id = $1`, userID); err != nil {
		return err
	}
	return tx.exec(ctx, `DELETE FROM grants WHERE user_id = $1 AND kind = $2`, userID, Session)
}

// UserRevoked reports whether the provider has refused a user who has not signed in since.
func (q Queries) UserRevoked(ctx context.Context, userID string) (bool, error) {
	return q.anyRow(ctx, `SELECT user_id FROM renewals WHERE user_id = $1 AND sealed_token = ''`, userID)
}
