package e2e

import (
	"encoding/json"
	"net/http"
	"sync"
	"testing"

	"slipway.dev/slipway/internal/apitypes"
	"slipway.dev/slipway/web/api"
)

func (u user) postWithKey(key, path string, body fields) response {
	u.t.Helper()
	text, err := json.Marshal(body)
	must(u.t, err)
	return u.send(http.MethodPost, u.api(path), string(text), apitypes.KeyHeader, key)
}

// overlapping makes a call several times at the same moment.
func overlapping(call func() response) []response {
	var all sync.WaitGroup
	responses := make([]response, 8)
	for i := range responses {
		all.Go(func() { responses[i] = call() })
	}
	all.Wait()
	return responses
}

func TestACallWithAKeyHasOneEffectHoweverOftenItIsSent(t *testing.T) {
	t.Parallel()
	s := startSite(t, bareHub(t))
	dev, admin, body := s.as("dev"), s.as("admin"), starter("once", "hub", "")
	dev.postWithKey("create", "/requests", starter("Once", "hub", "")).expect(http.StatusUnprocessableEntity, "lower-case")
	created := overlapping(func() response { return dev.postWithKey("create", "/requests", body) })
	r := decode[apitypes.Request](created[0])
	for _, again := range created {
		equal(t, "reply", again.expect(http.StatusCreated).body, created[0].body)
		equal(t, "Location", again.header.Get("Location"), dev.api("/requests/"+r.ID))
	}
	// Nothing but the key keeps a comment from being made twice.
	comment := func(u user) response {
		return u.postWithKey("comment", "/requests/"+r.ID+"/comments", fields{"comment": "Why?"})
	}
	for _, again := range overlapping(func() response { return comment(dev) }) {
		again.expect(http.StatusNoContent)
	}
	equal(t, "comments", len(dev.request(r.ID).Comments), 1)
	comment(admin).expect(http.StatusNoContent)
	equal(t, "comments once another user has used the same key", len(dev.request(r.ID).Comments), 2)
	for _, again := range overlapping(func() response {
		return admin.postWithKey("yes", "/requests/"+r.ID+"/approve", fields{"digest": r.Digest})
	}) {
		again.expect(http.StatusOK, r.ID)
	}
	admin.awaitState(r, "delivered")

	s.stop()
	s.restart()
	dev.postWithKey("create", "/requests", body).expect(http.StatusCreated, r.ID, `"state":"delivered"`)
	dev.postWithKey("create", "/requests", starter("other", "hub", "")).expect(http.StatusUnprocessableEntity, "used for another call")
	dev.postWithKey("create", "/requests/preview", body).expect(http.StatusUnprocessableEntity, "used for another call")
	_, err := s.database().Exec(`UPDATE idempotency_keys SET expires_at = 1`)
	must(t, err)
	dev.postWithKey("create", "/requests", starter("other", "hub", "")).expect(http.StatusCreated, `"other"`)
}

func TestARepeatedCallGetsNoSecretAgain(t *testing.T) {
	t.Parallel()
	p := newProvider(t)
	owner := p.signIn(startSite(t, bareHub(t), noProvider, p.config()), fields{"sub": "ada"})
	order := func() response {
		return owner.send(http.MethodPost, apitypes.Prefix+"/tokens", `{"name": "script", "days": 7}`, "Cookie", owner.cookie, apitypes.KeyHeader, "token")
	}
	order().expect(http.StatusCreated, "slipway_")
	order().expect(http.StatusConflict, "cannot be given again")
	equal(t, "tokens", len(decode[apitypes.List[api.Token]](owner.visit(apitypes.Prefix+"/tokens")).Items), 1)
}
