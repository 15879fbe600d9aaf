package e2e

import (
	"fmt"
	"io"
	"net/http"
	"strings"
	"testing"
	"time"
)

func (u user) awaitStatus(path string, status int) (reply response) {
	u.t.Helper()
	eventually(u.t, &reply, func() bool { reply = u.get(path); return reply.status == status })
	return reply
}

// awaitEnd reads an open stream to its end.
func awaitEnd(t *testing.T, stream *http.Response) {
	t.Helper()
	defer stream.Body.Close()
	equal(t, "the stream's status", stream.StatusCode, http.StatusOK)
	defer time.AfterFunc(2*time.Minute, func() { stream.Body.Close() }).Stop()
	_, err := io.Copy(io.Discard, stream.Body)
	must(t, err)
}

func developer(subject string) fields { return fields{"sub": subject, "groups": []string{"acme-devs"}} }

func TestAChangeOfGroupsReachesSessionsTokensAndStreams(t *testing.T) {
	t.Parallel()
	p := newProvider(t)
	s := startSite(t, bareHub(t), noProvider, p.config())
	browser := p.signIn(s, developer("u1"))
	script := browser.script()
	script.submit(starter("watched", "hub", ""))
	stream := script.open(http.MethodGet, script.api("/clusters/watched/events"), "")

	p.change(func() { p.people["u1"] = fields{"sub": "u1", "groups": []string{"globex-devs"}} })
	awaitEnd(t, stream)
	script.get("/clusters").expect(http.StatusNotFound)
	browser.visit("/orgs/acme/clusters/watched").expect(http.StatusNotFound)

	// With no ID token in the reply, the groups come from UserInfo.
	p.change(func() { p.people["u1"], p.terse = developer("u1"), true })
	script.awaitStatus("/clusters", http.StatusOK)
	s.as("platform").send(http.MethodGet, "/audit.jsonl", "").expect(http.StatusOK, "GroupsChanged")
}

func TestAProvidersRefusalEndsSessionsAndPausesTokens(t *testing.T) {
	t.Parallel()
	p := newProvider(t)
	s := startSite(t, bareHub(t), noProvider, p.config(), "[acme-devs]", `[acme-devs, "subject:u1"]`)
	browser, other := p.signIn(s, developer("u1")), p.signIn(s, developer("u2"))
	script := browser.script()
	pending := script.submit(starter("orphan", "hub", ""))
	stream := browser.open(http.MethodGet, "/live", "", "Cookie", browser.cookie)

	p.change(func() { delete(p.people, "u1") })
	awaitEnd(t, stream)
	browser.visit("/clusters").expect(http.StatusSeeOther)
	script.get("/clusters").expect(http.StatusUnauthorized, "once they have signed in")
	s.as("admin").approve(pending).expect(http.StatusConflict, "may no longer make requests")
	other.visit("/clusters").expect(http.StatusOK)
	s.as("dev").get("/clusters").expect(http.StatusOK)

	p.signIn(s, developer("u1"))
	script.get("/clusters").expect(http.StatusOK)
	s.as("admin").approve(pending).expect(http.StatusOK)
	browser.visit("/clusters").expect(http.StatusSeeOther)
}

func TestAProvidersOutageEndsAccessOnlyAfterTheGrace(t *testing.T) {
	t.Parallel()
	p := newProvider(t)
	s := startSite(t, bareHub(t), noProvider, p.config())
	browser := p.signIn(s, developer("u1"))
	script := browser.script()
	p.change(func() { p.down = true })
	s.awaitFault("Group refresh", "503")
	age := func(by time.Duration) {
		_, err := s.database().Exec(`UPDATE renewals SET confirmed_at = $1`, time.Now().Add(-by).UnixMilli())
		must(t, err)
	}

	age(50 * time.Minute)
	script.get("/clusters").expect(http.StatusOK)
	age(61 * time.Minute)
	script.get("/clusters").expect(http.StatusUnauthorized, "once the provider answers")
	browser.visit("/clusters").expect(http.StatusSeeOther)

	p.change(func() { p.down = false })
	script.awaitStatus("/clusters", http.StatusOK)
	browser.visit("/clusters").expect(http.StatusOK)
}

func TestARefreshTokenIsKeptOnlyWhileItIsNeededAndOnlyForItsProvider(t *testing.T) {
	t.Parallel()
	p := newProvider(t)
	s := startSite(t, bareHub(t), noProvider, p.config())
	kept := func() (count int) {
		must(t, s.database().QueryRow(`SELECT COUNT(*) FROM renewals`).Scan(&count))
		return count
	}
	browser := p.signIn(s, developer("u1"))
	equal(t, "tokens after signing in", kept(), 1)
	browser.send(http.MethodPost, "/auth/logout", "", "Cookie", browser.cookie).expect(http.StatusSeeOther)
	equal(t, "tokens after signing out", kept(), 0)

	browser = p.signIn(s, developer("u1"))
	s.reconfigure(p.url, newProvider(t).url)
	s.awaitFault("Group refresh", "stored under another")
	browser.visit("/clusters").expect(http.StatusSeeOther)
}

func TestRolesGoToNamedUsersOfAProviderWithNoGroupsOrRefreshToken(t *testing.T) {
	t.Parallel()
	p := newProvider(t)
	p.noRefresh = true
	s := startSite(t, bareHub(t), noProvider, p.config()+", trustVerifiedEmail: true", "[acme-devs]", `[ops, "subject:1001", "email:kit@example.com"]`)
	var many []string
	for i := range 150 {
		many = append(many, fmt.Sprint(strings.Repeat("g", 100), i))
	}
	for _, c := range []struct {
		claims fields
		want   int
	}{
		{fields{"sub": "1001"}, http.StatusOK},
		{fields{"sub": "10011"}, http.StatusForbidden},
		{fields{"sub": "2", "email": "Kit@Example.com", "email_verified": true}, http.StatusOK},
		{fields{"sub": "3", "email": "kit@example.com"}, http.StatusForbidden},
		{fields{"sub": "4", "email": "kit@example.com", "email_verified": "false"}, http.StatusForbidden},
		{fields{"sub": "5", "email": "\u212Ait@example.com", "email_verified": true}, http.StatusForbidden},
		{fields{"sub": "6", "groups": []string{"subject:1001", "/subject:1001", "email:kit@example.com"}}, http.StatusForbidden},
		{fields{"sub": "7", "groups": []string{"/ops"}}, http.StatusOK},
		{fields{"sub": "8", "groups": []string{"/other/ops"}}, http.StatusForbidden},
		{fields{"sub": "9", "groups": append(many, "ops")}, http.StatusOK},
	} {
		browser := p.signIn(s, c.claims)
		equal(t, fmt.Sprint("the fleet for subject ", c.claims["sub"]), browser.visit("/clusters").status, c.want)
		equal(t, "a small cookie", len(browser.cookie) < 200, true)
	}

	named := p.signIn(s, fields{"sub": "1001"})
	named.visit("/account").expect(http.StatusOK, "the groups of your last sign-in")
	script := named.script()
	s.reconfigure(`"subject:1001", `, "")
	script.get("/clusters").expect(http.StatusNotFound)
	named.visit("/").expect(http.StatusOK, "subject:1001")
}
