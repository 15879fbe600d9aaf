package client

import (
	"context"
	"net/http"
	"net/url"
	"strconv"

	"slipway.dev/slipway/internal/apitypes"
)

// Me returns whose token the client has.
func (c *Client) Me(ctx context.Context) (apitypes.Me, error) { return get[apitypes.Me](ctx, c, "/me") }

// Templates returns an org's catalog.
func (c *Client) Templates(ctx context.Context, org string) (apitypes.List[apitypes.Template], error) {
	return get[apitypes.List[apitypes.Template]](ctx, c, under(org, "templates"))
}

// Template returns one template.
func (c *Client) Template(ctx context.Context, org, name string) (apitypes.TemplateDetail, error) {
	return get[apitypes.TemplateDetail](ctx, c, under(org, "templates", name))
}

// Clusters returns all that match, in one org or, with none, in all of the user's.
func (c *Client) Clusters(ctx context.Context, org string, f apitypes.ClusterFilter) (apitypes.List[apitypes.Cluster], error) {
	query := url.Values{"q": {f.Search}, "phase": {string(f.Phase)}, "template": {f.Template}, "target": {f.Target}, "version": {f.Version}}
	return list[apitypes.Cluster](ctx, c, under(org, "clusters"), query, 0)
}

// Cluster returns one cluster.
func (c *Client) Cluster(ctx context.Context, org, name string) (apitypes.ClusterDetail, error) {
	return get[apitypes.ClusterDetail](ctx, c, under(org, "clusters", name))
}

// Kubeconfig returns that of a cluster, or of one of its entrances.
func (c *Client) Kubeconfig(ctx context.Context, org, name, entrance string) ([]byte, error) {
	return c.call(ctx, http.MethodPost, under(org, "clusters", name, "kubeconfig")+"?entrance="+url.QueryEscape(entrance), nil)
}

// Timeline returns a cluster's entries after an id.
func (c *Client) Timeline(ctx context.Context, org, name string, after int64) ([]apitypes.Entry, error) {
	all, err := list[apitypes.Entry](ctx, c, under(org, "clusters", name, "timeline"), url.Values{"after": {strconv.FormatInt(after, 10)}}, 0)
	return all.Items, err
}

// Requests returns the newest that match, in one org or, with none, in all of the user's.
func (c *Client) Requests(ctx context.Context, org string, f apitypes.RequestFilter) (apitypes.List[apitypes.Request], error) {
	query := url.Values{"state": {string(f.State)}, "inbox": {strconv.FormatBool(f.Inbox)}, "mine": {strconv.FormatBool(f.Mine)}}
	return list[apitypes.Request](ctx, c, under(org, "requests"), query, f.Limit)
}

// Request returns one request.
func (c *Client) Request(ctx context.Context, org, id string) (apitypes.RequestDetail, error) {
	return get[apitypes.RequestDetail](ctx, c, under(org, "requests", id))
}

// Decide takes a step.
func (c *Client) Decide(ctx context.Context, org, id string, verb apitypes.Verb, decision apitypes.Decision) (apitypes.Request, error) {
	return post[apitypes.Request](ctx, c, under(org, "requests", id, string(verb)), decision)
}

// Proposal is a new request or, if it has a RequestID, an edit of that one.
type Proposal struct {
	Org, RequestID string
	apitypes.Submission
}

// Preview returns the request that Submit would make.
func (c *Client) Preview(ctx context.Context, p Proposal) (apitypes.Preview, error) {
	return propose[apitypes.Preview](ctx, c, p, "/preview")
}

// Submit makes the request.
func (c *Client) Submit(ctx context.Context, p Proposal) (apitypes.Request, error) {
	return propose[apitypes.Request](ctx, c, p, "")
}

func propose[T any](ctx context.Context, c *Client, p Proposal, suffix string) (T, error) {
	if p.RequestID != "" {
		return post[T](ctx, c, under(p.Org, "requests", p.RequestID, "edit")+suffix, apitypes.Edit{Cluster: p.Cluster, Choices: p.Choices})
	}
	return post[T](ctx, c, under(p.Org, "requests")+suffix, p.Submission)
}

// RequestPage returns the address of a request's page.
func (c *Client) RequestPage(r apitypes.Request) string {
	return c.URL + under(r.Org, "requests", r.ID)
}
