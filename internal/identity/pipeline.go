package identity

import (
	"context"
	"errors"
	"fmt"

	"slipway.dev/slipway/internal/auth"
	"slipway.dev/slipway/internal/cluster"
	"slipway.dev/slipway/internal/config"
	"slipway.dev/slipway/internal/policy"
	"slipway.dev/slipway/internal/store"
)

// Pipeline is one of an org's pipelines, with what checks its tokens.
type Pipeline struct {
	config.Pipeline
	Org      string
	Verifier *auth.JobVerifier
}

// ErrUntrustedJob marks the refusal of a CI job's token, whose message says what did not match.
var ErrUntrustedJob = errors.New("no pipeline trusts the token")

// byJobToken returns the first pipeline that trusts a token. Only issuers that the config names are ever called.
func (s *Service) byJobToken(ctx context.Context, issuer, token string) (Caller, error) {
	var fault error
	cause := "no pipeline has its issuer"
	var isVerified bool
	for _, pipeline := range s.Pipelines {
		if pipeline.Issuer != issuer {
			continue
		}
		claims, err := pipeline.Verifier.Verify(ctx, token)
		switch {
		case err == nil:
			mismatch := policy.CheckClaims(pipeline.Pipeline, claims)
			if mismatch == nil {
				return s.jobCaller(ctx, pipeline, claims, token)
			}
			cause, isVerified = mismatch.Error(), true
		case !cluster.IsRefusal(err):
			fault = err
		case !isVerified:
			cause = err.Error()
		}
	}
	if fault != nil {
		return Caller{}, fault
	}
	return Caller{}, fmt.Errorf("%w: %w", ErrUntrustedJob, cluster.Refuse(cluster.Unauthenticated, "The job's token is refused: %s.", cause))
}

// jobCaller stores a pipeline's user at first sight, since its requests are judged again later.
func (s *Service) jobCaller(ctx context.Context, pipeline Pipeline, claims policy.Claims, token string) (Caller, error) {
	user, run := policy.PipelineUser(pipeline.Org, pipeline.Pipeline, claims)
	_, err := s.Store.User(ctx, user.ID)
	if cluster.CodeOf(err) == cluster.NotFound {
		err = s.Store.Write(ctx, func(tx *store.Tx) error { return tx.SaveUser(ctx, user) })
	}
	if err != nil {
		return Caller{}, err
	}
	user.Name += run
	return Caller{Actor: policy.ActorFor(s.Config, user), kind: store.Token, secret: &token}, nil
}
