package forge_test

import (
	"errors"
	"fmt"
	"io"
	"net/http"
	"strings"
	"testing"
	"testing/synctest"
	"time"

	"slipway.dev/slipway/internal/delivery"
	"slipway.dev/slipway/internal/delivery/forge"
)

const token = "marker-token"

var apis = map[string]string{"github": "https://host.invalid/api/v3", "gitlab": "https://host.invalid/api/v4", "gitea": "https://host.invalid/api/v1"}

// script answers in place of the network.
type script func(r *http.Request, header http.Header) (status int, body string)

func (s script) RoundTrip(r *http.Request) (*http.Response, error) {
	reply := &http.Response{Header: http.Header{}, Request: r}
	status, body := s(r, reply.Header)
	reply.StatusCode, reply.Body = status, io.NopCloser(strings.NewReader(body))
	return reply, nil
}

func connect(t *testing.T, kind string, answer script) forge.Host {
	t.Helper()
	host, err := forge.New(forge.Options{Kind: kind, API: apis[kind], Repository: "acme/fleet", Base: "main", Token: func() (string, error) { return token, nil }, Transport: answer})
	if err != nil {
		t.Fatal(err)
	}
	return host
}

func TestARateLimitIsWaitedOutAsTheHostSaysWithNoCallMeanwhile(t *testing.T) {
	// The host's clock is decades ahead of the test's.
	const date, reset = "Fri, 01 Jan 2027 00:00:00 GMT", "1798761690"
	for name, c := range map[string]struct {
		kind    string
		status  int
		headers []string
		waits   []time.Duration
	}{
		"GitHub's primary limit":   {"github", 403, []string{"X-Ratelimit-Remaining", "0", "X-Ratelimit-Reset", reset}, []time.Duration{90 * time.Second}},
		"Retry-After comes first":  {"github", 429, []string{"Retry-After", "7", "X-Ratelimit-Remaining", "0", "X-Ratelimit-Reset", reset}, []time.Duration{7 * time.Second}},
		"GitHub's secondary limit": {"github", 403, []string{"X-Ratelimit-Remaining", "9", "X-Ratelimit-Reset", reset}, []time.Duration{time.Minute, 2 * time.Minute, 4 * time.Minute}},
		"GitLab's throttle":        {"gitlab", 429, []string{"RateLimit-Reset", reset}, []time.Duration{90 * time.Second}},
		"a proxy before Gitea":     {"gitea", 429, []string{"Retry-After", "999999"}, []time.Duration{time.Hour}},
	} {
		t.Run(name, func(t *testing.T) {
			synctest.Test(t, func(t *testing.T) {
				calls := 0
				host := connect(t, c.kind, func(_ *http.Request, header http.Header) (int, string) {
					calls++
					if calls > len(c.waits) {
						return http.StatusOK, "[]"
					}
					header.Set("Date", date)
					for i := 0; i < len(c.headers); i += 2 {
						header.Set(c.headers[i], c.headers[i+1])
					}
					return c.status, `{"message": "You have exceeded a secondary rate limit"}`
				})
				for i, wait := range c.waits {
					until := time.Now().Add(wait)
					for _, pause := range []time.Duration{wait - time.Second, time.Second} {
						_, err := host.ListOpen(t.Context())
						if limit, _ := errors.AsType[delivery.RateLimitError](err); !limit.Until.Equal(until) || calls != i+1 {
							t.Fatalf("got %v after %d calls, want a limit until %v after %d", err, calls, until, i+1)
						}
						time.Sleep(pause)
					}
				}
				if _, err := host.ListOpen(t.Context()); err != nil {
					t.Errorf("after the limit: %v", err)
				}
			})
		})
	}
}

func TestEachHostsDuplicateReplyLeadsToThePullRequestThatExists(t *testing.T) {
	for kind, c := range map[string]struct {
		status       int
		reply, found string
	}{
		"github": {422, `{"message": "Validation Failed", "errors": [{"message": "its own words"}]}`, `[{"number": 38}]`},
		"gitlab": {409, `{"message": ["its own words"]}`, `[{"id": 9038, "iid": 38}]`},
		"gitea":  {409, `{"message": "its own words"}`, `{"number": 38}`},
	} {
		for _, exists := range []bool{true, false} {
			posts := 0
			host := connect(t, kind, func(r *http.Request, _ http.Header) (int, string) {
				switch {
				case r.Method == http.MethodPost:
					posts++
					return c.status, c.reply
				case posts > 0 && exists:
					return http.StatusOK, c.found
				case strings.HasSuffix(r.URL.Path, "/pulls/main/topic"):
					return http.StatusNotFound, "{}"
				}
				return http.StatusOK, "[]"
			})
			pull, err := forge.FindOrOpen(t.Context(), host, forge.NewPullRequest{Branch: "topic", Title: "Title"})
			declined := errors.Is(err, forge.ErrDeclined) && strings.HasSuffix(err.Error(), " its own words")
			if posts != 1 || exists && (err != nil || pull.Number != 38) || !exists && !declined {
				t.Errorf("%s, exists %v: got #%d and %v after %d posts", kind, exists, pull.Number, err, posts)
			}
		}
	}
}

