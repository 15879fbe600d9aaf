package web

import (
	"bytes"
	"fmt"
	"io"
	"net/http"
	"time"

	"golang.org/x/sync/semaphore"

	"slipway.dev/slipway/internal/identity"
	"slipway.dev/slipway/web/limit"
)

const (
	// largeBody is the size from which a call takes its turn. Working on YAML takes about 150 times its size in memory.
	largeBody = 64 << 10
	// bytesAtOnce bounds the large bodies that are being worked on.
	bytesAtOnce   = 2 << 20
	largePerUser  = 4
	largeInServer = 32
)

// LargeCalls holds the calls with a large body that are running or waiting.
type LargeCalls struct {
	open  limit.Streams
	bytes *semaphore.Weighted
}

// NewLargeCalls returns one with no calls.
func NewLargeCalls() *LargeCalls { return &LargeCalls{bytes: semaphore.NewWeighted(bytesAtOnce)} }

// limitLargeCalls reads a body before it takes its turn, so that a slow sender holds up nobody.
func (s *server) limitLargeCalls(next http.Handler) http.Handler {
	return http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		if onlyReads(r) {
			next.ServeHTTP(w, r)
			return
		}
		// The handler meets any error again when it reads on, and reports it.
		var body bytes.Buffer
		rest := r.Body
		size, _ := io.CopyN(&body, rest, largeBody)
		if size == largeBody {
			done, err := s.traffic.LargeCalls.open.Open(identity.CallerFrom(r.Context()).ID, largePerUser, largeInServer)
			if err != nil {
				message := fmt.Sprintf("Too many large inputs are being worked on: at most %d of yours at once. Try again shortly.", largePerUser)
				s.refuseForNow(w, r, http.StatusTooManyRequests, 2*time.Second, message)
				return
			}
			defer done()
			_, _ = body.ReadFrom(rest)
			weight := min(int64(body.Len()), bytesAtOnce)
			if s.traffic.LargeCalls.bytes.Acquire(r.Context(), weight) != nil {
				return // The client has gone.
			}
			defer s.traffic.LargeCalls.bytes.Release(weight)
		}
		r.Body = io.NopCloser(io.MultiReader(&body, rest))
		next.ServeHTTP(w, r)
	})
}
