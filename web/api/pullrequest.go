package api

import (
	"slipway.dev/slipway/internal/apitypes"
	"slipway.dev/slipway/internal/cluster"
)

func pullRequestOf(p cluster.PullRequest) *apitypes.PullRequest {
	if p.Number == 0 {
		return nil
	}
	return &apitypes.PullRequest{
		Number:      p.Number,
		URL:         p.URL,
		Branch:      p.Branch,
		Edited:      p.Edited,
		Difference:  p.Difference,
		WithdrawnBy: p.WithdrawnBy.Name,
	}
}
