package e2e

import (
	"crypto/ecdsa"
	"crypto/elliptic"
	"crypto/rand"
	"encoding/json"
	"fmt"
	"maps"
	"net/http"
	"net/http/cookiejar"
	"net/http/httptest"
	"net/url"
	"regexp"
	"strings"
	"sync"
	"testing"
	"time"

	"github.com/go-jose/go-jose/v4"
	"github.com/go-jose/go-jose/v4/jwt"
)

// planted is in every secret that the tests' servers hand out or are given.
const planted = "pLaNtEd"

// noProvider is the oidc section of siteConfig.
const noProvider = `issuer: "http://ADDRESS/no-issuer", clientID: slipway`

// provider simulates an identity provider that rotates refresh tokens, and whose errors echo what it was sent.
type provider struct {
	t           *testing.T
	url, secret string
	key         jose.JSONWebKey

	mu sync.Mutex
	// people holds each subject's claims. Someone who is not here is refused.
	people map[string]fields
	// live maps unspent refresh tokens to subjects.
	live                   map[string]string
	down, noRefresh, terse bool
	// discovery is laid over the discovery document.
	discovery fields
}

func newProvider(t *testing.T) *provider {
	key, err := ecdsa.GenerateKey(elliptic.P256(), rand.Reader)
	must(t, err)
	p := &provider{t: t, key: jose.JSONWebKey{Key: key, KeyID: "key"}, people: map[string]fields{}, live: map[string]string{}}
	server := httptest.NewServer(p)
	t.Cleanup(server.Close)
	p.url = server.URL
	p.secret = secretInFile(t, planted+"-client-secret")
	return p
}

// config replaces noProvider.
func (p *provider) config() string {
	return fmt.Sprintf("issuer: %q, clientID: slipway, clientSecret: %s, refreshEvery: 1s", p.url, p.secret)
}

func (p *provider) change(step func()) {
	p.mu.Lock()
	defer p.mu.Unlock()
	step()
}

func (p *provider) ServeHTTP(w http.ResponseWriter, r *http.Request) {
	p.mu.Lock()
	defer p.mu.Unlock()
	w.Header().Set("Content-Type", "application/json")
	var body any
	switch r.URL.Path {
	case "/.well-known/openid-configuration":
		document := fields{
			"issuer": p.url, "authorization_endpoint": p.url + "/authorize", "token_endpoint": p.url + "/token", "jwks_uri": p.url + "/keys",
			"userinfo_endpoint": p.url + "/userinfo", "id_token_signing_alg_values_supported": []string{"ES256"},
		}
		maps.Copy(document, p.discovery)
		body = document
	case "/keys":
		body = fields{"keys": []any{p.key.Public()}}
	case "/userinfo":
		body = p.people[r.Header.Get("Authorization")[len("Bearer "+planted):]]
	case "/token":
		body = p.token(w, r)
	}
	_ = json.NewEncoder(w).Encode(body)
}

// token takes "SUBJECT NONCE" as a code.
func (p *provider) token(w http.ResponseWriter, r *http.Request) fields {
	subject, nonce := p.live[r.FormValue("refresh_token")], ""
	_, _ = fmt.Sscan(r.FormValue("code"), &subject, &nonce)
	switch {
	case p.down:
		w.WriteHeader(http.StatusServiceUnavailable)
		return fields{"error": "temporarily_unavailable", "error_description": r.Form.Encode()}
	case p.people[subject] == nil:
		w.WriteHeader(http.StatusBadRequest)
		return fields{"error": "invalid_grant", "error_description": r.Form.Encode()}
	}
	delete(p.live, r.FormValue("refresh_token"))
	reply := fields{"access_token": planted + subject, "token_type": "Bearer"}
	if !p.noRefresh {
		next := planted + rand.Text()
		reply["refresh_token"], p.live[next] = next, subject
	}
	if nonce != "" || !p.terse {
		signer, err := jose.NewSigner(jose.SigningKey{Algorithm: jose.ES256, Key: p.key}, nil)
		must(p.t, err)
		valid := fields{"iss": p.url, "aud": "slipway", "exp": time.Now().Add(time.Hour).Unix(), "nonce": nonce}
		reply["id_token"], err = jwt.Signed(signer).Claims(valid).Claims(p.people[subject]).Serialize()
		must(p.t, err)
	}
	return reply
}

// session is a browser's cookie, to send with a visitor's calls.
type session struct {
	user
	cookie string
}

// signIn makes the provider know the claims, and takes their subject through the code flow.
func (p *provider) signIn(s *site, claims fields) session {
	s.t.Helper()
	subject := fmt.Sprint(claims["sub"])
	p.change(func() { p.people[subject] = claims })
	jar, _ := cookiejar.New(nil)
	client, visitor := &http.Client{Jar: jar, CheckRedirect: noRedirects.CheckRedirect}, s.as("visitor")
	follow := func(path string) *url.URL {
		reply, err := client.Get(visitor.url + path)
		must(s.t, err)
		defer reply.Body.Close()
		next, err := reply.Location()
		must(s.t, err)
		return next
	}
	asked := follow("/auth/login").Query()
	home := follow("/auth/callback?" + url.Values{"state": {asked.Get("state")}, "code": {subject + " " + asked.Get("nonce")}}.Encode())
	signedIn := session{user: visitor}
	for _, cookie := range jar.Cookies(home) {
		signedIn.cookie += cookie.String() + "; "
	}
	return signedIn
}

func (s session) visit(path string) response {
	s.t.Helper()
	return s.send(http.MethodGet, path, "", "Cookie", s.cookie)
}

// script returns a user with a new API token of this session's.
func (s session) script() user {
	s.t.Helper()
	page := s.send(http.MethodPost, "/account/tokens", "name=script&days=7", "Cookie", s.cookie).expect(http.StatusCreated)
	s.token = regexp.MustCompile(`slipway_\w+`).FindString(page.body)
	return s.user
}

func TestARefusedScopeIsLeftOutAndSignOutGoesOnToTheProvider(t *testing.T) {
	t.Parallel()
	p := newProvider(t)
	p.discovery = fields{"scopes_supported": []string{"groups"}, "end_session_endpoint": p.url + "/logout"}
	s := startSite(t, bareHub(t), noProvider, p.config())
	visitor := s.as("visitor")
	reply := visitor.send(http.MethodGet, "/auth/login", "")
	for _, want := range []string{"openid profile email groups", "openid profile email"} {
		asked, err := url.Parse(reply.expect(http.StatusSeeOther).header.Get("Location"))
		must(t, err)
		equal(t, "scopes", asked.Query().Get("scope"), want)
		cookies := reply.header.Values("Set-Cookie")
		cookie, _, _ := strings.Cut(cookies[len(cookies)-1], ";")
		reply = visitor.send(http.MethodGet, "/auth/callback?error=invalid_scope&state="+asked.Query().Get("state"), "", "Cookie", cookie)
	}
	reply.expect(http.StatusUnauthorized, "did not sign you in")

	dev := p.signIn(s, developer("u1"))
	left := dev.send(http.MethodPost, "/auth/logout", "", "Cookie", dev.cookie).expect(http.StatusOK, "signed out of Slipway")
	next := left.header.Get("Refresh")
	equal(t, next+" leads to the provider", strings.HasPrefix(next, "0; url="+p.url+"/logout?client_id=slipway&id_token_hint=ey"), true)
	dev.visit("/clusters").expect(http.StatusSeeOther)
}
