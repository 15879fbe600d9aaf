package identity_test

import (
	"context"
	"crypto/ed25519"
	"crypto/rand"
	"encoding/json"
	"errors"
	"log/slog"
	"net/http"
	"net/http/httptest"
	"net/url"
	"path/filepath"
	"slices"
	"sync"
	"testing"
	"testing/synctest"
	"time"

	"github.com/go-jose/go-jose/v4"
	"github.com/go-jose/go-jose/v4/jwt"

	"slipway.dev/slipway/internal/auth"
	"slipway.dev/slipway/internal/cluster"
	"slipway.dev/slipway/internal/config"
	"slipway.dev/slipway/internal/identity"
	"slipway.dev/slipway/internal/store"
)

const (
	issuerURL       = "https://id.invalid"
	sessionLifetime = time.Hour
	refreshEvery    = time.Minute
	outageGrace     = 2 * time.Minute
	day             = 24 * time.Hour
)

// issuer is an identity provider that, unlike the demo's, gives refresh tokens. Each of them works once.
type issuer struct {
	key ed25519.PrivateKey

	mu sync.Mutex
	// groups lacks those whom the provider refuses.
	groups map[string][]string
	// grants has the claims that each code and refresh token stands for.
	grants   map[string]map[string]any
	down     bool
	delay    time.Duration
	renewals int
}

func (i *issuer) set(change func()) {
	i.mu.Lock()
	defer i.mu.Unlock()
	change()
}

func (i *issuer) renewalCount() int {
	i.mu.Lock()
	defer i.mu.Unlock()
	return i.renewals
}

func (i *issuer) RoundTrip(request *http.Request) (*http.Response, error) {
	reply := httptest.NewRecorder()
	reply.Header().Set("Content-Type", "application/json")
	i.mu.Lock()
	body, err := i.answer(reply, request)
	delay := i.delay
	i.mu.Unlock()
	if err != nil {
		return nil, err
	}
	time.Sleep(delay)
	if err := json.NewEncoder(reply).Encode(body); err != nil {
		return nil, err
	}
	return reply.Result(), request.Context().Err()
}

func (i *issuer) answer(reply http.ResponseWriter, request *http.Request) (any, error) {
	if request.PostFormValue("refresh_token") != "" {
		i.renewals++
	}
	switch {
	case i.down:
		return nil, errors.New("the provider is down")
	case request.URL.Path == "/token":
		return i.token(reply, request.PostFormValue("code")+request.PostFormValue("refresh_token"))
	case request.URL.Path == "/keys":
		return jose.JSONWebKeySet{Keys: []jose.JSONWebKey{{Key: i.key.Public()}}}, nil
	}
	return map[string]any{
		"issuer":                                issuerURL,
		"authorization_endpoint":                issuerURL + "/authorize",
		"token_endpoint":                        issuerURL + "/token",
		"jwks_uri":                              issuerURL + "/keys",
		"id_token_signing_alg_values_supported": []string{"EdDSA"},
		"token_endpoint_auth_methods_supported": []string{"client_secret_basic"},
	}, nil
}

func (i *issuer) token(reply http.ResponseWriter, grant string) (any, error) {
	claims := i.grants[grant]
	delete(i.grants, grant)
	subject, _ := claims["sub"].(string)
	groups, known := i.groups[subject]
	if !known {
		reply.WriteHeader(http.StatusBadRequest)
		return map[string]string{"error": "invalid_grant"}, nil
	}
	signer, err := jose.NewSigner(jose.SigningKey{Algorithm: jose.EdDSA, Key: i.key}, nil)
	if err != nil {
		return nil, err
	}
	usual := map[string]any{"iss": issuerURL, "aud": "slipway", "exp": time.Now().Add(time.Hour).Unix(), "groups": groups}
	idToken, err := jwt.Signed(signer).Claims(usual).Claims(claims).Serialize()
	next := rand.Text()
	i.grants[next] = map[string]any{"sub": subject}
	return map[string]string{"id_token": idToken, "access_token": "unused", "refresh_token": next}, err
}

// portal is the service with a provider that knows ann, a member of acme, and bob, who is in no org.
type portal struct {
	*identity.Service
	t      *testing.T
	issuer *issuer
}

