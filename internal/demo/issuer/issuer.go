// Package issuer is the demo's OpenID Connect provider. The protocol is real,
// but anyone may pick any account, so it belongs on loopback only.
package issuer

import (
	"crypto/rand"
	"crypto/rsa"
	"encoding/json"
	"errors"
	"fmt"
	"net/http"
	"net/url"
	"strings"
	"sync"

	"github.com/go-jose/go-jose/v4"
)

const maxFormBytes = 16 << 10

// Account is a user that the sign-in page offers. Its Name becomes the ID token's subject.
type Account struct {
	Name        string
	Description string
	Groups      []string
}

// Options describe the issuer and its one client.
type Options struct {
	// URL is the issuer's address. The handler serves the paths below it.
	URL          string
	ClientID     string
	ClientSecret string
	RedirectURL  string
	Accounts     []Account
}

type issuer struct {
	Options
	callback url.URL
	signer   jose.Signer

	mu     sync.Mutex
	grants map[string]grant
}

// New returns an issuer with a fresh signing key.
func New(options Options) (http.Handler, error) {
	if options.ClientID == "" || options.ClientSecret == "" {
		return nil, errors.New("the issuer needs a client ID and secret")
	}
	base := strings.TrimSuffix(options.URL, "/")
	own, err := url.ParseRequestURI(base)
	if err != nil {
		return nil, fmt.Errorf("reading the issuer's URL: %w", err)
	}
	callback, err := url.ParseRequestURI(options.RedirectURL)
	if err != nil {
		return nil, fmt.Errorf("reading the redirect URL: %w", err)
	}
	private, err := rsa.GenerateKey(rand.Reader, 2048)
	if err != nil {
		return nil, fmt.Errorf("making a signing key: %w", err)
	}
	key := jose.JSONWebKey{Key: private, KeyID: rand.Text(), Algorithm: string(jose.RS256), Use: "sig"}
	signer, err := jose.NewSigner(jose.SigningKey{Algorithm: jose.RS256, Key: key}, (&jose.SignerOptions{}).WithType("JWT"))
	if err != nil {
		return nil, fmt.Errorf("making a signer: %w", err)
	}
	i := &issuer{Options: options, callback: *callback, signer: signer, grants: map[string]grant{}}

	mux := http.NewServeMux()
	mux.HandleFunc("GET /.well-known/openid-configuration", func(w http.ResponseWriter, _ *http.Request) {
		reply(w, http.StatusOK, map[string]any{
			"issuer":                                options.URL,
			"authorization_endpoint":                base + "/authorize",
			"token_endpoint":                        base + "/token",
			"jwks_uri":                              base + "/keys",
			"scopes_supported":                      []string{"openid", "profile", "groups"},
			"response_types_supported":              []string{"code"},
			"grant_types_supported":                 []string{"authorization_code"},
			"subject_types_supported":               []string{"public"},
			"id_token_signing_alg_values_supported": []string{key.Algorithm},
			"code_challenge_methods_supported":      []string{"S256"},
			"token_endpoint_auth_methods_supported": []string{"client_secret_basic", "client_secret_post"},
		})
	})
	mux.HandleFunc("GET /keys", func(w http.ResponseWriter, _ *http.Request) {
		reply(w, http.StatusOK, jose.JSONWebKeySet{Keys: []jose.JSONWebKey{key.Public()}})
	})
	mux.HandleFunc("GET /authorize", i.checked(i.showPicker))
	mux.HandleFunc("POST /authorize", i.checked(i.authorize))
	mux.HandleFunc("POST /token", i.token)
	return http.MaxBytesHandler(http.StripPrefix(own.Path, mux), maxFormBytes), nil
}

func reply(w http.ResponseWriter, status int, body any) {
	w.Header().Set("Content-Type", "application/json")
	w.Header().Set("Cache-Control", "no-store")
	w.WriteHeader(status)
	_ = json.NewEncoder(w).Encode(body) // fails only when the client has gone
}
