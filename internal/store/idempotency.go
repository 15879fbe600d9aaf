package store

import (
	"cmp"
	"context"
	"time"

	"slipway.dev/slipway/internal/cluster"
)

// IdempotencyKey is the Idempotency-Key of an API call. A call that is sent again with the same key takes effect only once.
type IdempotencyKey struct {
	UserID, Name string
	// Fingerprint is a hash of the call, to detect a key that is reused for a different one.
	Fingerprint string
	Lifetime    time.Duration
}

// IdempotencyRecord names the org, subject and request that the first call with an idempotency key acted on.
type IdempotencyRecord struct {
	Fingerprint  string
	Org, Subject string
	// ResultID names the request, the rollout or the request for access.
	ResultID string
}

type attemptKey struct{}

// attempt is one HTTP request that carries an idempotency key. A retry has the same key and another id.
type attempt struct {
	IdempotencyKey
	id string
}

// WithIdempotencyKey returns a context in which Tx.Audit also marks the key as used, in the same transaction. If another HTTP request
// has used the key, Audit fails with a Conflict.
func WithIdempotencyKey(ctx context.Context, key IdempotencyKey) context.Context {
	return context.WithValue(ctx, attemptKey{}, attempt{key, NewID()})
}

// WithoutIdempotencyKey returns a context in which Tx.Audit leaves the idempotency key unused. It is for what is recorded although the
// call is refused.
func WithoutIdempotencyKey(ctx context.Context) context.Context {
	return context.WithValue(ctx, attemptKey{}, nil)
}

// IdempotencyRecord returns what the first call with an idempotency key acted on, or NotFound if the key is unused or has expired.
func (q Queries) IdempotencyRecord(ctx context.Context, key IdempotencyKey) (IdempotencyRecord, error) {
	return one(ctx, q, "key", func(e *IdempotencyRecord) []any { return []any{&e.Fingerprint, &e.Org, &e.Subject, &e.ResultID} },
		`SELECT fingerprint, org, subject, request_id FROM idempotency_keys WHERE user_id = $1 AND key_hash = $2 AND expires_at > $3`,
		key.UserID, hashed(key.Name), millis{new(q.Now())})
}

func (tx *Tx) recordIdempotencyKey(ctx context.Context, row AuditRow) error {
	a, keyed := ctx.Value(attemptKey{}).(attempt)
	if !keyed {
		return nil
	}
	if err := tx.exec(ctx, `DELETE FROM idempotency_keys WHERE expires_at <= $1`, millis{&tx.Now}); err != nil {
		return err
	}
	// One API call may write several audit rows. Each overwrites the result that is stored with the idempotency key.
	recorded, err := tx.anyRow(ctx,
		`INSERT INTO idempotency_keys (user_id, key_hash, fingerprint, attempt, org, subject, request_id, expires_at)
		VALUES ($1, $2, $3, $4, $5, $6, $7, $8)
		ON CONFLICT (user_id, key_hash) DO UPDATE SET org = $5, subject = $6, request_id = $7 WHERE idempotency_keys.attempt = $4
		RETURNING attempt`,
		a.UserID, hashed(a.Name), a.Fingerprint, a.id, row.Org, row.Subject, cmp.Or(row.ResultID, row.RequestID),
		millis{new(tx.Now.Add(a.Lifetime))})
	if err == nil && !recorded {
		return cluster.Refuse(cluster.Conflict, "Another call has just used this Idempotency-Key.")
	}
	return err
}
