package issuer

import (
	"crypto/rand"
	"crypto/subtle"
	"net/http"
	"net/url"
	"time"

	"github.com/go-jose/go-jose/v4/jwt"
	"golang.org/x/oauth2"
)

const tokenLifetime = time.Hour

func (i *issuer) token(w http.ResponseWriter, r *http.Request) {
	fail := func(status int, code string) { reply(w, status, map[string]string{"error": code}) }
	if !i.isClient(r) {
		w.Header().Set("WWW-Authenticate", `Basic realm="demo"`)
		fail(http.StatusUnauthorized, "invalid_client")
		return
	}
	if r.PostFormValue("grant_type") != "authorization_code" {
		fail(http.StatusBadRequest, "unsupported_grant_type")
		return
	}
	granted, ok := i.redeem(r.PostFormValue("code"))
	challenge := oauth2.S256ChallengeFromVerifier(r.PostFormValue("code_verifier"))
	if !ok || r.PostFormValue("redirect_uri") != i.RedirectURL || challenge != granted.challenge {
		fail(http.StatusBadRequest, "invalid_grant")
		return
	}
	idToken, err := i.sign(granted)
	if err != nil {
		fail(http.StatusInternalServerError, "server_error")
		return
	}
	// OAuth requires an access token. Nothing accepts this one, since the ID token already has every claim.
	reply(w, http.StatusOK, map[string]any{
		"id_token": idToken, "access_token": rand.Text(), "token_type": "Bearer", "expires_in": tokenLifetime.Seconds(),
	})
}

func (i *issuer) isClient(r *http.Request) bool {
	id, secret, basic := r.BasicAuth()
	if basic {
		// OAuth form-encodes both halves. A bad escape gives "", which matches nothing.
		id, _ = url.QueryUnescape(id)
		secret, _ = url.QueryUnescape(secret)
	} else {
		id, secret = r.PostFormValue("client_id"), r.PostFormValue("client_secret")
	}
	return id == i.ClientID && subtle.ConstantTimeCompare([]byte(secret), []byte(i.ClientSecret)) == 1
}

// redeem looks up an authorization code and deletes it, so that even a failed token request uses it up.
func (i *issuer) redeem(code string) (grant, bool) {
	i.mu.Lock()
	defer i.mu.Unlock()
	granted, ok := i.grants[code]
	delete(i.grants, code)
	return granted, ok && time.Now().Before(granted.expires)
}

func (i *issuer) sign(granted grant) (string, error) {
	now := time.Now()
	return jwt.Signed(i.signer).Claims(struct {
		jwt.Claims
		Nonce  string   `json:"nonce,omitempty"`
		Name   string   `json:"name"`
		Groups []string `json:"groups"`
	}{
		Claims: jwt.Claims{
			Issuer:   i.URL,
			Subject:  granted.account.Name,
			Audience: jwt.Audience{i.ClientID},
			IssuedAt: jwt.NewNumericDate(now),
			Expiry:   jwt.NewNumericDate(now.Add(tokenLifetime)),
		},
		Nonce:  granted.nonce,
		Name:   granted.account.Name,
		Groups: append([]string{}, granted.account.Groups...),
	}).Serialize()
}
