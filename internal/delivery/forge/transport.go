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

// StatusError is an HTTP answer of the Git host other than success, with the reason that the host gave.
type StatusError struct {
	Status  int
	Message string
}

func (e *StatusError) Error() string {
	return strings.TrimSuffix(fmt.Sprintf("%d %s: %s", e.Status, http.StatusText(e.Status), e.Message), ": ")
}

// HasStatus reports whether err is an answer of the Git host with one of the HTTP statuses.
func HasStatus(err error, statuses ...int) bool {
	failure, ok := errors.AsType[*StatusError](err)
	return ok && slices.Contains(statuses, failure.Status)
}

// errorTransport turns every HTTP answer but success into an error, so that the three hosts' SDKs fail alike.
// That also keeps a token from following a redirect. While a rate limit lasts, it sends nothing.
type errorTransport struct {
	next http.RoundTripper

	mu           sync.Mutex
	until        time.Time
	limitsInARow int
}

func (t *errorTransport) RoundTrip(request *http.Request) (*http.Response, error) {
	if limit := t.limit(); limit != nil {
		if request.Body != nil {
			_ = request.Body.Close() // it is in memory
		}
		return nil, limit
	}
	reply, err := t.next.RoundTrip(request)
	if err != nil {
		return nil, err
	}
	t.mu.Lock()
	defer t.mu.Unlock()
	if reply.StatusCode < http.StatusMultipleChoices {
		t.limitsInARow = 0
		return reply, nil
	}
	defer reply.Body.Close()
	failure := statusErrorOf(request, reply)
	if !isLimit(reply.Header, failure) {
		return nil, failure
	}
	wait := cmp.Or(askedWait(reply.Header), firstWait<<min(t.limitsInARow, 6))
	t.until = time.Now().Add(min(wait, maxWait))
	t.limitsInARow++
	return nil, delivery.RateLimitError{Until: t.until}
}

func (t *errorTransport) limit() error {
	t.mu.Lock()
	defer t.mu.Unlock()
	if time.Now().Before(t.until) {
		return delivery.RateLimitError{Until: t.until}
	}
	return nil
}

// isLimit tells a rate limit from a lack of rights, since GitHub answers both with 403.
func isLimit(header http.Header, failure *StatusError) bool {
	return failure.Status == http.StatusTooManyRequests || failure.Status == http.StatusForbidden &&
		(header.Get("Retry-After") != "" || header.Get("X-Ratelimit-Remaining") == "0" || strings.Contains(failure.Message, "rate limit"))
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

// statusErrorOf reads the host's reason from a reply.
func statusErrorOf(request *http.Request, reply *http.Response) *StatusError {
	if reply.StatusCode < http.StatusBadRequest {
		return &StatusError{reply.StatusCode, "Slipway follows no redirect. If the repository has moved, set its new URL"}
	}
	var body struct {
		// GitLab's message may be a list or a map.
		Message json.RawMessage
		Errors  []struct{ Message string }
	}
	_ = json.NewDecoder(io.LimitReader(reply.Body, maxReply)).Decode(&body) // a proxy's page says no more than its status
	var message string
	if json.Unmarshal(body.Message, &message) != nil {
		message = string(bytes.Trim(body.Message, `["]`))
	}
	for _, detail := range body.Errors {
		message += " " + detail.Message
	}
	return &StatusError{reply.StatusCode, quote(request, message)}
}

// quote makes a host's message one short line, without the credential that the request carried.
func quote(request *http.Request, message string) string {
	for _, name := range []string{"Authorization", "Private-Token"} {
		if parts := strings.Fields(request.Header.Get(name)); len(parts) > 0 {
			message = strings.ReplaceAll(message, parts[len(parts)-1], "[hidden]")
		}
	}
	return fmt.Sprintf("%.*s", maxQuoted, strings.Join(strings.Fields(message), " "))
}

// tokenTransport reads the token for each request, and sends it in a header.
type tokenTransport struct {
	next           http.RoundTripper
	header, prefix string
	token          func() (string, error)
}

func tokenClient(options Options, header, prefix string) *http.Client {
	transport := tokenTransport{next: &errorTransport{next: options.Transport}, header: header, prefix: prefix, token: options.Token}
	return &http.Client{Transport: transport, Timeout: callTimeout}
}

func (t tokenTransport) RoundTrip(request *http.Request) (*http.Response, error) {
	token, err := t.token()
	if err != nil {
		if request.Body != nil {
			_ = request.Body.Close() // it is in memory
		}
		return nil, fmt.Errorf("reading the token: %w", err)
	}
	request = request.Clone(request.Context())
	request.Header.Set(t.header, t.prefix+token)
	return t.next.RoundTrip(request)
}

// hasReason reports whether err is an answer of the Git host whose reason has all of the words, which are in lower case.
func hasReason(err error, words ...string) bool {
	failure, ok := errors.AsType[*StatusError](err)
	if !ok {
		return false
	}
	reason := strings.ToLower(failure.Message)
	return !slices.ContainsFunc(words, func(word string) bool { return !strings.Contains(reason, word) })
}
