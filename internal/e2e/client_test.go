package e2e

import (
	"encoding/json"
	"io"
	"net/http"
	"strings"
	"testing"
	"time"

	"slipway.dev/slipway/internal/apitypes"
)

// user calls a portal with an API token, as a script would.
type user struct {
	t          *testing.T
	url, token string
	org        string
}

type response struct {
	t      *testing.T
	status int
	header http.Header
	body   string
}

var noRedirects = &http.Client{CheckRedirect: func(*http.Request, []*http.Request) error { return http.ErrUseLastResponse }}

func (u user) open(method, path, body string, headers ...string) *http.Response {
	u.t.Helper()
	request, err := http.NewRequestWithContext(u.t.Context(), method, u.url+path, strings.NewReader(body))
	must(u.t, err)
	request.Header.Set("Content-Type", "application/x-www-form-urlencoded")
	if strings.HasPrefix(path, apitypes.Prefix) {
		request.Header.Set("Content-Type", "application/json")
	}
	if u.token != "" {
		request.Header.Set("Authorization", "Bearer "+u.token)
	}
	for i := 0; i < len(headers); i += 2 {
		request.Header.Set(headers[i], headers[i+1])
	}
	reply, err := noRedirects.Do(request)
	must(u.t, err)
	return reply
}

func (u user) send(method, path, body string, headers ...string) response {
	u.t.Helper()
	reply := u.open(method, path, body, headers...)
	defer reply.Body.Close()
	var text []byte
	if reply.Header.Get("Content-Type") != "text/event-stream" {
		var err error
		text, err = io.ReadAll(reply.Body)
		must(u.t, err)
	}
	return response{u.t, reply.StatusCode, reply.Header, string(text)}
}

func (u user) api(path string) string { return apitypes.Prefix + "/orgs/" + u.org + path }

func (u user) get(path string) response {
	u.t.Helper()
	return u.send(http.MethodGet, u.api(path), "")
}

type fields = map[string]any

func (u user) post(path string, body fields) response {
	u.t.Helper()
	text, err := json.Marshal(body)
	must(u.t, err)
	return u.send(http.MethodPost, u.api(path), string(text))
}

// expect fails the test unless the response has the status and holds each of the texts.
func (r response) expect(status int, texts ...string) response {
	r.t.Helper()
	if r.status != status {
		r.t.Fatalf("got status %d, want %d: %s", r.status, status, r.body)
	}
	for _, text := range texts {
		if !strings.Contains(r.body, text) {
			r.t.Fatalf("%q is not in: %s", text, r.body)
		}
	}
	return r
}

func decode[T any](r response) (value T) {
	r.t.Helper()
	must(r.t, json.Unmarshal([]byte(r.body), &value))
	return value
}

func starter(name, target, values string) fields {
	return fields{"kind": "create", "cluster": name, "template": "capi-starter", "target": target, "values": values}
}

func (u user) submit(body fields) apitypes.Request {
	u.t.Helper()
	return decode[apitypes.Request](u.post("/requests", body).expect(http.StatusCreated))
}

func (u user) approve(r apitypes.Request) response {
	u.t.Helper()
	return u.post("/requests/"+r.ID+"/approve", fields{"digest": r.Digest})
}

func (u user) request(id string) apitypes.RequestDetail {
	u.t.Helper()
	return decode[apitypes.RequestDetail](u.get("/requests/" + id).expect(http.StatusOK))
}

func (u user) awaitState(r apitypes.Request, state string) (detail apitypes.RequestDetail) {
	u.t.Helper()
	eventually(u.t, &detail, func() bool { detail = u.request(r.ID); return string(detail.State) == state })
	return detail
}

// deliver approves a request and waits until it has arrived.
func (u user) deliver(r apitypes.Request) apitypes.RequestDetail {
	u.t.Helper()
	u.approve(r).expect(http.StatusOK)
	return u.awaitState(r, "delivered")
}

func (u user) cluster(name string) apitypes.ClusterDetail {
	u.t.Helper()
	return decode[apitypes.ClusterDetail](u.get("/clusters/" + name).expect(http.StatusOK))
}

func (u user) awaitPhase(name, phase string) (c apitypes.ClusterDetail) {
	u.t.Helper()
	eventually(u.t, &c, func() bool { c = u.cluster(name); return string(c.Phase) == phase })
	return c
}

// timeline returns a cluster's entries of one type or, with none, all of them.
func (u user) timeline(name, entryType string) (entries []apitypes.Entry) {
	u.t.Helper()
	for after := "0"; after != ""; {
		page := decode[apitypes.List[apitypes.Entry]](u.get("/clusters/" + name + "/timeline?limit=40&after=" + after).expect(http.StatusOK))
		for _, entry := range page.Items {
			if entryType == "" || entry.Type == entryType {
				entries = append(entries, entry)
			}
		}
		after = page.Next
	}
	return entries
}

// eventually waits for done, and shows what was last seen if that never comes.
func eventually(t *testing.T, seen any, done func() bool) {
	t.Helper()
	for deadline := time.Now().Add(2 * time.Minute); !done(); time.Sleep(50 * time.Millisecond) {
		if time.Now().After(deadline) {
			t.Fatalf("gave up waiting; last saw %+v", seen)
		}
	}
}

func must(t testing.TB, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

func equal[T comparable](t *testing.T, what string, got, want T) {
	t.Helper()
	if got != want {
		t.Errorf("%s: got %v, want %v", what, got, want)
	}
}
