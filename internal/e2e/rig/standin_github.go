package rig

import (
	"cmp"
	"crypto/rand"
	"crypto/rsa"
	"crypto/x509"
	"encoding/pem"
	"fmt"
	"net/http"
	"strings"
	"testing"
	"time"

	"github.com/go-jose/go-jose/v4"
	"github.com/go-jose/go-jose/v4/jwt"
)

// StartGitHub starts a stand-in for GitHub Enterprise Server, with the repository acme/fleet.
func StartGitHub(t testing.TB) *StandIn {
	t.Helper()
	s := startStandIn(t, "acme/fleet", "/api/v3")
	const pulls = "/api/v3/repos/acme/fleet/pulls"
	listed := func(p *standInPull) object {
		source := 1
		if p.fork {
			source = 2
		}
		return object{
			"number": p.Number, "state": p.State, "html_url": fmt.Sprintf("%s/pull/%d", s.site, p.Number),
			"head": object{"ref": p.branch, "sha": s.headOf(p), "repo": object{"id": source}}, "base": object{"ref": p.base, "repo": object{"id": 1}},
			"merged_at": p.mergedAt,
		}
	}
	whole := func(p *standInPull, r *http.Request) object {
		shown := listed(p)
		shown["merged"] = p.Merged
		if p.Merged {
			shown["merged_by"] = object{"login": "reviewer"}
		}
		// Later versions of the API drop the field.
		if r.Header.Get("X-GitHub-Api-Version") == "2022-11-28" {
			shown["merge_commit_sha"] = p.commit
		}
		return shown
	}
	invalid := func(message string) (int, any) {
		return http.StatusUnprocessableEntity, object{"message": "Validation Failed", "errors": []object{{"resource": "PullRequest", "code": "custom", "message": message}}}
	}
	s.handle("GET "+pulls, func(header http.Header, r *http.Request) (int, any) {
		state := cmp.Or(r.FormValue("state"), "open")
		// A head without its owner filters nothing.
		branch, filtered := strings.CutPrefix(r.FormValue("head"), "acme:")
		items, next := s.page(r, func(p *standInPull) bool {
			return (state == "all" || state == p.State) && (!filtered || branch == p.branch && !p.fork) && cmp.Or(r.FormValue("base"), p.base) == p.base
		}, listed)
		if next != "" {
			r.Form.Set("page", next)
			header.Set("Link", fmt.Sprintf(`<https://%s%s?%s>; rel="next"`, r.Host, pulls, r.Form.Encode()))
		}
		return http.StatusOK, items
	})
	s.handle("POST "+pulls, func(_ http.Header, r *http.Request) (int, any) {
		in := fieldsOf(r)
		if tip := s.tip(in["head"]); tip == "" || tip == s.tip(in["base"]) {
			return invalid("No commits between " + in["base"] + " and " + in["head"])
		}
		if p, added := s.open(in["head"], in["base"], in["title"], in["body"]); added {
			return http.StatusCreated, whole(p, r)
		}
		return invalid("A pull request already exists for acme:" + in["head"] + ".")
	})
	s.handle("GET "+pulls+"/{number}", s.one(func(p *standInPull, r *http.Request) (int, any) { return http.StatusOK, whole(p, r) }))
	s.handle("PATCH "+pulls+"/{number}", s.one(func(p *standInPull, r *http.Request) (int, any) {
		if in := fieldsOf(r); in["base"] != "" {
			return invalid("Cannot change the base branch of a closed pull request.")
		} else if in["state"] == "closed" {
			p.State = "closed"
		}
		return http.StatusOK, whole(p, r)
	}))
	return s
}

// InstallApp installs a GitHub App, and returns its private key. Its tokens are issued with a minute left.
func (s *StandIn) InstallApp(t testing.TB, id int) (privateKey string) {
	t.Helper()
	key, err := rsa.GenerateKey(rand.Reader, 2048)
	if err != nil {
		t.Fatal(err)
	}
	asApp := func(pattern string, status int, reply func() object) {
		s.mux.HandleFunc(pattern, func(w http.ResponseWriter, r *http.Request) {
			var claims jwt.Claims
			token, err := jwt.ParseSigned(strings.TrimPrefix(r.Header.Get("Authorization"), "Bearer "), []jose.SignatureAlgorithm{jose.RS256})
			if err != nil || token.Claims(&key.PublicKey, &claims) != nil || claims.Validate(jwt.Expected{Issuer: fmt.Sprint(id)}) != nil || time.Until(claims.Expiry.Time()) > 10*time.Minute {
				answer(w, http.StatusUnauthorized, object{"message": "A JSON web token could not be decoded"})
				return
			}
			answer(w, status, reply())
		})
	}
	asApp("GET /api/v3/repos/acme/fleet/installation", http.StatusOK, func() object { return object{"id": 77} })
	asApp("POST /api/v3/app/installations/77/access_tokens", http.StatusCreated, func() object {
		s.mu.Lock()
		defer s.mu.Unlock()
		token := "ghs_" + rand.Text()
		s.tokens = append(s.tokens, token)
		return object{"token": token, "expires_at": time.Now().Add(time.Minute)}
	})
	return string(pem.EncodeToMemory(&pem.Block{Type: "RSA PRIVATE KEY", Bytes: x509.MarshalPKCS1PrivateKey(key)}))
}

// ExpireTokens ends every token that an App has been given.
func (s *StandIn) ExpireTokens() {
	s.mu.Lock()
	defer s.mu.Unlock()
	s.tokens = nil
}
