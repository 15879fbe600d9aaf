// Package auth signs people in through an OpenID Connect provider.
package auth

import (
	"context"
	"crypto/rand"
	"errors"
	"fmt"
	"net/http"
	"net/url"
	"slices"
	"strings"
	"sync/atomic"
	"time"

	"github.com/coreos/go-oidc/v3/oidc"
	"golang.org/x/oauth2"

	"slipway.dev/slipway/internal/cluster"
)

const providerTimeout = 10 * time.Second

// Options describe Slipway's registration with a provider.
type Options struct {
	Issuer string
	// Realm replaces the issuer in users' IDs, so that the IDs survive a change of the issuer's URL. The default is Issuer.
	Realm        string
	ClientID     string
	ClientSecret string
	RedirectURL  string
	// GroupsClaim is a claim's name, or a path such as realm_access.roles. The default is groups.
	GroupsClaim string
	// Scopes are asked for beside openid. The default is profile and email,
	// and groups and offline_access if the provider lists them and grants them to this client.
	Scopes []string
	// NeedsVerifiedEmail has UserInfo asked if the ID token does not say whether the email address is verified.
	NeedsVerifiedEmail bool
	// SealingKey encrypts refresh tokens. With none, they are not kept.
	SealingKey string
	// Transport, if set, carries the calls to the provider.
	Transport http.RoundTripper
}

// Provider signs users in at an OpenID Connect provider, with the authorization code flow.
type Provider struct {
	options    Options
	client     *http.Client
	discovered atomic.Pointer[endpoints]
}

type endpoints struct {
	*oidc.Provider
	oauth    oauth2.Config
	verifier *oidc.IDTokenVerifier
	// scopeSets are what to ask for, in the order in which to try them.
	scopeSets  [][]string
	signOutURL string
	// authStyles are the ways to send the client secret, and authStyle is the index of the one that last worked.
	authStyles []oauth2.AuthStyle
	authStyle  atomic.Int32
}

// SignInAttempt holds the secrets of one sign-in. The caller ties it to the browser,
// compares State with the callback's, and uses it once.
type SignInAttempt struct {
	State    string
	Nonce    string
	Verifier string
}

// NewProvider does no I/O, so that Slipway starts while the provider is down.
func NewProvider(options Options) *Provider {
	return &Provider{options: options, client: &http.Client{Timeout: providerTimeout, Transport: options.Transport}}
}

// UserID joins an issuer and a subject into a user's ID. An issuer's URL cannot contain #, so no two pairs give the same ID.
func UserID(issuer, subject string) string { return issuer + "#" + subject }

// Begin starts a sign-in. It returns the provider's URL to redirect the browser to, and the secrets that Finish needs.
func (p *Provider) Begin(ctx context.Context) (authURL string, attempt SignInAttempt, err error) {
	return p.begin(ctx, 0)
}

// ErrNoFewerScopes means that a provider has refused the least that Slipway can ask for.
var ErrNoFewerScopes = errors.New("there is no scope left to leave out")

// BeginWithFewerScopes starts again a sign-in whose scopes were refused. Keycloak lists all scopes of its realm, and refuses those
// that the client lacks. Nothing is remembered, since anyone can report a refusal.
func (p *Provider) BeginWithFewerScopes(ctx context.Context, refusedState string) (authURL string, attempt SignInAttempt, err error) {
	return p.begin(ctx, strings.Count(refusedState, tryMark)+1)
}

// tryMark ends a sign-in's state once for each earlier try.
const tryMark = "."

func (p *Provider) begin(ctx context.Context, try int) (authURL string, attempt SignInAttempt, err error) {
	provider, err := p.discover(oidc.ClientContext(ctx, p.client))
	if err != nil {
		return "", SignInAttempt{}, err
	}
	if try >= len(provider.scopeSets) {
		return "", SignInAttempt{}, ErrNoFewerScopes
	}
	config := provider.oauth
	config.Scopes = provider.scopeSets[try]
	attempt = SignInAttempt{State: rand.Text() + strings.Repeat(tryMark, try), Nonce: rand.Text(), Verifier: oauth2.GenerateVerifier()}
	return config.AuthCodeURL(attempt.State, oidc.Nonce(attempt.Nonce), oauth2.S256ChallengeOption(attempt.Verifier)), attempt, nil
}

// Tokens are what is kept of a sign-in. Either may be empty.
type Tokens struct{ Refresh, ID EncryptedToken }

// Finish exchanges the callback's code for the user and their tokens. If the error wraps a *cluster.Error, only that one's message
// may be shown to the user.
func (p *Provider) Finish(ctx context.Context, attempt SignInAttempt, code string) (user cluster.User, sealed Tokens, err error) {
	ctx = oidc.ClientContext(ctx, p.client)
	provider, err := p.discover(ctx)
	if err != nil {
		return user, sealed, err
	}
	token, err := provider.redeem(ctx, code, attempt.Verifier)
	if err != nil {
		return user, sealed, exchangeError(err)
	}
	signed, err := provider.verify(ctx, token)
	if err != nil {
		return user, sealed, unverified(err)
	}
	if attempt.Nonce == "" || signed.text("nonce") != attempt.Nonce {
		return user, sealed, unverified(errors.New("the ID token has the nonce of another sign-in"))
	}
	user, err = p.user(ctx, provider, signed, token)
	if err != nil {
		return user, sealed, err
	}
	sealed.Refresh, err = p.seal(user.ID, token.RefreshToken)
	if idToken, _ := token.Extra("id_token").(string); err == nil && provider.signOutURL != "" {
		sealed.ID, err = p.seal(user.ID, idToken)
	}
	return user, sealed, err
}

