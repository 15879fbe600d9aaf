package issuer

import (
	"crypto/rand"
	"maps"
	"net/http"
	"slices"
	"strings"
	"time"

	"github.com/a-h/templ"
)

const codeLifetime = time.Minute

// grant is what an authorization code stands for.
type grant struct {
	account   Account
	nonce     string
	challenge string
	expires   time.Time
}

// checked validates the OAuth parameters in the query. The account picker posts to its own URL, so its POST has them too.
func (i *issuer) checked(next http.HandlerFunc) http.HandlerFunc {
	return func(w http.ResponseWriter, r *http.Request) {
		query := r.URL.Query()
		switch {
		case query.Get("client_id") != i.ClientID:
			http.Error(w, "The demo's sign-in does not know this client.", http.StatusBadRequest)
		case query.Get("redirect_uri") != i.RedirectURL:
			http.Error(w, "The demo's sign-in only returns to "+i.RedirectURL, http.StatusBadRequest)
		case query.Get("response_type") != "code":
			i.sendBack(w, r, "error", "unsupported_response_type")
		case !slices.Contains(strings.Fields(query.Get("scope")), "openid"):
			i.sendBack(w, r, "error", "invalid_scope")
		case query.Get("code_challenge") == "" || query.Get("code_challenge_method") != "S256":
			i.sendBack(w, r, "error", "invalid_request")
		default:
			next(w, r)
		}
	}
}

func (i *issuer) showPicker(w http.ResponseWriter, r *http.Request) {
	w.Header().Set("Cache-Control", "no-store")
	templ.Handler(picker(i.Accounts)).ServeHTTP(w, r)
}

func (i *issuer) authorize(w http.ResponseWriter, r *http.Request) {
	name := r.PostFormValue("account")
	chosen := slices.IndexFunc(i.Accounts, func(account Account) bool { return account.Name == name })
	if chosen < 0 {
		http.Error(w, "The demo has no such account.", http.StatusBadRequest)
		return
	}
	code, query, now := rand.Text(), r.URL.Query(), time.Now()
	i.mu.Lock()
	maps.DeleteFunc(i.grants, func(_ string, old grant) bool { return now.After(old.expires) })
	i.grants[code] = grant{
		account: i.Accounts[chosen], nonce: query.Get("nonce"), challenge: query.Get("code_challenge"), expires: now.Add(codeLifetime),
	}
	i.mu.Unlock()
	i.sendBack(w, r, "code", code)
}

func (i *issuer) sendBack(w http.ResponseWriter, r *http.Request, key, value string) {
	callback := i.callback
	query := callback.Query()
	query.Set(key, value)
	if state := r.URL.Query().Get("state"); state != "" {
		query.Set("state", state)
	}
	callback.RawQuery = query.Encode()
	http.Redirect(w, r, callback.String(), http.StatusSeeOther)
}
