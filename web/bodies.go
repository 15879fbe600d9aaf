package web

import (
	"bytes"
	"context"
	"fmt"
	"io"
	"net/http"
	"sync"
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
	longestWait   = 30 * time.Second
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
			refuse := func() {
				message := fmt.Sprintf("Too many large inputs are being worked on: at most %d of yours at once. Try again shortly.", largePerUser)
				s.refuseForNow(w, r, http.StatusTooManyRequests, 2*time.Second, message)
			}
			done, err := s.traffic.LargeCalls.open.Open(identity.CallerFrom(r.Context()).ID, largePerUser, largeInServer)
			if err != nil {
				refuse()
				return
			}
			defer done()
			more, _ := io.CopyN(&body, rest, bytesAtOnce-largeBody)
			waiting, cancel := context.WithTimeout(r.Context(), longestWait)
			defer cancel()
			if s.traffic.LargeCalls.bytes.Acquire(waiting, size+more) != nil {
				refuse()
				return
			}
			endTurn := sync.OnceFunc(func() { s.traffic.LargeCalls.bytes.Release(size + more) })
			defer endTurn()
			w = beforeWrite{w, endTurn}
		}
		r.Body = io.NopCloser(io.MultiReader(&body, rest))
		next.ServeHTTP(w, r)
	})
}

// beforeWrite ends a call's turn once its work is done, so that a slow reader holds up nobody either.
type beforeWrite struct {
	http.ResponseWriter
	call func()
}

func (w beforeWrite) Write(text []byte) (int, error) {
	w.call()
	return w.ResponseWriter.Write(text)
}

func (w beforeWrite) Unwrap() http.ResponseWriter { return w.ResponseWriter }