func TestLookingForABranchOnGiteaDoesNotReadEveryOpenPullRequest(t *testing.T) {
	calls := 0
	host := connect(t, "gitea", func(r *http.Request, header http.Header) (int, string) {
		calls++
		if strings.HasSuffix(r.URL.Path, "/topic") {
			return http.StatusNotFound, "{}"
		}
		header.Set("Link", `<https://host.invalid/api/v1/repos/acme/fleet/pulls?page=2>; rel="next"`)
		return http.StatusOK, "[]"
	})
	if _, err := host.Find(t.Context(), "topic"); !errors.Is(err, forge.ErrNoPullRequest) || calls != 2 {
		t.Errorf("got %v after %d calls, want none after 2", err, calls)
	}
}

func TestTheTokenFollowsNoRedirectAndIsInNoError(t *testing.T) {
	for kind := range apis {
		for status, want := range map[int]string{301: "set its new URL", 401: "401 Unauthorized: bad token [hidden]", 403: "403 Forbidden", 404: "404 Not Found"} {
			host := connect(t, kind, func(r *http.Request, header http.Header) (int, string) {
				if r.URL.Host != "host.invalid" {
					t.Errorf("%s: followed a redirect to %s", kind, r.URL)
				}
				header.Set("Location", "https://elsewhere.invalid/")
				return status, `{"message": "bad token ` + token + `"}`
			})
			_, err := host.Find(t.Context(), "topic")
			if text := fmt.Sprint(err); !strings.Contains(text, want) || strings.Contains(text, token) {
				t.Errorf("%s: got %v, want %q", kind, err, want)
			}
		}
	}
}

func TestEachCallCarriesTheTokenAsItIsThen(t *testing.T) {
	for kind, want := range map[string]string{"github": "Bearer ", "gitlab": "", "gitea": "token "} {
		var current, sent string
		answer := script(func(r *http.Request, _ http.Header) (int, string) {
			sent = r.Header.Get("Authorization") + r.Header.Get("Private-Token")
			return http.StatusOK, "[]"
		})
		read := func() (string, error) { return current, nil }
		host, err := forge.New(forge.Options{Kind: kind, API: apis[kind], Repository: "acme/fleet", Token: read, Transport: answer})
		if err != nil {
			t.Fatal(err)
		}
		for _, current = range []string{"old", "new"} {
			if _, err := host.ListOpen(t.Context()); err != nil || sent != want+current {
				t.Errorf("%s: sent %q and got %v, want %q", kind, sent, err, want+current)
			}
		}
	}
}

func TestOnlyGitLabsLagAfterAPushIsAPassingBadRequest(t *testing.T) {
	for reply, want := range map[string]error{
		`{"message": {"source_branch": ["does not exist"]}}`:      forge.ErrBranchUnknown,
		`{"message": ["Source branch \"topic\" does not exist"]}`: forge.ErrBranchUnknown,
		`{"message": {"target_branch": ["does not exist"]}}`:      forge.ErrDeclined,
	} {
		host := connect(t, "gitlab", func(r *http.Request, _ http.Header) (int, string) {
			if r.Method == http.MethodPost {
				return http.StatusBadRequest, reply
			}
			return http.StatusOK, "[]"
		})
		if _, err := forge.FindOrOpen(t.Context(), host, forge.NewPullRequest{Branch: "topic"}); !errors.Is(err, want) {
			t.Errorf("%s: got %v, want %v", reply, err, want)
		}
	}
}

func TestTheListOfChangesEndsAtTheGivenTimeAndLeavesOutForks(t *testing.T) {
	calls := 0
	host := connect(t, "gitlab", func(_ *http.Request, header http.Header) (int, string) {
		calls++
		header.Set("X-Next-Page", fmt.Sprint(calls+1))
		return http.StatusOK, `[{"id": 1, "iid": 1, "target_branch": "main", "updated_at": "2026-03-03T00:00:00Z", "source_project_id": 2},
			{"id": 2, "iid": 2, "target_branch": "main", "updated_at": "2026-03-02T00:00:00Z"},
			{"id": 3, "iid": 3, "target_branch": "main", "updated_at": "2026-03-01T00:00:00Z"}]`
	})
	changed, err := host.ListChanged(t.Context(), time.Date(2026, 3, 2, 0, 0, 0, 0, time.UTC))
	if err != nil || calls != 1 || len(changed) != 1 || changed[0].Number != 2 {
		t.Errorf("got %+v and %v after %d calls, want only number 2 after one", changed, err, calls)
	}
}

func TestUsersTextStaysText(t *testing.T) {
	// A middle dot stands for the word joiner.
	for _, want := range []string{
		"ask @·alice or (@·acme/admins), not dev@example.com",
		"Fi·xes #·12, CLO·SED: acme/fleet#·3 and res·olving issues GH-4",
		"clo·ses https://host.invalid/acme/fleet/-/issues/5, imp·lements !6",
		"[·skip ci] [·CI SKIP] [·no ci] [·skip-ci] [·skip actions] [·actions skip] ***·NO_CI***",
		"fix the pool, close to 3 nodes [no rush], and skip ci",
	} {
		if got := strings.ReplaceAll(forge.EscapeMentions(strings.ReplaceAll(want, "·", "")), "\u2060", "·"); got != want {
			t.Errorf("got %q, want %q", got, want)
		}
	}
	if got, want := forge.CodeBlock("```\r/close\r\n\n<img src=x>"), "    ```\n    /close\n    <img src=x>\n"; got != want {
		t.Errorf("got %q, want %q", got, want)
	}
}
