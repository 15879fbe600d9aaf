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

// IdempotencyRecord names what a call has acted on.
type IdempotencyRecord = store.IdempotencyRecord

// RunIdempotent runs act, unless a call with the caller's key has already had an effect, which it then returns.
// The call is all that was sent. One that is refused, or changes nothing, leaves its key unspent.
func (s *Service) RunIdempotent(ctx context.Context, caller Caller, name string, call []byte, act func(context.Context) error) (earlier *IdempotencyRecord, err error) {
	// A call may hold a password that was pasted by mistake. Only the key's hash is stored, so this cannot be guessed at.
	fingerprint := hmac.New(sha256.New, []byte(name))
	fingerprint.Write(call)
	key := store.IdempotencyKey{UserID: caller.ID, Name: name, Fingerprint: hex.EncodeToString(fingerprint.Sum(nil)), Lifetime: KeyLifetime}
	earlier, err = s.effectOf(ctx, key)
	if earlier != nil || err != nil {
		return earlier, err
	}
	failure := act(store.WithIdempotencyKey(ctx, key))
	if failure == nil {
		return nil, nil
	}
	// A twin of this call may have got there first, and so have taken the key, the name or the request's state.
	earlier, err = s.effectOf(ctx, key)
	if earlier != nil || err != nil {
		return earlier, err
	}
	return nil, failure
}

func (s *Service) effectOf(ctx context.Context, key store.IdempotencyKey) (*IdempotencyRecord, error) {
	effect, err := s.Store.IdempotencyRecord(ctx, key)
	switch {
	case cluster.CodeOf(err) == cluster.NotFound:
		return nil, nil
	case err != nil:
		return nil, err
	case effect.Fingerprint != key.Fingerprint:
		return nil, cluster.Refuse(cluster.Invalid, "This Idempotency-Key has been used for another call. Send a new key.")
	}
	return &effect, nil
}
