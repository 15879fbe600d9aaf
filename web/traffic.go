package web

import (
	"cmp"
	"crypto/hmac"
	"crypto/rand"
	"crypto/sha256"
	"errors"
	"fmt"
	"math"
	"net/http"
	"net/netip"
	"strconv"
	"strings"
	"time"

	"github.com/go-chi/chi/v5"

	"slipway.dev/slipway/internal/apitypes"
	"slipway.dev/slipway/internal/config"
	"slipway.dev/slipway/internal/identity"
	"slipway.dev/slipway/internal/metrics"
	"slipway.dev/slipway/web/limit"
)

const (
	// browserCookie marks a browser that has signed in before. It only gives that browser a sign-in rate limit of its own.
	browserCookie = "slipway-browser"
	browserTime   = 180 * 24 * time.Hour
	// maxVisitorBody limits the request body of a caller who has not signed in.
	maxVisitorBody = 16 << 10
)

// Traffic holds the rate limits, their counters and the HTTP metrics. The counters survive a reload of the config.
type Traffic struct {
	Limits         config.Limits
	TrustedProxies []netip.Prefix
	// Key signs the cookie that marks a browser which has signed in before.
	Key        string
	SignIns    *limit.Attempts
	Streams    *limit.Streams
	LargeCalls *LargeCalls
	Metrics    *metrics.Metrics
}

func routeOf(r *http.Request) string { return chi.RouteContext(r.Context()).RoutePattern() }

// startsSignIn reports whether a route starts a sign-in, which writes to the database for an anonymous caller.
func startsSignIn(route string) bool {
	return route == "/auth/login" || route == apitypes.Prefix+"/logins"
}

func isStream(route string) bool { return route == "/live" || strings.HasSuffix(route, "/events") }

func (s *server) measure(r *http.Request, status int, took time.Duration) {
	route := routeOf(r)
	s.traffic.Metrics.CountResponse(route, r.Method, cmp.Or(status, http.StatusOK))
	if !isStream(route) {
		s.traffic.Metrics.ObserveResponseTime(route, took)
	}
}

func (s *server) limitStreams(next http.Handler) http.Handler {
	return http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		if isStream(routeOf(r)) {
			limits := s.traffic.Limits
			done, err := s.traffic.Streams.Open(identity.CallerFrom(r.Context()).ID, limits.StreamsPerUser, limits.Streams)
			if errors.Is(err, limit.ErrUserFull) {
				message := fmt.Sprintf("You have %d streams open, which is the limit. Close one first.", limits.StreamsPerUser)
				s.refuseForNow(w, r, http.StatusTooManyRequests, 5*time.Second, message)
				return
			} else if err != nil {
				s.refuseForNow(w, r, http.StatusServiceUnavailable, 5*time.Second, "Slipway has as many streams open as it may. Try again shortly.")
				return
			}
			defer done()
		}
		next.ServeHTTP(w, r)
	})
}

func (s *server) limitSignIns(next http.Handler) http.Handler {
	return http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		if startsSignIn(routeOf(r)) {
			if wait := s.traffic.SignIns.Take(s.signInKey(r), s.traffic.Limits.SignInsPerMinute); wait > 0 {
				s.refuseForNow(w, r, http.StatusTooManyRequests, wait, "Too many sign-ins have been started from here. Try again in a minute.")
				return
			}
		}
		next.ServeHTTP(w, r)
	})
}

func limitVisitors(next http.Handler) http.Handler {
	return http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		if identity.CallerFrom(r.Context()).ID == "" {
			r.Body = http.MaxBytesReader(w, r.Body, maxVisitorBody)
		}
		next.ServeHTTP(w, r)
	})
}

func (s *server) refuseForNow(w http.ResponseWriter, r *http.Request, status int, wait time.Duration, message string) {
	w.Header().Set("Retry-After", strconv.Itoa(int(math.Ceil(wait.Seconds()))))
	s.refuse(status, message)(w, r)
}

// signInKey returns the key of the sign-in rate limit: the browser's id if it has signed in before, or else its IP address.
// Others behind the same address thus cannot lock out a known browser.
func (s *server) signInKey(r *http.Request) string {
	cookie := s.cookie(r, browserCookie)
	if id, _, _ := strings.Cut(cookie, "."); hmac.Equal([]byte(cookie), []byte(s.signBrowserID(id))) {
		return id
	}
	return limit.Address(r, s.traffic.TrustedProxies)
}

// recordSignIn takes a successful sign-in off the rate limit, since a whole office may share an address, and marks the browser.
func (s *server) recordSignIn(w http.ResponseWriter, r *http.Request) {
	s.traffic.SignIns.Forgive(s.signInKey(r))
	s.setCookie(w, browserCookie, s.signBrowserID(rand.Text()), browserTime)
}

func (s *server) signBrowserID(id string) string {
	signature := hmac.New(sha256.New, []byte(s.traffic.Key))
	signature.Write([]byte(browserCookie + ":" + id))
	return fmt.Sprintf("%s.%x", id, signature.Sum(nil))
}
