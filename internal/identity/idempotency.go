package identity

import (
	"context"
	"crypto/hmac"
	"crypto/sha256"
	"encoding/hex"
	"time"

	"slipway.dev/slipway/internal/cluster"
	"slipway.dev/slipway/internal/store"
)

// KeyLifetime is how long an idempotency key is remembered.
const KeyLifetime = 24 * time.Hour

// IdempotencyRecord names the org, subject and request that an earlier call with the same idempotency key acted on.
type IdempotencyRecord = store.IdempotencyRecord

// RunIdempotent runs act at most once for the caller's idempotency key (name). If an earlier call with that key took effect, it
// returns that call's record instead. The call is the HTTP request's content, which must match. A call that is refused or changes
// nothing leaves the key unused.
func (s *Service) RunIdempotent(
	ctx context.Context, caller Caller, name string, call []byte, act func(context.Context) error,
) (earlier *IdempotencyRecord, err error) {
	// A call may contain a password pasted by mistake. Its fingerprint is keyed with the idempotency key, which is stored only as a hash,
	// so the database gives no way to test guesses.
	fingerprint := hmac.New(sha256.New, []byte(name))
	fingerprint.Write(call)
	key := store.IdempotencyKey{UserID: caller.ID, Name: name, Fingerprint: hex.EncodeToString(fingerprint.Sum(nil)), Lifetime: KeyLifetime}
	earlier, err = s.earlierCall(ctx, key)
	if err != nil {
		return nil, err
	}
	if earlier != nil {
		return earlier, nil
	}
	failure := act(store.WithIdempotencyKey(ctx, key))
	if failure == nil {
		return nil, nil
	}
	// A concurrent retry of this call may have succeeded first, and so have caused this one's failure.
	earlier, err = s.earlierCall(ctx, key)
	if err != nil {
		return nil, err
	}
	if earlier != nil {
		return earlier, nil
	}
	return nil, failure
}

func (s *Service) earlierCall(ctx context.Context, key store.IdempotencyKey) (*IdempotencyRecord, error) {
	record, err := s.Store.IdempotencyRecord(ctx, key)
	switch {
	case cluster.CodeOf(err) == cluster.NotFound:
		return nil, nil
	case err != nil:
		return nil, err
	case record.Fingerprint != key.Fingerprint:
		return nil, cluster.Refuse(cluster.Invalid, "This Idempotency-Key has been used for another call. Send a new key.")
	}
	return &record, nil
}
