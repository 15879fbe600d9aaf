package hub

import (
	"bytes"
	"errors"
	"fmt"
	"io"
	"net/http"
	"strings"
	"sync/atomic"
)

const maxErrorBody = 1 << 20

// redactor removes Slipway's bearer token from error replies. A proxy can echo it there, and client-go quotes replies in its errors.
type redactor struct{ next http.RoundTripper }

func (r redactor) RoundTrip(request *http.Request) (*http.Response, error) {
	reply, err := r.next.RoundTrip(request)
	if err != nil {
		return nil, err
	}
	_, token, _ := strings.Cut(request.Header.Get("Authorization"), " ")
	if token == "" || reply.StatusCode < http.StatusBadRequest {
		return reply, nil
	}
	defer reply.Body.Close()
	body, err := io.ReadAll(io.LimitReader(reply.Body, maxErrorBody))
	if err != nil {
		return nil, fmt.Errorf("reading the hub's error reply: %w", err)
	}
	body = bytes.ReplaceAll(body, []byte(token), []byte("[redacted]"))
	reply.Body, reply.ContentLength = io.NopCloser(bytes.NewReader(body)), int64(len(body))
	return reply, nil
}

// WrappedRoundTripper returns the underlying transport, so that client-go can cancel a request that has timed out.
func (r redactor) WrappedRoundTripper() http.RoundTripper { return r.next }

var errStalled = errors.New("the hub has stopped answering")

// breaker fails calls at once while a hub hangs. Work that goes through
// the clusters of several hubs would else wait out a timeout for each of this one's.
type breaker struct {
	next    http.RoundTripper
	stalled *atomic.Bool
}

func (b breaker) RoundTrip(request *http.Request) (*http.Response, error) {
	if !b.stalled.Load() {
		return b.next.RoundTrip(request)
	}
	if request.Body != nil {
		request.Body.Close()
	}
	return nil, errStalled
}
