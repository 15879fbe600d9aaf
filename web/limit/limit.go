// Package limit keeps one client from exhausting the server's sign-ins, streams and connections. Each replica counts for itself.
package limit

import (
	"sync"
	"time"
)

const window = time.Minute

// Attempts is a rate limiter that counts attempts for each client. It resets every minute, which also bounds its memory.
type Attempts struct {
	mu     sync.Mutex
	until  time.Time
	counts map[string]int
}

// Take counts an attempt and returns 0 or, if the client is over its limit, returns how long it must wait.
func (a *Attempts) Take(client string, perMinute int) (wait time.Duration) {
	a.mu.Lock()
	defer a.mu.Unlock()
	now := time.Now()
	if !now.Before(a.until) {
		a.until = now.Add(window)
		a.counts = map[string]int{}
	}
	if a.counts[client] >= perMinute {
		return a.until.Sub(now)
	}
	a.counts[client]++
	return 0
}

// Forgive subtracts one attempt from a client's count, so that a successful sign-in does not use up the limit.
func (a *Attempts) Forgive(client string) {
	a.mu.Lock()
	defer a.mu.Unlock()
	if a.counts[client] > 0 {
		a.counts[client]--
	}
}
