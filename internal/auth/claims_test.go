package auth_test

import (
	"cmp"
	"crypto/ecdsa"
	"crypto/elliptic"
	"crypto/rand"
	"encoding/json"
	"fmt"
	"maps"
	"net/http"
	"net/http/httptest"
	"net/url"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/go-jose/go-jose/v4"
	"github.com/go-jose/go-jose/v4/jwt"

	"slipway.dev/slipway/internal/auth"
	"slipway.dev/slipway/internal/cluster"
)

type object = map[string]any

// scripted is a provider that says what a test tells it to, including what no sound one would.
type scripted struct {
	options  auth.Options
	scopes   []string
	token    object // laid over a valid ID token
	userInfo object // laid over the token's subject
	forger   *jose.JSONWebKey
}

func newKey(t *testing.T) *jose.JSONWebKey {
	t.Helper()
	key, err := ecdsa.GenerateKey(elliptic.P256(), rand.Reader)
	if err != nil {
		t.Fatal(err)
	}
	return &jose.JSONWebKey{Key: key, KeyID: "key"}
}

func (s scripted) signIn(t *testing.T) (user cluster.User, scope string, err error) {
	t.Helper()
	key := newKey(t)
	signer, err := jose.NewSigner(jose.SigningKey{Algorithm: jose.ES256, Key: cmp.Or(s.forger, key)}, nil)
	if err != nil {
		t.Fatal(err)
	}
	server := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		base := "http://" + r.Host
		body := object{"sub": "u1"}
		switch r.URL.Path {
		case "/.well-known/openid-configuration":
			body = object{
				"issuer": base, "authorization_endpoint": base + "/authorize", "token_endpoint": base + "/token", "jwks_uri": base + "/keys",
				"userinfo_endpoint": base + "/userinfo", "id_token_signing_alg_values_supported": []string{"ES256"}, "scopes_supported": s.scopes,
			}
		case "/keys":
			body = object{"keys": []any{key.Public()}}
		case "/userinfo":
			maps.Copy(body, s.userInfo)
		case "/token":
			valid := object{"iss": base, "sub": "u1", "aud": "slipway", "exp": time.Now().Add(time.Hour).Unix(), "nonce": r.FormValue("code")}
			idToken, err := jwt.Signed(signer).Claims(valid).Claims(s.token).Serialize()
			if err != nil {
				t.Error(err)
			}
			body = object{"access_token": "access", "token_type": "Bearer", "id_token": idToken}
		}
		w.Header().Set("Content-Type", "application/json")
		_ = json.NewEncoder(w).Encode(body)
	}))
	defer server.Close()

	s.options.Issuer, s.options.ClientID = server.URL, "slipway"
	provider := auth.NewProvider(s.options)
	page, attempt, err := provider.Begin(t.Context())
	if err != nil {
		t.Fatal(err)
	}
	address, err := url.Parse(page)
	if err != nil {
		t.Fatal(err)
	}
	user, _, err = provider.Finish(t.Context(), attempt, address.Query().Get("nonce"))
	return user, address.Query().Get("scope"), err
}

func TestABadIdentityIsRefused(t *testing.T) {
	for cause, provider := range map[string]scripted{
		"audience":           {token: object{"aud": "other"}},
		"issued to client":   {token: object{"aud": []string{"slipway", "other"}, "azp": "other"}},
		"different provider": {token: object{"iss": "https://other.example"}},
		"nonce":              {token: object{"nonce": "other"}},
		"expired":            {token: object{"exp": time.Now().Add(-time.Hour).Unix()}},
		"no subject":         {token: object{"sub": ""}},
		"signature":          {forger: newKey(t)},
		"different subjects": {userInfo: object{"sub": "u2", "groups": []string{"admins"}}},
	} {
		t.Run(cause, func(t *testing.T) {
			_, _, err := provider.signIn(t)
			wantRefusal(t, err, cluster.Unauthenticated, cause)
		})
	}
}