// SignOutURL returns where a browser ends its session at the provider, or "" if the provider offers no such page or does not answer.
func (p *Provider) SignOutURL(ctx context.Context, userID string, idToken EncryptedToken) string {
	provider, err := p.discover(oidc.ClientContext(ctx, p.client))
	if err != nil {
		return ""
	}
	address, err := url.Parse(provider.signOutURL)
	if err != nil {
		return ""
	}
	if address.Scheme != "https" && address.Scheme != "http" {
		return ""
	}
	query := address.Query()
	query.Set("client_id", p.options.ClientID)
	if hint, err := p.unseal(userID, idToken); err == nil {
		query.Set("id_token_hint", hint)
	}
	address.RawQuery = query.Encode()
	return address.String()
}

// Probe asks the provider for its discovery document, to see whether it answers now.
func (p *Provider) Probe(ctx context.Context) error {
	_, err := oidc.NewProvider(oidc.ClientContext(ctx, p.client), p.options.Issuer)
	return err
}

// discover fetches the provider's discovery document, and caches it on success. It holds no lock, so callers do not queue behind a
// provider that hangs.
func (p *Provider) discover(ctx context.Context) (*endpoints, error) {
	if known := p.discovered.Load(); known != nil {
		return known, nil
	}
	provider, err := oidc.NewProvider(ctx, p.options.Issuer)
	if err != nil {
		return nil, fmt.Errorf("discovering identity provider %s: %w", p.options.Issuer, err)
	}
	var offered struct {
		Scopes      []string `json:"scopes_supported"`
		AuthMethods []string `json:"token_endpoint_auth_methods_supported"`
		SignOutURL  string   `json:"end_session_endpoint"`
	}
	if err := provider.Claims(&offered); err != nil {
		return nil, fmt.Errorf("reading the scopes of %s: %w", p.options.Issuer, err)
	}
	found := &endpoints{
		Provider: provider,
		verifier: provider.Verifier(&oidc.Config{ClientID: p.options.ClientID}),
		oauth: oauth2.Config{
			ClientID:     p.options.ClientID,
			ClientSecret: p.options.ClientSecret,
			RedirectURL:  p.options.RedirectURL,
			Endpoint:     provider.Endpoint(),
		},
		scopeSets:  scopeSets(p.options.Scopes, offered.Scopes),
		signOutURL: offered.SignOutURL,
		authStyles: authStyles(p.options.ClientSecret, offered.AuthMethods),
	}
	p.discovered.Store(found)
	return found, nil
}

func scopeSets(configured, offered []string) (sets [][]string) {
	switch {
	case slices.Contains(configured, oidc.ScopeOpenID):
		return [][]string{configured}
	case len(configured) > 0:
		return [][]string{append([]string{oidc.ScopeOpenID}, configured...)}
	}
	for _, optional := range [][]string{{"groups", oidc.ScopeOfflineAccess}, {oidc.ScopeOfflineAccess}, {"groups"}, {}} {
		if !slices.ContainsFunc(optional, func(scope string) bool { return !slices.Contains(offered, scope) }) {
			sets = append(sets, append([]string{oidc.ScopeOpenID, "profile", "email"}, optional...))
		}
	}
	return sets
}

// verify returns the claims of the reply's ID token. Its nonce is left to the caller.
func (e *endpoints) verify(ctx context.Context, token *oauth2.Token) (signed claims, err error) {
	raw, ok := token.Extra("id_token").(string)
	if !ok {
		return nil, errors.New("the reply has no ID token")
	}
	idToken, err := e.verifier.Verify(ctx, raw)
	if err != nil {
		return nil, err
	}
	if err := idToken.Claims(&signed); err != nil {
		return nil, fmt.Errorf("reading the claims of the ID token: %w", err)
	}
	if signed.text("sub") == "" {
		return nil, errors.New("the ID token has no subject")
	}
	if party := signed.text("azp"); party != "" && party != e.oauth.ClientID {
		return nil, fmt.Errorf("the ID token was issued to client %q", party)
	}
	return signed, nil
}

// exchangeError leaves out the body of the reply, which may echo the client secret.
func exchangeError(err error) error {
	reply, ok := errors.AsType[*oauth2.RetrieveError](err)
	if !ok {
		return fmt.Errorf("redeeming the sign-in code: %w", err)
	}
	switch reply.ErrorCode {
	case "invalid_grant":
		return cluster.Refuse(cluster.Unauthenticated, "This sign-in has expired or was already used. Sign in again.")
	case "invalid_client", "unauthorized_client":
		return cluster.Refuse(cluster.Unauthenticated,
			"The identity provider does not accept Slipway's client ID and secret. Ask an administrator to check them.")
	}
	return fmt.Errorf("redeeming the sign-in code: the provider answered %s, error %q", reply.Response.Status, reply.ErrorCode)
}

func unverified(cause error) error {
	refusal := cluster.Refuse(cluster.Unauthenticated,
		"The identity provider's answer could not be verified. Sign in again, and tell an administrator if it keeps happening.")
	return fmt.Errorf("%w (%w)", refusal, cause)
}
