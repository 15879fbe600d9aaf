package store

import (
	"context"
	"time"

	"slipway.dev/slipway/internal/cluster"
)

// IdempotencyKey is a user's name for one call, however often they send it.
type IdempotencyKey struct {
	UserID, Name string
	// Fingerprint tells one call from another.
	Fingerprint string
	Lifetime    time.Duration
}

// IdempotencyRecord is what the call that spent a Key was about, as its audit row has it.
type IdempotencyRecord struct {
	Fingerprint             string
	Org, Subject, RequestID string
}

type attemptKey struct{}

// attempt is one sending of a call.
type attempt struct {
	IdempotencyKey
	id string
}

// WithIdempotencyKey returns a context in which an audited step also spends the key, in the step's own
// transaction. If another sending of the call has spent it, the step fails with a Conflict.
func WithIdempotencyKey(ctx context.Context, key IdempotencyKey) context.Context {
	return context.WithValue(ctx, attemptKey{}, attempt{key, NewID()})
}

// WithoutIdempotencyKey returns a context for a step that is recorded although its call is refused, and so must not spend the key.
func WithoutIdempotencyKey(ctx context.Context) context.Context {
	return context.WithValue(ctx, attemptKey{}, nil)
}

// IdempotencyRecord returns what an unexpired key was spent on.
func (q Queries) IdempotencyRecord(ctx context.Context, key IdempotencyKey) (IdempotencyRecord, error) {
	return one(ctx, q, "key", func(e *IdempotencyRecord) []any { return []any{&e.Fingerprint, &e.Org, &e.Subject, &e.RequestID} },
		`SELECT fingerprint, org, subject, request_id FROM idempotency_keys WHERE user_id = $1 AND key_hash = $2 AND expires_at > $3`,
		key.UserID, hashed(key.Name), millis{new(q.Now())})
}

func (tx *Tx) spendKey(ctx context.Context, row AuditRow) error {
	a, keyed := ctx.Value(attemptKey{}).(attempt)
	if !keyed {
		return nil
	}
	if err := tx.exec(ctx, `DELETE FROM idempotency_keys WHERE expires_at <= $1`, millis{&tx.Now}); err != nil {
		return err
	}
	// One call may write several audit rows, of which the last counts.
	spent, err := tx.anyRow(ctx,
		`INSERT INTO idempotency_keys (user_id, key_hash, fingerprint, attempt, org, subject, request_id, expires_at)
		VALUES ($1, $2, $3, $4, $5, $6, $7, $8)
		ON CONFLICT (user_id, key_hash) DO UPDATE SET org = $5, subject = $6, request_id = $7 WHERE idempotency_keys.attempt = $4 RETURNING attempt`,
		a.UserID, hashed(a.Name), a.Fingerprint, a.id, row.Org, row.Subject, row.RequestID, millis{new(tx.Now.Add(a.Lifetime))})
	if err == nil && !spent {
		return cluster.Refuse(cluster.Conflict, "Another call has just used this Idempotency-Key.")
	}
	return err
}
