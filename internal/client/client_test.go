package client

import (
	"context"
	"errors"
	"fmt"
	"net/http"
	"net/http/httptest"
	"os"
	"slices"
	"strings"
	"sync"
	"testing"
	"time"

	"slipway.dev/slipway/internal/apitypes"
	"slipway.dev/slipway/internal/cluster"
	"slipway.dev/slipway/internal/identity"
	"slipway.dev/slipway/web/api"
)

// scripted returns a client of a server that gives each call the next of the answers, and the calls so far.
func scripted(t *testing.T, answers ...http.HandlerFunc) (*Client, func() []*http.Request) {
	var mu sync.Mutex
	var calls []*http.Request
	server := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		mu.Lock()
		answer := answers[min(len(calls), len(answers)-1)]
		calls = append(calls, r)
		mu.Unlock()
		answer(w, r)
	}))
	t.Cleanup(server.Close)
	c := New(server.URL, "token")
	c.pause = time.Millisecond
	return c, func() []*http.Request {
		mu.Lock()
		defer mu.Unlock()
		return slices.Clone(calls)
	}
}

func answer(status int, contentType, body string) http.HandlerFunc {
	return func(w http.ResponseWriter, _ *http.Request) {
		w.Header().Set("Content-Type", contentType)
		w.WriteHeader(status)
		fmt.Fprint(w, body)
	}
}

func hangUp(http.ResponseWriter, *http.Request) { panic(http.ErrAbortHandler) }

func TestEachTryOfACallHasItsKeyAndTheNextCallAnother(t *testing.T) {
	c, calls := scripted(t, hangUp, answer(http.StatusBadGateway, "text/html", "<h1>"), answer(http.StatusCreated, "application/json", `{"id": "r1"}`))
	for range 2 {
		if r, err := c.Submit(t.Context(), Proposal{Org: "acme"}); err != nil || r.ID != "r1" {
			t.Fatalf("got %+v, %v", r, err)
		}
	}
	var keys []string
	for _, call := range calls() {
		keys = append(keys, call.Header.Get(apitypes.KeyHeader))
	}
	if len(keys) != 4 || keys[0] == "" || keys[1] != keys[0] || keys[2] != keys[0] || keys[3] == keys[0] {
		t.Errorf("the keys were %q", keys)
	}
}

func TestOnlyWhatMayPassIsTriedAgain(t *testing.T) {
	for want, test := range map[string]struct {
		answer http.HandlerFunc
		calls  int
	}{
		"did not answer: 503":          {answer(http.StatusServiceUnavailable, "", ""), tries},
		"The disk is full":             {answer(http.StatusServiceUnavailable, "application/problem+json", `{"status": 503, "detail": "The disk is full"}`), tries},
		"No such":                      {answer(http.StatusNotFound, "application/problem+json", `{"status": 404, "detail": "No such"}`), 1},
		"404 Not Found, and not as":    {http.NotFound, 1},
		"did not answer as a Slipway":  {answer(http.StatusOK, "text/html", "<h1>Sign in"), 1},
		"use the portal's own address": {http.RedirectHandler("/elsewhere", http.StatusTemporaryRedirect).ServeHTTP, 1},
	} {
		c, calls := scripted(t, test.answer)
		if _, err := c.Me(t.Context()); err == nil || !strings.Contains(err.Error(), want) || len(calls()) != test.calls {
			t.Errorf("got %v after %d calls, want %q after %d", err, len(calls()), want, test.calls)
		}
	}
}

func TestAFollowerGetsEachEntryOnceThroughCutsAndPruning(t *testing.T) {
	const stream = "text/event-stream"
	c, calls := scripted(t,
		answer(http.StatusOK, stream, "retry: 2000\n\nid: 1\ndata: {\"id\":1}\n\nid: 2\ndata: {\"id"),
		answer(http.StatusBadGateway, "", ""),
		answer(http.StatusOK, stream, "event: reload\nid:\ndata: {}\n\n"),
		answer(http.StatusOK, "application/json", `{"items": [{"id": 7}]}`),
		answer(http.StatusOK, stream, ":\n\nid: 8\ndata: {\"id\":8}\n\n"),
		answer(http.StatusOK, "application/json", `{"items": [{"id": 9}]}`))
	var seen []int64
	var outages []bool
	err := c.Follow(t.Context(), &Follower{
		Org: "acme", Cluster: "dev",
		Entry: func(e apitypes.Entry) { seen = append(seen, e.ID) },
		Done:  func(context.Context) (bool, error) { return slices.Contains(seen, 8), nil },
		Lost:  func(err error) { outages = append(outages, err != nil) },
	})
	var positions []string
	for _, call := range calls() {
		positions = append(positions, call.Header.Get("Last-Event-ID")+call.URL.Query().Get("after"))
	}
	if got, want := fmt.Sprint(err, seen, positions, outages), "<nil> [1 7 8 9] [0 1 1 1 7 8] [true false]"; got != want {
		t.Errorf("got %s, want %s", got, want)
	}
}

func TestATokenGoesOnlyToItsOwnPortal(t *testing.T) {
	t.Setenv("HOME", t.TempDir())
	t.Setenv("XDG_CONFIG_HOME", t.TempDir())
	stored, err := LoadCredentials()
	if err != nil {
		t.Fatal(err)
	}
	stored.Current, stored.Tokens["https://a.example"] = "https://a.example", "stored"
	if err := stored.Save(); err != nil {
		t.Fatal(err)
	}
	if file, err := os.Stat(stored.path); err != nil || file.Mode() != 0o600 {
		t.Errorf("the file is %v, %v", file, err)
	}
	for _, test := range []struct{ url, token, want string }{
		{"", "", "https://a.example stored"},
		{"A.example/orgs/acme/catalog", "", "https://a.example stored"},
		{"localhost:8080", "given\r\n", "http://localhost:8080 given"},
		{"https://a.example", "given", "https://a.example given"},
		{"https://b.example", "", ""},
		{"http://a.example", "", ""},
		{"https://a.example:8443", "", ""},
		{"", "given", ""},
	} {
		t.Setenv(URLVariable, test.url)
		t.Setenv(TokenVariable, test.token)
		c, err := FromEnvironment()
		if test.want == "" && !errors.Is(err, ErrSignedOut) || test.want != "" && (err != nil || c.URL+" "+tokenOf(t, c) != test.want) {
			t.Errorf("%+v: got %+v, %v", test, c, err)
		}
	}
}

func TestLoggingOutFailsUnlessTheTokenIsGoneForGood(t *testing.T) {
	for refusal, gone := range map[error]bool{cluster.Refuse(cluster.Unauthenticated, "Sign in."): true, identity.ErrUnconfirmed: false} {
		c, _ := scripted(t, func(w http.ResponseWriter, r *http.Request) { api.ProblemFor(r.Context(), nil, refusal).Write(w) })
		if err := c.Logout(t.Context()); (err == nil) != gone {
			t.Errorf("%v: got %v", refusal, err)
		}
	}
}

func tokenOf(t *testing.T, c *Client) string {
	token, err := c.token(t.Context())
	if err != nil {
		t.Fatal(err)
	}
	return token
}
