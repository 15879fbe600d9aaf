package e2e

import (
	"crypto/hmac"
	"crypto/sha256"
	"encoding/json"
	"fmt"
	"io"
	"net/http"
	"net/http/httptest"
	"regexp"
	"slices"
	"strings"
	"sync"
	"sync/atomic"
	"testing"
)

// receiver stands in for Slack or for a webhook's server.
type receiver struct {
	url    string
	status atomic.Int32
	tries  atomic.Int32
	mu     sync.Mutex
	bodies []string
}

func newReceiver(t *testing.T, check func(*http.Request, []byte)) *receiver {
	r := &receiver{}
	r.status.Store(http.StatusOK)
	server := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, request *http.Request) {
		body, _ := io.ReadAll(request.Body)
		check(request, body)
		status := int(r.status.Load())
		if status == http.StatusOK {
			r.mu.Lock()
			r.bodies = append(r.bodies, string(body))
			r.mu.Unlock()
		}
		r.tries.Add(1)
		w.WriteHeader(status)
	}))
	t.Cleanup(server.Close)
	r.url = server.URL
	return r
}

func (r *receiver) await(t *testing.T, count int) (bodies []string) {
	t.Helper()
	eventually(t, &bodies, func() bool {
		r.mu.Lock()
		defer r.mu.Unlock()
		bodies = slices.Clone(r.bodies)
		return len(bodies) >= count
	})
	return bodies
}

func TestNotificationsAreSignedOrderedAndSurviveADeadReceiver(t *testing.T) {
	const key = "signing-key"
	signed := func(request *http.Request, body []byte) {
		sent, signature, _ := strings.Cut(strings.TrimPrefix(request.Header.Get("Slipway-Signature"), "t="), ",v1=")
		mac := hmac.New(sha256.New, []byte(key))
		mac.Write([]byte(sent + "." + string(body)))
		equal(t, "signature", signature, fmt.Sprintf("%x", mac.Sum(nil)))
	}
	hook, dead, slack := newReceiver(t, signed), newReceiver(t, signed), newReceiver(t, func(*http.Request, []byte) {})
	dead.status.Store(http.StatusServiceUnavailable)
	t.Setenv("SIGNING_KEY", key)
	t.Setenv("SLACK_URL", slack.url+"/services/private-part")
	s := startSite(t, bareHub(t), "platformAdmins:", fmt.Sprintf(`notifications:
  - {name: dead, webhook: {url: %q, secret: {env: SIGNING_KEY}}}
  - {name: hook, orgs: [acme], webhook: {url: %q, secret: {env: SIGNING_KEY}}}
  - {name: chat, events: [approval-needed], slack: {url: {env: SLACK_URL}}}
platformAdmins:`, dead.url, hook.url))
	dev, admin, globex := s.as("dev"), s.as("admin"), s.as("globex")
	globex.org = "globex"

	order := starter("loud", "hub", "")
	order["reason"] = "<!channel> see <https://example.com|the docs> & more"
	r := dev.submit(order)
	admin.deliver(r)
	s.setAvailable("loud", "True", "")
	dev.awaitPhase("loud", "Ready")
	s.setAvailable("loud", "False", "down")
	globex.submit(starter("theirs", "git", ""))

	events := func(bodies []string) (events []string) {
		for _, body := range bodies {
			var sent struct{ ID, Event, Org string }
			must(t, json.Unmarshal([]byte(body), &sent))
			if sent.Org == "acme" {
				events = append(events, sent.ID+" "+sent.Event)
			}
		}
		return events
	}
	const want = "[acme-1 approval-needed acme-2 decided acme-3 ready acme-4 failed]"
	equal(t, "the webhook's events", fmt.Sprint(events(hook.await(t, 4))), want)

	var message struct {
		Blocks []struct{ Text struct{ Type, Text string } }
	}
	must(t, json.Unmarshal([]byte(slack.await(t, 2)[0]), &message))
	equal(t, "Slack's blocks", fmt.Sprint(message.Blocks), "[{{plain_text acme: dev's request to create loud needs approval}} "+
		"{{plain_text &lt;!channel&gt; see &lt;https://example.com|the docs&gt; &amp; more}} "+
		"{{mrkdwn <"+dev.url+"/orgs/acme/requests/"+r.ID+"|Open in Slipway>}}]")

	s.stop()
	dead.status.Store(http.StatusOK)
	s.restart()
	equal(t, "the revived receiver's events", fmt.Sprint(events(dead.await(t, 5))), want)
	equal(t, "calls of the webhook", hook.tries.Load(), 4)

	// A refusal is final: the next notification gets through.
	hook.status.Store(http.StatusBadRequest)
	r = dev.submit(starter("refused", "hub", ""))
	eventually(t, "no try", func() bool { return hook.tries.Load() == 5 })
	hook.status.Store(http.StatusOK)
	admin.post("/requests/"+r.ID+"/reject", fields{"reason": "No"}).expect(http.StatusOK)
	equal(t, "the next event", events(hook.await(t, 5))[4], "acme-6 decided")
}

func TestEachPersonGetsTheirOwnNotifications(t *testing.T) {
	t.Parallel()
	s := startSite(t, bareHub(t))
	s.as("admin").deliver(s.as("dev").submit(starter("told", "hub", "")))
	s.as("dev").submit(starter("waiting", "hub", ""))
	page := func(who string) string {
		return s.as(who).send(http.MethodGet, "/notifications", "").expect(http.StatusOK).body
	}
	for who, want := range map[string]string{
		"dev": "admin approved the request to create told", "admin2": "dev&#39;s request to create waiting needs approval", "dev2": "No news", "globex": "No news",
	} {
		if body := page(who); !strings.Contains(body, want) || strings.Count(body, `id="news-`) > 1 {
			t.Errorf("%s should read only %q in: %s", who, want, body)
		}
	}
	until := regexp.MustCompile(`name="until" value="(\d+)"`).FindStringSubmatch(page("dev"))
	s.as("dev").send(http.MethodPost, "/notifications/read", "until="+until[1]).expect(http.StatusSeeOther)
	equal(t, "dev has unread notifications", strings.Contains(page("dev"), "unread"), false)
	equal(t, "admin2 has unread notifications", strings.Contains(page("admin2"), "unread"), true)
}
