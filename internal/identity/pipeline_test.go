package identity_test

import (
	"crypto/ed25519"
	"testing"
	"time"

	"github.com/go-jose/go-jose/v4"
	"github.com/go-jose/go-jose/v4/jwt"

	"slipway.dev/slipway/internal/auth"
	"slipway.dev/slipway/internal/cluster"
	"slipway.dev/slipway/internal/config"
	"slipway.dev/slipway/internal/expect"
	"slipway.dev/slipway/internal/identity"
	"slipway.dev/slipway/internal/policy"
)

type claims = map[string]any

func (p portal) trust(name string, required map[string]config.ClaimValues) {
	pipeline := config.Pipeline{Name: name, Issuer: issuerURL, Audience: "portal", Role: "member", Claims: required}
	p.Config.Orgs[0].Pipelines = append(p.Config.Orgs[0].Pipelines, pipeline)
	p.Pipelines = append(p.Pipelines, identity.Pipeline{Pipeline: pipeline, Org: "acme", Verifier: auth.NewJobVerifier(issuerURL, "portal", p.issuer)})
}

func (p portal) jobToken(key ed25519.PrivateKey, layers ...claims) string {
	signer, err := jose.NewSigner(jose.SigningKey{Algorithm: jose.EdDSA, Key: key}, nil)
	must(p.t, err)
	builder := jwt.Signed(signer).Claims(claims{"iss": issuerURL, "aud": "portal", "exp": time.Now().Add(5 * time.Minute).Unix()})
	for _, layer := range layers {
		builder = builder.Claims(layer)
	}
	token, err := builder.Serialize()
	must(p.t, err)
	return token
}

func TestOnlyTheJobsThatAPipelineNamesAreTrusted(t *testing.T) {
	for name, c := range map[string]struct {
		required map[string]config.ClaimValues
		job      claims
		user     string
		refused  map[string]claims
	}{
		"GitHub": {
			map[string]config.ClaimValues{"repository_id": {"71"}, "ref": {"refs/heads/main", "refs/heads/release/*"}},
			claims{"sub": "repo:acme/shop:ref:refs/heads/main", "repository": "acme/shop", "repository_id": "71", "ref": "refs/heads/main", "ref_type": "branch", "event_name": "push", "run_id": "9"},
			"acme/shop via ci (run 9)",
			map[string]claims{
				"repository_id":       {"repository_id": "72"},
				"refs/tags/main":      {"ref": "refs/tags/main", "ref_type": "tag"},
				"pull_request_target": {"event_name": "pull_request_target"},
				"audience":            {"aud": "other"},
				"its issuer":          {"iss": "https://other.invalid"},
			},
		},
		"GitLab": {
			map[string]config.ClaimValues{"project_id": {"71"}, "ref": {"main"}},
			claims{"sub": "project_path:acme/shop:ref_type:branch:ref:main", "project_path": "acme/shop", "project_id": "71", "job_project_id": "71", "ref": "main", "ref_type": "branch", "pipeline_source": "push", "pipeline_id": 9},
			"acme/shop via ci (run 9)",
			map[string]claims{
				"project_id":          {"project_id": "72", "job_project_id": "72"},
				"is a tag":            {"ref_type": "tag"},
				"merge_request_event": {"pipeline_source": "merge_request_event"},
				"another project":     {"job_project_id": "72"},
				"audience":            {"aud": []string{"other"}},
			},
		},
	} {
		t.Run(name, func(t *testing.T) {
			run(t, func(t *testing.T, p portal) {
				p.trust("ci", c.required)
				token := p.jobToken(p.issuer.key, c.job)
				caller, err := p.ByToken(t.Context(), token)
				must(t, err)
				equal(t, "name", caller.Name, c.user)
				must(t, caller.MayRequest("acme"))
				expect.Refused(t, caller.MayApprove("acme"), cluster.Forbidden)
				expect.Refused(t, expect.Err(p.CreateToken(t.Context(), caller, "kept", 1, false)), cluster.Forbidden)
				for cause, change := range c.refused {
					expect.Refused(t, expect.Err(p.ByToken(t.Context(), p.jobToken(p.issuer.key, c.job, change))), cluster.Unauthenticated, cause)
				}
				_, otherKey, err := ed25519.GenerateKey(nil)
				must(t, err)
				expect.Refused(t, expect.Err(p.ByToken(t.Context(), p.jobToken(otherKey, c.job))), cluster.Unauthenticated)
				for _, claim := range []string{"repository_id", "project_id"} {
					p.Config.Orgs[0].Pipelines[0].Claims[claim] = config.ClaimValues{"72"}
				}
				equal(t, "orgs once the repository is taken out", len(policy.ActorFor(p.Config, caller.User).Orgs()), 0)
				time.Sleep(5*time.Minute + time.Second)
				expect.Refused(t, expect.Err(p.Refresh(t.Context(), caller)), cluster.Unauthenticated, "expired")
			})
		})
	}
}
