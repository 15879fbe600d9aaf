package rig

import (
	"cmp"
	"crypto/rand"
	"crypto/rsa"
	"crypto/x509"
	"encoding/json"
	"encoding/pem"
	"fmt"
	"net/http"
	"strings"
	"testing"
	"time"

	"github.com/go-jose/go-jose/v4"
	"github.com/go-jose/go-jose/v4/jwt"
)

// StartGitHub starts a simulation of GitHub Enterprise Server, with the repository acme/fleet.
func StartGitHub(t testing.TB) *FakeHost {
	t.Helper()
	s := startFakeHost(t, "acme/fleet", "/api/v3")
	const pulls = "/api/v3/repos/acme/fleet/pulls"
	listed := func(p *fakePull) object {
		source := 1
		if p.fork {
			source = 2
		}
		var autoMerge object
		if p.autoMerge != "" {
			autoMerge = object{"merge_method": p.autoMerge}
		}
		return object{
			"node_id": fmt.Sprint(p.Number), "updated_at": p.changedAt, "auto_merge": autoMerge,
			"number": p.Number, "state": p.State, "html_url": fmt.Sprintf("%s/pull/%d", s.site, p.Number),
			"head":      object{"ref": p.branch, "sha": s.headOf(p), "repo": object{"id": source}},
			"base":      object{"ref": p.base, "repo": object{"id": 1}},
			"merged_at": p.mergedAt,
		}
	}
	whole := func(p *fakePull, r *http.Request) object {
		shown := listed(p)
		shown["merged"] = p.Merged
		if p.Merged {
			shown["merged_by"] = object{"login": "reviewer"}
		}
		// Later versions of GitHub's API have no merge_commit_sha.
		if r.Header.Get("X-GitHub-Api-Version") == "2022-11-28" {
			shown["merge_commit_sha"] = p.commit
		}
		return shown
	}
	invalid := func(message string) (int, any) {
		cause := object{"resource": "PullRequest", "code": "custom", "message": message}
		return http.StatusUnprocessableEntity, object{"message": "Validation Failed", "errors": []object{cause}}
	}
	s.handle("GET "+pulls, func(header http.Header, r *http.Request) (int, any) {
		state := cmp.Or(r.FormValue("state"), "open")
		// GitHub ignores the head parameter unless it has the form "owner:branch".
		branch, filtered := strings.CutPrefix(r.FormValue("head"), "acme:")
		items, next := s.page(r, func(p *fakePull) bool {
			return (state == "all" || state == p.State) && (!filtered || branch == p.branch && !p.fork) && passes(r, "base", p.base)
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
	s.handle("GET "+pulls+"/{number}", s.one(func(p *fakePull, r *http.Request) (int, any) { return http.StatusOK, whole(p, r) }))
	s.handle("PATCH "+pulls+"/{number}", s.one(func(p *fakePull, r *http.Request) (int, any) {
		if in := fieldsOf(r); in["base"] != "" {
			return invalid("Cannot change the base branch of a closed pull request.")
		} else if in["state"] == "closed" {
			p.setState("closed")
		}
		return http.StatusOK, whole(p, r)
	}))
	s.handle("POST /api/v3/repos/acme/fleet/issues/{number}/comments", s.one(addComment))
	s.handle("PUT "+pulls+"/{number}/merge", s.one(func(p *fakePull, r *http.Request) (int, any) {
		in := fieldsOf(r)
		if in["sha"] != s.headOf(p) {
			return http.StatusConflict, object{"message": "Head branch was modified"}
		}
		return s.mergeNow(p, in["merge_method"])
	}))
	s.handle("POST /api/graphql", s.setGitHubAutoMerge)
	return s
}

// setGitHubAutoMerge serves the two mutations that turn auto-merge on and off.
func (s *FakeHost) setGitHubAutoMerge(_ http.Header, r *http.Request) (int, any) {
	var in struct {
		Query     string
		Variables struct {
			Input struct {
				PullRequestID                int `json:",string"`
				ExpectedHeadOid, MergeMethod string
			}
		}
	}
	if err := json.NewDecoder(r.Body).Decode(&in); err != nil {
		return http.StatusBadRequest, object{"message": err.Error()}
	}
	refuse := func(message string) (int, any) {
		return http.StatusOK, object{"errors": []object{{"message": message}}}
	}
	input := in.Variables.Input
	switch p := s.pulls[input.PullRequestID-1]; {
	case strings.Contains(in.Query, "disablePullRequestAutoMerge"):
		p.autoMerge = ""
	case input.ExpectedHeadOid != s.headOf(p):
		return refuse("Head branch was modified")
	case !s.checkRequired:
		return refuse("Pull request Pull request is in clean status")
	default:
		p.autoMerge = strings.ToLower(input.MergeMethod)
	}
	return http.StatusOK, object{"data": object{}}
}

// InstallApp installs a GitHub App, and returns its private key. Its tokens are issued with a minute left.
func (s *FakeHost) InstallApp(t testing.TB, id int) (privateKey string) {
	t.Helper()
	key, err := rsa.GenerateKey(rand.Reader, 2048)
	if err != nil {
		t.Fatal(err)
	}
	asApp := func(pattern string, status int, reply func() object) {
		s.mux.HandleFunc(pattern, func(w http.ResponseWriter, r *http.Request) {
			if !signedByApp(r, id, &key.PublicKey) {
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
func (s *FakeHost) ExpireTokens() {
	s.mu.Lock()
	defer s.mu.Unlock()
	s.tokens = nil
}

// signedByApp reports whether a request has a JSON web token from the GitHub App, valid for at most ten minutes.
func signedByApp(r *http.Request, id int, key *rsa.PublicKey) bool {
	token, err := jwt.ParseSigned(strings.TrimPrefix(r.Header.Get("Authorization"), "Bearer "), []jose.SignatureAlgorithm{jose.RS256})
	if err != nil {
		return false
	}
	var claims jwt.Claims
	if err := token.Claims(key, &claims); err != nil {
		return false
	}
	return claims.Validate(jwt.Expected{Issuer: fmt.Sprint(id)}) == nil && time.Until(claims.Expiry.Time()) <= 10*time.Minute
}
