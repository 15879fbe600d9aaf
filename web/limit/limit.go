// Package limit keeps one client from using up what all share. Each replica counts for itself.
package limit

import (
	"sync"
	"time"
)

const window = time.Minute

// Attempts counts by client, and starts afresh each minute, which also bounds its size.
type Attempts struct {
	mu     sync.Mutex
	until  time.Time
	counts map[string]int
}

// Take counts an attempt or, if the client has had its share, returns how long it must wait.
func (a *Attempts) Take(client string, perMinute int) (wait time.Duration) {
	a.mu.Lock()
	defer a.mu.Unlock()
	now := time.Now()
	if !now.Before(a.until) {
		a.until, a.counts = now.Add(window), map[string]int{}
	}
	if a.counts[client] >= perMinute {
		return a.until.Sub(now)
	}
	a.counts[client]++
	return 0
}

// Forgive takes back an attempt that has succeeded.
func (a *Attempts) Forgive(client string) {
	a.mu.Lock()
	defer a.mu.Unlock()
	if a.counts[client] > 0 {
		a.counts[client]--
	}
}
