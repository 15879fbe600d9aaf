package hub

import (
	"errors"
	"net/http"
	"sync/atomic"
)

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
