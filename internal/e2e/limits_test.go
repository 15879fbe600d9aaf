package e2e

import (
	"bufio"
	"cmp"
	"fmt"
	"io"
	"net"
	"net/http"
	"net/http/httptest"
	"strings"
	"testing"
	"time"

	"slipway.dev/slipway/internal/apitypes"
	"slipway.dev/slipway/web/limit"
)

func TestAFloodOfSignInsLocksOutOnlyNewBrowsersAtItsAddress(t *testing.T) {
	t.Parallel()
	p := newProvider(t)
	s := startSite(t, bareHub(t), noProvider, p.config(), "platformAdmins:", "limits: {signInsPerMinute: 3}\nplatformAdmins:")
	var known session
	for i := range 5 {
		known = p.signIn(s, fields{"sub": fmt.Sprint("colleague-", i), "groups": []string{"acme-devs"}})
	}
	begin := func(headers ...string) response {
		return s.as("visitor").send(http.MethodGet, "/auth/login", "", headers...)
	}
	flood := func(headers func(i int) []string) (refusal response) {
		// More than twice the limit, since a new minute may begin on the way.
		for i := 0; i < 8 && refusal.status != http.StatusTooManyRequests; i++ {
			refusal = begin(headers(i)...)
		}
		return refusal.expect(http.StatusTooManyRequests, "Too many sign-ins")
	}

	refusal := flood(func(i int) []string {
		return []string{"X-Forwarded-For", fmt.Sprint("192.0.2.", i), "Cookie", fmt.Sprintf("slipway-browser=made-up-%d.00", i)}
	})
	equal(t, "the refusal says when to come back", refusal.header.Get("Retry-After") != "", true)
	begin("Cookie", known.cookie).expect(http.StatusSeeOther)
	known.visit("/clusters").expect(http.StatusOK)

	s.reconfigure("limits:", "trustedProxies: [127.0.0.0/8]\nlimits:")
	flood(func(i int) []string { return []string{"X-Forwarded-For", fmt.Sprintf("192.0.2.%d, 198.51.100.1", i)} })
	begin("X-Forwarded-For", "198.51.100.2").expect(http.StatusSeeOther)
}

func TestStreamsAreLimitedForEachUserAndInAll(t *testing.T) {
	t.Parallel()
	s := startSite(t, bareHub(t), "platformAdmins:", "limits: {streamsPerUser: 2, streams: 3}\nplatformAdmins:")
	dev, admin := s.as("dev"), s.as("admin")
	dev.submit(starter("watched", "hub", ""))
	events := dev.api("/clusters/watched/events")
	hold := func(u user, path string) io.Closer {
		reply := u.open(http.MethodGet, path, "")
		t.Cleanup(func() { reply.Body.Close() })
		equal(t, "status of a stream within the limits", reply.StatusCode, http.StatusOK)
		return reply.Body
	}
	first := hold(dev, "/live")
	hold(dev, events)
	dev.send(http.MethodGet, events, "").expect(http.StatusTooManyRequests, "2 streams open")
	hold(admin, events)
	admin.send(http.MethodGet, "/live", "").expect(http.StatusServiceUnavailable)
	dev.get("/clusters").expect(http.StatusOK)

	must(t, first.Close())
	dev.awaitStatus("/clusters/watched/events", http.StatusOK)
}

func TestAVisitorMaySendOnlyASmallBody(t *testing.T) {
	t.Parallel()
	s := startSite(t, bareHub(t))
	body := "text=" + strings.Repeat("x", 20<<10)
	s.as("visitor").send(http.MethodPost, "/auth/logout", body).expect(http.StatusRequestEntityTooLarge)
	s.as("dev").send(http.MethodPost, "/auth/logout", body).expect(http.StatusSeeOther)
}

// deadlines is a response whose connection notes the last time that it is given to read by.
type deadlines struct {
	*httptest.ResponseRecorder
	last time.Time
}

func (d *deadlines) SetReadDeadline(deadline time.Time) error {
	d.last = cmp.Or(deadline, d.last)
	return nil
}

func TestTheAPIGivesASlowBodyAsLongAsThePagesDo(t *testing.T) {
	t.Parallel()
	s := startSite(t, bareHub(t))
	request := httptest.NewRequestWithContext(t.Context(), http.MethodPost, apitypes.Prefix+"/logins", strings.NewReader(`{"machine": "far away"}`))
	connection, due := &deadlines{ResponseRecorder: httptest.NewRecorder()}, time.Now().Add(limit.ReadTime)
	s.app.Handler().ServeHTTP(connection, request)
	equal(t, "status", connection.Code, http.StatusCreated)
	equal(t, "the body is cut short", connection.last.Before(due), false)
}

func TestAShutdownEndsStreamsAndLetsARequestUnderWayFinish(t *testing.T) {
	t.Parallel()
	s := startSite(t, bareHub(t))
	dev := s.as("dev")
	stream := dev.open(http.MethodGet, "/live", "")
	conn, err := net.Dial("tcp", s.address)
	must(t, err)
	defer conn.Close()
	const body = `{"kind": "create", "cluster": "last", "template": "capi-starter", "target": "hub"}`
	fmt.Fprintf(conn, "POST %s HTTP/1.1\r\nHost: h\r\nAuthorization: Bearer %s\r\nExpect: 100-continue\r\nContent-Length: %d\r\n\r\n", dev.api("/requests"), dev.token, len(body))
	replies := bufio.NewReader(conn)
	nextStatus := func() int {
		reply, err := http.ReadResponse(replies, nil)
		must(t, err)
		defer reply.Body.Close()
		return reply.StatusCode
	}
	equal(t, "the first reply", nextStatus(), http.StatusContinue)

	go s.stop()
	awaitEnd(t, stream)
	fmt.Fprint(conn, body)
	equal(t, "the second reply", nextStatus(), http.StatusCreated)
}
