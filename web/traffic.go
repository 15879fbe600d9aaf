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
	// browserCookie marks a browser that has signed in before. It grants nothing but a count of attempts of its own.
	browserCookie = "slipway-browser"
	browserTime   = 180 * 24 * time.Hour
	// maxVisitorBody is for callers who have not signed in.
	maxVisitorBody = 16 << 10
)

// Traffic is how requests are limited and measured. The counts outlive a reload.
type Traffic struct {
	Limits         config.Limits
	TrustedProxies []netip.Prefix
	// Key signs the cookie of a known browser.
	Key     string
	SignIns *limit.Attempts
	Streams *limit.Streams
	Metrics *metrics.Metrics
}

func routeOf(r *http.Request) string { return chi.RouteContext(r.Context()).RoutePattern() }

// startsSignIn names the routes at which a visitor has something stored.
func startsSignIn(route string) bool {
	return route == "/auth/login" || route == apitypes.Prefix+"/logins"
}

func isStream(route string) bool { return route == "/live" || strings.HasSuffix(route, "/events") }

func (s *server) measure(r *http.Request, status int, took time.Duration) {
	route := routeOf(r)
	s.traffic.Metrics.Answered(route, r.Method, cmp.Or(status, http.StatusOK))
	if !isStream(route) {
		s.traffic.Metrics.AnswerTook(route, took)
	}
}

func (s *server) limitStreams(next http.Handler) http.Handler {
	return http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		if isStream(routeOf(r)) {
			limits := s.traffic.Limits
			done, err := s.traffic.Streams.Open(identity.CallerFrom(r.Context()).ID, limits.StreamsPerUser, limits.Streams)
			if errors.Is(err, limit.ErrUserFull) {
				s.putOff(w, r, http.StatusTooManyRequests, 5*time.Second, fmt.Sprintf("You have %d streams open, which is the limit. Close one first.", limits.StreamsPerUser))
				return
			} else if err != nil {
				s.putOff(w, r, http.StatusServiceUnavailable, 5*time.Second, "Slipway has as many streams open as it may. Try again shortly.")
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
			if wait := s.traffic.SignIns.Take(s.client(r), s.traffic.Limits.SignInsPerMinute); wait > 0 {
				s.putOff(w, r, http.StatusTooManyRequests, wait, "Too many sign-ins have been started from here. Try again in a minute.")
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

func (s *server) putOff(w http.ResponseWriter, r *http.Request, status int, wait time.Duration, message string) {
	w.Header().Set("Retry-After", strconv.Itoa(int(math.Ceil(wait.Seconds()))))
	s.refuse(status, message)(w, r)
}

// client counts a known browser by itself, so that nobody who shares its address can lock it out.
func (s *server) client(r *http.Request) string {
	cookie := s.cookie(r, browserCookie)
	if id, _, _ := strings.Cut(cookie, "."); hmac.Equal([]byte(cookie), []byte(s.vouchFor(id))) {
		return id
	}
	return limit.Address(r, s.traffic.TrustedProxies)
}

// noteSignIn keeps a sign-in that has succeeded from counting, since a whole office may share an address.
func (s *server) noteSignIn(w http.ResponseWriter, r *http.Request) {
	s.traffic.SignIns.Forgive(s.client(r))
	s.setCookie(w, browserCookie, s.vouchFor(rand.Text()), browserTime)
}

func (s *server) vouchFor(id string) string {
	signature := hmac.New(sha256.New, []byte(s.traffic.Key))
	signature.Write([]byte(browserCookie + ":" + id))
	return fmt.Sprintf("%s.%x", id, signature.Sum(nil))
}
