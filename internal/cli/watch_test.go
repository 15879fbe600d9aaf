package cli

import (
	"encoding/json"
	"fmt"
	"net/http"
	"net/http/httptest"
	"path"
	"strings"
	"sync/atomic"
	"testing"
	"time"

	"slipway.dev/slipway/internal/apitypes"
	"slipway.dev/slipway/internal/client"
	"slipway.dev/slipway/internal/cluster"
)

func TestAWatchWaitsThroughAPullRequestAndShowsItsLink(t *testing.T) {
	const link = "https://git.example/pulls/7"
	// This simulated portal has the pull request merged by the time that the stream is opened.
	var merged atomic.Bool
	portal := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		request := apitypes.Request{ID: "r1", State: cluster.AwaitingMerge, PullRequest: &apitypes.PullRequest{URL: link}}
		if merged.Load() {
			request.State = cluster.Delivered
		}
		route := strings.TrimPrefix(r.URL.Path, apitypes.Prefix+"/orgs/acme")
		if route == "/clusters/dev/events" {
			merged.Store(true)
			w.Header().Set("Content-Type", "text/event-stream")
			fmt.Fprintf(w, "data: {\"id\":1,\"kind\":\"request\",\"request\":\"r1\",\"type\":\"PullRequestOpened\",\"status\":\"awaiting-merge\",\"link\":%q}\n\n", link)
			return
		}
		_ = json.NewEncoder(w).Encode(map[string]any{
			"/requests":     apitypes.List[apitypes.Request]{Items: []apitypes.Request{request}},
			"/requests/r1":  request,
			"/clusters/dev": apitypes.ClusterDetail{Cluster: apitypes.Cluster{Phase: cluster.Ready, Hub: "hub"}, LastRequest: "r1"},
		}[route])
	}))
	defer portal.Close()
	for _, show := range []func(*Session) error{
		func(s *Session) error { return s.Requests(t.Context(), apitypes.RequestFilter{}) },
		func(s *Session) error { return s.Request(t.Context(), "r1") },
		func(s *Session) error { return s.Watch(t.Context(), "dev", WatchFlags{}) },
	} {
		var out strings.Builder
		err := show(&Session{Client: client.New(portal.URL, "token"), Org: "acme", Out: NewScreen(&out), Err: NewScreen(&out)})
		if err != nil || !strings.Contains(out.String(), "awaiting-merge") || !strings.Contains(out.String(), link) {
			t.Errorf("got %v and:\n%s", err, &out)
		}
	}
}

func TestAWatchSaysOnceWhatHoldsUpADelivery(t *testing.T) {
	const fault = "connection refused"
	// This simulated portal has no entries. Each read of the request finds it a step further.
	steps := []apitypes.Request{{State: cluster.Approved}, {State: cluster.Approved, Outcome: fault, HeldUp: true}, {State: cluster.Approved, Outcome: fault, HeldUp: true}, {State: cluster.Delivered}}
	var reads atomic.Int64
	portal := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		switch path.Base(r.URL.Path) {
		case "events":
			w.Header().Set("Content-Type", "text/event-stream")
			fmt.Fprint(w, ":\n\n")
		case "r1":
			_ = json.NewEncoder(w).Encode(steps[reads.Add(1)-1])
		default:
			_ = json.NewEncoder(w).Encode(apitypes.ClusterDetail{Cluster: apitypes.Cluster{Phase: cluster.Ready}, LastRequest: "r1"})
		}
	}))
	defer portal.Close()
	var out strings.Builder
	s := &Session{Client: client.New(portal.URL, "token"), Org: "acme", Out: NewScreen(&out), Err: NewScreen(&out)}
	if err := s.Watch(t.Context(), "dev", WatchFlags{Timeout: time.Minute}); err != nil || strings.Count(out.String(), fault) != 1 {
		t.Errorf("got %v and:\n%s", err, &out)
	}
}
