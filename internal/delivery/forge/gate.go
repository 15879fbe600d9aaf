package forge

import (
	"bytes"
	"cmp"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"net/http"
	"slices"
	"strconv"
	"strings"
	"sync"
	"time"

	"slipway.dev/slipway/internal/delivery"
)

const (
	// callTimeout is long, because Gitea tries a merge and runs hooks before it answers, and gives up when the caller does.
	callTimeout = 2 * time.Minute
	maxReply    = 64 << 10
	maxQuoted   = 300
	// A limit that names no end is waited out for a minute, and twice as long each time in a row.
	firstWait = time.Minute
	maxWait   = time.Hour
)

// StatusError is a host's answer other than success.
type StatusError struct {
	Status int
	Words  string
}

func (d *StatusError) Error() string {
	return strings.TrimSuffix(fmt.Sprintf("%d %s: %s", d.Status, http.StatusText(d.Status), d.Words), ": ")
}

// HasStatus reports whether the host answered with one of the statuses.
func HasStatus(err error, statuses ...int) bool {
	denial, ok := errors.AsType[*StatusError](err)
	return ok && slices.Contains(statuses, denial.Status)
}

// gate lies beneath each SDK, so that all three fail alike. It lets only success through,
// which also keeps a token from following a redirect, and sends nothing while a rate limit lasts.
type gate struct {
	next http.RoundTripper

	mu      sync.Mutex
	until   time.Time
	strikes int
}

func (g *gate) client() *http.Client { return &http.Client{Transport: g, Timeout: callTimeout} }

func (g *gate) RoundTrip(request *http.Request) (*http.Response, error) {
	if limit := g.limit(); limit != nil {
		if request.Body != nil {
			_ = request.Body.Close() // it is in memory
		}
		return nil, limit
	}
	reply, err := g.next.RoundTrip(request)
	if err != nil {
		return nil, err
	}
	g.mu.Lock()
	defer g.mu.Unlock()
	if reply.StatusCode < http.StatusMultipleChoices {
		g.strikes = 0
		return reply, nil
	}
	defer reply.Body.Close()
	denial := denialOf(request, reply)
	if !isLimit(reply.Header, denial) {
		return nil, denial
	}
	wait := cmp.Or(askedWait(reply.Header), firstWait<<min(g.strikes, 6))
	g.until, g.strikes = time.Now().Add(min(wait, maxWait)), g.strikes+1
	return nil, delivery.RateLimitError{Until: g.until}
}

func (g *gate) limit() error {
	g.mu.Lock()
	defer g.mu.Unlock()
	if time.Now().Before(g.until) {
		return delivery.RateLimitError{Until: g.until}
	}
	return nil
}

// isLimit tells a rate limit from a lack of rights, since GitHub answers both with 403.
func isLimit(header http.Header, denial *StatusError) bool {
	return denial.Status == http.StatusTooManyRequests || denial.Status == http.StatusForbidden &&
		(header.Get("Retry-After") != "" || header.Get("X-Ratelimit-Remaining") == "0" || strings.Contains(denial.Words, "rate limit"))
}

// askedWait is how long the host says to wait, by its own clock, or zero if it does not say.
func askedWait(header http.Header) time.Duration {
	if seconds, err := strconv.ParseUint(header.Get("Retry-After"), 10, 31); err == nil {
		return time.Duration(max(seconds, 1)) * time.Second
	}
	reset := header.Get("Ratelimit-Reset")
	if header.Get("X-Ratelimit-Remaining") == "0" {
		reset = header.Get("X-Ratelimit-Reset")
	}
	epoch, err := strconv.ParseInt(reset, 10, 64)
	if err != nil {
		return 0
	}
	now, err := http.ParseTime(header.Get("Date"))
	if err != nil {
		now = time.Now()
	}
	return max(time.Unix(epoch, 0).Sub(now), time.Second)
}

// denialOf quotes the host's reason, without the credential that the request carried.
func denialOf(request *http.Request, reply *http.Response) *StatusError {
	if reply.StatusCode < http.StatusBadRequest {
		return &StatusError{reply.StatusCode, "Slipway follows no redirect. If the repository has moved, set its new URL"}
	}
	var said struct {
		// GitLab's message may be a list or a map.
		Message json.RawMessage
		Errors  []struct{ Message string }
	}
	_ = json.NewDecoder(io.LimitReader(reply.Body, maxReply)).Decode(&said) // a proxy's page says no more than its status
	var words string
	if json.Unmarshal(said.Message, &words) != nil {
		words = string(bytes.Trim(said.Message, `["]`))
	}
	for _, detail := range said.Errors {
		words += " " + detail.Message
	}
	for _, name := range []string{"Authorization", "Private-Token"} {
		if parts := strings.Fields(request.Header.Get(name)); len(parts) > 0 {
			words = strings.ReplaceAll(words, parts[len(parts)-1], "[hidden]")
		}
	}
	return &StatusError{reply.StatusCode, fmt.Sprintf("%.*s", maxQuoted, strings.Join(strings.Fields(words), " "))}
}
