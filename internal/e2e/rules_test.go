package e2e

import (
	"net/http"
	"strings"
	"testing"
	"time"

	"slipway.dev/slipway/internal/apitypes"
	"slipway.dev/slipway/internal/cluster"
)

// withPolicy starts a site on which acme's `approvals: 1` is replaced by lines of YAML.
func withPolicy(t *testing.T, lines string, changes ...string) *site {
	t.Helper()
	return startSite(t, bareHub(t), append(changes, "approvals: 1", strings.ReplaceAll(strings.TrimSpace(lines), "\n", "\n    "))...)
}

// regroup gives a user, new or not, these groups alone.
func (s *site) regroup(name string, groups ...string) user {
	s.t.Helper()
	token, err := s.app.Services().Identity.IssueToken(s.t.Context(), cluster.User{Person: cluster.Person{ID: name, Name: name}, Groups: groups}, "test", time.Hour)
	must(s.t, err)
	s.tokens[name] = token
	return s.as(name)
}

func (s *site) meetDeadlines(at time.Time) {
	s.t.Helper()
	must(s.t, s.app.Services().Requests.EnforceDeadlines(s.t.Context(), at))
}

func (u user) inboxHolds(r apitypes.Request) bool {
	u.t.Helper()
	return strings.Contains(u.send(http.MethodGet, "/inbox", "").expect(http.StatusOK).body, r.ID)
}

func having(body fields, key string, value any) fields {
	body[key] = value
	return body
}

const someRules = `
rules:
  - name: production
    description: Security signs off on production.
    when: '[labels, oldLabels].exists(l, l.?env.orValue("") == "prod")'
    approvals: 2
    approvers: [security]
  - {name: small, when: kind == "create" && nodes <= 3, approvals: 0}`

func TestARuleTakesApprovalsOnlyFromItsGroups(t *testing.T) {
	t.Parallel()
	s := withPolicy(t, someRules)
	dev, admin, first, second := s.as("dev"), s.as("admin"), s.regroup("sec1", "security"), s.regroup("sec2", "/security")
	r := dev.submit(having(starter("shop", "hub", ""), "labels", fields{"env": "prod"}))
	ordinary := dev.submit(starter("other", "hub", workers(5)))

	equal(t, "inboxes", [4]bool{first.inboxHolds(r), admin.inboxHolds(r), first.inboxHolds(ordinary), admin.inboxHolds(ordinary)}, [4]bool{true, false, false, true})
	admin.approve(r).expect(http.StatusForbidden, "rule production")
	first.approve(ordinary).expect(http.StatusForbidden)
	first.post("/requests", starter("theirs", "hub", "")).expect(http.StatusForbidden)
	first.approve(r).expect(http.StatusOK, `"pending"`)
	first.approve(r).expect(http.StatusConflict)
	second.deliver(r)

	unlabel := dev.submit(fields{"kind": "update", "cluster": "shop", "baseRevision": 1, "labels": fields{}})
	equal(t, "rule for taking the label off", unlabel.Rule, "production")
	admin.post("/requests/"+unlabel.ID+"/reject", fields{}).expect(http.StatusOK)
}

func TestAskingForChangesHandsARequestBack(t *testing.T) {
	t.Parallel()
	s := withPolicy(t, "approvals: 2")
	dev, admin, admin2 := s.as("dev"), s.as("admin"), s.as("admin2")
	r := dev.submit(having(starter("shop", "hub", workers(9)), "reason", "The sale"))
	path := "/requests/" + r.ID
	admin.approve(r).expect(http.StatusOK)

	admin2.post(path+"/request-changes", fields{"reason": " "}).expect(http.StatusUnprocessableEntity, "must not be empty")
	admin2.post(path+"/request-changes", fields{"reason": "Fewer nodes"}).expect(http.StatusOK, `"state":"pending"`, `"changesRequested":true`, "Fewer nodes")
	equal(t, "approvals left", len(dev.request(r.ID).Approvers), 0)
	equal(t, "in the inbox", admin.inboxHolds(r), false)
	admin.approve(r).expect(http.StatusConflict, "Changes have been asked for")

	const markup = `<img src=x onerror=alert(1)> will 4 do?`
	dev.post(path+"/comments", fields{"comment": markup}).expect(http.StatusNoContent)
	dev.post(path+"/comments", fields{"comment": strings.Repeat("x", 2001)}).expect(http.StatusUnprocessableEntity, "at most 2000")
	admin.send(http.MethodGet, "/orgs/acme"+path, "").expect(http.StatusOK, "&lt;img src=x onerror=alert(1)&gt; will 4 do?")

	edited := decode[apitypes.Request](dev.post(path+"/edit", fields{"values": workers(4)}).expect(http.StatusOK, "The sale"))
	equal(t, "in the inbox after the edit", admin.inboxHolds(r), true)
	admin.approve(edited).expect(http.StatusOK)
	equal(t, "comment", admin2.deliver(edited).Comments[0].Text, markup)
	dev.post(path+"/edit", fields{"values": ""}).expect(http.StatusConflict)
}
