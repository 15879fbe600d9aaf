package api

import "slipway.dev/slipway/internal/cluster"

// PullRequest is a request's pull request or merge request.
type PullRequest struct {
	Number      int64    `json:"number"`
	URL         string   `json:"url"`
	Branch      string   `json:"branch"`
	Edited      []string `json:"edited,omitempty" doc:"The files that people were seen to change on the branch."`
	Difference  string   `json:"difference,omitempty" doc:"A diff from what was approved to what was merged, if they differ."`
	WithdrawnBy string   `json:"withdrawnBy,omitempty" doc:"Who asked for it to be closed. The state says whether that has happened."`
}

func pullRequestOf(p cluster.PullRequest) *PullRequest {
	if p.Number == 0 {
		return nil
	}
	return &PullRequest{Number: p.Number, URL: p.URL, Branch: p.Branch, Edited: p.Edited, Difference: p.Difference, WithdrawnBy: p.WithdrawnBy.Name}
}
