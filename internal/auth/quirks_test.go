package auth_test

import (
	"encoding/json"
	"errors"
	"net/http"
	"net/http/httptest"
	"net/url"
	"testing"

	"slipway.dev/slipway/internal/auth"
	"slipway.dev/slipway/internal/expect"
)

// keycloak has Keycloak's discovery document, and a token endpoint that always refuses.
func keycloak(t *testing.T, refuse func(*http.Request) (status int, code string)) *auth.Provider {
	server := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		base := "http://" + r.Host
		body := object{
			"issuer": base, "authorization_endpoint": base + "/authorize", "token_endpoint": base + "/token", "end_session_endpoint": base + "/logout",
			"scopes_supported": []string{"groups", "offline_access"}, "token_endpoint_auth_methods_supported": []string{"client_secret_basic", "client_secret_post"},
		}
		w.Header().Set("Content-Type", "application/json")
		if r.URL.Path == "/token" {
			status, code := refuse(r)
			w.WriteHeader(status)
			body = object{"error": code}
		}
		_ = json.NewEncoder(w).Encode(body)
	}))
	t.Cleanup(server.Close)
	return auth.NewProvider(auth.Options{Issuer: server.URL, ClientID: "slipway", ClientSecret: "secret", SealingKey: "key"})
}

func TestRefusedScopesAreLeftOutForThatSignInAlone(t *testing.T) {
	provider := keycloak(t, nil)
	var asked []string
	page, attempt, err := provider.Begin(t.Context())
	for ; err == nil; page, attempt, err = provider.BeginWithFewerScopes(t.Context(), attempt.State) {
		address, err := url.Parse(page)
		expect.NoError(t, err)
		asked = append(asked, address.Query().Get("scope"))
	}
	const base = "openid profile email"
	expect.Equal(t, "scopes", asked, []string{base + " groups offline_access", base + " offline_access", base + " groups", base})
	expect.Equal(t, "error", errors.Is(err, auth.ErrNoFewerScopes), true)
	page, _, err = provider.Begin(t.Context())
	expect.NoError(t, err)
	expect.Contains(t, page, "groups+offline_access")
	expect.Contains(t, provider.SignOutURL(t.Context(), "u1", ""), "/logout?client_id=slipway")
}

func TestACodeIsSentAgainOnlyIfTheClientWasRefused(t *testing.T) {
	for takesHeader, want := range map[bool]int{true: 1, false: 2} {
		var calls int
		provider := keycloak(t, func(r *http.Request) (int, string) {
			calls++
			if _, _, inHeader := r.BasicAuth(); inHeader != takesHeader {
				return http.StatusUnauthorized, "invalid_client"
			}
			return http.StatusBadRequest, "invalid_grant"
		})
		_, _, err := provider.Finish(t.Context(), auth.SignInAttempt{}, "code")
		expect.Contains(t, err.Error(), "already used")
		expect.Equal(t, "calls", calls, want)
	}
}

func TestOnlyInvalidGrantIsAboutTheUser(t *testing.T) {
	for code, status := range map[string]int{"invalid_grant": 400, "invalid_request": 403, "access_denied": 403} {
		provider := keycloak(t, func(*http.Request) (int, string) { return status, code })
		sealed, err := provider.Seal("u1", "refresh")
		expect.NoError(t, err)
		_, _, err = provider.Renew(t.Context(), "u1", sealed)
		expect.Equal(t, code+" ends sessions", errors.Is(err, auth.ErrRefused), code == "invalid_grant")
	}
}

func TestUserInfoCanVerifyAnEmailAddress(t *testing.T) {
	okta := scripted{
		options: auth.Options{NeedsVerifiedEmail: true},
		token:   object{"email": "a@example.com", "groups": []string{"devs"}}, userInfo: object{"email": "a@example.com", "email_verified": true},
	}
	user, _, err := okta.signIn(t)
	expect.NoError(t, err)
	expect.Equal(t, "verified, with groups", []any{user.EmailVerified, user.Groups}, []any{true, []string{"devs"}})
}