func TestGroupsAreFoundWhereProvidersPutThem(t *testing.T) {
	ops := []string{"ops"}
	overage, sources := object{"groups": "src1"}, object{"src1": object{}}
	var many []string
	for i := range 150 {
		many = append(many, fmt.Sprintf("%03d-%s", i, strings.Repeat("g", 100)))
	}
	for name, test := range map[string]struct {
		claim           string
		token, userInfo object
		want            []string
	}{
		"one string":              {token: object{"groups": "ops"}, want: ops},
		"paths stay as sent":      {token: object{"groups": []string{"ops", "/other/ops", "/ops", "ops", ""}}, want: []string{"/ops", "/other/ops", "ops"}},
		"150 long names":          {token: object{"groups": many}, want: many},
		"nested":                  {claim: "realm_access.roles", token: object{"realm_access": object{"roles": ops}}, want: ops},
		"nested under a dot":      {claim: `access.my\.app.roles`, token: object{"access": object{"my.app": object{"roles": ops}}}, want: ops},
		"named by a URL":          {claim: "https://example.com/groups", token: object{"https://example.com/groups": ops}, want: ops},
		"only in UserInfo":        {userInfo: object{"groups": ops}, want: ops},
		"the token wins":          {token: object{"groups": []string{}}, userInfo: object{"groups": ops}},
		"nowhere":                 {claim: "name.roles", token: object{"name": "ops"}},
		"roles despite overage":   {claim: "roles", token: object{"roles": ops, "_claim_names": overage, "_claim_sources": sources}, want: ops},
		"no roles and an overage": {claim: "roles", token: object{"hasgroups": true, "_claim_names": overage, "_claim_sources": sources}},
	} {
		t.Run(name, func(t *testing.T) {
			user, _, err := scripted{options: auth.Options{GroupsClaim: test.claim}, token: test.token, userInfo: test.userInfo}.signIn(t)
			if err != nil || !slices.Equal(user.Groups, test.want) {
				t.Errorf("got %v, %v, want %v", user.Groups, err, test.want)
			}
		})
	}
}

func TestAGroupOverageIsExplainedAndItsURLIsNotFetched(t *testing.T) {
	graph := httptest.NewServer(http.HandlerFunc(func(http.ResponseWriter, *http.Request) { t.Error("the URL in the token was fetched") }))
	defer graph.Close()
	for _, token := range []object{
		{"_claim_names": object{"groups": "src1"}, "_claim_sources": object{"src1": object{"endpoint": graph.URL}}},
		{"hasgroups": true},
	} {
		_, _, err := scripted{token: token}.signIn(t)
		wantRefusal(t, err, cluster.Forbidden, "group overage")
	}
}

func TestAClaimThatHoldsNoNamesIsExplained(t *testing.T) {
	_, _, err := scripted{token: object{"groups": []any{object{"name": "ops"}}}}.signIn(t)
	wantRefusal(t, err, cluster.Forbidden, `claim "groups"`)
}

func TestAThinTokenIsFilledInFromUserInfo(t *testing.T) {
	user, _, err := scripted{userInfo: object{"preferred_username": "dev", "email": "dev@example.com"}}.signIn(t)
	if err != nil || user.Name != "dev" || user.Email != "dev@example.com" {
		t.Errorf("got %+v, %v", user, err)
	}
}

func TestTheGroupsScopeIsAskedForOnlyWhereItIsOffered(t *testing.T) {
	for want, provider := range map[string]scripted{
		"openid profile email":                {},
		"openid profile email groups":         {scopes: []string{"openid", "groups"}},
		"openid profile email offline_access": {scopes: []string{"offline_access"}},
		"openid roles":                        {scopes: []string{"groups"}, options: auth.Options{Scopes: []string{"roles"}}},
		"email openid":                        {options: auth.Options{Scopes: []string{"email", "openid"}}},
	} {
		if _, got, err := provider.signIn(t); err != nil || got != want {
			t.Errorf("got %q, %v, want %q", got, err, want)
		}
	}
}
