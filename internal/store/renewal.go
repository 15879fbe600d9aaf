package store

import (
	"context"
	"time"

	"slipway.dev/slipway/internal/cluster"
)

// MembershipRenewal is a user with their refresh token, with which Slipway asks the identity provider for their current groups.
type MembershipRenewal struct {
	cluster.User
	// Sealed is the refresh token, encrypted.
	Sealed  string
	askedAt int64
}

// UserTopic returns the topic that is notified when a user's groups may have changed, or one of their sessions or tokens has ended.
func UserTopic(id string) Topic { return Topic("user/" + id) }

// StartRenewals stores the encrypted refresh token from a sign-in. If it is empty, the user's groups are not refreshed.
func (tx *Tx) StartRenewals(ctx context.Context, userID, sealed string) error {
	if err := tx.exec(ctx, `DELETE FROM renewals WHERE user_id = $1`, userID); err != nil {
		return err
	}
	if sealed == "" {
		return nil
	}
	return tx.exec(ctx, `INSERT INTO renewals (user_id, sealed_token, confirmed_at, asked_at, fault) VALUES ($1, $2, $3, $3, '')`,
		userID, sealed, millis{&tx.Now})
}

// DueRenewals returns the users whose groups were last refreshed before a time, and those whose refresh failed before beforeIfFaulty.
func (q Queries) DueRenewals(ctx context.Context, before, beforeIfFaulty time.Time) ([]MembershipRenewal, error) {
	return all(ctx, q, func(r *MembershipRenewal) []any { return append(userFields(&r.User), &r.Sealed, &r.askedAt) },
		`SELECT `+userColumns+`, sealed_token, asked_at FROM renewals JOIN users u ON u.id = user_id
		WHERE sealed_token <> '' AND (asked_at <= $1 OR fault <> '' AND asked_at <= $2) ORDER BY asked_at`,
		millis{&before}, millis{&beforeIfFaulty})
}

// LeaseRenewal reserves the refresh of one user for this replica, until RotateRefreshToken is called or the time is up. It reports false if
// another replica has reserved or done it.
func (tx *Tx) LeaseRenewal(ctx context.Context, due MembershipRenewal, length time.Duration) (bool, error) {
	return tx.anyRow(ctx, `UPDATE renewals SET claimed_until = $4
		WHERE user_id = $1 AND sealed_token = $2 AND asked_at = $3 AND claimed_until <= $5 RETURNING user_id`,
		due.ID, due.Sealed, due.askedAt, millis{new(tx.Now.Add(length))}, millis{&tx.Now})
}

// DropIdleRenewal forgets the refresh token of a user who has no session, API token or cluster token left, and reports whether it did.
func (tx *Tx) DropIdleRenewal(ctx context.Context, userID string) (bool, error) {
	return tx.anyRow(ctx, `DELETE FROM renewals WHERE user_id = $1
		AND NOT EXISTS (SELECT 1 FROM grants WHERE user_id = $1 AND expires_at > $2)
		AND NOT EXISTS (SELECT 1 FROM cluster_accounts WHERE user_id = $1 AND expires_at > $2) RETURNING user_id`, userID, millis{&tx.Now})
}

// RotateRefreshToken stores a user's next refresh token, and the error of the last refresh if it failed.
// It returns NotFound if a new sign-in has replaced the token meanwhile.
func (tx *Tx) RotateRefreshToken(ctx context.Context, old MembershipRenewal, sealed, fault string) error {
	return tx.requireRow(ctx, "renewal",
		`UPDATE renewals SET sealed_token = $3, fault = $4, asked_at = $5, claimed_until = 0 WHERE user_id = $1 AND sealed_token = $2
			RETURNING user_id`,
		old.ID, old.Sealed, sealed, fault, millis{&tx.Now})
}

// ConfirmUser stores a user's details as the identity provider has just returned them, and the time of that.
func (tx *Tx) ConfirmUser(ctx context.Context, user cluster.User) error {
	if err := tx.SaveUser(ctx, user); err != nil {
		return err
	}
	return tx.exec(ctx, `UPDATE renewals SET confirmed_at = $2 WHERE user_id = $1`, user.ID, millis{&tx.Now})
}

// RevokeUser deletes a user's sessions and groups after the identity provider has refused them. Their API tokens stop working until
// they sign in again.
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
