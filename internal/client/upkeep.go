package client

import (
	"context"

	"slipway.dev/slipway/internal/apitypes"
	"slipway.dev/slipway/internal/plan"
)

// Actions returns a cluster's quick actions.
func (c *Client) Actions(ctx context.Context, org, name string) (apitypes.List[plan.Action], error) {
	return get[apitypes.List[plan.Action]](ctx, c, apiPath(org, "clusters", name, "actions"))
}

// Drift is how a cluster differs from what Slipway wrote, on its hub and in Git.
type Drift struct {
	Objects   []plan.DriftedObject `json:"objects"`
	Unchecked string               `json:"unchecked,omitempty"`
	Ahead     string               `json:"ahead,omitempty"`
	HandEdits apitypes.HandEdits   `json:"handEdits"`
}

// Drift compares a cluster with its hub and, if it has files there, with Git.
func (c *Client) Drift(ctx context.Context, org, name string, inGit bool) (Drift, error) {
	drift, err := get[Drift](ctx, c, apiPath(org, "clusters", name, "drift"))
	if err == nil && inGit {
		drift.HandEdits, err = get[apitypes.HandEdits](ctx, c, apiPath(org, "clusters", name, "hand-edits"))
	}
	return drift, err
}

// Comment adds a comment to a request.
func (c *Client) Comment(ctx context.Context, org, id, text string) error {
	return send(ctx, c, apiPath(org, "requests", id, "comments"), map[string]string{"comment": text})
}

// Derived is a request that the portal works out by itself, such as a quick action's or an adoption's.
type Derived struct {
	// Route is the call's path below the org.
	Route      []string          `json:"-"`
	Answers    map[string]string `json:"answers,omitempty"`
	Path       string            `json:"path,omitempty"`
	Target     string            `json:"target,omitempty"`
	Cluster    string            `json:"cluster,omitempty"`
	Template   string            `json:"template,omitempty"`
	Choices    map[string]string `json:"choices,omitempty"`
	Credential string            `json:"credential,omitempty"`
	Reason     string            `json:"reason,omitempty"`
	apitypes.Reviewed
}

// PreviewDerived returns the request that SubmitDerived would make.
func (c *Client) PreviewDerived(ctx context.Context, org string, d Derived) (apitypes.Preview, error) {
	return post[apitypes.Preview](ctx, c, apiPath(org, d.Route...)+"/preview", d)
}

// SubmitDerived submits a request that the portal works out.
func (c *Client) SubmitDerived(ctx context.Context, org string, d Derived) (apitypes.Request, error) {
	return post[apitypes.Request](ctx, c, apiPath(org, d.Route...), d)
}

// Recoverable returns the clusters of an org that Slipway made and has no record of.
func (c *Client) Recoverable(ctx context.Context, org string) (apitypes.List[apitypes.Recoverable], error) {
	return get[apitypes.List[apitypes.Recoverable]](ctx, c, apiPath(org, "recoverable"))
}