func run(t *testing.T, test func(*testing.T, portal)) {
	t.Helper()
	t.Parallel()
	synctest.Test(t, func(t *testing.T) {
		db, err := store.Open(t.Context(), filepath.Join(t.TempDir(), "slipway.db"))
		must(t, err)
		t.Cleanup(func() { db.Close() })
		_, key, err := ed25519.GenerateKey(nil)
		must(t, err)
		provider := &issuer{key: key, groups: map[string][]string{"ann": {"devs"}, "bob": {}}, grants: map[string]map[string]any{}}
		acme := config.Org{Name: "acme", Groups: config.Groups{Member: []string{"devs"}, Admin: []string{"leads"}}}
		cfg := &config.Config{Orgs: []config.Org{acme}}
		cfg.OIDC.Realm = issuerURL
		cfg.OIDC.SessionLifetime.Duration = sessionLifetime
		cfg.OIDC.RefreshEvery.Duration = refreshEvery
		cfg.OIDC.OutageGrace.Duration = outageGrace
		p := portal{&identity.Service{Config: cfg, Store: db}, t, provider}
		p.sealWith("key")
		test(t, p)
	})
}

// sealWith sets the key for refresh tokens. With none they are not kept, so a grant needs no renewal to last.
func (p portal) sealWith(key string) {
	options := auth.Options{Issuer: issuerURL, ClientID: "slipway", ClientSecret: "secret", SealingKey: key, Transport: p.issuer}
	p.Provider = auth.NewProvider(options)
}

// authorize goes as far as the provider's redirect.
func (p portal) authorize(subject string) (state, code string) {
	p.t.Helper()
	authURL, state, err := p.BeginSignIn(p.t.Context(), "/clusters")
	must(p.t, err)
	page, err := url.Parse(authURL)
	must(p.t, err)
	equal(p.t, "the state in the URL", page.Query().Get("state"), state)
	code = rand.Text()
	claims := map[string]any{"sub": subject, "name": "Dr " + subject, "nonce": page.Query().Get("nonce")}
	p.issuer.set(func() { p.issuer.grants[code] = claims })
	return state, code
}

func (p portal) signIn(subject string) (caller identity.Caller, session string) {
	p.t.Helper()
	state, code := p.authorize(subject)
	session, _, err := p.FinishSignIn(p.t.Context(), state, code)
	must(p.t, err)
	caller, err = p.BySession(p.t.Context(), session)
	must(p.t, err)
	return caller, session
}

func (p portal) newToken(caller identity.Caller, feedOnly bool) string {
	p.t.Helper()
	token, err := p.CreateToken(p.t.Context(), caller, "script", 1, feedOnly)
	must(p.t, err)
	return token
}

// renew runs a worker until the test ends, or until stop has returned.
func (p portal) renew() (stop func()) {
	ctx, cancel := context.WithCancel(p.t.Context())
	var worker sync.WaitGroup
	worker.Go(func() { p.RenewMemberships(ctx, slog.New(slog.DiscardHandler)) })
	stop = func() {
		cancel()
		worker.Wait()
	}
	p.t.Cleanup(stop)
	return stop
}

// wantAudit takes no order, since rows of one instant have none.
func (p portal) wantAudit(action string, subjects ...string) {
	p.t.Helper()
	page, err := p.Store.AuditRows(p.t.Context(), store.AuditQuery{Orgs: []string{""}, Search: action, Limit: 100})
	must(p.t, err)
	var got []string
	for _, row := range page.Items {
		got = append(got, row.Subject)
	}
	slices.Sort(got)
	if !slices.Equal(got, subjects) {
		p.t.Errorf("%s was audited for %q, want %q", action, got, subjects)
	}
}

func pass(span time.Duration) {
	time.Sleep(span)
	synctest.Wait()
}

func roleOf(caller identity.Caller) string {
	if len(caller.Memberships) == 0 {
		return ""
	}
	return caller.Memberships[0].Role
}

func errOf[T any](_ T, err error) error { return err }

func must(t *testing.T, err error) {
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

func refused(t *testing.T, what string, err error, want cluster.ErrorCode) {
	t.Helper()
	if cluster.CodeOf(err) != want {
		t.Errorf("%s: got %v, want a refusal with code %s", what, err, want)
	}
}

func failsWith(t *testing.T, what string, err, want error) {
	t.Helper()
	if !errors.Is(err, want) {
		t.Errorf("%s: got %v, want %v", what, err, want)
	}
}

// faulty wants an error that does not blame the caller.
func faulty(t *testing.T, what string, err error) {
	t.Helper()
	if err == nil || cluster.CodeOf(err) != "" {
		t.Errorf("%s: got %v, want a fault", what, err)
	}
}
