package issuer_test

import (
	"maps"
	"net/http"
	"net/http/httptest"
	"net/url"
	"strings"
	"testing"
	"testing/synctest"
	"time"

	"golang.org/x/oauth2"

	"slipway.dev/slipway/internal/demo/issuer"
)

const (
	base     = "http://127.0.0.1:8080/demo/issuer"
	callback = "http://127.0.0.1:8080/auth/callback"
	verifier = "a-verifier-of-at-least-forty-three-characters"
)

type client struct{ http.Handler }

func newClient(t *testing.T) client {
	t.Helper()
	handler, err := issuer.New(issuer.Options{
		URL: base, ClientID: "slipway", ClientSecret: "secret", RedirectURL: callback,
		Accounts: []issuer.Account{{Name: "acme-dev", Description: "Orders <b>clusters</b>"}},
	})
	if err != nil {
		t.Fatal(err)
	}
	return client{handler}
}

func (c client) send(method, path string, form url.Values) *httptest.ResponseRecorder {
	request := httptest.NewRequest(method, base+path, strings.NewReader(form.Encode()))
	request.Header.Set("Content-Type", "application/x-www-form-urlencoded")
	reply := httptest.NewRecorder()
	c.ServeHTTP(reply, request)
	return reply
}

func (c client) authorize(method, account string, changes url.Values) *httptest.ResponseRecorder {
	query := url.Values{
		"client_id": {"slipway"}, "redirect_uri": {callback}, "response_type": {"code"}, "scope": {"openid"}, "state": {"s"},
		"code_challenge": {oauth2.S256ChallengeFromVerifier(verifier)}, "code_challenge_method": {"S256"},
	}
	maps.Copy(query, changes)
	return c.send(method, "/authorize?"+query.Encode(), url.Values{"account": {account}})
}

func (c client) code(t *testing.T) string {
	t.Helper()
	location, err := c.authorize(http.MethodPost, "acme-dev", nil).Result().Location()
	if err != nil {
		t.Fatal(err)
	}
	return location.Query().Get("code")
}

func (c client) redeem(t *testing.T, code string, changes url.Values, want string) {
	t.Helper()
	form := url.Values{
		"grant_type": {"authorization_code"}, "code": {code}, "code_verifier": {verifier},
		"redirect_uri": {callback}, "client_id": {"slipway"}, "client_secret": {"secret"},
	}
	maps.Copy(form, changes)
	if got := c.send(http.MethodPost, "/token", form).Body.String(); !strings.Contains(got, want) {
		t.Errorf("with %v: got %s, want %s", changes, got, want)
	}
}

func TestThePickerHasAButtonPerAccountAndKeepsTextAsText(t *testing.T) {
	page := newClient(t).authorize(http.MethodGet, "", nil).Body.String()
	for _, want := range []string{`name="account" value="acme-dev"`, "Orders &lt;b&gt;clusters", "demo's sign-in"} {
		if !strings.Contains(page, want) {
			t.Errorf("%q is missing from %s", want, page)
		}
	}
}

func TestABadAuthorizationRequestGetsNoCode(t *testing.T) {
	c := newClient(t)
	for _, test := range []struct{ account, key, value, location string }{
		{"nobody", "state", "s", ""},
		{"acme-dev", "client_id", "other", ""},
		{"acme-dev", "redirect_uri", callback + "/other", ""},
		{"acme-dev", "response_type", "token", callback + "?error=unsupported_response_type&state=s"},
		{"acme-dev", "scope", "profile", callback + "?error=invalid_scope&state=s"},
		{"acme-dev", "code_challenge", "", callback + "?error=invalid_request&state=s"},
		{"acme-dev", "code_challenge_method", "plain", callback + "?error=invalid_request&state=s"},
	} {
		reply := c.authorize(http.MethodPost, test.account, url.Values{test.key: {test.value}})
		if got := reply.Header().Get("Location"); got != test.location || got == "" && reply.Code != http.StatusBadRequest {
			t.Errorf("%+v: got %d to %q", test, reply.Code, got)
		}
	}
}

func TestABadTokenRequestGetsNoToken(t *testing.T) {
	c := newClient(t)
	for key, want := range map[string]string{
		"client_id": "invalid_client", "client_secret": "invalid_client", "grant_type": "unsupported_grant_type",
		"code": "invalid_grant", "code_verifier": "invalid_grant", "redirect_uri": "invalid_grant",
	} {
		c.redeem(t, c.code(t), url.Values{key: {"wrong"}}, want)
	}
}

func TestACodeWorksOnceAndNotForLong(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		c := newClient(t)
		used, late := c.code(t), c.code(t)
		c.redeem(t, used, nil, "id_token")
		c.redeem(t, used, nil, "invalid_grant")
		time.Sleep(2 * time.Minute)
		c.redeem(t, late, nil, "invalid_grant")
	})
}
